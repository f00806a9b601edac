"""Secrets on their way to a server: in Authorization headers and in URLs."""

from redact.patterns import Rule
from redact.rules.values import (
    CUT_SHORT,
    MARKS,
    bare,
    is_code,
    is_generated,
    is_password,
    is_placeholder,
    is_unmistakable,
)

BEARER = "bearer token"
IN_URL = "password in a URL"

TEXTBOOK_LOGINS = ("QWxhZGRpbjpv", "dXNlcjpwYXNz", "dXNlcm5hbWU6cGFzc3dvcm")
"""RFC 7617's own example, "user:pass" and "username:password"."""


def _is_bearer(value: str) -> bool:
    if CUT_SHORT.fullmatch(value):
        return False
    value = value.rstrip(".")
    return (is_generated(value, 10) or (len(value) >= 16 and is_password(value))) and not is_code(value)


def _is_basic(value: str) -> bool:
    return not value.startswith(TEXTBOOK_LOGINS) and is_generated(value, 11)


def _is_login(user: str, password: str) -> bool:
    """`postgres:postgres` is a default, not a secret."""
    password = password.strip("\"'")
    return len(password) >= 4 and password != user and not is_placeholder(password)


RULES = (
    Rule(
        BEARER,
        "(?i)bearer|authorization",
        rf"(?i)(?:bearer[\s+:]|authorization{MARKS}[:=]\s*{MARKS}(?:[a-z-]{{3,12}}[ +])?)"
        rf"[\s+]*{MARKS}([\w.~+/|-]{{10,}})",
        _is_bearer,
    ),
    Rule(
        BEARER,
        "(?i)basic",
        rf"(?:\bBasic|(?i:authorization: basic))[\s+]+{MARKS}([A-Za-z0-9+/]{{11,}})",
        _is_basic,
    ),
    Rule(IN_URL, r"://[^\s/]*@", r"""://([^\s:/"'<>\xff]*):([^\s/"`\xff]+)@[\w\[${</-]""", _is_login),
    # A slash in a password ought to be escaped (RFC 3986, 3.2.1), but often is not.
    Rule(
        IN_URL,
        r"://[\w.-]+:\S*@",
        r"""://[\w.-]+:(\d*[^\s\d/"'@\xff][^\s"'@\xff]*)@[\w-]+[.:/]""",
        is_password,
    ),
    Rule(IN_URL, r"://[^\s/]*@", r"https?://([\w-]{20,})(?::[\w-]*)?@\w", is_generated),
    Rule(
        IN_URL,
        r"[\s+]-u|--user",
        r"""[\s+](?:-u|--user)[ =+]*["']?[a-zA-Z][\w.@-]*:([^\s"'\xff]+)""",
        lambda written: is_password(bare(written)[0]),
    ),
    Rule(
        IN_URL,
        r":[^\s/:]+@[\w.-]+[:/]",
        r"""(?:^|[\s"'`=>])[a-z]\w*:([^\s/:"'`\xff]+)@[\w.-]+[:/]\w""",  # Without a scheme.
        is_unmistakable,
    ),
    Rule(IN_URL, "oracle:|sqlplus", r"""(?:oracle:\w+:|sqlplus )(\w+)/([^\s/"'\xff]+)@\W*\w""", _is_login),
    Rule(IN_URL, r"@tcp\(", r"""\b([a-z]\w*):([^\s:"'\xff]+)@tcp\(""", _is_login),
)

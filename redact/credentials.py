"""Secrets that their surroundings give away: assignments, headers, URLs, command lines and prose."""

import re

from redact.patterns import Rule
from redact.values import (
    ADDRESS,
    DIGEST,
    GENERIC_WORDS,
    TECHNICAL,
    is_code,
    is_generated,
    is_password,
    is_placeholder,
    is_spoken,
    words,
)

PASSWORD = r"pass(?:[ _-]?(?:word|phrase|code)|wd|wort)?|pwd?"
KEY = r"secret|token|key|credentials?|creds|auth|salt|cookie|session_?id|sig"
MARKS = r"""["'`*_\\]*"""
VALUE = r"""(?:\*\*|\\)?(?:"[^"\r\n\xff]+"|'[^'\r\n\xff]+'|`[^`\r\n\xff]+`|["'`]?[^\s"'`\xff]+)"""
GAP = r"[\s+>]+"
"""Between words: `+` is a space in a query, and `>` opens a quoted line."""

PASSWORD_WORDS = frozenset("password passwd passphrase passcode passwort pass pwd pw".split())
AFTERTHOUGHTS = frozenset("prod production staging dev live test value base old new id hex b raw plain".split())
NOT_SECRET = frozenset(
    "public pub publishable site cache primary foreign sort partition idempotency row object page next "
    "continuation sync cursor host gpg fingerprint storage dedupe dedup hash lookup map".split()
)
PREDICATES = re.compile(
    r".*(ed|ing|ly|[ai]ble|ive|al|[ae]nt|less|ous|ic|ary|ory|ful|ten|en|own|ate|ion|ity|ness|where|thing|s)|"
    r"(in)?correct|(in)?valid|(in)?secure|(un)?safe|(plain|clear)text|simple|complex|unique|unclear|enough|"
    r"stronger|weaker|longer|shorter|better|obsolete|problem|culprit|garbage|rubbish|trouble|whatever|anymore|"
    r"already|instead|overdue|reset|blank|right|there|again|today|tomorrow|yesterday|forever|lowercase|uppercase"
)


def _bare(value: str) -> tuple[str, bool]:
    """A value without its quotes or the punctuation after it, and whether it had quotes."""
    value = value.removeprefix("\\")
    if value.startswith("**"):
        value = value[2:].split("**")[0] or value
    if len(value) > 2 and value[0] in "\"'`" and value[-1] == value[0]:
        return value[1:-1].removesuffix("\\"), True
    value = re.split(r"\\[nrt]|&\w+=|;\s*[\w ]+=|</|,\w+[=:]", value.lstrip("\"'`"))[0]
    return value.rstrip(".,;:)]}\\") or "x", False


def _is_passphrase(value: str) -> bool:
    parts = re.split(r"[ ._-]", value)
    return len(parts) >= 3 and all(re.fullmatch(r"[A-Za-z]{3,}", part) for part in parts) and (
        GENERIC_WORDS - {"correct"}
    ).isdisjoint(words(value))


def _assigns_secret(name: str, sign: str, written: str) -> bool:
    value, quoted = _bare(written)
    if len(value) < 5:
        return False
    named = words(name)
    while len(named) > 1 and (named[-1] in AFTERTHOUGHTS or named[-1].isdigit()):
        named.pop()
    in_environment = name.isupper() and sign == "=" and name not in ("PWD", "OLDPWD", "PASS")
    if named[-1] in PASSWORD_WORDS or named[-1].endswith(("password", "passwd", "dbpass")):
        chosen = in_environment or (named[-1] not in ("pass", "pw", "pwd") or len(named) > 1 and name.isupper())
        return _is_assigned_password(value, quoted, in_environment, chosen)
    if not re.search(rf"({KEY}|session)$", named[-1]) or not NOT_SECRET.isdisjoint(named[-3:-1]):
        return False
    if " " in value or (not quoted and is_code(value)):
        return False
    if named in (["key"], ["sig"], ["salt"], ["session"]) or named[-1] in ("session", "sessionid"):
        return is_generated(value, 20) and (in_environment or not DIGEST.search(value)) and ":" not in value
    if is_generated(value, 12):
        return bool(re.search(r"\d|[a-z][A-Z]{2}", value)) or value.isalpha()
    # People also make these up themselves.
    if "secret" in named or (in_environment and (named[-1] == "token" or "api" in named)):
        return len(value) >= 8 and (is_password(value) or (in_environment and _is_passphrase(value)))
    return False


def _is_assigned_password(value: str, quoted: bool, in_environment: bool, surely_named: bool) -> bool:
    if is_placeholder(value) or ADDRESS.match(value):
        return False
    if in_environment:
        return quoted or not is_code(value) or "_" not in value and "(" not in value and "." not in value
    if " " in value:
        return surely_named and value.islower() and _is_passphrase(value)
    if not quoted and is_code(value):
        return False
    if is_password(value):
        return True
    word = quoted and re.fullmatch(r"[a-z]{6,}", value) and not PREDICATES.fullmatch(value)
    return surely_named and bool(word or re.fullmatch(r"\d{6,}", value) or _is_passphrase(value))


def _tells_password(_noun: str, written: str, rest: str) -> bool:
    value, quoted = _bare(written)
    if is_placeholder(value) or (is_code(value) and not is_password(value.rstrip("!"))):
        return False
    if " " in value:
        return value.islower() and _is_passphrase(value)
    if is_password(value) or re.fullmatch(r"\d{6,}", value):
        return not is_code(value) or not re.search(r"[(\[_]", value)
    ends = quoted or written.endswith((".", ",")) or not rest.strip()
    if _is_passphrase(value) and (quoted or value.count("-") >= 3):
        return True
    if _is_passphrase(phrase := f"{value}{rest}".rstrip(". ")) and phrase.count(" ") >= 3:
        return _noun.lower().endswith("phrase") and not any(map(PREDICATES.fullmatch, phrase.split()[:2]))
    return ends and bool(re.fullmatch(r"[a-z]{7,}", value)) and not PREDICATES.fullmatch(value)


def _follows_password(_noun: str, written: str) -> bool:
    """With no verb between them, only something that mixes letters and digits is taken for one."""
    value, _ = _bare(written)
    mixed = re.search(r"\d", value) and not re.search(r"[=/:]|^[(#]", value) and not DIGEST.search(value)
    commit = re.fullmatch(r"[0-9a-f]{7,12}|[A-Z]+-[\d-]+", value)
    return bool(mixed) and not commit and is_password(value) and not is_code(value)


def _tells_key(noun: str, between: str, written: str) -> bool:
    value, _ = _bare(written)
    if not re.fullmatch(r"[\w+/=.~-]+", value) or not is_generated(value) or is_code(value):
        return False
    named, said = words(noun), words(between)
    if not NOT_SECRET.isdisjoint(named) or re.match(r"(sha\d+|pk|ssh)[-_]|AAAA[BCE]", value):
        return False
    if not {"id", "hash", "commit", "sha", "digest", "fingerprint", "checksum", "request", "uuid"}.isdisjoint(said):
        return False
    if DIGEST.search(value):
        qualified = not {"api", "access", "auth", "secret", "client", "private", "signing"}.isdisjoint(named)
        return (qualified and not said) or (said[-1:] in (["is"], ["was"], ["to"]) and (qualified or "key" not in named))
    return bool(re.search(r"\d", value)) and max(map(len, re.split(r"[_./-]", value))) >= 12


def _is_bearer(_scheme: str, value: str) -> bool:
    value = value.rstrip(".")
    return is_generated(value, 12) or (len(value) >= 16 and is_password(value) and not is_code(value))


def _is_basic(_scheme: str, value: str) -> bool:
    # RFC 7617's own example, and "user:pass" and "username:password".
    return not value.startswith(("QWxhZGRpbjpv", "dXNlcjpwYXNz", "dXNlcm5hbWU6cGFzc3dvcm")) and is_generated(value, 12)


def _is_login(user: str, password: str) -> bool:
    """`postgres:postgres` is a default, not a secret."""
    password = password.strip("\"'")
    return len(password) >= 3 and password != user and not is_placeholder(password)


def _is_option(_option: str, written: str) -> bool:
    value, _ = _bare(written)
    return is_password(value) and not is_code(value) and not TECHNICAL.fullmatch(value)


NAME = rf"[\w.-]*(?i:{PASSWORD}|{KEY})(?:[_-]?(?i:{'|'.join(sorted(AFTERTHOUGHTS))}|\d+))*"
SIGN = r"[ \t]*(?::[ \t]*&?(?:str|string|String)[ \t]*=|:=|=>|=|:)[ \t]*"
TELLING = r"(?:is|was|be|to|as|now|are|remains|stays|reads|ist|est|es|[:=]|-+>?|\xe2\x80[\x93\x94]|\xe2\x86\x92)"
ASIDE = rf"(?:{GAP}(?:for|of|on|to|in|at|i|we|you|that|has|got|was|is|should|will|\()(?:[\s+]*[\w'@./()-]+)?(?:{GAP}[\w'@./()-]+){{0,4}}?)??"
STILL = rf"(?:(?:now|still|just|actually|currently|literally|simply|set{GAP}to){GAP})?"
UNUSUAL = r"""["'`*(]*[^\s"'`\xff]*[0-9][^\s"'`\xff]*["'`]?"""
"""A word with a digit in it."""

RULES = (
    Rule("secret assignment", rf"({NAME}){MARKS}\]?({SIGN})(?:\*\*[ \t]+)?({VALUE})", _assigns_secret),
    Rule("secret assignment", rf"({NAME})(>|\"\s+value=|[\"'], ?|\"?\s+value: |[ \t]*\|[ \t]*|[\"']?[:=][ \t]*[\r\n]+\s*)({UNUSUAL})",
         lambda name, sign, value: not re.search(r"^[\w-]+[=:]([^=]|$)", value) and _assigns_secret(name, sign, value)),
    Rule("secret assignment", rf"(?i)(\s--?(?:[a-z]+-)*(?:pass(?:word|wd|phrase)?|secret|token|api-?key)[ =]+)({VALUE})", _is_option),
    Rule("secret assignment", rf"(\b(?:mysql\w*|mariadb)(?: +[^\s\xff]+)*? +-p|\b(?:sshpass|login(?: +[^\s\xff]+){{0,4}}?) +-p *|redis-cli(?: +[^\s\xff]+)*? +-a +|\brequirepass +)({VALUE})", _is_option),
    Rule("bearer token", rf"(?i)(bearer|authorization{MARKS}[:=]\s*{MARKS}(?:token|bot|api-?key|ssws|key)?)[\s+:]*{MARKS}([\w.~+/=|-]{{12,}})", _is_bearer),
    Rule("bearer token", r"(\bBasic|(?i:authorization: basic))\s+([A-Za-z0-9+/]{11,}=*)", _is_basic),
    Rule("password in a URL", r"""://([^\s:/"'<>\xff]*):([^\s/"`\xff]+)@[\w\[${-]""", _is_login),
    Rule("password in a URL", r"""://([\w.-]+):([^\s\d/"'@\xff][^\s"'@\xff]*)@[\w-]+[.:/]""", lambda _, password: is_password(password)),
    Rule("password in a URL", r"""://([\w-]{20,})(?::[\w-]*)?@\w""", is_generated),
    Rule("password in a URL", r"""\s(?:-u|--user)[ =]*["']?([a-zA-Z][\w.@-]*):([^\s\xff]+)""", lambda user, password: _is_login(user, password) and is_password(password)),
    Rule("password in a URL", r"""\b([a-z]\w*):([^\s:"'\xff]+)@tcp\(""", _is_login),
    Rule("secret in prose", rf"(?i)\b(pass ?(?:word|phrase|code)|passwd|passwort|pwd?|pin){MARKS}(?:(?:'s|\xe2\x80\x99s){GAP}|{ASIDE}(?:{GAP}{TELLING}:?|[:,]\s+it'?s){GAP}){STILL}({VALUE})((?: [a-z]+)*)", _tells_password),
    Rule("secret in prose", rf"(?i)\b(password|passphrase|passcode|passwd|pw|identified by){MARKS}(?:{ASIDE}[:,])?{GAP}({UNUSUAL})", _follows_password),
    Rule("secret in prose", rf"(?i)\b(use|using|try|with|enter|type){GAP}({VALUE}){GAP}(?:as|for){GAP}(?:\w+{GAP}){{0,3}}pass(?:word|phrase)", _is_option),
    Rule("secret in prose", rf"(?i)(?:^|\s)()({UNUSUAL}){GAP}is{GAP}(?:the|my|our){GAP}(?:\w+{GAP}){{0,2}}pass(?:word|phrase)", _follows_password),
    Rule("secret in prose", rf"(?i)\b(log ?in|logs? in|sign in|creds|credentials)(?:[:,]?{GAP}[\w-]+){{0,4}}?:?{GAP}`?[\w.@-]+`?(?: ?/ ?|:)({UNUSUAL})", _follows_password),
    Rule("secret in prose", rf"(?i)\b((?:[a-z]+[ _-])?[a-z_]*(?:key|token|secret|credential)s?){MARKS}((?:[:,]?{GAP}[a-z'()-]+){{0,5}}?)[:,]?{GAP}[\"'`*(]*([\w+/=.~-]{{16,}})", _tells_key),
)

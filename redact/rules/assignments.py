"""Secrets given to a name: in .env files, settings, programs, queries and command lines."""

import re

from redact.patterns import Rule
from redact.rules.values import (
    ADDRESS,
    DIGEST,
    MARKS,
    VALUE,
    WITH_DIGIT,
    bare,
    is_code,
    is_generated,
    is_passphrase,
    is_password,
    is_placeholder,
    is_plain_password,
    vocabulary,
    words,
)

CLASS = "secret assignment"

PASSWORD = r"pass(?:[ _-]?(?:word|phrase|code)|wd|wort)?|pwd?"
KEY = r"secret|token|key|credentials?|creds|auth|salt|cookie|sig"
SHORT_FOR_PASSWORD = ("pass", "pw", "pwd")
AFTERTHOUGHTS = vocabulary("prod production staging dev live test value base old new id hex raw plain")
"""They may follow the word that matters, as in SECRET_KEY_BASE."""
NOT_SECRET = vocabulary(
    """
    public pub pubkey publishable site cache primary foreign sort partition idempotency row object page next
    continuation sync cursor host gpg fingerprint storage dedupe dedup hash lookup map
    """
)


ABOUT_A_SECRET = vocabulary("id name url uri path file arn ref sha version address prefix alphabet chars")


def _assigns_secret(name: str, sign: str, written: str) -> bool:
    value, quoted = bare(written)
    if len(value) < 5 or is_placeholder(value) or ADDRESS.match(value):
        return False
    named = words(name)
    while len(named) > 1 and (named[-1] in AFTERTHOUGHTS or named[-1].isdigit()):
        named.pop()
    in_environment = name.isupper() and sign == "=" and name not in ("PWD", "PASS")
    # A shell has no expressions, so there only what is unmistakably a program's counts as one.
    if not quoted and is_code(value) and (not in_environment or re.search(r"[_(\[.]", value)):
        return False
    is_switch = value.lower() in ("enabled", "disabled", "always", "never", "prompt")
    if named[-1] in SHORT_FOR_PASSWORD and not (name.isupper() and len(named) > 1):
        return " " not in value and is_password(value)
    if named[-1] in SHORT_FOR_PASSWORD or re.search(
        r"(pass(word|wd|phrase|code|wort)|dbpass)$", "".join(named)
    ):
        return (in_environment and not is_switch) or _is_set_password(value, quoted)
    return " " not in value and _is_set_key(named, value, in_environment)


def _is_set_password(value: str, quoted: bool) -> bool:
    if " " in value:  # Most are labels and messages.
        return value.islower() and is_passphrase(value)
    is_word = (quoted and value.islower()) or value.isdigit()
    return is_password(value) or is_passphrase(value) or (is_word and is_plain_password(value))


def _is_set_key(named: list[str], value: str, in_environment: bool) -> bool:
    if not re.search(rf"({KEY})$", named[-1]) or not NOT_SECRET.isdisjoint(named[-3:]):
        return False
    if named in (["key"], ["sig"], ["salt"]):  # These name many things that are no secret.
        return is_generated(value, 20) and ":" not in value and (in_environment or not DIGEST.search(value))
    if is_generated(value, 12):
        return value.isalpha() or bool(re.search(r"\d|[a-z][A-Z]{2}", value))
    made_up_by_people = "secret" in named or (in_environment and ("token" in named or "api" in named))
    return (
        made_up_by_people
        and len(value) >= 8
        and (is_password(value) or (in_environment and is_passphrase(value)))
    )


def _stands_by_secret(name: str, sign: str, written: str) -> bool:
    """Where a name and a value only stand side by side, the value may as well be the next setting."""
    if re.match(r"[\w-]+[=:]([^=]|$)", written) or (sign.isspace() and not (name.isupper() and "_" in name)):
        return False
    return _assigns_secret(name, sign, written)


def _is_qualified_secret(name: str, value: str) -> bool:
    """As in API_KEY_WEATHER, but not in API_KEY_ID."""
    return (
        (ABOUT_A_SECRET | NOT_SECRET).isdisjoint(words(name))
        and is_generated(value, 12)
        and not is_code(value)
    )


def _is_argument(_option: str, written: str) -> bool:
    value, _ = bare(written)
    return is_password(value) and not is_code(value)


def _is_session(value: str) -> bool:
    return is_generated(value, 20) and not is_code(value) and not ("-" in value and DIGEST.search(value))


AFTERTHOUGHT = rf"(?:[_-]?(?i:{'|'.join(sorted(AFTERTHOUGHTS))}|\d+))*"
SIGN = r"[ \t]*(?::[ \t]*&?(?:str|string|String)[ \t]*=|:=|=>|=|:)[ \t]*"
OTHER_SIGN = r""">|"\s+value=|["'], ?|"?\s+value: |[ \t]*\|[ \t]*|["']?[:=][ \t]*[\r\n]\s*|[ \t]+"""
"""Of XML, a call, a Kubernetes variable, a table, a value on the next line and a Dockerfile."""
KEY_VALUE = (
    r"""["'`*\\]*(?:[\w+/=.~!@#$%^&*()-]*(?:[0-9]|[a-z][A-Z]{2})|[a-z]+-[a-z]+-|[A-Za-z]{24})"""
    r"""[^\s"'`\xff]*["'`]?"""
)
"""Programs assign to keys and tokens all the time, so what cannot be a secret is not even looked at."""
OPTION = r"(?i)(?:^|[^\w-])(--?(?:[a-z]+-)*(?:pass(?:word|wd|phrase)?|secret|token|api-?key))[ =]+"
ARGUMENTS = r"(?: +[^\s\xff]+){0,8}?"
COMMAND = (
    rf"(\b(?:mysql\w*|mariadb){ARGUMENTS} +-p|\b(?:sshpass|login){ARGUMENTS} +-p *"
    rf"|redis-cli{ARGUMENTS} +-a +|requirepass +)"
)
QUALIFIED = r"(?:PASSWORD|SECRET|TOKEN|API_?KEY)_[A-Z0-9_]+="
SESSION = r"(?i)(?:session(?:_?id)?|sessid|\bsid)="


def _assignment(ending: str, value: str) -> Rule:
    return Rule(
        CLASS,
        rf"(?i:{ending}){AFTERTHOUGHT}{MARKS}\]?[ \t]*[:=]",
        rf"([\w.-]*(?i:{ending}){AFTERTHOUGHT}){MARKS}\]?({SIGN})(?:\*\*[ \t]+)?({value})",
        _assigns_secret,
    )


RULES = (
    _assignment(PASSWORD, VALUE),
    _assignment(KEY, KEY_VALUE),
    Rule(
        CLASS,
        rf"(?i:{PASSWORD}|{KEY}){AFTERTHOUGHT}(?:{OTHER_SIGN})[\"'`]?[\w+/!@#$%^&*-]*[0-9]",
        rf"([\w.-]*(?i:{PASSWORD}|{KEY}){AFTERTHOUGHT})({OTHER_SIGN})({WITH_DIGIT})",
        _stands_by_secret,
    ),
    Rule(CLASS, QUALIFIED, rf"""(\w*{QUALIFIED})["']?([\w+/=.~-]*[0-9][\w+/=.~-]*)""", _is_qualified_secret),
    Rule(CLASS, OPTION, rf"{OPTION}({VALUE})", _is_argument),
    Rule(CLASS, "mysql|mariadb|sshpass|login |redis-cli|requirepass", rf"{COMMAND}({VALUE})", _is_argument),
    Rule(CLASS, SESSION, rf"{SESSION}([\w%.+/-]{{20,}})", _is_session),
)

"""Secrets that somebody tells in a sentence. Talk about passwords and keys, with no value in it, passes."""

import re

from redact.patterns import Rule, either
from redact.rules.values import (
    DIGEST,
    MARKS,
    MIXED,
    PREDICATE,
    VALUE,
    bare,
    is_code,
    is_lone_word,
    is_passphrase,
    is_password,
    is_placeholder,
    is_plain_password,
    words,
)

CLASS = "secret in prose"

REFERENCE = re.compile(r"[0-9a-f]{7,12}|[A-Z]+-[\d-]+|\(.*|#\d+\W*|\$\w\w?\$.*|[a-z_.-]+\d?[=/:].*|\S*://.*")
"""A commit, a ticket, a remark, the start of a hash or a path."""
NEXT_CLAUSE = re.compile(r" (and|but|so|if|for|now|until)\b")


def _tells_password(noun: str, written: str, following: str) -> bool:
    """After "the password is"."""
    value, quoted = bare(written)
    if is_placeholder(value) or is_code(value):
        return False
    if re.search(r"\s", value):
        return value.islower() and is_passphrase(value)
    if noun.lower() == "pin":  # Versions are pinned too.
        return bool(re.fullmatch(r"\d{4,8}", value))
    if noun.lower().endswith(" code") and re.fullmatch(r"\d{4,}", value):
        return True
    if is_password(value) or noun.lower().endswith((" pass", " code")):  # Compilers have those too.
        return is_password(value)
    if is_passphrase(value):
        return quoted or len(words(value)) > 3 or _is_unlike_talk(value)
    if following and not (quoted or written.endswith((".", ",")) or NEXT_CLAUSE.match(following)):
        phrase = (value + following).split()
        fewest = 3 if noun.lower().endswith("phrase") else 4
        unlike_talk = len(phrase) >= fewest and not any(map(PREDICATE.fullmatch, phrase[:2]))
        return unlike_talk and is_passphrase(" ".join(phrase)) and min(map(len, phrase)) > 3
    return is_plain_password(value) and (value.isdigit() or (len(value) > 6 and (value.islower() or quoted)))


def _is_word_for_password(word: str) -> bool:
    """After "with the password", where "manager" and "generator" stand as well."""
    return is_lone_word(word) and not (word.endswith(("er", "or")) and len(word) < 10)


def _is_unlike_talk(value: str) -> bool:
    return is_passphrase(value) and not any(map(PREDICATE.fullmatch, words(value)))


def mixes_password(written: str) -> bool:
    """With no verb to announce it, only what is unlike a word is taken for a password."""
    value, _ = bare(written)
    unlike_a_word = is_password(value) or (value.count("-") >= 3 and _is_unlike_talk(value))
    return unlike_a_word and not (REFERENCE.fullmatch(value) or DIGEST.search(value) or is_code(value))


GAP = r"[\s+>]+"
"""Between words: `+` is a space in a query, and `>` opens a quoted line."""
OTHER_LANGUAGES = "mot de passe|" + either(
    "contrase(?:n|ñ)a kennwort senha wachtwoord losenord lösenord hasło haslo пароль Пароль 密码 パスワード"
)
NOUN = rf"pass ?(?:word|phrase|code)|(?:secret|seed|recovery) phrase|passw(?:or)?[dt]|{OTHER_LANGUAGES}"
PASSWORD = rf"(?i)\b(?:{NOUN}|pwd?|p/w|identified by)"
TOLD = (
    rf"{PASSWORD}|\bpin|\b(?:the|my|our|your|admin|root|db|user|sudo|ssh|vpn|wi-?fi) pass"
    r"|\b(?:access|alarm|backup|door|recovery|security|unlock|wi-?fi) code"
)
TELLING = (
    r"(?:is|was|be|to|as|now|are|remains|stays|reads|ist|est|es|[:=]|-+>?|\xe2\x80[\x93\x94]|\xe2\x86\x92)"
)
ASIDE = (
    rf"(?:{GAP}(?:for|of|on|to|in|at|i|we|you|that|has|got|was|is|should|will)(?:{GAP}[\w'@./()-]+){{0,6}}?"
    rf"|{GAP}\([\w ]+\)|,[\w ']+,)??"
)
"""As in "the password *for the staging box* is"."""
STILL = rf"(?:(?:now|still|just|actually|currently|literally|simply|probably|set{GAP}to){GAP})?"
UNWORDLY = r"(?-i:[0-9]|[a-z][A-Z]{2})"
UNLIKE_A_WORD = rf"""["'`*(]*[^\s"'`\xff]*(?:{UNWORDLY}|[@#$%^&]|\w-\w+-\w+-)[^\s"'`\xff]*["'`]?"""
LOGIN = r"\b(?:log(?:s|ged|ging)?[ +]?[io]n(?:to)?|sign(?:s|ed)?[ +-]in|connect(?:ed)? as|creds|credentials)"
WITH_PASSWORD = r"(?i:(?:with|using) the|(?:user(?:name)?|as) \w+,?(?: with| and)?) password "

RULES = (
    Rule(
        CLASS,
        rf"(?:{TOLD})\b",
        rf"({TOLD}){MARKS}(?i:'s(?: been)?|{ASIDE}(?:{GAP}{TELLING}:?|[:,?]\s+it'?s)){GAP}(?i:{STILL})"
        rf"({VALUE})((?: [a-z]+)*)",
        _tells_password,
    ),
    Rule(
        CLASS, rf"{PASSWORD}\b", rf"{PASSWORD}{MARKS}(?:{ASIDE}[:,])?{GAP}({UNLIKE_A_WORD})", mixes_password
    ),
    Rule(
        CLASS,
        r"(?i)[\s+]pass(?:word|phrase)",
        rf"(?i)(?:^|[\s+])({MIXED}){GAP}(?:as|is|was|for){GAP}(?:the|my|our|your|its|a){GAP}"
        rf"(?:\w+{GAP}){{0,2}}pass(?:word|phrase)(?: ?[^\w -]|$| (?:and|for|on|to|if|when|now)\b)",
        mixes_password,
    ),
    Rule(CLASS, r"phrase:", r"phrase: ((?:[a-z]{4,} ){3,}[a-z]{4,})", _is_unlike_talk),
    Rule(CLASS, r"""assword ["'`]""", r"""\b[Pp]assword ["'`]([a-z]{7,})["'`]""", is_lone_word),
    Rule(
        CLASS,
        WITH_PASSWORD,
        rf"{WITH_PASSWORD}([a-z]{{7,}})(?:[.,)]|$| (?:and|but|for|on|to|it)\b)",
        _is_word_for_password,
    ),
    Rule(
        CLASS,
        rf"(?i){LOGIN}[\s+:]",
        rf"(?i){LOGIN}(?:[:,]?{GAP}[\w-]+){{0,5}}?:?{GAP}"
        rf"`?[\w.@-]+`?(?:[ +]?/[ +]?|:| and | with )({MIXED})",
        mixes_password,
    ),
)

"""Secrets that somebody tells in a sentence. Talk about passwords and keys, with no value in it, passes."""

import re

from redact.patterns import Rule
from redact.rules.assignments import NOT_SECRET
from redact.rules.values import (
    DIGEST,
    MARKS,
    MIXED,
    PREDICATE,
    VALUE,
    bare,
    is_code,
    is_generated,
    is_passphrase,
    is_password,
    is_placeholder,
    is_plain_password,
    is_unmistakable,
    longest_stretch,
    vocabulary,
    words,
)

CLASS = "secret in prose"

SURELY_SECRET = vocabulary("api access auth secret client private signing")
OTHER_SUBJECTS = vocabulary("id hash commit sha digest fingerprint checksum request uuid session")
REFERENCE = re.compile(r"[0-9a-f]{7,12}|[A-Z]+-[\d-]+|\(.*|#\d+\W*|[a-z_.-]+\d?[=/:].*|\S*://.*")
"""A commit, a ticket, a remark or a path."""
WORD_AND_DIGITS = re.compile(r"[a-z]{5,}\d+")
NEXT_CLAUSE = re.compile(r" (and|but|so|if|for|now|until)\b")
HANDING_OVER = re.compile(
    r"(?i)(\b(is|was|be|being|are|became|try|enter|type|pass|in with)|set to|changed to|[:?])\W*$"
)


def _tells_password(noun: str, written: str, following: str) -> bool:
    """After "the password is"."""
    value, quoted = bare(written)
    if is_placeholder(value) or is_code(value):
        return False
    if re.search(r"\s", value):
        return value.islower() and is_passphrase(value)
    if noun.lower() == "pin":  # Versions are pinned too.
        return bool(re.fullmatch(r"\d{4,8}", value))
    if is_password(value) or noun.lower().endswith(" pass"):  # Compilers have passes too.
        return is_password(value)
    if is_passphrase(value):
        return quoted or len(words(value)) > 3 or _is_unlike_talk(value)
    if following and not (quoted or written.endswith((".", ",")) or NEXT_CLAUSE.match(following)):
        phrase = (value + following).split()
        fewest = 3 if noun.lower().endswith("phrase") else 4
        unlike_talk = len(phrase) >= fewest and not any(map(PREDICATE.fullmatch, phrase[:2]))
        return unlike_talk and is_passphrase(" ".join(phrase)) and min(map(len, phrase)) > 3
    return is_plain_password(value) and (value.isdigit() or (len(value) > 6 and (value.islower() or quoted)))


def _is_unlike_talk(value: str) -> bool:
    return is_passphrase(value) and not any(map(PREDICATE.fullmatch, words(value)))


def _mixes_password(written: str) -> bool:
    """With no verb to announce it, only what is unlike a word is taken for a password."""
    value, _ = bare(written)
    unlike_a_word = is_password(value) or (value.count("-") >= 3 and _is_unlike_talk(value))
    return unlike_a_word and not (REFERENCE.fullmatch(value) or DIGEST.search(value) or is_code(value))


def _follows_password(topic: str, between: str, written: str) -> bool:
    """Later in the sentence. The less that leads up to it, the more it has to look like a password."""
    if HANDING_OVER.search(topic + between) and WORD_AND_DIGITS.fullmatch(bare(written)[0]):
        return _mixes_password(written)
    return _stands_out(written)


def _stands_out(written: str) -> bool:
    return _mixes_password(written) and is_unmistakable(bare(written)[0])


def _precedes_password(written: str, between: str) -> bool:
    is_named = re.match(r"\W*(as|is|was|for|when|at)\W+(the|my|our|your|its?|a|asked|prompted)\b", between)
    if is_named and WORD_AND_DIGITS.fullmatch(bare(written)[0]):
        return _mixes_password(written)
    return _stands_out(written)


def _precedes_key(written: str, noun: str) -> bool:
    return not DIGEST.search(written) and _tells_key(noun, "is", written)


def _tells_key(noun: str, between: str, written: str) -> bool:
    value = written.rstrip(".")
    if not is_generated(value) or is_code(value) or longest_stretch(value) < 11:
        return False
    named, said = words(noun), words(between)
    if NOT_SECRET.intersection(named) or OTHER_SUBJECTS.intersection(said):
        return False
    if re.match(r"(sha\d+|pk|ssh|req|msg|toolu|call)[-_]|AAAA[BCE]", value):  # Digests, public keys and ids.
        return False
    if not DIGEST.search(value):
        return True
    # Hex is mostly a hash, so the sentence has to leave no doubt.
    is_told = said[-1:] in (["is"], ["was"], ["to"])
    is_secret = SURELY_SECRET.intersection(named + said)
    return (is_told or not said) and bool(is_secret or "key" not in named)


GAP = r"[\s+>]+"
"""Between words: `+` is a space in a query, and `>` opens a quoted line."""
PASSWORD = (
    r"(?i)\b(?:pass ?(?:word|phrase|code)|passw(?:or)?[dt]|pwd?|p/w|identified by|mot de passe|contrasena)"
)
TOLD = rf"{PASSWORD}|\bpin|\b(?:the|my|our) pass"
TELLING = (
    r"(?:is|was|be|to|as|now|are|remains|stays|reads|ist|est|es|[:=]|-+>?|\xe2\x80[\x93\x94]|\xe2\x86\x92)"
)
ASIDE = (
    rf"(?:{GAP}(?:for|of|on|to|in|at|i|we|you|that|has|got|was|is|should|will)(?:{GAP}[\w'@./()-]+){{0,6}}?"
    rf"|{GAP}\([\w ]+\))??"
)
"""As in "the password *for the staging box* is"."""
STILL = rf"(?:(?:now|still|just|actually|currently|literally|simply|probably|set{GAP}to){GAP})?"
KEY = r"(?:key|token|secret|credential)s?"
UNWORDLY = r"(?-i:[0-9]|[a-z][A-Z]{2})"
UNLIKE_A_WORD = rf"""["'`*(]*[^\s"'`\xff]*(?:{UNWORDLY}|[@#$%^&]|\w-\w+-\w+-)[^\s"'`\xff]*["'`]?"""
LOGIN = r"(?i)\b(?:log(?:s|ged)?[ +]?in|sign[ +]in|creds|credentials)"
TOPIC = (
    rf"(?:{PASSWORD}s?|{LOGIN}|\bunlock\w*|\bauthenticated?|\bsecret(?:{GAP}is|{GAP}was)|\b(?:wi-?fi|wpa2?|master){GAP}key"
    rf"|\buser(?:name)?:?{GAP}\w+,?{GAP}pass)"
)
"""What makes a sentence one about a password."""
AS_THE = r"(?:as|is|was|for|into) (?:the|my|our|your)"
PLAIN_WORD = r"""[("'`*]*[A-Za-z][a-z'-]*[)"'`*]*(?:[,:;?]|\.\.\.)?"""

RULES = (
    Rule(
        CLASS,
        rf"(?:{TOLD})\b",
        rf"({TOLD}){MARKS}(?i:'s|{ASIDE}(?:{GAP}{TELLING}:?|[:,?]\s+it'?s)){GAP}(?i:{STILL})"
        rf"({VALUE})((?: [a-z]+)*)",
        _tells_password,
    ),
    Rule(
        CLASS, rf"{PASSWORD}\b", rf"{PASSWORD}{MARKS}(?:{ASIDE}[:,])?{GAP}({UNLIKE_A_WORD})", _mixes_password
    ),
    Rule(
        CLASS,
        r"(?i)[\s+]pass(?:word|phrase)",
        rf"(?i)(?:^|[\s+])({MIXED}){GAP}(?:as|is|was|for){GAP}(?:the|my|our|your|its|a){GAP}"
        rf"(?:\w+{GAP}){{0,2}}pass(?:word|phrase)(?: ?[^\w -]|$| (?:and|for|on|to|if|when|now)\b)",
        _mixes_password,
    ),
    Rule(
        CLASS,
        rf"{TOPIC}\b",
        rf"({TOPIC})({MARKS}(?:[,:;?]|\.\.\.)?(?:{GAP}(?:{PLAIN_WORD}|[-=/])){{0,12}}?{GAP})({MIXED})",
        _follows_password,
    ),
    Rule(
        CLASS,
        r"(?i)[\s+]pass(?:word|phrase|code)",
        rf"(?i)(?:^|[\s+>])({MIXED})(,?(?:{GAP}(?:{PLAIN_WORD}|-)){{1,8}}?){GAP}pass(?:word|phrase|code)\b",
        _precedes_password,
    ),
    Rule(
        CLASS,
        rf"(?i)\b{AS_THE} (?:\w+ ){{0,2}}{KEY}\b",
        rf"(?i)([\w+/=.~-]{{16,}}){MARKS} {AS_THE} ((?:\w+ ){{0,2}}{KEY})\b",
        _precedes_key,
    ),
    Rule(
        CLASS,
        rf"{LOGIN}[\s+:]",
        rf"{LOGIN}(?:[:,]?{GAP}[\w-]+){{0,5}}?:?{GAP}"
        rf"`?[\w.@-]+`?(?:[ +]?/[ +]?|:| and | with )({MIXED})",
        _mixes_password,
    ),
    Rule(
        CLASS,
        rf"(?i){KEY}{MARKS}(?:[:,]?{GAP}[a-z'()-]+)*[:,]?{GAP}[\"'`*(]*[\w+/=.~-]*{UNWORDLY}",
        rf"(?i)\b((?:[a-z]+[ +_-])?[a-z_]*{KEY}){MARKS}((?:[:,]?{GAP}[a-z'()-]+){{0,6}}?)[:,]?{GAP}"
        rf"[\"'`*(]*([a-z_/=.~-]*{UNWORDLY}[\w+/=.~-]*)",
        _tells_key,
    ),
)

"""Random strings in no known form, judged by what the text calls them.

Hex is mostly a hash, so it is refused only if it is called a secret. Noise in both cases is mostly a key, so
it is refused unless it is called something else.
"""

import base64
import re

from redact.patterns import RuleInContext, either
from redact.rules.values import (
    DIGEST,
    ID_PREFIXES,
    IDENTIFIERS,
    NOT_SECRET,
    SURELY_SECRET,
    is_code,
    is_generated,
    longest_stretch,
    remembered,
    vocabulary,
    words,
)

KEY = r"key|token|secret|credential|creds|salt|pepper|hmac|bearer|pat\b|auth|authenticate|password"
KEY_TALK = re.compile(KEY)
KEY_WORD = re.compile(rf"(?:[a-z]*(?:key|token|secret)|{KEY})s?")
AFTER_A_NOUN = vocabulary(
    """
    is was are be been for of from to on in at as with that which i we you they he she it now has have got
    should will here below reads s value string str default or body
    """
)
"""After any other word, as in "the token refresh", the sentence is about something else."""
HANDING_OVER = re.compile(
    r"""(?:[:=|>→—–]|\?\?|\s-|'s|below\.|["'\w],(?= )"""
    r"""|\b(?:is|was|be|being|to|as|now|reads|use|using|with|try|value|body))[\s"'`*+]*$"""
)
NEW_SENTENCE = re.compile(
    r"(?<!below)[.!;]\s+(?!It\b|Here\b|The new\b|Use\b)"
    r"""|[\r\n][ \t]*+(?=[\w"']++ ?[=:] ?\S|[-*] )"""  # The next setting, or the next item of a list.
)
OF_A_HASH = re.compile(r"(?i)\b(?:commit|sha[\d-]*|hash|digest|checksum|id) (?:that|which|of|for|where)\b")
NAMED_AFTER = re.compile(
    r"""["'`*)]*,? (?:which |that )?(?P<link>as|is|was|for|into|in) (?:the|my|our|your|an?|its) """
    r"""(?P<noun>(?:\w+ ){0,3}?(?i:key|token|secret|credential)s?)\b"""
)
PLAINLY_A_KEY = re.compile(r"[?&]key=$|\w key\b[\w ]*(?: is| was| to|:|'s)\W*$")
PREFIX = re.compile(r"(?:[a-z]{2,12}[_-]|[A-Z]{2,12}_)*")
NO_KEY = re.compile(
    rf"""
      (?:{"|".join(sorted(ID_PREFIXES))}) (?:\d*[-_] | [a-z]{{4}} | 01)  # An id,
    | AAAA[BCE] | MII | iVBOR | R0lGOD | /9j/                            # a public key, an image,
    | Qm\w{{44}}$ | 0x[0-9a-fA-F]{{40}}$                                 # an address,
    | _?ZN?\d+[a-z]{{3}} | eyJ[\w-]*\.*$                                 # a C++ symbol, a JWT's header.
    """,
    re.VERBOSE,
)
WORD = re.compile(r"[A-Z][a-z]*[aeiou][a-z]{2,}|[A-Z][a-z]{2,}[aeiouy][a-z]*|Key")
GOES_ON = re.compile(r"\.[\w.]|[@(\\%$…]")
"""After a string that is part of a file's name, an address or a call, or is cut short."""
HOLDS_A_NUMBER = re.compile(r"[0-9a-f]{7}|[0-9A-F]{12}|0x[0-9A-F]{4}")
IN_A_BLOCK = re.compile(r"[\w+/]{40}|-----")
"""Near a line of a longer block, such as a certificate."""
FARTHEST_LABEL = 16
"""In words."""
LONGEST_KEY = 200
"""Anything longer is data."""


@remembered
def is_random(value: str) -> bool:
    if NO_KEY.match(value) or longest_stretch(value) < 11 or not is_generated(value) or is_code(value):
        return False
    name = value.rpartition(".")[2]
    return 2 * sum(map(len, WORD.findall(name))) < len(name)  # Not `Ed25519PrivateKey`.


def _label(before: str) -> tuple[list[str], list[str]]:
    """The last words that say what a string is, and the words after them."""
    said = words(before)
    for at in reversed(range(len(said))):
        if KEY_WORD.fullmatch(said[at]) or said[at].removesuffix("s") in IDENTIFIERS:
            return said[max(at - 2, 0) : at + 1], said[at + 1 :]
    return [], said


def _names_secret(label: list[str]) -> bool:
    if not label or not KEY_WORD.fullmatch(label[-1]):
        return False
    return label[-1] in ("salt", "secret") or NOT_SECRET.isdisjoint(label)


def _is_called_secret(before: str, written: str, after: str) -> bool:
    value = written.rstrip(".")
    is_go_sum = before.endswith(" h1:")  # Its module may have "auth" or "key" in its name.
    named = NAMED_AFTER.match(after)
    if is_go_sum or len(value) < 16 or not (named or KEY_TALK.search(before.lower())) or not is_random(value):
        return False
    sentence = NEW_SENTENCE.split(before)[-1]
    is_hex = DIGEST.search(value)
    if is_hex and OF_A_HASH.search(sentence):
        return False
    label, since = _label(sentence)
    if named and _names_secret(noun := words(named["noun"])):
        return not is_hex or not (label or named["link"] in ("for", "in") or SURELY_SECRET.isdisjoint(noun))
    if not _names_secret(label) or len(since) > FARTHEST_LABEL:
        return False
    is_handed_over = bool(HANDING_OVER.search(before[-40:])) or not (since or before.endswith("("))
    if not is_hex:
        return is_handed_over or (len(since) <= 6 and label[-1] != "auth")
    if not is_handed_over or (since and since[0] not in AFTER_A_NOUN) or label[-1] == "auth":
        return False
    if label[-1] == "key" and SURELY_SECRET.isdisjoint(label + since):  # Tables and caches have keys too.
        return "-" not in value and bool(PLAINLY_A_KEY.search(before[-80:]))
    return True


def _is_unexplained(before: str, value: str, after: str) -> bool:
    if len(value) < 20:  # Most are, such as each `0xE2` of a table.
        return False
    tail = PREFIX.sub("", value, count=1)
    has_one_case = tail in (tail.lower(), tail.upper())  # So have ULIDs and most other short ids.
    shortest = 28 if has_one_case or tail != value or not re.search(r"\d", tail) else 20
    if not shortest <= len(tail) <= LONGEST_KEY or len(tail) > 2.9 * len(words(tail)):
        return False
    if GOES_ON.match(after) or IN_A_BLOCK.search(f"{before[-70:]} {after}"):
        return False
    if (has_one_case and not tail.isalnum()) or HOLDS_A_NUMBER.search(tail):
        return False
    if not is_random(value) or _is_encoded_text(value):
        return False
    label, _ = _label(before[-100:])
    if label:
        return _names_secret(label)
    return IDENTIFIERS.isdisjoint(words(f"{value.removesuffix(tail)} {after[:40]}"))


def _is_encoded_text(value: str) -> bool:
    """It is judged by what it says. A wrapped line of it may start at any of four offsets."""
    bodies = (value.rstrip("=")[offset:] for offset in range(4))
    readings = (base64.urlsafe_b64decode(body[: len(body) // 4 * 4]) for body in bodies)
    return any("\ufffd" not in reading.decode(errors="replace")[:-1] for reading in readings)


OPENING = r"""(?:^|[\s"'`(=:*>|,])"""
GLYPH = r"[\w+/.~-]"
JUMBLE = either(
    """
    [a-z][A-Z]+[0-9]+[A-Za-z] [0-9][a-z]+[A-Z] [A-Z][0-9][a-z] [A-Z][a-z]{1,2}[A-Z]{2} [A-Z]{2}[a-z]{1,2}[A-Z]
    [G-Z][0-9]+[A-Z]+[0-9] [g-z][0-9]+[a-z]+[0-9]
    """
)
"""Nearly every random string holds one of these, and few words and no hashes do."""
NOT_A_WORD = rf"{JUMBLE}|[A-Za-z][0-9]+[A-Za-z]+[0-9]"
LONG = rf"{GLYPH}*(?:(?:{NOT_A_WORD}){GLYPH}{{7}}|{GLYPH}{{7}}(?:{NOT_A_WORD})){GLYPH}*=*"

RULES = (
    RuleInContext("secret in prose", rf"(?i){KEY}", rf"{OPENING}(/?[\w+]{LONG})", _is_called_secret),
    RuleInContext(
        "vendor key", JUMBLE, rf"""(?:^|[\s"'`(=*>|])([\w+/-]*(?:{JUMBLE})[\w+/-]*=*)""", _is_unexplained
    ),
)

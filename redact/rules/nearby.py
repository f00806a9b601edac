"""What looks like a password, in a passage about passwords or accounts, however that is worded."""

import re

from redact.patterns import Rule, either
from redact.rules.context import InContext, NearClue
from redact.rules.prose import CLASS, LOGIN, NOUN, mixes_password
from redact.rules.values import MIXED, bare, is_code, is_leet, is_unmistakable

TOPIC = (
    rf"(?i:{NOUN}|(?:\b|bind|root)pwd?\b|\bpsk\b|\bp/w|(?:store|key|ssh)pass|{LOGIN}\b"
    r"|\bunlock|\bauthenticated?\b|crypt(?:ed)? (?:it )?(?:with|using)|\bsecret (?:is|was)\b"
    r"|\b(?:wi-?fi|wpa2?|master) key|\buser(?:name)?:? \w+,? pass\b)|sudo -S|SecureString|net user|zip -P"
)
"""What makes a passage one about a password."""
ABOUT_PASSWORDS = re.compile(TOPIC)
ABOUT_ACCOUNTS = re.compile(
    r"(?i)pass|pw|secret|key|crypt|auth|account|user|admin|root|sudo|ssh|vpn|wi-?fi|connect|access|log ?in"
)
WORD_AND_DIGITS = re.compile(r"[a-z]{5,}\d+")
HANDING_OVER = re.compile(
    r"(?i)(\b(is|was|be|being|are|became|try|tried|enter|type|pass|with|use|using|echo|it's|still|now|just)"
    r"|(set|changed)( it)? to|[:?|]|(default|value|psk) ?=|\w \(|\s-[a-z])\W*$"
)
NAMED_AFTER = re.compile(r"\W*(as|is|was|for|when|at)\W+(the|my|our|your|its?|a|asked|prompted)\b|\W*\|")
SENTENCE_END = re.compile(r"[a-z][.!]\s|[\r\n]\s*[-*] ")
PLAIN_WORDS = re.compile(
    r"""\w*+["'`*_~\\]*+[,:;?.]*+"""
    r"""(?:[\s+>]++(?:[("'`*]*+[A-Za-z][a-z'-]*+[)"'`*]*+(?:[,:;?]|\.\.\.)?|[-=/—])){0,12}[\s+>("'`*]*"""
)
USER = re.compile(r"[a-z][a-z_.-]*[:/%](?=[^/:]{6,}$)")
"""As in `deploy:` or `admin/`."""
NOTATION = re.compile(
    r"""
      [A-Za-z-]+\#\d+ | [\w-]+@v?\d\d? | .*\d{4}-\d\d-\d\d.*                # A ticket, a release, a date,
    | [A-Z_]{8,}\W\w+ | [a-z_]+[*^&][a-z_]+ | [a-z\d_-]+@[a-z-]+           # a sum, an account,
    | (?i: error | user | status | port | issue | build | chrome | firefox | office | windows | node ) \d+
    """,
    re.VERBOSE,
)
STRONG = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z\d][\w!@#$%^&*-]{7,31}")
LONGEST_PASSWORD = 100


def _stands_out(value: str) -> bool:
    return (is_unmistakable(value) or is_leet(value)) and not NOTATION.fullmatch(value)


def _is_near_password(before: str, written: str, after: str) -> bool:
    """The less that leads up to a value, the more it has to look like a password."""
    if len(written) > LONGEST_PASSWORD or "://" in written:
        return False
    if user := USER.match(written):
        before, written = before + user[0], written[user.end() :]
    value, _ = bare(written)
    is_weak = WORD_AND_DIGITS.fullmatch(value) and not NOTATION.fullmatch(value)
    if not ((is_weak or _stands_out(value)) and mixes_password(written)):
        return False
    *earlier, since = ABOUT_PASSWORDS.split(before)
    until, *later = ABOUT_PASSWORDS.split(after)
    is_close = (earlier and PLAIN_WORDS.fullmatch(since)) or (later and PLAIN_WORDS.fullmatch(until))
    if is_close and _stands_out(value):
        return True
    if later and NAMED_AFTER.match(after) and not SENTENCE_END.search(until):
        return True
    if not earlier or not HANDING_OVER.search(before[-30:]):
        return False
    if _stands_out(value):
        return len(SENTENCE_END.findall(since)) < 2
    return bool(is_close or re.fullmatch(r"[\w\s',-]* (is|was|to)\W*", since))


def _is_paired(_user: str, written: str) -> bool:
    return mixes_password(written) and _stands_out(bare(written)[0])


def _is_near_account(before: str, written: str, after: str) -> bool:
    """What meets the usual rules for a strong password needs only a hint."""
    value, _ = bare(USER.sub("", written[:LONGEST_PASSWORD]))
    is_strong = STRONG.fullmatch(value) and _stands_out(value) and not is_code(value)
    return bool(is_strong and ABOUT_ACCOUNTS.search(f"{before} {after}"))


PAIR = r"(?:\b(?:root|admin)|@[\w-]+\.[a-z]{2,3})`? / "
PART = r"""[^\s"'`\xff]"""
WORD_OPENING = r"""(?:^|[\s"'`])"""
MIXTURE = either(
    r"""
    [A-Za-z]{3}[_.-]?[0-9]{2} [a-z]{5}[0-9] [A-Za-z][0-9]+[A-Za-z] [A-Za-z0-9][!#$%&@^*]+[A-Za-z0-9]
    [0-9][A-Za-z]{3} [a-z][A-Z]{2,}[a-z]+[A-Z] [A-Za-z][0-9]+[!#$%&@^*]
    """
)
MARKED = r"[A-Za-z][0-9]+[!#$%&@^]|[a-z][!$%&@^][0-9]{2}|[A-Za-z0-9][!#$&@^][A-Za-z]+[0-9]"

RULES = (
    Rule(CLASS, PAIR, rf"({PAIR})({MIXED})", _is_paired),
    NearClue(CLASS, TOPIC, rf"{WORD_OPENING}({PART}*(?:{MIXTURE}){PART}*)", _is_near_password),
    InContext(CLASS, MARKED, rf"({PART}*(?:{MARKED}){PART}*)", _is_near_account),
)

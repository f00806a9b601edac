"""Whatever looks like a password, whether or not anything calls it one."""

import re

from redact.patterns import Rule, RuleInContext, either
from redact.rules import numbers, prose, unlabelled, values
from redact.rules.values import VALUE, bare, frequency, is_talk, words
from text.trade_words import TRADE_WORDS

PASSWORD = "password"

PROGRAM_WORDS = TRADE_WORDS | values.vocabulary(
    """
    add build check create delete fetch find get handle has is load make on parse read render reset save send
    set show update use validate verify write
    array base branch button byte case class col column error event field file float form group handler image
    index int issue item job layer layout level line list map matrix mode model option page part phase player
    port round row screen sprint stage state status step string table task text type uint url user utf value
    vector version view week worker
    bfloat chacha secp sha chrome debian firefox gpt iphone java llama net office pixel safari ubuntu windows
    """
)
"""With a number or another word, these make a name in a program and not a password."""

OTHER_NAMES = r"(?i:\b(?:psk|wi-?fi (?:key|code)|clave|maiden name|security (?:answer|question))\b)"
STATED = (
    rf"({prose.NOUN}|{prose.PASS}|{prose.KEY}|{OTHER_NAMES})"
    rf"(?:{prose.IS}(?:also |always )?|\s*(?:是|为|は|는|:)\s*)({VALUE})((?: [a-z]+){{0,2}})"
)
BESIDE = rf"""(?:{prose.NOUN}|[a-z]pass\b| -P)(?:\s+|[^\n\xff.]{{0,40}}, )("[\w ]+"|[A-Za-z]{{5,}}\b)"""
FOREIGN_WORD = rf"(?:{prose.FOREIGN}) ?(?:[:=-]|—) ?([\x80-\xf4]{{8,}})(?:$|[.\n])"
TYPED_WORD = r"""(?i:\b(?:type|enter)(?: in)?) ["'`]?([a-z]{6,})["'`]?,? (?:when|and|at|if|then)\b"""
PART = r"[!#-&*+.0-9:;?@A-Z^_a-z~/=-]"
MIXTURE = rf"({PART}*(?:[A-Za-z][_.-]?[\d!@#$%^&]|\d[A-Za-z]|[a-z][A-Z]|[a-z]-\w+-\w|\w\*\w){PART}*)"

ACCESS = either(
    r"sudo admin root username wi-?fi vpn ssh prompts? asks opens enter zip locked keyring keychain"
)
ABOUT_ACCESS = re.compile(rf"{prose.TOPIC}|(?i:\b({ACCESS})\b)")
HANDED_OVER = re.compile(
    r"(?i)(\b(is|it|it'?s|was|to|with|and|use|using|type|enter|mit|con|avec|com)|[:/=>,])\W*$"
)
TYPED = re.compile(r"(?i)(\b(type|enter|paste|try)( in)?\W*|\b(?-i:[a-z]+) / |\b(it'?s|with) )$")
NOT_A_VALUE = re.compile(r"/|^#|^0x|#L\d|@[${]|\w\.[a-z]{1,4}\b|^[\da-f]+$|^\d+x\d+$|^[\dT]+Z?$")
"""A path, a colour, a file, a hash, a size or a time."""
HOME_MADE = re.compile(
    r"""
      [A-Z]?[a-z]{3,}\d{2,} | ([A-Z]?[a-z]{2,}+){1,3}(?<=\w{6})\d+ | [A-Z]{5,}\d{2,}   # Words and a number,
    | [A-Z][a-z]{3,}[._-]\d{2,} | \d{2,}([A-Z][a-z]{3,}|[a-z]{6,})
    | [A-Z][a-z]*[!\#$@]+[A-Za-z]{3,}!?                                               # or a mark among them.
    """,
    re.VERBOSE,
)


def sentence(before: str, after: str) -> str:
    """The rest of the sentence around a value."""
    return re.split(r"[.!?]\s|\n", before)[-1] + " " + re.split(r"[.!?]\s|\n", after)[0]


def _is_unusual(word: str) -> bool:
    return word.lower() not in PROGRAM_WORDS and not is_talk(word)


def _is_stated(_noun: str, _verb: str, written: str, following: str) -> bool:
    """After "the password is", any word counts that does not say something about a password."""
    value, _ = bare(written)
    if re.fullmatch(r"\d{4,}", value):
        return True
    if values.is_placeholder(value) or values.TECHNICAL.fullmatch(value) or values.ADDRESS.match(value):
        return False
    if values.is_code(value):
        return values.is_word_pair(value)
    if len(value) < 4 or re.search(r"\d", value):
        return len(value) >= 4
    is_description = re.match(r" (than|of|\w+ed)\b", following) or (following and not value.islower())
    return not is_description and (
        any(map(_is_unusual, words(value))) or values.is_passphrase(value + following)
    )


def _is_beside(before: str, written: str, after: str) -> bool:
    """With no verb between, a word must be quoted, made up, or the last of its sentence."""
    word = written.strip('"')
    if not any(map(_is_unusual, words(word))) or values.is_placeholder(word):
        return False
    if written != word or not values.is_pronounceable(word) or values.is_word_pair(word):
        return PROGRAM_WORDS.isdisjoint(words(word))
    is_last = re.match(r"$|[.,)\n]| (and|but|for|on|to)\b", after)
    is_announced = re.search(r"(?i)(with|using|and|,)( the)? \w+ $", before) or word.istitle()
    return bool(is_last and (not frequency(word) or (is_announced and not re.search("[eo]r$", word))))


def _is_typed(before: str, word: str, after: str) -> bool:
    return bool(ABOUT_ACCESS.search(sentence(before, after))) and _is_unusual(word)


def _is_mixture(before: str, written: str, after: str) -> bool:
    """Letters with digits or marks count, unless they are a name. Letters alone must be handed over."""
    value = prose.USER.sub("", written).strip(".,:;?*_")
    if len(value) < 6 or re.match(r"\(|\.\w", after) or NOT_A_VALUE.search(value):
        return False
    pieces = words(value)
    long_pieces = [piece for piece in pieces if len(piece) > 2 or len(pieces) < 4]  # Noise has short ones.
    is_name = not PROGRAM_WORDS.isdisjoint([*long_pieces, "".join(pieces[:2])]) or re.search(r"\d\.\d", value)
    is_login = HANDED_OVER.search(before[-20:]) and ABOUT_ACCESS.search(sentence(before, after))
    is_typed = TYPED.search(before[-20:]) and value[0].islower() and "-" not in value
    if (is_login or is_typed) and not is_name and (values.is_word_pair(value) or values.is_passphrase(value)):
        return not re.search(r"[._]", value)
    is_other = prose.REFERENCE.fullmatch(value) or values.NOTATION.search(value) or numbers.is_sample(value)
    if is_other or len(value) > 40 or values.DIGEST.search(value) or unlabelled.NO_KEY.match(value):
        return False
    if not values.is_password(value):
        return False
    has_digit = re.search(r"\d", value)
    ends_in_count_or_year = re.fullmatch(r"[A-Z][a-z]+(123\d*|20[0-3]\d)", value)
    if ends_in_count_or_year or (has_digit and re.search(r"[!@#$%^&*]", value)):
        return True
    if is_login:
        return not is_name or bool(re.search(r"[A-Za-z]\d{3}", value))
    if is_name or not has_digit:
        return not is_name and bool(HOME_MADE.fullmatch(value))
    is_noise = value.isalnum() and not any(len(word) > 3 and frequency(word) for word in pieces)
    is_slug = re.search("[_-]", value) and not values.WORDS_AND_NUMBER.fullmatch(value)
    is_unmistakable = values.is_unmistakable(value) and not is_slug
    return (is_noise and len(value) >= 8) or is_unmistakable or bool(HOME_MADE.fullmatch(value))


RULES = (
    Rule.anywhere(PASSWORD, STATED, _is_stated),
    Rule.anywhere(PASSWORD, FOREIGN_WORD),
    RuleInContext.anywhere(PASSWORD, BESIDE, _is_beside),
    RuleInContext.anywhere(PASSWORD, TYPED_WORD, _is_typed),
    RuleInContext.anywhere(PASSWORD, MIXTURE, _is_mixture),
)

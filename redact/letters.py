"""Turns characters into the plain ones that a reader takes them for."""

import functools
import re
import unicodedata

SPELLED_OUT = {"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "þ": "th", "Þ": "Th"}
LEFT_OUT_OF_UNICODE = dict(zip("ðÐĸεηп−∕⁄꞉", "dDkenn-//:", strict=True))
QUOTES = dict.fromkeys("‘’‚ʼ′", "'") | dict.fromkeys("“”„«»", '"')
BLANK_LETTERS = dict.fromkeys("\u115f\u1160\u3164\uffa0\u2800", "")
SEPARATORS = dict.fromkeys("\u2028\u2029\x85", "\r") | {"—": " "}
OWN_TABLE = SPELLED_OUT | LEFT_OUT_OF_UNICODE | QUOTES | BLANK_LETTERS | SEPARATORS

LATIN_NAME = re.compile(r"LATIN (?P<kind>.*?)LETTER (?:[A-Z]+ )*?(?P<letter>[A-Z])(?: WITH .*)?$")
UNPLAIN = re.compile(r"[^\t\n\r -~]+")
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
REVERSED = re.compile("\u202e([^\u202c\u202e\n]*)")


def fold(text: str) -> str:
    """Without accents, invisible characters and look-alikes. Other scripts come out in lower case."""
    text = REVERSED.sub(lambda match: match[1][::-1], TERMINAL_CODE.sub("", text))
    return UNPLAIN.sub(lambda match: "".join(map(_plain, match[0])), text)


@functools.cache
def _plain(char: str) -> str:
    if char in OWN_TABLE:
        return OWN_TABLE[char]
    category = unicodedata.category(char)
    if category[0] == "C" or category in ("Mn", "Me"):
        return ""
    if char.isascii():
        return char
    # ™ and ® follow a name and are no part of it.
    if (parts := unicodedata.normalize("NFKD", char)) != char and char not in "™℠":
        return "".join(map(_plain, parts))
    if category == "Pd":
        return "-"
    if category == "Nd":
        return str(unicodedata.digit(char))
    if latin := LATIN_NAME.search(unicodedata.name(char, "")):
        return latin["letter"] if "CAPITAL" in latin["kind"] else latin["letter"].lower()
    if category[0] not in "LM":
        return " "
    if unicodedata.name(char, "").startswith(("CJK", "HANGUL", "HIRAGANA", "KATAKANA")):
        return char
    return _look_alike(char) or "".join(part for part in char.casefold() if part.isalpha() or part == char)


def _look_alike(letter: str) -> str:
    """From Unicode's table of confusable characters (UTS #39), which is loaded only when needed."""
    from confusable_homoglyphs.confusables import confusables_data

    for form in (letter, letter.lower()):
        for entry in confusables_data.get(form, ()):
            other: str = entry["c"]
            if other == "l" and letter.isupper():  # The table files every upright stroke under `l`.
                return "I"
            if len(other) == 1 and (other.isascii() or other in OWN_TABLE or "LATIN" in entry["n"]):
                return other if other.isascii() else OWN_TABLE.get(other) or _latin(entry["n"])
    return ""


def _latin(name: str) -> str:
    latin = LATIN_NAME.search(name)
    return latin["letter"].lower() if latin else ""

"""Finds the numbers, dates and durations in a text that a source does not give. For any text and source.

A figure is compared by value, so "1,200" is "1200" and "8 weeks" is "eight-week". A quantity keeps its unit:
"eight weeks" is not given by "eight days". Number words are English.
"""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from reading_room.search import words as english
from text import visible

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = (
    {word: value for value, word in enumerate(SMALL.split())}
    | {word: 10 * value for value, word in enumerate(TENS.split(), 2)}
    # "First" and "second" order things far more often than they count them.
    | {word: value for value, word in enumerate(ORDINALS.split()) if value > 2}
)
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
SUFFIXES = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
MONTHS = "January February March April May June July August September October November December"
MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS.lower().split(), 1)}
UNITS = {
    "millisecond": "milliseconds?|ms",
    "second": "seconds?|secs?|s",
    "minute": "minutes?|mins?",
    "hour": "hours?|hrs?|h",
    "day": "days?",
    "week": "weeks?|wks?",
    "fortnight": "fortnights?",
    "month": "months?",
    "year": "years?|yrs?",
    "decade": "decades?",
    "century": "century|centuries",
    "percent": "%|per ?cent",
    "times": "x|×|times|fold",
    "kilobyte": "ki?b|kilobytes?",
    "megabyte": "mi?b|megabytes?",
    "gigabyte": "gi?b|gigabytes?",
    "terabyte": "ti?b|terabytes?",
    "$": "dollars?|usd",
    "€": "euros?|eur",
    "£": "pounds?|gbp",
}
ROUGH = {
    ("2", "times"): "twice|doubled|doubling",
    ("3", "times"): "thrice|tripled|tripling",
    ("4", "times"): "quadrupled",
    ("50", "percent"): "halved|halving|by half(?! an hour)|half(?![-\\w])",
    ("30", "minute"): "half an hour",
}

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in [*MONTHS.split(), "Sept"])
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_WORD = rf"(?:{'|'.join(WORDS)})"
_SCALE = rf"(?:{'|'.join(SCALES)})"
_BETWEEN = "more|extra|further|additional|full|whole|consecutive|calendar"
_UNIT = "|".join(UNITS.values())
_ROUGH = "|".join(reversed(ROUGH.values())).replace(" ", r"\s")
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_TEN_AND_ONE = rf"(?:(?:{'|'.join(TENS.split())})[-\s](?:{'|'.join(SMALL.split()[1:10])})\b|{_WORD})"
_SPELLED = rf"(?:{_TEN_AND_ONE}|{_SCALE})(?:[-\s]{_SCALE}\b(?:\s(?:and\s)?{_TEN_AND_ONE}\b)?)*"

FIGURE = re.compile(
    rf"""
    (?<![^\W_])(?:
      (?P<iso>\d{{4}}-\d\d-\d\d)(?!\d)
    | (?P<date>(?-i:{_DAY}\s(?:of\s)?(?:{_MONTH})\b|(?:{_MONTH})\.?\s{_DAY}\b(?![.,:]\d)
        |(?:{_MONTH})(?=\s\d{{4}}))(?:,?\s\d{{4}}\b)?)
    | (?P<month>(?-i:{MONTHS.replace(" May", "").replace(" ", "|")}|(?<=[a-z]\s)May))\b
    | (?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b
    | v?(?P<dotted>\d+(?:\.\d+){{2,}}|\d\d?(?::\d\d)+)
    | (?P<vague>(?:{_SCALE}|ten)s(?=\sof)|{_SCALE}s)\b
    | (?P<rough>{_ROUGH})\b
    | an?\s(?P<one_of>minute|hour|day|week|fortnight|month|year|decade|century)\b
    | (?P<currency>[$€£])?(?:v(?=\d))?
      (?:(?P<digits>{_DIGITS})(?:st|nd|rd|th|(?P<suffix>k|m|bn?)\b)?(?P<scale>[-\s]{_SCALE}\b)?
        |(?P<spelled>{_SPELLED})(?![a-z]\b))           # Only digits take a one-letter unit: not "ones".
      (?:(?=\s?(?:-|–|to|or)\s?(?:{_DIGITS}|{_WORD})[-\s]?(?P<shared>{_UNIT})(?![^\W_]))
        |(?:\s(?:{_BETWEEN}))?[-\s]?(?P<unit>{_UNIT}))?(?![a-z\d])
    | (?P<name>(?=[a-z]*\d)[a-z\d]+(?:\.\d+)*)
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)

AMBIGUOUS = re.compile(r"(?:one|a day|half|third(?=[- ]part(?:y|ies)))", re.IGNORECASE)
"""As often no figure at all: "one of them", "the other half of the fix", "a third party"."""
NUMBER = re.compile(r"\d{1,3}(?: \d{3})+(?!\d)|\d+(?:[.,]\d+)*")
SHORTEST_PROSE = 12
"""In letters. Less says too little about its language."""


class Figure(NamedTuple):
    value: str
    unit: str = ""


def unsupported(text: str, source: str, said: Sequence[str] = ()) -> list[str]:
    """The figures of `text`, as it writes them, that `source` does not give.

    `said` are the parts of the source that `text` may translate. Where one is not in English, its units,
    months and number words cannot be read here, so only digits are compared.
    """
    given = {implied for match in FIGURE.finditer(_folded(source)) for implied in _implied(_figure(match))}
    claims = [match for match in FIGURE.finditer(_folded(text)) if not _is_ambiguous(match)]
    missing = list(dict.fromkeys(match[0] for match in claims if _figure(match) not in given))
    if missing and (foreign := " ¶ ".join(filter(_is_foreign, said))):
        # 1.200,5 and 1 200,5 are 1,200.5.
        numbers = _numbers(foreign) | _numbers(foreign.translate(str.maketrans(".,", ",.")))
        return [figure for figure in missing if not _numbers(figure) <= numbers]
    return missing


def _is_ambiguous(figure: re.Match[str]) -> bool:
    word = AMBIGUOUS.match(figure.string, figure.start())
    return word is not None and word.end() == figure.end()


def _folded(text: str) -> str:
    # A case-blind pattern takes the Turkish letters for "i", and `lower` does not.
    shown = visible.bare(unicodedata.normalize("NFKC", text))
    folded = " ".join(shown.replace("ı", "i").replace("İ", "I").split())
    # Scripts without spaces put a figure right against a letter.
    return re.sub(r"(?<=[^\W\d\x00-\u024f])(?=\d)", " ", folded)


def _numbers(text: str) -> set[str]:
    western = re.sub(r"\d", lambda digit: str(int(digit[0])), _folded(text))
    return {re.sub("[, ]", "", number) for number in NUMBER.findall(western)}


def _is_foreign(text: str) -> bool:
    """Whether most of its letters are in words that English does not have. Paths and identifiers aside."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"\w+(?:[./_-]\w+)+|\w*[a-z][A-Z]\w*", " ", text, flags=re.ASCII))
    spoken = english.in_speech(words)
    # UTF-8 bytes, so that a Chinese character weighs about as much as a short word.
    total = len("".join(words).encode())
    unknown = len("".join(word for word in words if not spoken[word.lower()]).encode())
    return unknown > total / 2 and total >= SHORTEST_PROSE


def _figure(match: re.Match[str]) -> Figure:
    text = match[0].lower()
    if match["iso"]:
        return Figure("-".join(str(int(part)) for part in text.split("-")), "date")
    if match["date"] or match["month"]:
        month = next(MONTH_NUMBERS[word] for word in re.findall("[a-z]{3}", text) if word in MONTH_NUMBERS)
        year, day = re.search(r"\d{4}", text), re.search(r"(?<!\d)\d\d?(?!\d)", text)
        return Figure(f"{year[0] if year else ''}-{month}-{int(day[0]) if day else ''}", "date")
    if match["rough"]:
        return next(Figure(*figure) for figure, words in ROUGH.items() if re.fullmatch(words, text))
    if match["one_of"]:
        return Figure("1", match["one_of"].lower())
    if match["digits"] or match["spelled"]:
        spelling = match["unit"] or match["shared"] or ""
        units = (unit for unit, words in UNITS.items() if re.fullmatch(words, spelling, re.IGNORECASE))
        return Figure(f"{_value(match).normalize():f}", match["currency"] or next(units, ""))
    return Figure((match["weekday"] or match["dotted"] or text).lower())


def _value(match: re.Match[str]) -> Decimal:
    if match["digits"]:
        scale = SCALES.get((match["scale"] or "")[1:].casefold(), 1)
        suffix = SUFFIXES.get((match["suffix"] or "").lower(), 1)
        return Decimal(match["digits"].replace(",", "")) * suffix * scale
    total = group = 0
    for word in re.split(r"[-\s]", match["spelled"].casefold()):
        if word not in SCALES:
            group += WORDS.get(word, 0)
        elif SCALES[word] < 1000:
            group = (group or 1) * SCALES[word]
        else:
            total, group = total + (group or 1) * SCALES[word], 0
    return Decimal(total + group)


def _implied(figure: Figure) -> list[Figure]:
    """A source that gives a figure also gives it less exactly: without its unit, its year or its day."""
    if figure.unit != "date":
        return [figure, Figure(figure.value)]
    year, month, day = figure.value.split("-")
    return [Figure(year), *(Figure(f"{y}-{month}-{d}", "date") for y in (year, "") for d in (day, ""))]

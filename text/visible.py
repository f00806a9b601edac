"""Characters that a reader cannot see, or that a terminal would obey, and what to do about them."""

import re

_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
_FORMATTING = (
    r"\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff"
    r"\ufff0-\ufffc\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
)
_BLANKS = r"\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0d\uffa0"
"""These show nothing, though Unicode files them as letters, marks or symbols."""
_NOT_TEXT = r"\ud800-\uf8ff\ufffe\uffff\U000e0000-\U0010ffff"
"""Surrogates, private use, tags and further selectors."""
_JOINERS, _SELECTORS = r"\u200c\u200d", r"\ufe0e\ufe0f"
"""Invisible, but part of the spelling in Persian, the Indic scripts and emoji."""
_NEVER_SPELLING = rf"\r{_CONTROLS}{_FORMATTING}{_BLANKS}{_NOT_TEXT}"

INVISIBLE = re.compile(f"[{_NEVER_SPELLING}{_JOINERS}{_SELECTORS}]")
HIDDEN = re.compile(
    rf"""
      [{_NEVER_SPELLING}]
    | (?<![^\x00-\x7f]) [{_JOINERS}{_SELECTORS}]+ (?![^\x00-\x7f])
    | (?<=[{_JOINERS}]) [{_JOINERS}{_SELECTORS}] | (?<=[{_SELECTORS}]) [{_SELECTORS}]
    | (?<=[{_JOINERS}{_SELECTORS}]{{2}}) [{_JOINERS}]
    """,
    re.VERBOSE,
)
"""What is invisible and spells nothing. A joiner or selector spells nothing amid ASCII, or when repeated."""
LINE_BREAK = re.compile(r"\r{1,2}\n|[\r\v\f\x85\u2028\u2029]")
UNFIT_FOR_PAGE = re.compile(rf"[{_CONTROLS}\u202d\u202e\ufffe\uffff]")
"""What XML 1.0 §2.2 forbids, and the overrides that make text read otherwise than it was typed."""


def cleaned(text: str) -> str:
    """For reading: nothing hidden, and every line break a newline."""
    if not INVISIBLE.search(text):
        return text
    # Twice, since dropping one character can leave a joiner amid ASCII.
    return HIDDEN.sub("", HIDDEN.sub("", LINE_BREAK.sub("\n", text)))


def bare(text: str) -> str:
    """For comparing: without joiners and selectors too."""
    return INVISIBLE.sub("", LINE_BREAK.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(cleaned(text).split())


def spelled_out(text: str) -> str:
    """For the owner, who should see that something was hidden: each such character as its escape."""
    return HIDDEN.sub(lambda hidden: hidden[0].encode("unicode_escape").decode(), text)


def for_page(text: str) -> str:
    """Marks rather than drops, so that finished HTML gains no new word or address."""
    return UNFIT_FOR_PAGE.sub("\ufffd", text)

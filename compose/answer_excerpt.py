"""Chooses the part of a passage that is worth quoting."""

import re
from collections.abc import Sequence

from reading_room import words
from reading_room.ranking import Term
from reading_room.search import Passage

LENGTH = 600
RECEIPT_LENGTH = 1200
"""An exchange makes little sense in part."""

PROSE_BREAK = re.compile(
    r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])|\n\s*\n|\n(?=\s*(?:[-*|]|\d+\.) |Owner: |Machine: )"
)
LINE_BREAK = re.compile(r"\n+")
TITLE = re.compile(r"(#{1,6} .*|.+\n[=~^-]{3,})(\n+|$)")


def excerpt(passage: Passage, terms: Sequence[Term]) -> str:
    """The run of sentences or lines, within the length, that has most of the question in it."""
    title = TITLE.match(passage.text) if passage.kind == "prose" else None
    text = passage.text[title.end() if title else 0 :]
    limit = RECEIPT_LENGTH if passage.anchor else LENGTH
    if len(text) <= limit:
        return text
    breaks = list((LINE_BREAK if passage.kind == "code" else PROSE_BREAK).finditer(text))
    starts = [0, *(found.end() for found in breaks)]
    ends = [*(found.start() for found in breaks), len(text)]
    pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    found = words.positions(pieces, {stem for term in terms for stem in term.stems})

    def last_of(first: int) -> int:
        return max((n for n in range(first, len(ends)) if ends[n] - starts[first] <= limit), default=first)

    def worth(first: int) -> float:
        run = found[first : last_of(first) + 1]
        # What follows a matching sentence is usually its explanation, so a run should open on one.
        return sum(term.weight * (max(map(term.credit, run)) + term.credit(run[0]) / 4) for term in terms)

    first = max(range(len(starts)), key=worth)
    chosen = text[starts[first] : ends[last_of(first)]]
    return chosen if len(chosen) <= limit else chosen[:limit].rpartition(" ")[0] or chosen[:limit]

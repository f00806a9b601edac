"""How well a passage answers a question: BM25, with what is known of where answers tend to be."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from reading_room.words import Positions

SATURATION = 1.0
LENGTH_PENALTY = 0.5
USUAL_LENGTH = 700
IN_TITLE = 0.6
SIDE_BY_SIDE = 0.4
ALIKE_CREDIT = 0.7
NEAR = 4

SUPPORTING = re.compile(
    r"(^|/)(tests?|testing|specs?|__tests__|testdata|fixtures?|examples?|samples?|vendor|third_party)/"
    r"|(^|/)(test_|conftest|changelog|changes|history|licen[cs]e|copying|requirements)[^/]*$"
    r"|[._](test|spec)\.\w+$|\.(lock|sum|json|jsonl|csv|tsv|svg|snap|eml|po|css)$",
    re.IGNORECASE,
)
"""Files that repeat a subject's words and seldom explain it."""


class Term(NamedTuple):
    """One word of a question."""

    stem: str
    alike: tuple[str, ...]
    """The stems that may stand in for it."""
    words: tuple[str, ...]
    """All of those, unstemmed."""
    passages: int
    """How many have the stem."""
    weight: float
    """What finding it adds to a score."""
    need: float
    """What missing it takes from the coverage."""

    @property
    def stems(self) -> tuple[str, ...]:
        return (self.stem, *self.alike)

    def credit(self, found: Positions) -> float:
        return 1 if self.stem in found else ALIKE_CREDIT * any(stem in found for stem in self.alike)

    def places(self, found: Positions) -> list[int]:
        return [place for stem in self.stems for place in found.get(stem, ())]


def score(terms: Sequence[Term], title: Positions, text: Positions, length: int) -> float:
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * length / USUAL_LENGTH)
    total = 0.0
    for term in terms:
        count = len(term.places(text))
        in_text = term.credit(text) * count * (SATURATION + 1) / (count + damping)
        total += term.weight * (in_text + IN_TITLE * term.credit(title) * (1 if count else 2))
    for one, other in pairwise(terms):
        nearby = {place + step for place in one.places(text) for step in range(-NEAR, NEAR + 1)}
        if nearby.intersection(other.places(text)):
            total += SIDE_BY_SIDE * (one.weight + other.weight) / 2
    return total


def coverage(terms: Sequence[Term], found: Positions) -> float:
    """The share of the question's subject that is there, from 0 to 1."""
    needed = sum(term.need for term in terms)
    return sum(term.need * term.credit(found) for term in terms) / needed if needed else 0


def prior(kind: str, path: str) -> float:
    if SUPPORTING.search(path):
        return 0.6
    return {"code": 1, "withdrawn": 0.7}.get(kind, 1.2)

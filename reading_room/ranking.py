"""How well a passage answers a question: BM25, with what is known of where answers tend to be."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from reading_room import words
from reading_room.words import Positions

# A word's (weight, need), as multiples of its rarity in the room.
ORDINARY = (1.0, 1.0)
EVERYDAY = (0.5, 0.25)
BACKGROUND = (0.3, 0.0)
WIDE_ROOM = 300
"""With fewer passages than this a room lacks most words, so that lacking one says less."""

# The score, which orders passages.
LENGTH_PENALTY = 0.5
USUAL_LENGTH = 700
IN_TITLE = 0.6
IN_FILE_NAME = 0.5
SIDE_BY_SIDE = 0.4
NEAR = 4

# The fit, which decides whether any passage answers at all. A word found far from the others earns less.
SENTENCE = 30
SCATTERED = 0.7
ELSEWHERE = 0.3
PER_WORD = 0.12
PER_WORD_SHORT = 0.2
ALIKE_CREDIT = 0.7

SENTENCE_GLUE = re.compile(r" (?:the|an?|is|are|of|that|to|so|its?|by|be|with|when|which) ")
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
    """What missing it takes from the fit."""

    @property
    def stems(self) -> tuple[str, ...]:
        return (self.stem, *self.alike)

    def credit(self, found: Positions) -> float:
        return 1 if self.stem in found else ALIKE_CREDIT * any(stem in found for stem in self.alike)

    def places(self, found: Positions) -> list[int]:
        return [place for stem in self.stems for place in found.get(stem, ())]


class Occurrences(NamedTuple):
    """Where a question's words are, for one passage."""

    file_name: Positions
    title: Positions
    text: Positions
    document: Positions


def importance(word: str, stem: str, asked: bool) -> tuple[float, float]:
    if not asked or word.lower() in words.VAGUE:
        return BACKGROUND
    return EVERYDAY if words.is_everyday(stem) else ORDINARY


def absence(is_name: bool, passages: int) -> float:
    """How much it says that the whole room lacks a word. A name has no synonym, so that says the most."""
    return 2 if is_name else min(1, math.log(passages + 1, WIDE_ROOM))


def score(terms: Sequence[Term], occurs: Occurrences, length: int) -> float:
    name, title, text, _ = occurs
    damping = 1 - LENGTH_PENALTY + LENGTH_PENALTY * length / USUAL_LENGTH
    total = 0.0
    for term in terms:
        count = len(term.places(text))
        in_text = term.credit(text) * 2 * count / (count + damping)
        in_title = IN_TITLE * term.credit(title) * (1 if count else 2)
        total += term.weight * (in_text + in_title + IN_FILE_NAME * term.credit(name))
    for one, other in pairwise(terms):
        nearby = {place + step for place in one.places(text) for step in range(-NEAR, NEAR + 1)}
        if nearby.intersection(other.places(text)):
            total += SIDE_BY_SIDE * (one.weight + other.weight) / 2
    return total


def fit(terms: Sequence[Term], occurs: Occurrences) -> float:
    """The share of a question's subject that a passage has."""
    _, title, text, elsewhere = occurs
    needed = [term for term in terms if term.need]
    if not needed:
        return 0
    at_least = [
        max(term.credit(title), SCATTERED * term.credit(text), ELSEWHERE * term.credit(elsewhere))
        for term in needed
    ]

    def from_word(start: int) -> float:
        close = {stem: at for stem, at in text.items() if any(0 <= place - start <= SENTENCE for place in at)}
        credits = [max(term.credit(close), least) for term, least in zip(needed, at_least, strict=True)]
        share = sum(term.need * credit for term, credit in zip(needed, credits, strict=True))
        # Half of eight words is better evidence than half of two, which may be chance.
        spare = min(sum(credits), 4) - min(len(needed), 2)
        evidence = spare * (PER_WORD if spare > 0 else PER_WORD_SHORT)
        return share / sum(term.need for term in needed) + evidence

    return max(map(from_word, {place for term in needed for place in term.places(text)} or {0}))


def prior(kind: str, path: str, text: str, first: int) -> float:
    if SUPPORTING.search(path):
        return 0.6
    if kind == "code":
        # Code explains itself in its comments, and most of all at the top of a file.
        return (0.8 + 0.08 * min(len(SENTENCE_GLUE.findall(text)), 5)) * (1.2 if first == 1 else 1)
    return {"prose": 1.5, "withdrawn": 0.7, "goal": 0.6, "story": 1}.get(kind, 1.2)

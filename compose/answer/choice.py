"""Decides which of the excerpts that a search found to quote, if any.

No one signal is enough: the reranker likes any text on the subject, and the reader any text shaped like an
answer. So they are added up as log odds against "none of these".
The weights are those of a logistic regression on benchmarks/questions-tuning.toml, rounded.
"""

import math
from collections.abc import Sequence
from statistics import median

from reading_room.search import words
from reading_room.search.finder import Finder
from reading_room.search.reader import Passage, RoomExcerpt

CANDIDATES, READ = 16, 4
"""How many the reranker scores, and how many of those the slower reader sees."""
QUOTE_CHARACTERS = 1200
"""An excerpt is widened to this, since the paragraph beside a match is often the answer."""

BASE = -2.2
MATCH, TYPICAL_MATCH, READING, CLOSENESS, RANK = 0.25, -0.2, 0.2, 5.4, -0.3
UNRELATED = -11.0
"""The reranker's score for a text on another subject."""
A_FOLDER_DOWN, CHANGELOG, OUT_OF_CONTEXT = -0.8, -1.7, -2.0
LIKELY = 0.48
"""The chance, that the quotes hold the answer, below which the question is left to the owner."""
WORTH_ADDING = 0.2

MOST_WORDS = 0.85
ENOUGH_WORDS = 3
"""Fewer occur together by chance, so they must lead to one file or issue alone."""


def to_quote(finder: Finder, query: str, found: Sequence[RoomExcerpt]) -> list[RoomExcerpt]:
    """One passage, or two if either may well be the one. `found` is in the search's order."""
    if not finder.by_meaning:
        return [finder.room.with_context(each, QUOTE_CHARACTERS) for each in _by_words(finder, query, found)]
    chances = _chances(finder, query, found)
    quotes = [finder.room.with_context(excerpt, QUOTE_CHARACTERS) for excerpt in chances]

    def chance_in(quote: RoomExcerpt) -> float:
        return sum(chance for excerpt, chance in chances.items() if quote.holds(excerpt))

    chosen: dict[RoomExcerpt, float] = {}
    while quotes and len(chosen) < 2:
        best = max(quotes, key=chance_in)
        if chosen and chance_in(best) < WORTH_ADDING:
            break
        chosen[best] = chance_in(best)
        chances = {excerpt: chance for excerpt, chance in chances.items() if not best.holds(excerpt)}
        quotes = [quote for quote in quotes if not best.holds(quote)]
    return list(chosen) if sum(chosen.values()) >= LIKELY else []


def _chances(finder: Finder, query: str, found: Sequence[RoomExcerpt]) -> dict[RoomExcerpt, float]:
    """For the likeliest few, best first, the chance that it is the one that answers."""
    matches = dict(finder.judged(query, found))
    # A question that many passages match equally is about their subject, and settled by none.
    typical = median([*matches.values(), *[UNRELATED] * (CANDIDATES - len(matches))])
    odds = {
        excerpt: MATCH * matches[excerpt] + RANK * math.log(rank) + _prior(excerpt.passage)
        for rank, excerpt in enumerate(found, 1)
    }
    finalists = sorted(odds, key=lambda excerpt: -odds[excerpt])[:READ]
    weights = {
        excerpt: math.exp(
            BASE + TYPICAL_MATCH * typical + odds[excerpt] + READING * reading + CLOSENESS * closeness
        )
        for excerpt, reading, closeness in finder.read(query, finalists)
    }
    total = 1 + sum(weights.values())
    return {excerpt: weights[excerpt] / total for excerpt in sorted(weights, key=lambda each: -weights[each])}


def _prior(passage: Passage) -> float:
    """A receipt or a comment was written for someone who was there."""
    if passage.kind not in ("prose", "story"):
        return OUT_OF_CONTEXT
    return A_FOLDER_DOWN * passage.depth + CHANGELOG * passage.is_changelog


def _by_words(finder: Finder, query: str, found: Sequence[RoomExcerpt]) -> list[RoomExcerpt]:
    fitting = [excerpt for excerpt, share in finder.judged(query, found) if share >= MOST_WORDS]
    sources = {each.passage.slug or each.passage.source for each in fitting}
    return fitting[:1] if len(words.subject_words(query)) >= ENOUGH_WORDS or len(sources) == 1 else []

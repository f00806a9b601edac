"""Finds excerpts by their words and by their meaning, and has the reranker judge the best of both."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reading_room.search import words
from reading_room.search.reader import PASSAGES, RoomExcerpt, RoomReader, read_excerpt

MAX_WORDS = 32
DEPTH = 40
FUSION = 10
"""The constant of reciprocal rank fusion. A low one lets the top of either list through."""
A_FOLDER_DOWN = 0.7
"""What is left of prose's score."""

FINDABLE = f"""
    JOIN {PASSAGES} WHERE passages.number = passage AND status != 'replaced'
    AND (:projects = '[]' OR excerpts.project IN (SELECT value FROM json_each(:projects)))
"""
BY_WORDS = f"""
    SELECT excerpts.number FROM words(:words) CROSS JOIN excerpts ON excerpts.number = words.rowid
    CROSS {FINDABLE} AND is_code = :is_code ORDER BY rank LIMIT {DEPTH}
"""
VECTORS = f"""
    SELECT excerpt, vector FROM vectors CROSS JOIN excerpts ON excerpts.number = excerpt CROSS {FINDABLE}
"""


class Match(NamedTuple):
    excerpt: RoomExcerpt
    score: float


class Finder:
    """Without `models`, it goes by words alone."""

    def __init__(self, room: RoomReader, models: Path | None = None) -> None:
        self.room = room
        self._embedder = self._reranker = self._reader = None
        if models:
            from reading_room.search.models import Embedder, Reader, Reranker

            self._embedder = Embedder(models)
            self._reranker = Reranker(models, self._embedder.tokenizer)
            self._reader = Reader(models, self._embedder.tokenizer)

    @property
    def by_meaning(self) -> bool:
        return self._reranker is not None

    def scope(self, text: str, slug: str | None) -> list[str]:
        """The projects that `text` names, or else those of the issue replied to. None means any."""
        said = f" {' '.join(words.words_of(text.lower()))} "
        named = [
            name for name in self.room.projects() if f" {' '.join(words.words_of(name.lower()))} " in said
        ]
        return named or (self.room.projects(slug) if slug else [])

    def candidates(self, query: str, projects: Collection[str] = (), code: bool = False) -> list[RoomExcerpt]:
        """Issues and prose, or else code, likeliest first. Code has no vectors."""
        within = {"projects": json.dumps(list(projects)), "is_code": code}
        rankings = [self._by_words(query, within), [] if code else self._by_meaning(query, within)]
        fused: dict[int, float] = defaultdict(float)
        for ranking in rankings:
            for rank, number in enumerate(ranking):
                fused[number] += 1 / (FUSION + rank)
        excerpts = {read_excerpt(self.room.database, number): score for number, score in fused.items()}
        nearness = 1 if code else A_FOLDER_DOWN
        found: dict[str, RoomExcerpt] = {}
        for excerpt in sorted(excerpts, key=lambda each: -excerpts[each] * nearness**each.passage.depth):
            found.setdefault(excerpt.text, excerpt)  # Two versions of a file are mostly the same.
        return list(found.values())

    def judged(self, question: str, excerpts: Sequence[RoomExcerpt]) -> list[Match]:
        """Best first. The score is the reranker's log odds, or else the share of the subject's words."""
        if self._reranker:
            scores = self._reranker.scores(question, [each.in_context for each in excerpts])
        else:
            scores = words.shares(question, [f"{each.project} {each.in_context}" for each in excerpts])
        return sorted(map(Match, excerpts, scores), key=lambda match: -match.score)

    def read(
        self, question: str, excerpts: Sequence[RoomExcerpt]
    ) -> Iterator[tuple[RoomExcerpt, float, float]]:
        """Each with the reader's log odds that it answers, and its vector's cosine to the question's."""
        assert self._reader and self._embedder
        texts = [excerpt.in_context for excerpt in excerpts]
        return zip(
            excerpts,
            self._reader.scores(question, texts),
            self._embedder.cosines(question, texts),
            strict=True,
        )

    def _by_words(self, query: str, within: dict[str, object]) -> list[int]:
        searched = words.subject_words(f"{query} {words.inner_words(query)}")[:MAX_WORDS]
        # A word holds only letters and digits, so within quotes it can never be query syntax.
        values = within | {"words": " OR ".join(f'"{word}"' for word in searched)}
        return [number for (number,) in self.room.database.execute(BY_WORDS, values)] if searched else []

    def _by_meaning(self, query: str, within: dict[str, object]) -> list[int]:
        if not self._embedder:
            return []
        rows = self.room.database.execute(VECTORS, within).fetchall()
        return [rows[at][0] for at in self._embedder.nearest(query, [vector for _, vector in rows], DEPTH)]

"""Rules that find a value by its form, and then read the words around it."""

import functools
from collections.abc import Iterator

from redact.patterns import LONGEST_MATCH, Pattern, Rule, over_bytes

BEFORE = 200
AFTER = 80


class InContext(Rule):
    """`confirm` is called with the text before the pattern's group, the group, and the text after it."""

    def offsets(self, text: bytes, start: int, end: int) -> Iterator[int]:
        while (match := self._compiled.search(text, start, end + LONGEST_MATCH)) and match.start() < end:
            first, start = match.span(1)
            if self._confirms(text, first, start):
                yield first

    def _confirms(self, text: bytes, first: int, last: int) -> bool:
        before = text[max(first - BEFORE, 0) : first].rpartition(b"\xff")[2]
        after = text[last : last + AFTER].partition(b"\xff")[0]
        parts = (part.decode(errors="replace") for part in (before, text[first:last], after))
        return bool(self.confirm(*parts))


class NearClue(InContext):
    """For a form that is everywhere. The searches for clue and form each skip to where the other has got."""

    @functools.cached_property
    def _clue(self) -> Pattern:
        return over_bytes(self.clue)

    def offsets(self, text: bytes, start: int, end: int) -> Iterator[int]:
        read, limit = 0, end + LONGEST_MATCH
        while (clue := self._clue.search(text, start, limit)) and clue.start() < end:
            read, reach = max(clue.start() - 2 * AFTER, read), clue.end() + BEFORE
            while (match := self._compiled.search(text, read, limit)) and match.start() < reach:
                first, read = match.span(1)
                if self._confirms(text, first, read):
                    yield first
            if not match:
                return
            start = max(clue.end(), match.start() - BEFORE)

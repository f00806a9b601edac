"""Rules that find a value by its form, and then read the words around it."""

import functools
from collections.abc import Iterator

from redact.patterns import LONGEST_MATCH, Pattern, Rule, over_bytes

BEFORE = 200
AFTER = 80


class InContext(Rule):
    """`confirm` is called with the text before the pattern's group, the group, and the text after it."""

    def offsets(self, text: bytes, start: int, end: int) -> Iterator[int]:
        return self._between(text, start, end, end + LONGEST_MATCH)

    def _between(self, text: bytes, position: int, end: int, limit: int) -> Iterator[int]:
        while (match := self._compiled.search(text, position, limit)) and match.start() < end:
            first, position = match.span(1)
            before = text[max(first - BEFORE, 0) : first].rpartition(b"\xff")[2]
            after = text[position : position + AFTER].partition(b"\xff")[0]
            if self.confirm(
                *(part.decode(errors="replace") for part in (before, text[first:position], after))
            ):
                yield first


class NearClue(InContext):
    """For a form that is everywhere: it is looked for only around the clue."""

    @functools.cached_property
    def _clue(self) -> Pattern:
        return over_bytes(self.clue)

    def offsets(self, text: bytes, start: int, end: int) -> Iterator[int]:
        read = 0
        while (clue := self._clue.search(text, start, end + LONGEST_MATCH)) and clue.start() < end:
            # Twice the reach is read, so that further clues within the first need not be looked for.
            start = clue.end() + BEFORE
            first, read = max(clue.start() - 2 * AFTER, read), start + BEFORE
            yield from self._between(text, first, read, read + AFTER)

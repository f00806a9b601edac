"""Many chunks of text joined end to end, so that one pass of a pattern covers them all."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from redact.patterns import Pattern

FENCE = b"\n\xff\n"
"""Between chunks. No UTF-8 text holds this byte, and no rule reads past it."""
BATCH_BYTES = 256 * 1024
OVERLAP = 8 * 1024
"""A long text's chunks overlap by this much, so any shorter secret lies whole in one of them."""
REACH = 100
"""The context, on each side of a disguise, that is read again without it."""

REST_OF_WORD = re.compile(rb"\S{0,2000}")


class Chunk(NamedTuple):
    source: int
    """Which of the judged texts it comes from."""
    line: int
    """The line of that text on which it starts."""
    text: bytes


def cut(source: int, text: bytes) -> Iterator[Chunk]:
    start, line = 0, 1
    while len(text) - start > BATCH_BYTES + OVERLAP:
        following = _word_start(text, start + BATCH_BYTES, start)
        yield Chunk(source, line, text[start : _word_end(text, following + OVERLAP)])
        line += text.count(b"\n", start, following)
        start = following
    yield Chunk(source, line, text[start:])


class Batch:
    def __init__(self, chunks: list[Chunk]) -> None:
        self.chunks = chunks
        self.text = FENCE.join([chunk.text for chunk in chunks])
        self.starts = list(accumulate((len(chunk.text) + len(FENCE) for chunk in chunks), initial=0))
        self._counted = (0, chunks[0].line)

    def locate(self, offset: int) -> tuple[int, int]:
        """The source and line of an offset. Rising offsets are quickest: lines are counted from the last."""
        index = self._index(offset)
        offset = max(offset, self.starts[index])
        start, line = self._counted
        if not self.starts[index] <= start <= offset:
            start, line = self.starts[index], self.chunks[index].line
        self._counted = (offset, line + self.text.count(b"\n", start, offset))
        return self.chunks[index].source, self._counted[1]

    def around(self, sign: Pattern) -> Iterator[Chunk]:
        """The stretches that hold `sign`, with their context."""
        start = end = position = floor = ceiling = 0
        while match := sign.search(self.text, position):
            first, last = match.span()
            if first >= ceiling:
                index = self._index(first)
                floor, ceiling = self.starts[index], self.starts[index + 1] - len(FENCE)
            if first - REACH > end or floor > end:
                if end:
                    yield Chunk(*self.locate(start), self.text[start:end])
                start = _word_start(self.text, max(first - REACH, floor), floor)
            # With twice the context, the search can skip REACH bytes: a sign in them is already covered.
            end = min(_word_end(self.text, last + 2 * REACH), ceiling)
            position = max(last, min(last + REACH, ceiling))
        if end:
            yield Chunk(*self.locate(start), self.text[start:end])

    def _index(self, offset: int) -> int:
        """A match that begins in a fence belongs to the chunk after it."""
        return min(bisect_right(self.starts, offset + len(FENCE)), len(self.chunks)) - 1


def batches(chunks: Iterable[Chunk]) -> Iterator[Batch]:
    batch: list[Chunk] = []
    size = 0
    for chunk in chunks:
        batch.append(chunk)
        size += len(chunk.text)
        if size >= BATCH_BYTES:
            yield Batch(batch)
            batch, size = [], 0
    if batch:
        yield Batch(batch)


def _word_start(text: bytes, offset: int, floor: int) -> int:
    floor = max(floor, offset - 2000)
    space = text.rfind(b" ", floor, offset)
    return max(floor, space + 1, text.rfind(b"\n", max(floor, space), offset) + 1)


def _word_end(text: bytes, offset: int) -> int:
    rest = REST_OF_WORD.match(text, offset)
    return rest.end() if rest else offset


class Squeezed:
    """A text without some of its bytes, and the way back from an offset in it."""

    BLOCK = 1024

    def __init__(self, original: bytes, dropped: bytes) -> None:
        self._original, self._dropped = original, dropped
        blocks = [
            original[start : start + self.BLOCK].translate(None, dropped)
            for start in range(0, len(original), self.BLOCK)
        ]
        self.text = b"".join(blocks)
        self._starts = list(accumulate(map(len, blocks), initial=0))

    def original(self, offset: int) -> int:
        block = bisect_right(self._starts, offset) - 1
        wanted = offset - self._starts[block] + 1
        end = block * self.BLOCK
        while wanted:  # Each step takes as many bytes as are still wanted, so it never overshoots.
            taken = self._original[end : end + wanted]
            end += wanted
            wanted -= len(taken.translate(None, self._dropped))
        return end - 1

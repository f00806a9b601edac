"""Cuts a passage into excerpts: each says one thing, and can be quoted alone."""

import re
from collections.abc import Iterator

from reading_room.build.passages import FRONT_MATTER, Cut
from reading_room.search.reader import MARKUP
from text import sentences

LONG = 600
SHORT = 40
"""An item of a list that is shorter than this stays with the one before."""

TITLE = re.compile(rf"{FRONT_MATTER.pattern}|(#{{1,6}} .*|.+\n[=~^+-]{{3,}})(\n+|$)")
FENCED_OR_BREAK = re.compile(rf"```(?s:.*?)(?:```|\Z)|(?P<gap>{sentences.BLOCK_BREAK.pattern})")
TABLE_HEAD = re.compile(r"(\|.*\n)?\|[-:| ]+")


def spans(cut: Cut) -> Iterator[tuple[int, int]]:
    """Code is found whole, and so is a receipt, since half of an exchange misleads."""
    text = cut.text
    if cut.kind == "code" or cut.anchor:
        yield 0, len(text)
        return
    title = TITLE.match(text) if cut.kind == "prose" else None
    for start, end in _blocks(text, title.end() if title else 0):
        if re.search(r"\w", MARKUP.sub("", text[start:end])) and not TABLE_HEAD.fullmatch(text, start, end):
            yield from _shortened(text, start, end)


def _blocks(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Paragraphs, items and rows. An example stays with what introduces it, and so does a short list."""
    gaps = [match.span() for match in FENCED_OR_BREAK.finditer(text, start) if match["gap"]]
    edges = [start, *(edge for gap in gaps for edge in gap), len(text)]
    end, is_listing = start, False
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        block, before = text[first:last], text[start:end].rstrip(" *")
        is_item = first == end + 1
        is_listing = before.endswith(":") or (is_listing and is_item)
        belongs = (
            is_listing
            or block.lstrip().startswith("```")
            or (is_item and len(block) < SHORT and not block.startswith("|"))
            or TABLE_HEAD.fullmatch(block)
        )
        if before and not (belongs and last - start <= LONG):
            yield start, end
            start = first
        end = last
    yield start, end


def _shortened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A long paragraph, as runs of whole sentences."""
    last = start
    for first, following in sentences.spans(text, start, end):
        if following - start > LONG and last > start:
            yield start, last
            start = first
        last = following
    yield start, last

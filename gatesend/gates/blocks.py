"""Reads a draft as its reader will get it, and says what in it is more than text. For any kind of entry."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from text import markdown as dialect
from text import visible

BLANK = "░"
"""Takes the place of a character that a check should skip, so that positions stay the same."""
DEEPEST = 5
"""A paragraph in a list within a list. The parser silently drops text that is nested far deeper."""
BANNED = {
    "html_block": "raw HTML",
    "html_inline": "raw HTML",
    "image": "an image",
    "fence": "a code block",
    "code_block": "a code block",
}
ONE_PARAGRAPH = ["blockquote_open", "paragraph_open", "inline", "paragraph_close", "blockquote_close"]
WITH_HTML = dialect.dialect()
WITH_HTML.options["html"] = True  # The markdown is published too, and other renderers do honour HTML.


@dataclass(eq=False)
class Block:
    number: int
    kind: str
    """The "headline", a "heading", a "paragraph" (which a list item is too), or a "quote"."""
    text: str = ""
    """As shown, without citations."""
    cited: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    code: tuple[tuple[int, int], ...] = ()
    """Where `text` is inline code."""
    speaker: str = ""
    """The bold label that opens a quote, without its colon. It is not part of `text`."""

    @property
    def is_heading(self) -> bool:
        return self.kind in ("headline", "heading")


def parse(markdown: str) -> list[Block]:
    found: list[Block] = []
    quoted = 0
    for before, token in itertools.pairwise(dialect.parser().parse(markdown)):
        quoted += {"blockquote_open": 1, "blockquote_close": -1}.get(before.type, 0)
        if token.type != "inline":
            continue
        kind = "quote" if quoted else {"p": "paragraph", "h1": "headline"}.get(before.tag, "heading")
        block = Block(len(found) + 1, kind)
        parts = [part for part in token.children or () if part.type != "text" or part.content]
        if quoted and [part.type for part in parts[:3]] == ["strong_open", "text", "strong_close"]:
            block.speaker = parts[1].content[:-1] if parts[1].content.endswith(":") else ""
            del parts[:3]
        for part in parts:
            if part.type == "code_inline":
                block.code += ((len(block.text), len(block.text) + len(part.content)),)
            if part.type in ("text", "code_inline", "softbreak", "hardbreak"):
                block.text += part.content or " "
        block.text = block.text.rstrip()
        block.cited = tuple(part.content for part in parts if part.type == "cite")
        block.links = tuple(str(part.attrs["href"]) for part in parts if part.type == "link_open")
        found.append(block)
    return found


def hazards(markdown: str) -> Iterator[str]:
    """What a draft holds that no entry may, in our own words."""
    tokens = WITH_HTML.parse(markdown)
    for token in (each for outer in tokens for each in (outer, *(outer.children or ()))):
        if token.type in BANNED:
            yield BANNED[token.type]
        if token.type == "link_open" and "title" in token.attrs:
            yield "a link with a hidden title"
        if token.block and token.level > DEEPEST:
            yield "lists or quotes nested too deep"
        if visible.HIDDEN.search(token.content):
            yield "a control or invisible character"
    types = [token.type for token in tokens]
    if any(kind == "blockquote_open" and types[n : n + 5] != ONE_PARAGRAPH for n, kind in enumerate(types)):
        yield "a quote that is not a single paragraph"
    if visible.HIDDEN.search(markdown.replace("\r\n", "\n")):
        yield "a control or invisible character"


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + BLANK * len(text[start:end]) + text[end:]
    return text


def without(text: str, names: Iterable[str]) -> str:
    """`text` with each of these names blanked out."""
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.sub(rf"(?<!\w)(?:{longest_first})(?!\w)", lambda name: BLANK * len(name[0]), text)

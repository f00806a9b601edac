"""A draft's sentences, numbered alike for the checker that judges them and the writer that mends them."""

import re
from typing import NamedTuple

from text import labels, sentences
from text.markdown import CITATION

LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")


class DraftSentence(NamedTuple):
    text: str
    opens_block: bool
    cited: tuple[str, ...]
    """By its block."""


def of(markdown: str) -> list[DraftSentence]:
    """A heading or a quote counts as one sentence."""
    found = []
    for block in re.split(r"\n\s*\n|\n(?=[-*#] |##)", markdown.replace(labels.INVITATION, "")):
        text = " ".join(LINK.sub(r"\1", CITATION.sub("", block.replace("\n>", " "))).split())
        parts = [text] if text.startswith(("#", ">")) else sentences.split(text)
        cited = tuple(CITATION.findall(block))
        found += [DraftSentence(part, not position, cited) for position, part in enumerate(parts)]
    return found

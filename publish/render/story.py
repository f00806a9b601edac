"""An entry's markdown, read once: its headline, summary, voices and numbered citations."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from handoff.reasons import failure
from handoff.records.entry import Entry, Listing
from handoff.records.facts import Speaker
from text import labels
from text.markdown import parser
from text.sentences import shorten
from text.visible import one_line

Node = SyntaxTreeNode

HEADLINE_CHARACTERS = 200
SUMMARY_CHARACTERS = 280
MAX_NESTING = 50
WORDS_A_MINUTE = 220
CORRECTED, REMOVED = "Corrected on", "Removed on"
OVERRULED = "Corrected after publishing."
"""What a changed verdict rests on."""
AMENDMENT = re.compile(rf"({CORRECTED}|{REMOVED}) \d+ \w+ \d{{4}}\b.*:$")
SPEAKERS: dict[str, Speaker] = {"Owner": "owner", "Machine": "machine"}


class ParsedEntry:
    def __init__(self, entry: Entry, untitled: str = "") -> None:
        self.entry = entry
        tokens = parser().parse(entry.markdown.removeprefix("\ufeff"))
        if any(child.level > MAX_NESTING for token in tokens for child in token.children or ()):
            raise failure("render.nesting", MAX_NESTING)
        self.blocks = list(Node(tokens).children)
        title = self.blocks.pop(0) if self.blocks and self.blocks[0].type == "heading" else None
        headline = shorten(words(title), HEADLINE_CHARACTERS) if title else ""
        self.headline = headline or untitled or entry.day.isoformat()
        self.invites = labels.INVITATION in map(words, self.blocks)
        """The invitation is taken out of the text, since a page and an email offer different ways to ask."""
        self.blocks = [block for block in self.blocks if words(block) != labels.INVITATION]
        paragraphs = (block for block in self.blocks if block.type == "paragraph" and not is_amendment(block))
        opening = next((words(block) for block in paragraphs if not is_label(block)), "")
        self.summary = shorten(opening, SUMMARY_CHARACTERS)
        self.minutes = max(1, round(len(entry.markdown.split()) / WORDS_A_MINUTE))

        known = [*(fact.id for fact in entry.receipts), *(source.id for source in entry.sources)]
        self._cited_by_block = [list(citations([block])) for block in self.blocks]
        cited = [name for names in self._cited_by_block for name in names if name in known]
        self.numbers = {name: number for number, name in enumerate(dict.fromkeys(cited + known), 1)}
        """Each receipt's and source's number: the cited ones first, in the order of the text."""

    def citing(self, name: str) -> list[int]:
        """The positions, from 1, of the blocks that cite this. Of blocks in a row, only the first."""
        found = [position for position, names in enumerate(self._cited_by_block, 1) if name in names]
        return [position for position in found if position - 1 not in found]

    def listing(self, sha256: str) -> Listing:
        entry = self.entry
        return Listing(
            slug=entry.slug,
            kind=entry.kind,
            day=entry.day,
            headline=self.headline,
            summary=self.summary,
            projects=tuple(dict.fromkeys(project.name for project in entry.projects)),
            verdicts=tuple(fact.who_was_right for fact in entry.receipts if fact.who_was_right),
            sha256=sha256,
        )


class Voice(NamedTuple):
    """A run of a quote block with one speaker, or with none."""

    speaker: Speaker | None
    opening: Sequence[Node]
    """What follows the speaker's label in its paragraph."""
    blocks: list[Node]


def voices(quote: Node) -> list[Voice]:
    found: list[Voice] = []
    for block in quote.children:
        inline = block.children[0].children if block.type == "paragraph" and block.children else []
        inline = [node for node in inline if node.type != "text" or node.content]
        label = words(inline[0]) if inline and inline[0].type == "strong" else ""
        if label.endswith(":") and label[:-1] in SPEAKERS:
            found.append(Voice(SPEAKERS[label[:-1]], inline[1:], []))
        elif found:
            found[-1].blocks.append(block)
        else:
            found.append(Voice(None, [], [block]))
    return found


def citations(blocks: Sequence[Node]) -> Iterator[str]:
    return (node.content for block in blocks for node in block.walk() if node.type == "cite")


def bold_opening(node: Node) -> str:
    parts = [part for part in node.children[0].children if part.children or part.content]
    return words(parts[0]) if parts and parts[0].type == "strong" else ""


def is_label(block: Node) -> bool:
    """A paragraph that is all in bold, such as "Later"."""
    return block.type == "paragraph" and "" != bold_opening(block) == words(block)


def is_amendment(block: Node) -> bool:
    return block.type == "paragraph" and bool(AMENDMENT.match(bold_opening(block)))


def words(node: Node) -> str:
    """A node's text on one line, without markup or citations."""
    text = ""
    for part in node.walk():
        if part.type in ("text", "code_inline"):
            text += part.content
        elif part.type in ("softbreak", "hardbreak"):
            text += " "
        elif part.type == "cite":
            text = text.rstrip()
    return one_line(text)

"""The checks that issues, articles and answers share, and the loop that runs a table of gates."""

import itertools
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import redact
from gatesend.gates import blocks, figures, quotes
from gatesend.gates.blocks import Block
from handoff.records.doubts import MAX_OBJECTIONS
from handoff.records.gate import Finding
from handoff.records.writing import Draft, Objection

LONGEST_HEADING = 200


class Fault(NamedTuple):
    rule: str
    """In our own words, for the owner."""
    cure: str = ""
    """For the writer. It may repeat the draft."""
    block: Block | None = None


Faults = Iterator[Fault]
AnyDraft = TypeVar("AnyDraft")
Gates = Mapping[str, Sequence[Callable[[AnyDraft], Faults]]]
"""Each gate's name, and the checks that make it up."""


class CitedBlock:
    """A block of a draft, beside what it cites."""

    needs_citation = True
    said: Sequence[str] = ()
    """The cited speech, which the writer may have translated."""

    def __init__(self, block: Block, source: str, names: Sequence[str]) -> None:
        self.block, self.source = block, source
        self.unnamed = blocks.without(block.text, names)
        """Its text with `names` blanked out, since a cited title or address is no claim of the writer's."""
        self.prose = self.unnamed
        """The part of its text in which quotation marks mark a quote."""

    @cached_property
    def inline_quotes(self) -> list[tuple[int, int]]:
        return quotes.in_marks(self.prose)

    def is_verbatim(self, words: str) -> bool:
        return quotes.is_excerpt(words, self.source)


class MarkdownDraft(ABC):
    """What the shared checks need to know of an issue or an article."""

    cites: str
    """What it cites, as a fault calls it: "fact" or "source"."""
    max_characters: int
    max_words: int
    ids: Collection[str]
    """Those that it may cite."""

    def __init__(self, draft: Draft) -> None:
        self.markdown, self.cut_off = draft.markdown, draft.cut_off

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks.parse(self.markdown)

    @cached_property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(name for block in self.blocks for name in block.cited if name in self.ids))

    @property
    def printed(self) -> str:
        """All that would be published because of this draft."""
        return self.markdown

    @property
    @abstractmethod
    def passages(self) -> Sequence[CitedBlock]: ...

    @abstractmethod
    def refused_links(self) -> Iterator[tuple[Block, str]]: ...


def objections(draft: AnyDraft, gates: Gates[AnyDraft]) -> tuple[Objection, ...]:
    """The gates take turns, so that many faults of one kind cannot crowd out another kind."""
    by_gate = []
    for name, checks in gates.items():
        faults = (fault for check in checks for fault in check(draft))
        by_gate.append([_objection(name, fault) for fault in itertools.islice(faults, MAX_OBJECTIONS)])
    in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_gate)))
    return tuple(dict.fromkeys(in_turn))[:MAX_OBJECTIONS]


def unreadable(draft: MarkdownDraft) -> tuple[Objection, ...]:
    """Ask this first, and do not parse a draft that fails it."""
    if draft.cut_off:
        rule = "the reply was cut off at writer.max_tokens"
    elif len(draft.markdown) > draft.max_characters:
        rule = f"over {draft.max_characters:,} characters"
    else:
        return ()
    return (_objection("length", Fault(rule, "Write a much shorter one.")),)


def private_text(text: str, parts: Sequence[Block] = ()) -> Faults:
    """What the redaction gate finds in `text`, each at the block that holds it if one does."""

    def rules(text: str) -> set[str]:
        return {finding.rule for finding in redact.findings([text], "draft")}

    cure = "It holds something private. Leave out any name, path or key that it can do without."
    if found := rules(text):
        placed = [Fault(rule, cure, block) for block in parts for rule in sorted(found & rules(block.text))]
        yield from placed
        yield from (Fault(rule, cure) for rule in sorted(found - {fault.rule for fault in placed}))


def redaction(draft: MarkdownDraft) -> Faults:
    return private_text(draft.printed, draft.blocks)


def markup(draft: MarkdownDraft) -> Faults:
    for hazard in blocks.hazards(draft.markdown):
        yield Fault(hazard, r"Use plain paragraphs with a blank line between them, and write < as \<.")


def shape(draft: MarkdownDraft) -> Faults:
    kinds = [block.kind for block in draft.blocks]
    headed = draft.markdown.startswith("# ") and kinds.count("headline") == 1 and draft.blocks[0].text
    if not headed or kinds[:2] != ["headline", "paragraph"]:
        yield Fault("no single headline and opening", 'Begin with the only "# " line, then a paragraph.')
    if sum(len(block.text.split()) for block in draft.blocks) > draft.max_words:
        yield Fault(f"over {draft.max_words:,} words", "Shorten it.")
    for block in draft.blocks:
        if block.is_heading and (block.cited or block.links or len(block.text) > LONGEST_HEADING):
            yield Fault("a heading is long, or holds a link or citation", "Make it a few plain words.", block)


def citations(draft: MarkdownDraft) -> Faults:
    for passage in draft.passages:
        block, noun = passage.block, draft.cites
        if unknown := [f"[^{name}]" for name in block.cited if name not in draft.ids]:
            yield Fault(f"cites a {noun} that does not exist", f"There is no {' or '.join(unknown)}.", block)
        elif not (block.is_heading or block.cited) and passage.needs_citation:
            yield Fault(f"cites no {noun}", f"End it with the [^id] of each {noun} that it rests on.", block)


def inline_quotes(draft: MarkdownDraft) -> Faults:
    for passage in _outside_quotes(draft):
        for span in passage.inline_quotes:
            if not passage.is_verbatim(words := quotes.words_at(passage.block.text, span)):
                cure = f'No cited {draft.cites} says "{words}". Copy the words exactly, or drop the marks.'
                yield Fault("a quote is not verbatim", cure, passage.block)


def numbers(draft: MarkdownDraft) -> Faults:
    for passage in _outside_quotes(draft):
        if missing := figures.unsupported(passage.unnamed, passage.source, passage.said):
            cure = f"Drop {', '.join(map(repr, missing))}, or cite the {draft.cites} that gives it."
            yield Fault(f"a number or date that no cited {draft.cites} gives", cure, passage.block)


def link_targets(draft: MarkdownDraft) -> Faults:
    for block, link in draft.refused_links():
        yield Fault("a link that is not allowed", f"Drop {link}.", block)


def _outside_quotes(draft: MarkdownDraft) -> list[CitedBlock]:
    """A quote block is checked word for word in an issue, and refused in an article."""
    return [passage for passage in draft.passages if passage.block.kind != "quote"]


def _objection(gate: str, fault: Fault) -> Objection:
    block = fault.block
    where = (
        f'The {block.kind} "{textwrap.shorten(block.text, 70, placeholder="…")}"' if block else "The draft"
    )
    return Objection(
        finding=Finding(gate=gate, rule=fault.rule, place=block.place if block else ""),
        advice=f"{where}: {fault.rule}. {fault.cure}"[:1000],
    )

"""The checks that issues, articles and answers share, and the loop that runs a table of gates."""

import itertools
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import redact
from gatesend.gates import blocks, figures, quotes
from gatesend.gates.blocks import Block
from handoff.records.doubts import MAX_OBJECTIONS
from handoff.records.gate import Finding
from handoff.records.writing import Draft, Objection

LONGEST_HEADING = 200
CUT_OFF = "the reply was cut off at writer.max_tokens"


class Fault(NamedTuple):
    rule: str
    """In our own words, for the owner."""
    cure: str = ""
    """For the writer. It may repeat the draft."""
    block: Block | None = None

    def objection(self, gate: str) -> Objection:
        where, place = "The draft", ""
        if block := self.block:
            where = f'The {block.kind} "{textwrap.shorten(block.text, 70, placeholder="…")}"'
            place = f"paragraph {block.number}"
        advice = f"{where}: {self.rule}. {self.cure}"[:1000]
        return Objection(finding=Finding(gate=gate, rule=self.rule, place=place), advice=advice)


Faults = Iterator[Fault]
AnyDraft = TypeVar("AnyDraft")
Gates = Mapping[str, Sequence[Callable[[AnyDraft], Faults]]]
"""Each gate's name, and the checks that make it up."""


class CitedBlock(Block):
    """A block of a draft, beside the `source` text that it cites."""

    needs_citation = True
    said: Sequence[str] = ()
    """The cited speech, which the writer may have translated."""

    def __init__(self, block: Block, source: str, names: list[str], skipped: Iterable[tuple[int, int]] = ()):
        super().__init__(**vars(block))
        self.source = source
        self.unnamed = blocks.without(self.text, names)
        """Its text with `names` blanked out, since a cited title or address is no claim of the writer's."""
        self.prose = blocks.blanked(self.unnamed, skipped)
        """The part of its text in which quotation marks mark a quote."""
        self.inline_quotes = [] if self.kind == "quote" else quotes.in_marks(self.prose)

    def is_verbatim(self, words: str) -> bool:
        return quotes.is_excerpt(words, self.source)


class MarkdownDraft(Protocol):
    """What the shared checks need to know of an issue or an article."""

    cites: str
    """What it cites, as a fault calls it: "fact" or "source"."""
    max_words: int
    known: Mapping[str, Any]
    """What it may cite, by id."""
    markdown: str
    printed: str
    """All that would be published because of this draft."""

    @property
    def blocks(self) -> Sequence[CitedBlock]: ...


def objections(draft: AnyDraft, gates: Gates[AnyDraft]) -> tuple[Objection, ...]:
    """The gates take turns, so that many faults of one kind cannot crowd out another kind."""
    by_gate = []
    for name, checks in gates.items():
        faults = (fault for check in checks for fault in check(draft))
        by_gate.append([fault.objection(name) for fault in itertools.islice(faults, MAX_OBJECTIONS)])
    in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_gate)))
    return tuple(dict.fromkeys(in_turn))[:MAX_OBJECTIONS]


def too_long(draft: Draft, max_characters: int) -> tuple[Objection, ...]:
    """Ask this first, and do not parse a draft that fails it."""
    if not draft.cut_off and len(draft.markdown) <= max_characters:
        return ()
    rule = CUT_OFF if draft.cut_off else f"over {max_characters:,} characters"
    return (Fault(rule, "Write a much shorter one.").objection("length"),)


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
    for hazard in dict.fromkeys(blocks.hazards(draft.markdown)):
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
    noun = draft.cites
    for block in draft.blocks:
        if unknown := [f"[^{name}]" for name in block.cited if name not in draft.known]:
            yield Fault(f"cites a {noun} that does not exist", f"There is no {' or '.join(unknown)}.", block)
        elif not (block.is_heading or block.cited) and block.needs_citation:
            yield Fault(f"cites no {noun}", f"End it with the [^id] of each {noun} that it rests on.", block)


def inline_quotes(draft: MarkdownDraft) -> Faults:
    for block in draft.blocks:
        for span in block.inline_quotes:
            if not block.is_verbatim(words := quotes.words_at(block.text, span)):
                cure = f'No cited {draft.cites} says "{words}". Copy the words exactly, or drop the marks.'
                yield Fault("a quote is not verbatim", cure, block)


def numbers(draft: MarkdownDraft) -> Faults:
    """A quote block is left out: it is checked word for word in an issue, and refused in an article."""
    for block in (block for block in draft.blocks if block.kind != "quote"):
        if missing := figures.unsupported(block.unnamed, block.source, block.said):
            cure = f"Drop {', '.join(map(repr, missing))}, or cite the {draft.cites} that gives it."
            yield Fault(f"a number or date that no cited {draft.cites} gives", cure, block)


def forbidden_link(link: str, block: Block) -> Fault:
    return Fault("a link that is not allowed", f"Drop {link}.", block)

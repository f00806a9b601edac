"""Adds a correction to an entry's markdown, or deletes what a strike covers."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from handoff.records.amendments import Amended, AmendRequest, Strike
from handoff.records.entry import Entry
from handoff.records.facts import Fact
from publish.render.prose import RULINGS
from publish.render.story import CORRECTED, OVERRULED, REMOVED, Node, citations, is_amendment, is_label, words
from publish.render.templating import long_date
from text import labels, markup, quoting
from text.markdown import parser
from text.sentences import RECOGNISABLE, flat, is_said_again, split

LISTS = ("bullet_list", "ordered_list")
FIXED_HEADINGS = (*labels.LISTS, "Asked and answered", "Also", "Still open")
"""These give nothing of a fact away."""
EARLIER_BASIS = "This rests on a concession, not on a check."
"""Stored issues keep the words that they were published with."""
BASIS = "|".join(map(re.escape, [*labels.BASES.values(), EARLIER_BASIS, OVERRULED]))
VERDICT_LINE = re.compile(rf"[*_]*Verdict:.*?(?:was|were)\sright[*_]*\.[*_]*(?:\s+(?:{BASIS}))?", re.DOTALL)
TITLE = re.compile("(?=“(.+?)[.…]*”)")


def amend(request: AmendRequest) -> Amended:
    entry, change = request.entry, request.change
    markdown = re.sub(r"\r\n?", "\n", entry.markdown.removeprefix("\ufeff"))
    if isinstance(change, Strike):
        return _strike(entry, markdown, change)
    owner = markup.inline(quoting.pieces(labels.owner_name(request.publication)))
    text = markup.inline(quoting.pieces(change.text))
    note = f"**{CORRECTED} {long_date(change.on)} by {owner}:** {text}"
    if change.verdict:
        ruling = labels.VERDICTS[change.verdict].format(owner)
        note += f"\\\nThe verdict is now that {ruling}. [^{change.dispute}]"
        for dispute in (fact for fact in entry.receipts if fact.id == change.dispute):
            markdown = _with_verdict(markdown, dispute, f"**Verdict: {ruling}.** {OVERRULED}")
    return Amended(markdown=_with_note(markdown, note))


def _with_verdict(markdown: str, dispute: Fact, line: str) -> str:
    """Replace the line that gives the dispute's old verdict. The rest of its paragraph stays."""
    lines = markdown.split("\n")
    for block in reversed(_blocks(markdown)):
        old, span = "".join(words(block).partition(" right.")[:2]), _span(block)
        if dispute.id in citations([block]) and RULINGS.get(old, "owner") == dispute.who_was_right:
            source = "\n".join(lines[span.start : span.stop])
            if found := VERDICT_LINE.match(source):
                lines[span.start : span.stop] = [line + source[found.end() :]]
    return "\n".join(lines)


def _strike(entry: Entry, markdown: str, strike: Strike) -> Amended:
    gone = {fact.id for fact in entry.receipts if any(_repeats(fact, each) for each in strike.facts)}
    blocks = _blocks(markdown)
    titled = [
        part for fact in strike.facts if fact.kind == "goal" for part in _titled_by(fact, entry, blocks)
    ]
    if not (gone or titled):
        return Amended(markdown=entry.markdown)
    threads = {fact.thread for fact in entry.receipts if fact.id in gone}
    of_threads = {fact.id for fact in entry.receipts if fact.thread in threads}
    lines = dict(enumerate(markdown.split("\n")))  # By their first numbers, whatever is deleted.
    for block in (*_citing(blocks, gone), *(part for part in titled if part.type != "heading")):
        _replace(lines, block)

    names = [project.name for project in entry.projects]
    subject = markup.inline(quoting.pieces(" and ".join(names))) or "the day"
    fixed = {*FIXED_HEADINGS, *(f"{heading}: {name}" for heading in FIXED_HEADINGS for name in names)}
    # A heading cites nothing, and may sum up any fact of the threads below it.
    for position, heading in enumerate(blocks):
        if heading.type != "heading":
            continue
        below = _below(blocks, position)
        if heading not in titled and not of_threads & set(citations(below)):
            continue
        if position == 0:
            _replace(lines, heading, f"# Notes on {subject}")
        elif not _remaining(below, lines):
            _replace(lines, heading)
        elif words(heading) not in fixed:
            _replace(lines, heading, f"{'#' * int(heading.tag[1])} More on {subject}")
    left = _remaining(blocks, lines)
    # An exchange that now opens its section is no longer "Later".
    for before, label in pairwise(left):
        if before.type == "heading" and words(label) in labels.LEAD_INS:
            rest = words(label).removeprefix(labels.LATER).lstrip(", ")
            _replace(lines, label, rest and f"**{rest.capitalize()}**")
    in_order = [lines[number] for number in sorted(lines)]
    kept = [line for above, line in pairwise(["", *in_order]) if line.strip() or above.strip()]
    text, note = "\n".join(kept).rstrip("\n") + "\n", f"**{REMOVED} {long_date(strike.on)}:**"
    if note not in text:
        text = _with_note(text, f"{note} Part of this issue was taken out after it was published.")
    is_empty = all(
        block.type == "heading" or is_amendment(block) or words(block) == labels.INVITATION for block in left
    )
    return Amended(markdown=text, removed=tuple(sorted(gone)), is_empty=is_empty)


def _repeats(fact: Fact, struck: Fact) -> bool:
    """One remark can be quoted by several facts, such as a goal and the exchange that it opens."""
    shares_a_quote = bool(set(fact.quotes) & set(struck.quotes))
    return fact.id == struck.id or shares_a_quote or is_said_again(fact.words, struck.words)


def _titled_by(goal: Fact, entry: Entry, blocks: Sequence[Node]) -> Iterator[Node]:
    """An issue of 0.1.0 gives the start of a request as its story's title, with no citation of it."""
    asked = flat(" ".join(quoting.plain(quoting.pieces(quote.text)) for quote in goal.quotes))
    whole = {text.rstrip(".") for text in (asked, *split(asked)[:1])}
    of_story = {fact.id for fact in entry.receipts if fact.thread == goal.thread}
    for part in (part for block in blocks for part in _parts(block)):
        starts = filter(asked.startswith, TITLE.findall(flat(words(part))))
        is_titled = any(each in whole or len(each) >= RECOGNISABLE for each in starts)
        if is_titled and (part.type == "heading" or of_story & set(citations([part]))):
            yield part


def _parts(block: Node) -> Sequence[Node]:
    return block.children if block.type in LISTS else [block]


def _citing(blocks: Sequence[Node], gone: Set[str]) -> Iterator[Node]:
    """Paragraphs, quotes and list items, and the label that only led into one of those quotes."""
    for block in blocks:
        yield from (part for part in _parts(block) if gone & set(citations([part])))
    for label, quote in pairwise(blocks):
        leads_in = is_label(label) and quote.type == "blockquote" and not any(citations([label]))
        if leads_in and gone & set(citations([quote])):
            yield label


def _below(blocks: Sequence[Node], position: int) -> Sequence[Node]:
    """A heading's section. The headline's is the opening and the first story, which is what it tells of."""
    rest = blocks[position + 1 :]
    ends = [
        at
        for at, block in enumerate(rest)
        if block.type == "heading" and (position == 0 or block.tag <= blocks[position].tag)
    ]
    return rest[: next(iter(ends[position == 0 :]), None)]


def _replace(lines: dict[int, str], block: Node, new: str = "") -> None:
    """With one new line, or with none."""
    for number in _span(block)[bool(new) :]:
        lines.pop(number, None)
    if new:
        lines[_span(block)[0]] = new


def _remaining(blocks: Sequence[Node], lines: dict[int, str]) -> list[Node]:
    return [block for block in blocks if any(lines.get(number, "").strip() for number in _span(block))]


def _with_note(markdown: str, note: str) -> str:
    """Below the headline and any earlier note, so that nobody reads the text without it."""
    end = 0
    for position, block in enumerate(_blocks(markdown)):
        if not (is_amendment(block) or (position == 0 and block.type == "heading")):
            break
        end = _span(block).stop
    lines = markdown.split("\n")
    parts = ["\n".join(lines[:end]), note, "\n".join(lines[end:]).strip("\n")]
    return "\n\n".join(filter(None, parts)) + "\n"


def _blocks(markdown: str) -> list[Node]:
    return list(Node(parser().parse(markdown)).children)


def _span(block: Node) -> range:
    return range(*block.map or (0, 0))

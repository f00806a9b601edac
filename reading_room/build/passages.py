"""Cuts files and issues into passages: short enough to quote from, long enough to stand alone."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from markdown_it import MarkdownIt

from handoff.records.entry import Entry
from handoff.records.facts import Fact
from reading_room.search.reader import UNDER
from text import labels, quoting

ENOUGH = 300
"""A passage of this many characters ends at the next definition."""
LONG = 1000
"""At this many, at the next blank line."""
TOO_LONG = 2000
"""At this many, anywhere."""
LEAD_IN_WORDS = 16
OMISSION = "\n\n[...]\n\n"

PROSE = {".md", ".markdown", ".mdx", ".rst", ".adoc", ".org", ".txt"}
FRONT_MATTER = re.compile(r"---\n(?=\w+:)(?:.*\n){1,100}?---(?:\n+|$)")
"""A page's settings for a site generator, which its reader never sees."""
HEADING = re.compile(r"(#{1,6}) +(.+)")
UNDERLINES = "=-~^+"
"""From the top level down."""
UNDERLINE = re.compile(rf"([{re.escape(UNDERLINES)}])\1{{2,}}\s*")
PAGE_TITLE = re.compile(r"^title: *[\"']?(.*?)[\"']?$", re.MULTILINE)
BLANK_LINE = re.compile(r"\n[ \t]*\n")
FENCE = re.compile(r" *```")
DEFINITION = re.compile(
    r"\n[ \t]{0,4}+(?=[a-z])(?:(?:pub|export|default|async|public|private|static|final)\S* +)*"
    r"(?:def|class|fn|func|function|struct|enum|trait|impl|interface|type|module) +(?:\([^)\n]*\) *)?(\w+)"
)
CITATION = re.compile(r" ?\[\^([a-z][0-9a-z]{1,15})\]")


class Cut(NamedTuple):
    kind: str
    """"prose" or "code" in a file; in an issue, "story", "withdrawn", or the kind of a receipt's fact."""
    heading: str
    text: str
    first: int = 0
    """In a file, the number of its first line."""
    anchor: str = ""
    """For a receipt, its fact's id."""
    thread: str = ""
    project: str = ""
    """In an issue, what it is about. Empty in an article."""


def joined(cuts: Iterable[Cut]) -> str:
    """All that the room would hold of them, for the gate to judge."""
    return "\n\n".join(f"{cut.heading}\n{cut.text}" for cut in cuts)


def of_file(path: str, text: str) -> list[Cut]:
    text = text.replace("\r\n", "\n")
    file = PurePosixPath(path.lower())
    prose = file.suffix in PROSE or file.name == "readme"
    titles = dict(_headings(text) if prose else _definitions(text))
    starts = sorted(titles)
    cuts, start, line, heading = [], 0, 1, ""
    while start < len(text):
        heading = titles.get(start, heading)
        next_title = bisect_left(starts, start + (1 if prose else ENOUGH))
        end = min(
            starts[next_title] if next_title < len(starts) else len(text),
            text.find("\n", start + TOO_LONG - 1) + 1 or len(text),
        )
        if blank := BLANK_LINE.search(text, start + LONG - 2, end):
            end = blank.end()
        if passage := text[start:end].rstrip():
            cuts.append(Cut("prose" if prose else "code", heading, passage, first=line))
        # Forges number lines by line feeds alone.
        start, line = end, line + text.count("\n", start, end)
    return cuts


def _headings(text: str) -> Iterator[tuple[int, str]]:
    """Where each heading starts, and its words after those of the headings above it."""
    front = FRONT_MATTER.match(text)
    if front and (page := PAGE_TITLE.search(front[0])):
        yield 0, page[1][:200]
    fenced, start = False, front.end() if front else 0
    above: dict[int, str] = {}
    for line, below in pairwise([*text[start:].split("\n"), ""]):
        if FENCE.match(line):
            fenced = not fenced
        elif not fenced and (title := _title(line, below)):
            above = {level: words for level, words in above.items() if level < title[0]} | dict([title])
            # A heading above is never cut short, since the gate might not know a part of a secret in it.
            trail = UNDER.join(above.values())
            yield start, trail if len(trail) <= 200 else title[1][:200]
        start += len(line) + 1


def _title(line: str, below: str) -> tuple[int, str] | None:
    """Its level and words, if `line` is a heading."""
    if match := HEADING.fullmatch(line):
        return len(match[1]), match[2]
    return (UNDERLINES.index(below[0]) + 1, line) if line.strip() and UNDERLINE.fullmatch(below) else None


def _definitions(text: str) -> Iterator[tuple[int, str]]:
    """Each definition's name, at the first of the comments and decorators above it."""
    after_last = 0
    for match in DEFINITION.finditer(f"\n{text}"):
        blank = text.rfind("\n\n", max(after_last - 1, 0), match.start())
        yield (after_last if blank < 0 else blank + 2), match[1][:200]
        after_last = text.find("\n", match.start()) + 1


def of_entry(entry: Entry) -> list[Cut]:
    """The stories as the page shows them, then the receipts. A quote is found in its receipt."""
    cuts: list[Cut] = []
    tokens = MarkdownIt("commonmark", {"html": False}).parse(entry.markdown)
    heading, gap, projects = "", "", {fact.id: fact.project for fact in entry.receipts}
    project = next(iter(projects.values()), entry.projects[0].name if entry.projects else "")
    quoted = 0
    for position, (before, token) in enumerate(pairwise(tokens)):
        quoted += {"blockquote_open": 1, "blockquote_close": -1}.get(before.type, 0)
        text = "".join(
            " " if child.type.endswith("break") else child.content for child in token.children or ()
        )
        project = next((projects[name] for name in CITATION.findall(text) if name in projects), project)
        if not (text := CITATION.sub("", text).strip()):
            continue
        before_quote = any(later.type == "blockquote_open" for later in tokens[position + 3 : position + 4])
        if before.type == "heading_open":
            heading, gap = text, ""
        elif quoted or _is_label(text, before_quote):
            gap = gap and OMISSION
        else:
            if gap and cuts[-1].project == project and len(cuts[-1].text + text) < TOO_LONG:
                text = cuts.pop().text + gap + text
            cuts.append(Cut("story", heading, text, project=project))
            gap = "" if before.level else "\n\n"  # The items of a list are about different things.
    return cuts + _receipts(entry)


def _is_label(text: str, before_quote: bool) -> bool:
    """These say nothing apart from the quote beside them."""
    is_short = len(text.split()) <= LEAD_IN_WORDS
    return (is_short and (before_quote or text.startswith("Verdict: "))) or text.startswith(labels.INVITATION)


def _receipts(entry: Entry) -> list[Cut]:
    """A quote seldom names what it is about, so its heading has its thread's goal and headline."""
    subjects = {
        fact.thread: fact.quotes[0].text[:200]
        for fact in entry.receipts
        if fact.kind == "goal" and fact.quotes
    }
    first_cited = CITATION.findall(entry.markdown)[:1]
    for lead in (fact.thread for fact in entry.receipts if fact.id in first_cited):
        headline = entry.markdown.partition("\n")[0].lstrip("# ")
        subjects[lead] = f"{headline[:200]} {subjects.get(lead, '')}"
    return [cut for fact in entry.receipts if (cut := _receipt(fact, subjects.get(fact.thread, ""))).text]


def _as_shown(quote: str) -> str:
    """The page drops a link's target, so that was never published."""
    return " ".join(quoting.plain(quoting.pieces(quote)).split())


def _receipt(fact: Fact, subject: str) -> Cut:
    lines = [f"{quote.speaker.capitalize()}: {_as_shown(quote.text)}" for quote in fact.quotes]
    if fact.change:
        name = f"Commit {fact.change.ref[:7]}" if fact.change.kind == "commit" else "Pull request"
        lines.append(f"{name}: {fact.change.title}")
    if fact.who_was_right:
        lines.append(" ".join(labels.verdict(fact)))
    kind = "withdrawn" if fact.superseded else fact.kind
    return Cut(kind, subject, "\n".join(lines), anchor=fact.id, thread=fact.thread, project=fact.project)

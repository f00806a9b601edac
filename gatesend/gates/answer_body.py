"""Turns an answer into the text to be mailed. Every link and every quoted byte comes from the room."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from gatesend.gates import links
from gatesend.gates.answer_quote import as_quoted
from handoff import forge
from handoff.records.answers import AnswerSource, AnswerSubmission, Point
from reading_room.search.reader import UNDER, Passage, RoomReader
from text import visible
from text.linking import clickable

DISCLOSURE = "This answer was written by bots from the published record. Quotes are verbatim."
NOT_IN_RECORD = (
    "The published record does not say. Answers here draw only on the published issues and the projects' "
    "public files, and a search of those found nothing that settles your question."
)
BRACKETS_NOTE = "A dot is shown as [.] where a mail client would take a name for a link."
RECEIPTS = {
    "goal": "What the work set out to do",
    "decision": "What was decided",
    "dispute": "A disagreement, and how it ended",
    "open_question": "A question that was raised",
    "reason": "The reasoning",
    "conclusion": "What came of it",
    "shipped": "What shipped",
    "answer": "Asked and answered",
    "background": "The background",
    "step": "Said along the way",
    "committed": "A commit’s subject",
    "withdrawn": "A wrong turn, later withdrawn",
}
BARE_NAME = re.compile(r"[\w-]+(\.[\w-]+)+")


class Paragraph(NamedTuple):
    """A point, with what the room has for it."""

    text: str
    quote: str
    passages: list[Passage]
    is_resolved: bool
    """Whether the room has every passage that it cites."""
    span: tuple[int, int] | None
    """Where its quote is in the first passage."""
    sources: list[AnswerSource]


class AnswerDraft:
    """Built leniently, so that the gates can name every fault. What the room lacks is left out."""

    def __init__(self, submission: AnswerSubmission, room: RoomReader) -> None:
        self.question, self.answer, self._room = submission.question, submission.answer, room
        self._publication = submission.publication
        self.paragraphs = [self._resolve(point) for point in self.answer.points]
        self.passages = [passage for paragraph in self.paragraphs for passage in paragraph.passages]
        self.sources = list(dict.fromkeys(source for each in self.paragraphs for source in each.sources))
        self.own_words = "\n".join(paragraph.text for paragraph in self.paragraphs)
        self.cited_text = "\n".join(passage.text for passage in self.passages)
        self._fronts = [self._publication.url, *map(forge.web_address, submission.repositories)]
        made = [*self._fronts, *(source.url for source in self.sources)]
        self.allowlist = links.Allowlist(self._publication.url, submission.allow, exact=made)

        blocks = [NOT_IN_RECORD] if self.answer.kind == "not_in_record" else []
        blocks += [block for paragraph in self.paragraphs for block in self._blocks(paragraph)]
        if self.sources:
            listed = (f"[{n}] {source.label}\n    {source.url}" for n, source in enumerate(self.sources, 1))
            blocks.append("\n".join(["Sources", *listed]))
        notes = [DISCLOSURE, BRACKETS_NOTE] if any("[.]" in block for block in blocks) else [DISCLOSURE]
        self.body = "\n\n".join([*blocks, "\n".join(notes)]) + "\n"

    def is_invented(self, link: str) -> bool:
        """Whether it leads into the archive or a repository, and was not made here from a passage."""
        if links.is_under(self._publication.url, link) and link not in self.allowlist:
            return True
        made = {_comparable(known) for known in self.allowlist.exact}
        return any(links.is_under(front, link) for front in self._fronts) and _comparable(link) not in made

    def _resolve(self, point: Point) -> Paragraph:
        passages = [passage for passage in map(self._room.passage, point.passages) if passage]
        span = passages[0].find(point.quote) if passages else None
        sources = [self._source(passage, None if at else span) for at, passage in enumerate(passages)]
        text, is_resolved = " ".join(point.text.split()), len(passages) == len(point.passages)
        return Paragraph(text, point.quote.strip(), passages, is_resolved, span, sources)

    def _source(self, passage: Passage, span: tuple[int, int] | None) -> AnswerSource:
        if passage.slug:
            page = self._publication.link(passage.slug)
            if passage.anchor:
                label = f"The issue of {passage.slug}: {RECEIPTS[passage.kind].lower()}"
                return AnswerSource(label=label, url=f"{page}#{passage.anchor}")
            return AnswerSource(label=f"The issue of {passage.slug}", url=page)
        start, end = span or (0, len(passage.text))
        first, last = (passage.first + passage.text.count("\n", 0, at) for at in (start, end))
        url = forge.file_url(passage.repository, passage.commit, passage.path, (first, last))
        assert url is not None  # Only what is fetched over HTTP(S) is in the room.
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        return AnswerSource(label=f"{_file_name(passage)}, {lines}", url=url)

    def _blocks(self, paragraph: Paragraph) -> list[str]:
        numbers = dict.fromkeys(self.sources.index(source) + 1 for source in paragraph.sources)
        marks = [f"[{number}]" for number in numbers]
        text = " ".join(map(self._own_word, paragraph.text.split()))
        if not paragraph.span:
            return [f"{text} {''.join(marks)}".strip()]
        passage = paragraph.passages[0]
        quote = self._harmless(as_quoted(passage, *paragraph.span, self._publication))
        block = "\n".join(f"> {line}".rstrip() for line in quote.split("\n"))
        own = f"{text} {''.join(marks[1:])}".strip()
        return [*filter(None, [own]), f"{self._introduction(passage)} {marks[0]}:\n{block}"]

    def _introduction(self, passage: Passage) -> str:
        if passage.slug:
            return RECEIPTS[passage.kind] if passage.anchor else f"From the issue of {passage.slug}"
        headings = UNDER.join(passage.heading.split(UNDER)[-2:])
        section = self._harmless(headings) if passage.kind == "prose" else ""
        return f"From {_file_name(passage)}" + (f", under “{section}”" if section else "")

    def _harmless(self, quoted: str) -> str:
        shown = visible.bare(quoted).replace("\t", " ")
        return re.sub(r"\S+", lambda word: self._quoted_word(word[0]), shown)

    def _own_word(self, word: str) -> str:
        """A writer may name a file, or something in a passage that it cites. Other links are for the gate."""
        names = self._forbidden(word)
        known = all(
            BARE_NAME.fullmatch(name)
            and (any(name in passage.text for passage in self.passages) or self._room.has_file_named(name))
            for name in names
        )
        return _bracketed(word) if names and known else word

    def _quoted_word(self, word: str) -> str:
        """A quoted link that is not allowed is disarmed, since the writer did not choose it."""
        for link in self._forbidden(word):
            word = word.replace(link, _bracketed(link) if BARE_NAME.fullmatch(link) else "[link removed]")
        return "[link removed]" if self._forbidden(word) else word

    def _forbidden(self, word: str) -> list[str]:
        return [link for link in clickable(word) if link not in self.allowlist or self.is_invented(link)]


def _file_name(passage: Passage) -> str:
    """The link has the file's whole name. The label drops a suffix such as .py, which is also a domain."""
    path = PurePosixPath(passage.path)
    name = f"{passage.project}/{path.with_suffix('') if clickable(path.name) else path}"
    return _bracketed(name) if clickable(name) else name


def _bracketed(name: str) -> str:
    return re.sub(r"(?<=[\w-])\.(?=[\w-])", "[.]", name)


def _comparable(link: str) -> str:
    return re.sub(r"^([a-z]+://)?(www\.)?", "", unquote(link).lower()).rstrip("/") + "/"

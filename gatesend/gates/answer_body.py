"""Turns an answer into the text to be mailed. Every link and every quoted byte comes from the room."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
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


@dataclass(frozen=True)
class Paragraph:
    """A point, with what the room has for it."""

    text: str
    passages: list[Passage]
    span: tuple[int, int] | None
    """Where its quote is in the first passage."""
    point: Point

    @property
    def is_resolved(self) -> bool:
        return len(self.passages) == len(self.point.passages)


class AnswerDraft:
    """Built leniently, so that the gates can name every fault. What the room lacks is left out."""

    def __init__(self, submission: AnswerSubmission, room: RoomReader) -> None:
        self.submission = submission
        self._room = room
        self.paragraphs = [self._resolve(point) for point in submission.answer.points]
        self.passages = [passage for paragraph in self.paragraphs for passage in paragraph.passages]
        self.sources = list(dict.fromkeys(s for part in self.paragraphs for s in self._sources_of(part)))
        self._fronts = [submission.publication.url, *map(forge.web_address, submission.repositories)]
        made = frozenset([*self._fronts, *(source.url for source in self.sources)])
        self.allowlist = links.Allowlist(submission.publication.url, submission.allow, exact=made)

    @cached_property
    def body(self) -> str:
        blocks = [NOT_IN_RECORD] if self.submission.answer.kind == "not_in_record" else []
        blocks += [block for paragraph in self.paragraphs for block in self._blocks(paragraph)]
        if self.sources:
            listed = (f"[{n}] {source.label}\n    {source.url}" for n, source in enumerate(self.sources, 1))
            blocks.append("\n".join(["Sources", *listed]))
        notes = [DISCLOSURE, BRACKETS_NOTE] if any("[.]" in block for block in blocks) else [DISCLOSURE]
        return "\n\n".join([*blocks, "\n".join(notes)]) + "\n"

    def is_invented(self, link: str) -> bool:
        """Whether it leads into the archive or a repository, and was not made here from a passage."""
        if links.is_under(self.submission.publication.url, link) and link not in self.allowlist:
            return True
        made = {_comparable(known) for known in self.allowlist.exact}
        return any(links.is_under(front, link) for front in self._fronts) and _comparable(link) not in made

    def _resolve(self, point: Point) -> Paragraph:
        passages = [passage for passage in map(self._room.passage, point.passages) if passage]
        span = passages[0].find(point.quote) if passages else None
        return Paragraph(" ".join(point.text.split()), passages, span, point)

    def _sources_of(self, paragraph: Paragraph) -> list[AnswerSource]:
        spans = [paragraph.span, *[None] * len(paragraph.passages)]
        return [self._source(*cited) for cited in zip(paragraph.passages, spans, strict=False)]

    def _source(self, passage: Passage, span: tuple[int, int] | None) -> AnswerSource:
        if passage.slug:
            page = self.submission.publication.link(passage.slug)
            if passage.anchor:
                label = f"The issue of {passage.slug}: {RECEIPTS[passage.kind].lower()}"
                return AnswerSource(label=label, url=f"{page}#{passage.anchor}")
            return AnswerSource(label=f"The issue of {passage.slug}", url=page)
        first, last = (
            passage.first + passage.text.count("\n", 0, at) for at in span or (0, len(passage.text))
        )
        url = forge.file_url(passage.repository, passage.commit, passage.path, (first, last))
        assert url is not None  # Only what is fetched over HTTP(S) is in the room.
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        return AnswerSource(label=f"{_file_name(passage)}, {lines}", url=url)

    def _blocks(self, paragraph: Paragraph) -> list[str]:
        numbers = dict.fromkeys(self.sources.index(source) + 1 for source in self._sources_of(paragraph))
        marks = [f"[{number}]" for number in numbers]
        text = re.sub(r"\S+", lambda word: self._own_word(word[0]), paragraph.text)
        if not paragraph.span:
            return [f"{text} {''.join(marks)}".strip()]
        passage = paragraph.passages[0]
        quote = self._harmless(as_quoted(passage, *paragraph.span, self.submission.publication))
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
        return re.sub(
            r"\S+", lambda word: self._quoted_word(word[0]), visible.bare(quoted).replace("\t", " ")
        )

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

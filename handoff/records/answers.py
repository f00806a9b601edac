"""A reader's question, the composer's answer to it, and the gate's judgement of that answer."""

import re
from typing import Literal

from pydantic import Field

from handoff.authority import CHECK, COMPOSE, GATE
from handoff.channel import Job
from handoff.record import MIB, Line, Part, Record
from handoff.records.doubts import Doubts
from handoff.records.entry import Slug
from handoff.records.gate import Finding
from handoff.records.publication import Publication, WebAddress
from handoff.records.room import PassageId

MODEL_TURNS = 6
MAX_POINTS = 6
MARK = re.compile(r"(?<![\w\])])\[\d+\]")
"""A source's number, which only the script may write."""


class EarlierAnswer(Part):
    """An earlier exchange with the same proven reader."""

    question: str
    answer: str = ""
    """The body that was sent."""


class Question(Record):
    max_bytes = 2 * MIB

    text: str
    slug: Slug | None = None
    """The issue that was replied to."""
    earlier: tuple[EarlierAnswer, ...] = ()
    """Oldest first."""
    note: str = ""
    """What the owner said when asking for another draft."""


class Point(Part):
    """A paragraph of an answer."""

    text: str = Field(default="", max_length=2000)
    """The writer's own words."""
    quote: str = Field(default="", max_length=2000)
    """Copied from the first of `passages`."""
    passages: tuple[PassageId, ...] = Field(default=(), max_length=4)


class Answer(Record):
    """All that a composer can say. It has no recipient, subject, header or link."""

    max_bytes = 256 * 1024

    kind: Literal["answer", "not_in_record", "nothing_asked", "injection"]
    points: tuple[Point, ...] = Field(default=(), max_length=MAX_POINTS)
    looked_for: tuple[Line, ...] = Field(default=(), max_length=MODEL_TURNS)
    """After a miss, the model's searches and the files that it tried. Only the owner is shown them."""

    @property
    def is_reply(self) -> bool:
        """Whether there is anything to send."""
        return self.kind in ("answer", "not_in_record")


class AnswerAssignment(Record):
    question: Question
    use_model: bool = False
    by_meaning: bool = False
    """Whether the search models are mounted."""
    owner: Line = "Owner"
    voice: str = ""


class AnswerSubmission(Record):
    question: Question
    answer: Answer
    publication: Publication
    repositories: tuple[WebAddress, ...] = ()
    allow: tuple[Line, ...] = ()
    """The owner's further allowed links."""


class OwnWords(Record):
    """An answer that the owner wrote."""

    text: str
    owner: Line


class AnswerSource(Part):
    label: Line
    url: WebAddress


class Judged(Record):
    """With any finding, the body and the sources are empty."""

    body: str = ""
    """Plain text, whole: the answer, its numbered sources and the disclosure."""
    sources: tuple[AnswerSource, ...] = ()
    findings: tuple[Finding, ...] = ()
    sentences: tuple[str, ...] = ()
    """For the checker: each of the writer's sentences, and each quote,"""
    passages: tuple[str, ...] = ()
    """and the passages that they cite."""


class AnswerCheck(Record):
    max_bytes = 4 * MIB

    question: Question
    owner: Line
    sentences: tuple[str, ...]
    passages: tuple[str, ...]


COMPOSE_ANSWER = Job(COMPOSE, "compose.answer.jobs:compose", AnswerAssignment, Answer, seconds=60)
JUDGE_ANSWER = Job(GATE, "gatesend.gates.answer:judge", AnswerSubmission, Judged)
JUDGE_OWN_WORDS = Job(GATE, "gatesend.gates.answer:judge_own_words", OwnWords, Judged)
CHECK_ANSWER = Job(CHECK, "compose.check.jobs:check_answer", AnswerCheck, Doubts)

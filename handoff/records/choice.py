"""What a model may say of a dialogue: sentence numbers and fixed values, and never a word of its own."""

from typing import Annotated, Literal

from pydantic import Field

from handoff.authority import CHOOSE, GATE
from handoff.channel import Job
from handoff.record import Part, Record
from handoff.records.dialogue import MAX_BYTES, DayDialogue, Dialogue, SessionId
from handoff.records.facts import BasisKind, Fact, Facts, Thread, ThreadId, Verdict
from handoff.records.publication import Project

Span = Annotated[tuple[int, ...], Field(min_length=1, max_length=2)]
"""The numbers of its first and last sentence."""
Spans = Annotated[tuple[Span, ...], Field(max_length=8)]

ChosenState = Literal["finished", "changed", "answered", "unfixed", "dropped", "continuing"]
"""A model cannot say that work was pushed or merged. Only git or a command's status can."""


class FactChoice(Part):
    kind: Literal["goal", "decision", "reason", "conclusion", "answer", "background", "open_question"]
    spans: Spans


class WrongTurnChoice(Part):
    claim: Span
    withdrawn: Span


class DisputeChoice(Part):
    claim: Span | None = None
    challenge: Span
    replies: Spans
    right: Verdict | Literal["unsettled"]
    basis: BasisKind = "argued"


class StoryChoice(Part):
    weight: int = Field(ge=1, le=5)
    extent: tuple[Span, ...] = Field(default=(), max_length=40)
    facts: tuple[FactChoice, ...] = Field(default=(), max_length=40)
    wrong_turns: tuple[WrongTurnChoice, ...] = Field(default=(), max_length=10)
    disputes: tuple[DisputeChoice, ...] = Field(default=(), max_length=10)
    outcome: Spans = ()
    state: ChosenState | None = None
    shipped: tuple[int, ...] = Field(default=(), max_length=100)
    unsure: Literal["private", "speaker", "state", "verdict"] | None = None


class PrivateChoice(Part):
    span: Span
    reason: Literal["off_record", "client", "plan", "hole", "person", "money", "abuse"]


class Choice(Part):
    private: tuple[PrivateChoice, ...] = Field(default=(), max_length=200)
    pasted: tuple[Span, ...] = Field(default=(), max_length=200)
    stories: tuple[StoryChoice, ...] = Field(max_length=100)


class Excerpt(Record):
    """As much of one project's dialogue as a model reads at once. Its sentences are numbered from 1."""

    max_bytes = MAX_BYTES

    project: Project
    sessions: tuple[Dialogue, ...]


class Chosen(Record):
    choice: Choice | None = None
    """None if the model gave no usable reply."""


class OpenStory(Part):
    """One that a live issue left unfinished."""

    thread: Thread
    goal: Fact


class RankRequest(Record):
    facts: Facts
    open_stories: tuple[OpenStory, ...] = ()


class Group(Part):
    """Threads that are one story."""

    threads: tuple[ThreadId, ...] = Field(min_length=1, max_length=100)
    continues: ThreadId | None = None


class Ranking(Record):
    """The weightiest first."""

    groups: tuple[Group, ...] = Field(default=(), max_length=100)


class ReadExcerpt(Part):
    excerpt: Excerpt
    choice: Choice


class VerifyRequest(Record):
    max_bytes = 2 * MAX_BYTES

    dialogue: DayDialogue
    """Its sessions count only where there are no `choices`, and the script chooses what is certain."""
    choices: tuple[ReadExcerpt, ...] | None = None
    ranking: Ranking | None = None
    open_stories: tuple[OpenStory, ...] = ()
    struck: tuple[Fact, ...] = ()


class VerifiedFacts(Record):
    facts: Facts
    unsure: tuple[ThreadId, ...] = ()
    """The threads in which the model was unsure of something."""
    off_the_record: tuple[SessionId, ...] = ()
    private: bool = False
    """Whether anything else was kept out as private."""
    hole: bool = False
    """Whether anything was kept out for telling of a security hole."""
    trivial: bool = False
    """Whether all of it is too slight for an issue, as a typo is."""


class MoreRequest(Record):
    max_bytes = VerifyRequest.max_bytes

    reading: VerifyRequest
    facts: Facts
    spans: tuple[Span, ...]
    """Numbered through all the excerpts."""


class MoreFacts(Record):
    facts: tuple[Fact | None, ...]
    """One for each span."""


CHOOSE_STORIES = Job(CHOOSE, "harvest.choose.jobs:choose", Excerpt, Chosen)
RANK_STORIES = Job(CHOOSE, "harvest.choose.jobs:rank", RankRequest, Ranking)
VERIFY = Job(GATE, "harvest.verify.jobs:verify", VerifyRequest, VerifiedFacts, seconds=300)
COPY_MORE = Job(GATE, "harvest.verify.more:copy", MoreRequest, MoreFacts, seconds=300)

"""A day's facts: what harvest emits, and all that a writer ever sees of the transcripts."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, StringConstraints, model_validator

from handoff.record import MIB, Line, Part, Record
from handoff.records.publication import Project, ProjectName, WebAddress

FactId = Annotated[str, StringConstraints(pattern=r"^f[0-9a-f]{7}$")]
ThreadId = Annotated[str, StringConstraints(pattern=r"^t[0-9a-f]{7}$")]
Speaker = Literal["owner", "machine"]
Verdict = Literal["owner", "machine", "neither", "both"]
BasisKind = Literal["checked", "conceded", "argued"]
GapKind = Literal["pasted", "program", "interrupt", "withheld"]
EndState = Literal[
    "merged", "pushed", "pull_request_open", "finished", "changed", "answered", "unfixed", "dropped",
    "continuing",
]  # fmt: skip
Kind = Literal[
    "goal",  # What the owner set out to do.
    "decision",  # The owner's choice, with the account of the tradeoff that it answered.
    "dispute",
    "open_question",
    "reason",  # A reason or tradeoff. A story's reasons are published as receipts even when not cited.
    "conclusion",  # What the machine found or did. A thread's last one is its outcome.
    "answer",  # A request or question, beside the reply to it.
    "background",  # What a stranger needs to follow the story.
    "step",  # What was said between the chosen facts. It is published only if the issue cites it.
    "committed",  # The subject that the machine gave a commit which is not known to be pushed.
    "shipped",  # A pushed commit or a pull request.
]


class Quote(Part):
    speaker: Speaker
    at: AwareDatetime
    text: str = Field(min_length=1, max_length=4000)


class Basis(Part):
    """What a verdict rests on."""

    kind: BasisKind
    quotes: tuple[int, ...] = Field(min_length=1)
    """Positions in the fact's quotes."""


class Change(Part):
    """A pushed commit or a pull request."""

    kind: Literal["commit", "pull_request"]
    ref: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{1,64}$")]
    """A commit's hash or a pull request's number."""
    title: Line = ""
    at: AwareDatetime
    url: WebAddress | None = None
    """Set only inside a listed project's repository."""


class Fact(Part):
    id: FactId
    kind: Kind
    project: ProjectName
    thread: ThreadId
    quotes: tuple[Quote, ...] = ()
    """In the order spoken."""
    who_was_right: Verdict | None = None
    basis: Basis | None = None
    superseded: bool = False
    """A conclusion that a later one replaced: a wrong turn, never the outcome."""
    answered: bool = False
    """An open question that had a reply, or that the work moved past: no verdict, but no loose end either."""
    change: Change | None = None

    @property
    def words(self) -> str:
        return "\n".join([*(quote.text for quote in self.quotes), self.change.title if self.change else ""])

    @model_validator(mode="after")
    def _verdict_is_grounded(self) -> Self:
        if {self.who_was_right is not None, self.basis is not None} != {self.kind == "dispute"}:
            raise ValueError("a dispute, and nothing else, has a verdict and a basis")
        if self.basis and not set(self.basis.quotes) <= set(range(len(self.quotes))):
            raise ValueError("a basis points at quotes of its own fact")
        return self


class Gap(Part):
    """A place in a thread where something happened that no fact quotes."""

    at: AwareDatetime
    kind: GapKind


class Thread(Part):
    """One piece of work. Threads are listed by consequence, the weightiest first."""

    id: ThreadId
    project: ProjectName
    title: Line
    """A pull request's title, a commit's subject, the session's title, or the files that were changed."""
    state: EndState | None
    """None where nothing shows how it ended."""
    outcome: FactId | None = None
    committed: bool = False
    """Whether git reported a commit after its last edit."""
    continued: bool = False
    """Whether it carries on a story of an earlier issue, from which its goal is taken."""
    days: tuple[date, ...] = ()
    """The days on which it took place, if any is earlier than the issue's: its transcript came late."""
    gaps: tuple[Gap, ...] = ()


class Counts(Part):
    owner_turns: int = 0
    asides: int = 0
    """The owner's words from elsewhere than the main prompt, such as a refusal or a queue."""
    sessions: int = 0
    commits: int = 0


class Facts(Record):
    max_bytes = 1 * MIB

    day: date
    timezone: Line = "UTC"
    counts: Counts = Counts()
    projects: tuple[Project, ...] = ()
    threads: tuple[Thread, ...] = ()
    facts: tuple[Fact, ...] = ()

    def plus(self, more: Iterable[Fact]) -> Self:
        """With those that it does not have yet."""
        known = {fact.id for fact in self.facts}
        new = {fact.id: fact for fact in more if fact.id not in known}
        return self.model_copy(update={"facts": (*self.facts, *new.values())})

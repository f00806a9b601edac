"""A day's dialogue: what the reader emits, the screen cleans, and the chooser and the checker read."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AwareDatetime, Field, StringConstraints, model_validator

from handoff.authority import GATE
from handoff.channel import Job
from handoff.record import MIB, Line, Part, Record
from handoff.records.facts import Change, Counts
from handoff.records.publication import Project, ProjectName

MAX_DAY_CHARACTERS = 4_000_000
"""About a million tokens. Sessions past this are left out, and the owner is told."""
MAX_BYTES = 64 * MIB

SessionId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]
Reach = Literal["pushed", "pull_request_open", "merged"]
"""How far git, or the status of a command, shows work to have got."""

Role = Literal[
    "owner",
    "machine",
    "program",  # A prompt that no person wrote, such as a plan that the machine made.
    "interrupt",  # The owner stopped the machine, or refused a tool.
    "run",  # A command's first words, without its arguments or its output.
    "edit",
    "read",
    "commit",  # Its subject.
    "pull_request",  # Its title.
    "left_out",  # Stands for a whole exchange.
]


class Sentence(NamedTuple):
    text: str
    kind: Literal["prose", "maybe_pasted", "pasted", "other", "left_out"] = "prose"
    """Prose may be quoted, and so may what is "maybe_pasted" if a model chooses it.

    "other" is code, a log, a table, a heading or a command.
    """
    gap: str = ""
    """What stood between the sentence before and this one, so that a quote of both is verbatim."""

    @property
    def is_speech(self) -> bool:
        return self.kind in ("prose", "maybe_pasted")


LEFT_OUT = Sentence("", "left_out", "\n\n")


@dataclass(frozen=True, slots=True)
class DialogueTurn:
    """Validated as a `Part` is whenever it crosses, in far less memory. A day has thousands."""

    role: Role
    at: AwareDatetime
    sentences: Annotated[tuple[Sentence, ...], Field(min_length=1)] = (Sentence("", "other"),)
    failed: bool = False
    reach: Reach | None = None
    change: Change | None = None
    """Without its title, which is the turn's sentence."""

    @property
    def text(self) -> str:
        return "".join([gap + text for text, _, gap in self.sentences])


Exchange = Annotated[tuple[DialogueTurn, ...], Field(min_length=1)]
"""A prompt, and all that happened before the next one."""


def left_out(at: AwareDatetime) -> Exchange:
    return (DialogueTurn(role="left_out", at=at),)


class Dialogue(Part):
    """One session's part of the day in one listed project, or the commits that no session made."""

    id: SessionId
    project: ProjectName
    title: Line = ""
    branch: Line = ""
    continued: bool = False
    """Whether it began on an earlier day. Nothing of that day is here."""
    late_from: date | None = None
    """The earlier day on which it took place, if its transcript came too late for that day's issue."""
    exchanges: tuple[Exchange, ...]


class DayDialogue(Record):
    max_bytes = MAX_BYTES

    day: date
    timezone: Line = "UTC"
    counts: Counts = Counts()
    projects: tuple[Project, ...] = ()
    sessions: tuple[Dialogue, ...] = ()

    @model_validator(mode="after")
    def _projects_are_named(self) -> Self:
        if {each.project for each in self.sessions} - {each.name for each in self.projects}:
            raise ValueError("a session is of a project that is not named")
        return self


class ScreenHit(Part):
    """Something that the screen took out, and that the owner should know of."""

    project: ProjectName
    at: AwareDatetime
    denylist_line: int | None = Field(default=None, ge=1)
    """None for a credential."""


class Screened(Record):
    max_bytes = MAX_BYTES

    dialogue: DayDialogue
    hits: tuple[ScreenHit, ...] = ()


SCREEN = Job(GATE, "redact.screen:screen_day", DayDialogue, Screened, seconds=600)

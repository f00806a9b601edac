"""What every reader yields, whatever the format. These never leave the harvest jail."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from msgspec import Struct

from handoff.day import Window
from handoff.record import sha256
from handoff.records.dialogue import Reach

Role = Literal[
    "owner",  # Words that a person typed.
    "machine",  # The assistant's prose: never its thinking.
    "tool",  # A tool call and its result: evidence of what was checked, never quoted.
    "interrupt",  # The owner stopped the agent or refused a tool call.
    "injected",  # A prompt that no person wrote, such as a model's plan: never the owner's words.
]
Action = Literal["run", "read", "edit", "other"]
APPROVED_PLAN = "Implement the following plan:"
"""How Claude Code hands itself a plan that it wrote, and that the owner approved."""


class Turn(Struct, gc=False, array_like=True):
    role: Role
    at: datetime
    """Aware, in UTC."""
    text: str = ""
    """For a tool, its command line or the path that it touched."""
    aside: bool = False
    """Owner's words from elsewhere than the main prompt: a refusal, a queue, an answer, an argument."""
    action: Action = "other"
    output: str = ""
    """The start and end of what a command printed, if that can show work to have shipped."""
    failed: bool = False
    folder: str = ""
    """The agent's working folder at the time."""
    source: str = ""
    """The id of the record or session that it came from. With time and text, it identifies a copy."""
    is_taken: bool = False
    """Whether it belongs to another issue, whatever its time."""
    planned_in: str | None = None
    """Set only for a plan that the machine wrote: the id of the session where it did, or "" if unknown."""

    def is_of(self, window: Window) -> bool:
        return window.start <= self.at < window.end and not self.is_taken


@dataclass(slots=True)
class Conversation:
    """One session in one project, in order, with no turn that another conversation also has.

    It holds the session's turns from before and after the day too, since "off the record" covers a session
    whenever it was said.
    """

    id: str
    project: str
    roots: tuple[str, ...] = ()
    """The project's folders as this transcript spells them (checkout, worktree), to make paths relative."""
    title: str = ""
    branch: str = ""
    pull_requests: list[tuple[datetime, str]] = field(default_factory=list)
    """Addresses that the agent recorded outside any tool output."""
    turns: list[Turn] = field(default_factory=list)
    elsewhere: list[Turn] = field(default_factory=list)
    """The owner's words in another folder, or since erased: searched for "off the record", and no more."""
    deleted_folders: set[str] = field(default_factory=set)
    """Those inside the project that are gone, and may have been another repository."""

    @property
    def key(self) -> str:
        return key_of(self.id)


def key_of(session: str) -> str:
    """A session's id may be a path, so this is what leaves the jail."""
    return sha256(session)[:16]


@dataclass(slots=True, frozen=True)
class Commit:
    """One of the owner's commits of the day, known to be on a remote."""

    project: str
    sha: str
    at: datetime
    subject: str
    body: str = ""
    merged: bool = False
    """Whether the remote's default branch has it."""

    @property
    def reach(self) -> Reach:
        return "merged" if self.merged else "pushed"

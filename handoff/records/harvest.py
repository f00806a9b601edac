"""What the read jail is asked, and what it says besides the dialogue."""

from datetime import date, time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from handoff.authority import READ
from handoff.channel import Job
from handoff.day import Window
from handoff.record import Line, Part, Record
from handoff.records.dialogue import MAX_BYTES, DayDialogue
from handoff.records.gate import Finding
from handoff.records.publication import Project, ProjectName

MAX_PATH = 4096
MAX_REPORTS = 200
TRANSCRIPT_NAMES = (
    *("*.jsonl", "*.zst", "session-*.json", "rollout-*.json"),
    *("ses_*.json", "opencode*.db", ".aider.chat.*"),
)
"""What the agents call their transcripts. A file of another name is read too, if its contents are one."""
NOT_CONVERSATIONS = {"subagents", "tool-results", "rewind-snapshots", ".git", "node_modules"}
"""Folders whose files can look like the owner's transcripts, and are not."""
EMBARGO_DAYS = 7
"""For so long, work on an embargo's subject stays out. After that it only makes an issue wait."""

Omission = Literal[
    "off the record", "unlisted repository", "private commit", "too long", "old embargo", "deleted folder"
]
"""What the reader left out. The last two left nothing out, and are reasons to doubt the day."""

AbsolutePath = Annotated[str, StringConstraints(max_length=MAX_PATH, pattern=r"^/[^\x00]*$")]
TurnHashes = frozenset[Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]]


def mount_name(path: Path | str) -> str:
    """Transcripts keep their own paths below one place, so that a file's neighbours stay beside it."""
    return f"transcripts{path}"


class Folder(Record):
    """A call to the conductor, which can see the disk: where does this folder belong?"""

    path: AbsolutePath


class Location(Record):
    """A folder, named so that it is the same in every worktree and through every symbolic link."""

    repository: str = ""
    """The git directory that its checkout shares with its worktrees. Empty outside any repository."""
    path: str
    """From the checkout's top, as "/src", or else from the root of the disk."""
    exists: bool = False


class ListedProject(Part):
    project: Project
    folders: tuple[AbsolutePath, ...]
    """Its own, its other spellings, and those of its registered worktrees. A `*` is any part of one name."""
    remotes: tuple[str, ...] = ()
    """Its repositories, as `handoff.git.remote_name` gives them."""


class History(Part):
    """A listed project's git objects and refs, mounted at `place`."""

    project: ProjectName
    place: Line
    path: str
    """As in its `Location`: a project may be one folder of a larger repository."""
    authors: tuple[str, ...]
    object_format: Literal["sha1", "sha256"] = "sha1"


class Embargo(Record):
    """What the owner said to keep quiet. Words are stems, as `harvest.read.topics` makes them."""

    conversation: str
    project: ProjectName
    branch: str
    subjects: tuple[frozenset[str], ...]
    """What each remark names."""
    request: frozenset[str]
    """What its session set out to do, since "this is off the record" names nothing."""
    at: AwareDatetime | None = None
    """When it was last said."""


class Period(Part):
    """The time that a day covers."""

    day: date
    start: AwareDatetime
    end: AwareDatetime

    def window(self, timezone: str) -> Window:
        return Window(self.day, timezone, self.start, self.end)


class TranscriptRequest(Record):
    max_bytes = MAX_BYTES

    paths: tuple[AbsolutePath, ...]
    timezone: Line
    starts: time


class HarvestRequest(TranscriptRequest):
    day: date
    period: Period | None = None
    """With none, the day is as `timezone` and `starts` give it."""
    late: tuple[Period, ...] = ()
    """Earlier days, of which the turns that are not taken belong to this one."""
    taken: TurnHashes = frozenset()
    """By other issues."""
    listed: tuple[ListedProject, ...] = ()
    also_listed: bool = False
    """Whether every project that is found counts as listed."""
    histories: tuple[History, ...] = ()
    embargoes: tuple[Embargo, ...] = ()
    """Those that the owner has not lifted."""
    lifted: dict[str, AwareDatetime] = Field(default={})
    """By session, the time up to which its remarks no longer count."""


class Harvested(Record):
    max_bytes = MAX_BYTES

    dialogue: DayDialogue
    omissions: tuple[Omission, ...] = ()
    reports: tuple[Finding, ...] = ()
    """Files and histories that could not be read."""
    embargoes: tuple[Embargo, ...] = ()
    """Those declared in the day's sessions."""
    turns: dict[date, TurnHashes] = Field(default={})
    """By day, all that were found and were not taken, even those that were left out."""


class SpokenRequest(TranscriptRequest):
    changed: frozenset[AbsolutePath]
    """The files to read, or folders that hold them."""
    periods: tuple[Period, ...] = Field(min_length=1)
    listed: tuple[ListedProject, ...]


class Spoken(Record):
    """By day, the turns in listed projects."""

    max_bytes = MAX_BYTES

    turns: dict[date, TurnHashes]


class SurveyRequest(TranscriptRequest):
    days: int = Field(ge=1)
    """How many of the latest days with work to look at."""


class Activity(Part):
    day: date
    owner_turns: int


class FoundProject(Part):
    name: ProjectName
    folders: tuple[AbsolutePath, ...]
    """Its top first, then any worktrees outside it. Empty if the transcripts give only a hash."""
    activity: tuple[Activity, ...]


class Survey(Record):
    projects: tuple[FoundProject, ...] = ()
    """The busiest first."""
    days: tuple[date, ...] = ()
    """The latest days on which the owner typed something, oldest first."""
    reports: tuple[Finding, ...] = ()


HARVEST_DAY = Job(READ, "harvest.read.jobs:harvest", HarvestRequest, Harvested, seconds=900)
LIST_SPOKEN = Job(READ, "harvest.read.jobs:spoken", SpokenRequest, Spoken, seconds=900)
SURVEY = Job(READ, "harvest.read.jobs:survey", SurveyRequest, Survey, seconds=900)

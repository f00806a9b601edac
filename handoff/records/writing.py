"""What an issue's writer is given, the draft that it makes, and what the gate and the checker say of it."""

from pydantic import Field

from handoff.authority import CHECK, COMPOSE, GATE
from handoff.channel import Job
from handoff.record import MIB, Line, Part, Record
from handoff.records.dialogue import MAX_BYTES, DayDialogue
from handoff.records.doubts import MAX_OBJECTIONS, Doubt, Doubts, Edit
from handoff.records.entry import Listing
from handoff.records.facts import Fact, FactId, Facts, ThreadId
from handoff.records.gate import Finding
from handoff.records.publication import Publication
from handoff.records.repositories import Repository

MAX_WORDS = 1200


class Material(Part):
    """All that an issue may be made from."""

    facts: Facts
    publication: Publication
    repositories: tuple[Repository, ...] = ()
    hosts: tuple[Line, ...] = ()
    """Where else the owner allows links to lead."""
    pages: tuple[Line, ...] = ()
    """Each path and path#anchor that the archive has."""


class Draft(Record):
    max_bytes = 1 * MIB

    markdown: str
    cut_off: bool = False


class Objection(Part):
    finding: Finding
    """For the owner."""
    advice: str = Field(max_length=2000)
    """For the writer alone: it may repeat the draft."""


class Assignment(Record):
    max_bytes = 64 * MIB

    material: Material
    use_model: bool = False
    voice: str = ""
    recent: tuple[Listing, ...] = ()
    """The last live issues, oldest first."""
    failed: Draft | None = None
    """The last try, and what was wrong with it."""
    objections: tuple[Objection, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    edits: tuple[tuple[Edit, Fact | None], ...] = ()


class Submission(Record):
    max_bytes = 64 * MIB

    material: Material
    draft: Draft


class Checked(Record):
    """With no objections, the draft passed."""

    objections: tuple[Objection, ...] = Field(default=(), max_length=MAX_OBJECTIONS)
    cited: tuple[FactId, ...] = ()
    ruled: tuple[FactId, ...] = ()
    """The disputes whose verdict line the draft gives."""
    told: tuple[ThreadId, ...] = ()
    """The threads whose outcome the draft gives."""
    sentences: tuple[str, ...] = ()
    """As the checker numbers them."""


class CheckRequest(Record):
    max_bytes = MAX_BYTES + 4 * MIB

    draft: Draft
    cited: tuple[FactId, ...]
    facts: Facts
    dialogue: DayDialogue
    owner: Line
    earlier: Draft | None = None
    """The last draft that the checker judged, and its doubts."""
    earlier_doubts: tuple[Doubt, ...] = ()


WRITE_ISSUE = Job(COMPOSE, "compose.issue.jobs:write", Assignment, Draft)
CHECK_DRAFT = Job(GATE, "gatesend.gates.issue:check", Submission, Checked)
CHECK_MEANING = Job(CHECK, "compose.check.jobs:check", CheckRequest, Doubts)

"""The two changes that a published entry can have: a correction is added, or a fact is taken out."""

from datetime import date

from handoff.authority import GATE, RENDER
from handoff.channel import Job
from handoff.record import MIB, Line, Part, Record
from handoff.records.entry import Entry, Slug
from handoff.records.facts import Fact, FactId, Verdict
from handoff.records.publication import Publication


class Correction(Part):
    slug: Slug
    on: date
    text: Line
    dispute: FactId | None = None
    verdict: Verdict | None = None
    """Who was right in that dispute after all."""

    @property
    def day(self) -> date:
        return date.fromisoformat(self.slug[:10])


class Strike(Part):
    on: date
    facts: tuple[Fact, ...]


class AmendRequest(Record):
    max_bytes = 3 * MIB

    publication: Publication
    entry: Entry
    change: Correction | Strike


class Amended(Record):
    max_bytes = Entry.max_bytes

    markdown: str
    removed: tuple[FactId, ...] = ()
    is_empty: bool = False
    """A strike has left nothing to read."""


class RepeatRequest(Record):
    max_bytes = AmendRequest.max_bytes

    struck: tuple[Fact, ...]
    receipts: tuple[Fact, ...]


class Repeat(Record):
    is_found: bool


FIND_REPEAT = Job(GATE, "harvest.verify.repeats:find", RepeatRequest, Repeat)
AMEND = Job(RENDER, "publish.render.amending:amend", AmendRequest, Amended)

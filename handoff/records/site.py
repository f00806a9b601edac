"""The archive as files: what the render jail is given and makes, and the proof that a page is live."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from handoff.authority import GATE, PROBE, RENDER
from handoff.channel import Job
from handoff.reasons import Reason
from handoff.record import MIB, Done, Part, Record, Sha256
from handoff.records.amendments import Correction
from handoff.records.entry import Entry, Listing, Slug
from handoff.records.facts import Verdict
from handoff.records.gate import Findings, Texts
from handoff.records.mail import Letter
from handoff.records.publication import Project, Publication, WebAddress

MARKER = ".nightdesk"
"""Says that the folder or branch it lies in holds a Nightdesk archive."""
ASSETS = (MARKER, ".nojekyll", "style.css", "search.js")
"""The same in every archive: nothing of the owner's is in them."""
SEARCH = "search-index"

SITE_PATH = (
    r"(\.nightdesk|\.nojekyll|(style|theme|logo)\.css|search\.js|feed\.xml"
    r"|(index|about|archive|projects|tally|search)\.html"
    r"|issues/[0-9]{4}-[0-9]{2}-[0-9]{2}(-wire)?\.(html|md)"
    r"|tally-[0-9]{4}\.html"
    r"|months/[0-9]{4}-[0-9]{2}\.html"
    r"|projects/[a-z0-9][a-z0-9-]{0,79}(\.[0-9]{4})?\.html)"
)
SEARCH_PATH = rf"{SEARCH}/(parts|[0-9]{{4}}-[0-9]{{1,2}})\.json"
SitePath = Annotated[str, StringConstraints(pattern=f"^{SITE_PATH}$")]
Key = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{0,32}$")]
"""A digest of all that a file was made from. Empty when that is not known."""

ENTRY_MARK = "nightdesk-entry-"
"""An entry's own page, and no other, carries this and the entry's hash."""


class Stored(Record):
    max_bytes = 2 * Entry.max_bytes

    entry: Entry
    sha256: Sha256


LogoKind = Literal["svg", "png", "webp", "jpg"]
LOGO_TYPES: dict[LogoKind, str] = {"svg": "svg+xml", "png": "png", "webp": "webp", "jpg": "jpeg"}


class Logo(Part):
    kind: LogoKind
    data: bytes


class OwnFiles(Part):
    theme: str = ""
    about: str = ""
    logo: Logo | None = None


class Masthead(Record):
    """What the owner has set that appears on pages."""

    publication: Publication
    projects: tuple[Project, ...] = ()
    own: OwnFiles = OwnFiles()


class Archive(Record):
    """Render calls back with a `Wanted` for each entry that it needs, and with its `SiteFiles` in batches."""

    max_bytes = 64 * MIB

    masthead: Masthead
    listings: tuple[Listing, ...]
    """Oldest first."""
    present: dict[str, Key] = Field(default={})
    """The files that the site holds now."""


class Wanted(Record):
    slug: Slug


class SiteFile(Part):
    path: SitePath
    key: Key
    text: str


class SiteFiles(Record):
    max_bytes = 64 * MIB

    files: tuple[SiteFile, ...]


class SearchFile(Part):
    path: Annotated[str, StringConstraints(pattern=f"^{SEARCH_PATH}$")]
    data: bytes


class SearchFiles(Record):
    max_bytes = 64 * MIB

    files: tuple[SearchFile, ...]


class Retired(Record):
    """The present files that no longer belong."""

    paths: tuple[SitePath, ...] = ()


class Visit(Record):
    url: WebAddress
    slug: Slug


class Sighting(Record):
    answered: bool
    """Whether the site said what is there, even if that is nothing."""
    sha256: Sha256 | None = None
    reason: Reason | None = None
    """Why there is no hash."""


class Ping(Record):
    url: WebAddress


class Proof(Record):
    """The page at `url` was fetched, and carried this hash."""

    url: WebAddress
    slug: Slug
    sha256: Sha256


MOST_IN_A_DIGEST = 10


class LetterRequest(Record):
    max_bytes = (MOST_IN_A_DIGEST + 1) * Entry.max_bytes

    publication: Publication
    entry: Entry
    earlier: tuple[Entry, ...] = ()
    """In a digest, the issues before `entry`, oldest first."""
    is_digest: bool = False
    tally: dict[Verdict, int] = Field(default={})
    also: tuple[date, ...] = ()
    """Issues that get no email. They are linked by date alone, since one may be killed while mail waits."""
    corrections: tuple[Correction, ...] = ()
    for_owner: bool = False
    """The copy in a notice. It names each cited fact, for `strike`, and has no reader's footer."""


LIST = Job(RENDER, "publish.render.jobs:list_entry", Stored, Listing)
RENDER_SITE = Job(RENDER, "publish.render.jobs:render_site", Archive, Retired)
WRITE_LETTER = Job(RENDER, "publish.render.letter:write", LetterRequest, Letter)
INDEX = Job(RENDER, "publish.render.search:index", Done, Done, seconds=900)
JUDGE_PAGES = Job(GATE, "gatesend.gates.pages:judge", Texts, Findings)
VISIT = Job(PROBE, "publish.probe.pages:visit", Visit, Sighting, seconds=30)
PING = Job(PROBE, "publish.probe.pages:ping", Ping, Done, seconds=30)

"""What passes between the wire desk's hops."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, NonNegativeFloat, StringConstraints

from handoff.authority import COMPOSE, GATE, PARSE, PROBE, PULL_REQUEST
from handoff.channel import Job
from handoff.phrases import Phrase
from handoff.record import MIB, Line, Part, Record, Sha256
from handoff.records.entry import Entry, Slug
from handoff.records.wire_settings import Beat, Name, SiteRepository, Url
from handoff.records.writing import Checked, Draft

MAX_DOWNLOAD_BYTES = 5 * MIB
DOWNLOADS_AT_ONCE = 16
MAX_ITEMS = 100
"""From one feed in one run: the newest."""
LONGEST_HEADLINE = 180
LONGEST_EXCERPT = 300
LONGEST_TEXT = 12_000
MAX_SOURCES = 4
"""For one story."""

Key = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]
Remark = Annotated[str, StringConstraints(max_length=600)]
"""A model's own words. Only the owner and the writer see them."""


# Collect


class Addresses(Record):
    urls: tuple[Url, ...] = Field(max_length=DOWNLOADS_AT_ONCE)
    private: tuple[Url, ...] = ()
    """Those of them that are on a private source's server."""


class Download(Record):
    """Raw bytes, which the conductor carries unread, or why there are none."""

    max_bytes = 2 * MAX_DOWNLOAD_BYTES

    data: bytes = Field(default=b"", max_length=MAX_DOWNLOAD_BYTES)
    content_type: Line = "text/html; charset=utf-8"
    failure: Phrase = ""


class Downloads(Record):
    max_bytes = 2 * DOWNLOADS_AT_ONCE * MAX_DOWNLOAD_BYTES

    downloads: tuple[Download, ...]


class RawFeed(Record):
    max_bytes = 2 * MAX_DOWNLOAD_BYTES

    url: Url
    private: bool = False
    download: Download
    now: AwareDatetime
    oldest: AwareDatetime


class FeedItem(Part):
    """All that is taken from a feed."""

    key: Key
    """The same for every spelling of its URL."""
    headline: Annotated[Line, Field(min_length=1, max_length=LONGEST_HEADLINE)]
    url: Url
    excerpt: Annotated[Line, Field(max_length=LONGEST_EXCERPT)] = ""
    at: AwareDatetime


class Items(Record):
    items: tuple[FeedItem, ...] = Field(default=(), max_length=MAX_ITEMS)
    unusable: int = Field(default=0, ge=0)
    """How many had no headline, no readable date or no public HTTPS link."""
    failure: Phrase = ""


class FeedReport(FeedItem):
    """An item, and what the owner's settings say of its feed."""

    publisher: Name
    primary: bool = False

    @property
    def id(self) -> str:
        """What an article cites it as."""
        return f"s{self.key[:7]}"

    @property
    def host(self) -> str:
        return self.url.split("/")[2].removeprefix("www.")


def is_sourced(reports: tuple[FeedReport, ...]) -> bool:
    """A single source must be primary. Reports from one feed, or on one site, are a single source."""
    publishers, hosts = {report.publisher for report in reports}, {report.host for report in reports}
    return any(report.primary for report in reports) or min(len(publishers), len(hosts)) > 1


class PageText(Record):
    text: str = Field(default="", max_length=LONGEST_TEXT)


# Cluster


class Unsorted(Record):
    max_bytes = 64 * MIB

    reports: tuple[FeedReport, ...]
    beats: tuple[Beat, ...]


class Cluster(Part):
    keys: tuple[Key, ...] = Field(min_length=1)
    fits: dict[Name, NonNegativeFloat]
    """How well it fits each of its likely beats."""


class Clusters(Record):
    clusters: tuple[Cluster, ...]


# Pitch, edit and write


class NewsStory(Part):
    reports: tuple[FeedReport, ...] = Field(min_length=1, max_length=MAX_SOURCES)


class Offer(Record):
    beat: Beat
    stories: tuple[NewsStory, ...]


class Response(Record):
    """A beat's pitch. With no sources it skips, and `remark` is its reason."""

    sources: tuple[Annotated[str, StringConstraints(max_length=2000)], ...] = Field(default=(), max_length=20)
    remark: Remark


class Pitch(Record):
    beat: Beat
    story: NewsStory
    angle: Remark


class Pitches(Record):
    pitches: tuple[Pitch, ...]


class Ruling(Part):
    pitch: int = Field(ge=0)
    """Its place among the pitches."""
    in_scope: bool
    remark: Remark


class Rulings(Record):
    """Best first."""

    rulings: tuple[Ruling, ...] = Field(default=(), max_length=200)


class SourceText(Part):
    report: FeedReport
    text: str = Field(default="", max_length=LONGEST_TEXT)
    """Of its page. It is never stored."""


class Commission(Record):
    pitch: Pitch
    sources: tuple[SourceText, ...]
    day: date
    voice: str = ""
    rejected: Draft | None = None
    """The last draft, and what was wrong with it."""
    advice: tuple[str, ...] = ()


class Digest(Record):
    stories: tuple[NewsStory, ...] = Field(min_length=1)


# Verify


class Dossier(Record):
    """All that a draft is judged on."""

    draft: Draft
    sources: tuple[SourceText, ...]
    hosts: tuple[Line, ...] = ()
    """The owner's allowlist. An article may name these, though not link to them."""
    archive: str = ""
    pages: tuple[Line, ...] = ()
    """The archive's address, and each path and path#anchor that it has."""


class ReviewRequest(Record):
    dossier: Dossier
    sha256: Sha256
    seat: int = Field(ge=0)


class Concern(Part):
    kind: Literal["unsupported", "interpretation"]
    claim: Remark
    why: Remark


class Review(Record):
    input_sha256: Annotated[str, StringConstraints(max_length=200)] = ""
    """As the reviewer named it. Empty if there was no review."""
    concerns: tuple[Concern, ...] = Field(default=(), max_length=20)


class Verified(Checked):
    cited: tuple[Annotated[str, StringConstraints(pattern=r"^s[0-9a-f]{7}$")], ...] = ()


# Hand over


class ArticleFile(Record):
    """An article as one markdown file, for a site generator."""

    text: str


class Proposal(Record):
    site: SiteRepository
    slug: Slug
    document: ArticleFile
    sha256: Sha256
    """Of the document's text."""


class Opened(Record):
    number: int = Field(ge=1, lt=2**53)


class Closed(Record):
    number: int | None = Field(ge=1, lt=2**53)
    """None if no pull request was ever opened."""
    was_merged: bool = False


DOWNLOAD = Job(PROBE, "publish.probe.download:download", Addresses, Downloads, seconds=90)
READ_FEED = Job(PARSE, "intake.parse.feeds:read", RawFeed, Items, seconds=30)
READ_PAGE = Job(PARSE, "intake.parse.pages:read_page", Download, PageText, seconds=30)
CLUSTER = Job(COMPOSE, "compose.article.clusters:cluster", Unsorted, Clusters)
PITCH = Job(COMPOSE, "compose.article.roles:pitch", Offer, Response)
EDIT = Job(COMPOSE, "compose.article.roles:edit", Pitches, Rulings)
WRITE = Job(COMPOSE, "compose.article.roles:write", Commission, Draft)
ROUND_UP = Job(COMPOSE, "compose.article.round_up:write", Digest, Draft)
CHECK_ARTICLE = Job(GATE, "gatesend.gates.article:check", Dossier, Verified)
REVIEW = Job(COMPOSE, "compose.article.roles:review", ReviewRequest, Review)
AS_DOCUMENT = Job(GATE, "gatesend.gates.article:as_document", Entry, ArticleFile)
PROPOSE = Job(PULL_REQUEST, "publish.pull_request.jobs:propose", Proposal, Opened, seconds=600)
CLOSE = Job(PULL_REQUEST, "publish.pull_request.jobs:close", Proposal, Closed, seconds=600)

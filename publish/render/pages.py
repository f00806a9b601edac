"""Every file of the archive, with a key that changes only when the file would.

Planning is cheap and rendering is put off, so a new issue costs a dozen files however many came before it.
That is why an issue's page names its neighbours but never the running tally.
"""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import groupby

from handoff.record import sha256
from handoff.records.entry import Entry, Listing
from handoff.records.publication import Project, page_path, with_owner_name
from handoff.records.site import ASSETS, LOGO_TYPES, Logo, Masthead
from publish.render import templating
from publish.render.prose import Prose, is_web
from publish.render.story import ParsedEntry
from publish.render.templating import month_path, project_path

IN_FEED = 10
RECENT = 10


@dataclass(frozen=True)
class Page:
    key: str
    render: Callable[[], str]


Reader = Callable[[str], ParsedEntry]
Planned = tuple[str, Page]


def plan(masthead: Masthead, listings: Sequence[Listing], read: Reader) -> dict[str, Page]:
    """`listings` are oldest first, and `read` gets an entry by its slug."""
    site = _Site(masthead, listings, read)
    parts = (site.assets, site.own_files, site.entries, site.months, site.projects, site.tally, site.front)
    return dict(page for part in parts for page in part())


def _by_year(listings: Sequence[Listing]) -> dict[int, list[Listing]]:
    return {year: list(some) for year, some in groupby(listings, lambda listing: listing.day.year)}


def _logo_style(logo: Logo) -> str:
    """As a file of its own, an SVG could be opened and run its scripts. As a background it cannot."""
    address = f"data:image/{LOGO_TYPES[logo.kind]};base64,{base64.b64encode(logo.data).decode()}"
    return f'.masthead .name::before {{ content: ""; background-image: url("{address}"); }}\n'


class _Site:
    def __init__(self, masthead: Masthead, listings: Sequence[Listing], read: Reader) -> None:
        self.publication = masthead.publication
        self.described = {project.name: project for project in masthead.projects}
        self.listings = listings
        self.read = read
        self.own = masthead.own
        present = [name for name, content in self.own if content]
        self.look = sha256(f"{templating.FINGERPRINT}{self.publication.model_dump_json()}{present}")

    def key(self, listings: Sequence[Listing], *more: object) -> str:
        return sha256(f"{self.look}{''.join([listing.sha256 for listing in listings])}{more}")[:24]

    def render(self, template: str, path: str, **context: object) -> str:
        root = "../" * path.count("/")
        return templating.render(
            template, publication=self.publication, own=self.own, path=path, root=root, **context
        )

    def page(self, path: str, template: str, key: str, **context: object) -> Planned:
        return path, Page(key, partial(self.render, template, path, **context))

    def assets(self) -> Iterator[Planned]:
        for name in ASSETS:
            source = templating.PACKAGE / "static" / name.removeprefix(".")
            yield name, Page(templating.FINGERPRINT[:24], partial(source.read_text, "utf-8"))

    def own_files(self) -> Iterator[Planned]:
        own = self.own
        if own.theme:
            yield "theme.css", Page(self.key([], own.theme), lambda: own.theme + "\n")
        if own.logo:
            key = self.key([], sha256(own.logo.data), own.logo.kind)
            yield "logo.css", Page(key, partial(_logo_style, own.logo))
        if own.about:
            yield "about.html", Page(self.key([], own.about), self.about)

    def about(self) -> str:
        entry = Entry(slug=str(date.min), day=date.min, markdown=self.own.about, byline="")
        story = ParsedEntry(entry, untitled="About")
        body = Prose(story, self.publication, "").html(story.blocks)
        return self.render("about.html", "about.html", headline=story.headline, body=body)

    def entries(self) -> Iterator[Planned]:
        for position, listing in enumerate(self.listings):
            key = self.key(self.listings[max(position - 1, 0) : position + 2])
            yield page_path(listing.slug), Page(key, partial(self.entry, position))
            yield f"issues/{listing.slug}.md", Page(self.key([listing]), partial(self.source, listing.slug))

    def entry(self, position: int) -> str:
        listing = self.listings[position]
        story = self.read(listing.slug)
        return self.render(
            "entry.html",
            page_path(listing.slug),
            story=story,
            listing=listing,
            body=Prose(story, self.publication, "../").anchored(),
            older=self.listings[position - 1] if position else None,
            newer=self.listings[position + 1] if position + 1 < len(self.listings) else None,
        )

    def source(self, slug: str) -> str:
        return with_owner_name(self.read(slug).entry.markdown, self.publication.owner)

    def months(self) -> Iterator[Planned]:
        months: dict[date, list[Listing]] = defaultdict(list)
        for listing in self.listings:
            months[listing.day.replace(day=1)].append(listing)
        for month, listings in months.items():
            yield self.page(
                month_path(month), "month.html", self.key(listings), month=month, listings=listings
            )
        counts = {month: len(listings) for month, listings in months.items()}
        yield self.page("archive.html", "archive.html", self.key([], counts), months=counts)

    def projects(self) -> Iterator[Planned]:
        covered: dict[str, list[Listing]] = defaultdict(list)
        for listing in self.listings:
            for name in listing.projects:
                covered[name].append(listing)
        rows = []
        for name, listings in covered.items():
            project = self.described.get(name) or Project(name=name)
            rows.append((project, len(listings), listings[-1].day))
            yield from self.project(project, listings)
        rows.sort(key=lambda row: row[2], reverse=True)
        yield self.page("projects.html", "projects.html", self.key([], rows), rows=rows)

    def project(self, project: Project, listings: Sequence[Listing]) -> Iterator[Planned]:
        years = _by_year(listings) if len(listings) > RECENT else {}
        shown: dict[int | None, Sequence[Listing]] = {None: listings[-RECENT:]}
        shown.update(years.items())
        for year, some in shown.items():
            earlier = [] if year else list(years)
            key = self.key(some, project, earlier)
            path = project_path(project.name, year)
            yield self.page(
                path, "project.html", key, project=project, listings=some, year=year, years=earlier
            )

    def tally(self) -> Iterator[Planned]:
        disputed = [listing for listing in self.listings if listing.verdicts]
        years = _by_year(disputed) if len(disputed) > 2 * RECENT else {}
        context = {"listings": self.listings, "disputed": disputed[-2 * RECENT :], "years": list(years)}
        yield self.page("tally.html", "tally.html", self.key(self.listings), year=None, **context)
        for year, some in years.items():
            context = {"listings": some, "disputed": some, "years": []}
            yield self.page(f"tally-{year}.html", "tally.html", self.key(some), year=year, **context)

    def front(self) -> Iterator[Planned]:
        key = self.key(self.listings)
        yield self.page("index.html", "index.html", key, listings=self.listings, recent=RECENT)
        yield self.page("search.html", "search.html", self.key([]))
        yield "feed.xml", Page(self.key(self.listings[-IN_FEED:]), self.feed)

    def feed(self) -> str:
        # A folder's address is a path on this machine, which no published file may hold.
        base = self.publication.url if is_web(self.publication.url) else ""
        items, updated = [], {}
        for listing in reversed(self.listings[-IN_FEED:]):
            story = self.read(listing.slug)
            prose = Prose(story, self.publication, base, base + page_path(listing.slug))
            items.append((listing, story, prose.html(story.blocks)))
            amended = story.entry.amended
            updated[listing.slug] = f"{amended:%Y-%m-%dT%H:%M:%SZ}" if amended else f"{listing.day}T12:00:00Z"
        return self.render("feed.xml", "feed.xml", base=base, items=items, updated=updated)

"""Every file of the archive, with a key that changes only when the file would.

Planning is cheap and rendering is put off, so a new issue costs a dozen files however many came before it.
That is why an issue's page names its neighbours but never the running tally.
"""

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from itertools import groupby
from typing import NamedTuple, TypeVar

from handoff.record import sha256
from handoff.records.entry import Entry, Listing
from handoff.records.publication import Project, page_path, with_owner_name
from handoff.records.site import ASSETS, LOGO_TYPES, Masthead
from publish.render import templating
from publish.render.prose import Prose, is_web
from publish.render.story import ParsedEntry

IN_FEED = 10
RECENT = 10

Context = dict[str, object]
Reader = Callable[[str], ParsedEntry]
Period = TypeVar("Period")


class Page(NamedTuple):
    key: str
    render: Callable[[], str]


def plan(masthead: Masthead, listings: Sequence[Listing], read: Reader) -> dict[str, Page]:
    """`listings` are oldest first, and `read` gets an entry by its slug."""
    site = _Site(masthead, read)
    site.add_fixed_files()
    site.add_entries(listings)
    site.add_projects(listings, {project.name: project for project in masthead.projects})
    site.add_tally(listings)
    site.add_page("index.html", listings=listings, recent=RECENT)
    site.add_page("search.html")
    site.add_page("feed.xml", later=partial(site.feed, listings[-IN_FEED:]), listings=listings[-IN_FEED:])
    return site.pages


class _Site:
    def __init__(self, masthead: Masthead, read: Reader) -> None:
        self.publication, self.own, self.read = masthead.publication, masthead.own, read
        self.pages: dict[str, Page] = {}
        present = [name for name, content in self.own if content]
        self.look = sha256(f"{templating.FINGERPRINT}{self.publication.model_dump_json()}{present}")

    def add(self, path: str, render: Callable[[], str], made_from: object) -> None:
        """A listing stands for its entry by that entry's hash."""
        inputs = json.dumps(made_from, default=lambda it: it.sha256 if type(it) is Listing else str(it))
        self.pages[path] = Page(sha256(self.look + inputs)[:24], render)

    def add_page(
        self, path: str, template: str = "", later: Callable[[], Context] = dict, **context: object
    ) -> None:
        """The key is made from `context`. `later` adds what follows from that and is slow to work out."""
        root = "../" * path.count("/")
        shared = {"publication": self.publication, "own": self.own, "path": path, "root": root}
        self.add(path, lambda: templating.render(template or path, **shared, **context, **later()), context)

    def add_fixed_files(self) -> None:
        for name in ASSETS:
            source = templating.PACKAGE / "static" / name.removeprefix(".")
            self.pages[name] = Page(templating.FINGERPRINT[:24], partial(source.read_text, "utf-8"))
        if theme := self.own.theme:
            self.add("theme.css", lambda: theme + "\n", theme)
        if logo := self.own.logo:
            # As a file of its own, an SVG could be opened and run its scripts. As a background it cannot.
            address = f"data:image/{LOGO_TYPES[logo.kind]};base64,{base64.b64encode(logo.data).decode()}"
            style = f'.masthead .name::before {{ content: ""; background-image: url("{address}"); }}\n'
            self.add("logo.css", lambda: style, style)
        if self.own.about:
            self.add_page("about.html", later=self.about, markdown=self.own.about)

    def add_entries(self, listings: Sequence[Listing]) -> None:
        for older, listing, newer in zip([None, *listings], listings, [*listings[1:], None], strict=False):
            slug, text = listing.slug, partial(self.entry, listing.slug)
            self.add_page(page_path(slug), "entry.html", text, listing=listing, older=older, newer=newer)
            self.add(f"issues/{slug}.md", partial(self.source, slug), listing)
        months = _grouped(listings, lambda day: day.replace(day=1))
        for month, some in months.items():
            self.add_page(templating.month_path(month), "month.html", month=month, listings=some)
        self.add_page("archive.html", months=[(month, len(some)) for month, some in months.items()])

    def add_projects(self, listings: Sequence[Listing], described: dict[str, Project]) -> None:
        covered: dict[str, list[Listing]] = defaultdict(list)
        for listing in listings:
            for name in listing.projects:
                covered[name].append(listing)
        rows = []
        for name, own in covered.items():
            project = described.get(name) or Project(name=name)
            rows.append((project, len(own), own[-1].day))
            years = _grouped(own, lambda day: day.year) if len(own) > RECENT else {}
            for year, some in [(None, own[-RECENT:]), *years.items()]:
                path, links = templating.project_path(name, year), [] if year else list(years)
                self.add_page(path, "project.html", project=project, listings=some, year=year, years=links)
        self.add_page("projects.html", rows=sorted(rows, key=lambda row: row[2], reverse=True))

    def add_tally(self, listings: Sequence[Listing]) -> None:
        disputed = [listing for listing in listings if listing.verdicts]
        years = _grouped(disputed, lambda day: day.year) if len(disputed) > 2 * RECENT else {}
        latest = disputed[-2 * RECENT :]
        self.add_page("tally.html", listings=listings, disputed=latest, year=None, years=list(years))
        for year, some in years.items():
            path = f"tally-{year}.html"
            self.add_page(path, "tally.html", listings=some, disputed=some, year=year, years=[])

    def about(self) -> Context:
        entry = Entry(slug=str(date.min), day=date.min, markdown=self.own.about, byline="")
        story = ParsedEntry(entry, untitled="About")
        return {"headline": story.headline, "body": Prose(story, self.publication, "").html(story.blocks)}

    def entry(self, slug: str) -> Context:
        story = self.read(slug)
        return {"story": story, "body": Prose(story, self.publication, "../").anchored()}

    def source(self, slug: str) -> str:
        return with_owner_name(self.read(slug).entry.markdown, self.publication.owner)

    def feed(self, listings: Sequence[Listing]) -> Context:
        # A folder's address is a path on this machine, which no published file may hold.
        base = self.publication.url if is_web(self.publication.url) else ""
        items, updated = [], {}
        for listing in reversed(listings):
            story = self.read(listing.slug)
            prose = Prose(story, self.publication, base, base + page_path(listing.slug))
            items.append((listing, story, prose.html(story.blocks)))
            amended = story.entry.amended
            updated[listing.slug] = f"{amended:%Y-%m-%dT%H:%M:%SZ}" if amended else f"{listing.day}T12:00:00Z"
        return {"base": base, "items": items, "updated": updated}


def _grouped(listings: Sequence[Listing], period: Callable[[date], Period]) -> dict[Period, list[Listing]]:
    return {key: list(some) for key, some in groupby(listings, lambda listing: period(listing.day))}

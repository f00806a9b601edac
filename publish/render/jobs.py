"""What the render jail does."""

import functools

from handoff import hop
from handoff.record import MIB, Done
from handoff.records.entry import Entry, Listing
from handoff.records.site import Archive, Retired, SiteFile, SiteFiles, Stored, Wanted
from publish.render import pages
from publish.render.story import ParsedEntry

BATCH_CHARACTERS = 2 * MIB


def list_entry(request: Stored) -> Listing:
    return ParsedEntry(request.entry).listing(request.sha256)


def render_site(request: Archive) -> Retired:
    @functools.lru_cache(maxsize=2 * pages.IN_FEED)
    def read(slug: str) -> ParsedEntry:
        return ParsedEntry(hop.call(Wanted(slug=slug), Entry))

    plan = pages.plan(request.masthead, request.listings, read)
    batch: list[SiteFile] = []
    size = 0
    for path, page in plan.items():
        if request.present.get(path) != page.key:
            batch.append(SiteFile(path=path, key=page.key, text=page.render()))
            if (size := size + len(batch[-1].text)) > BATCH_CHARACTERS:
                hop.call(SiteFiles(files=tuple(batch)), Done)
                batch, size = [], 0
    if batch:
        hop.call(SiteFiles(files=tuple(batch)), Done)
    return Retired(paths=tuple(request.present.keys() - plan.keys()))

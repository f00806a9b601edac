"""What the render jail does."""

import functools

from handoff import hop
from handoff.entry import Entry, Listing
from handoff.mail import Letter
from handoff.record import MIB, Done
from handoff.site import Archive, File, Files, Mailing, Retired, Stored, Wanted
from publish import letter, pages
from publish.story import Story

BATCH_CHARACTERS = 2 * MIB


def list_entry(request: Stored) -> Listing:
    return Story(request.entry).listing(request.sha256)


def render_site(request: Archive) -> Retired:
    @functools.lru_cache(maxsize=2 * pages.IN_FEED)
    def read(slug: str) -> Story:
        return Story(hop.call(Wanted(slug=slug), Entry))

    plan = pages.plan(request.masthead, request.listings, read)
    batch: list[File] = []
    size = 0
    for path, page in plan.items():
        if request.present.get(path) == page.key:
            continue
        batch.append(File(path=path, key=page.key, text=page.render()))
        size += len(batch[-1].text)
        if size > BATCH_CHARACTERS:
            hop.call(Files(files=tuple(batch)), Done)
            batch, size = [], 0
    if batch:
        hop.call(Files(files=tuple(batch)), Done)
    return Retired(paths=tuple(request.present.keys() - plan.keys()))


def write_letter(request: Mailing) -> Letter:
    return letter.write(request)

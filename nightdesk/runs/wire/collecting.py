"""Collect: fetch with no credential, parse with no network, and remember what was seen."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date

from handoff import record
from handoff.addresses import origin
from handoff.authority import PARSE
from handoff.errors import Broken, Later
from handoff.records import wire as records
from handoff.records.wire import Download, FeedReport, Items, RawFeed, SourceText
from handoff.records.wire_settings import Feed
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import issues, wire
from nightdesk.steps import model

Fetch = Callable[[Sequence[str]], Sequence[Download]]
"""One download for each URL, in order."""

TRIES = 2


def downloader(desk: Desk) -> Fetch:
    """Through the address guard, in one probe jail that is given nothing of the owner's."""
    probe: Hop | None = None
    opened = _private_origins(desk)

    def download(urls: Sequence[str]) -> Sequence[Download]:
        nonlocal probe
        probe = probe if probe and probe.alive else desk.start(records.DOWNLOAD)
        wanted = records.Addresses(urls=tuple(urls), private=tuple(u for u in urls if origin(u) in opened))
        downloads = probe.ask(records.DOWNLOAD, wanted).downloads
        if len(downloads) != len(urls):
            raise Broken("probe: did not answer for each address")
        return downloads

    return download


def collect(desk: Desk, day: date, fetch: Fetch) -> None:
    """Begin the day with the packet of what is new."""
    feeds = desk.settings.wire.sources
    desk.say(f"wire: reading {len(feeds)} source{'s' * (len(feeds) > 1)}")
    read: dict[Feed, Items] = {}
    for _ in range(TRIES):
        wanted = [feed for feed in feeds if feed not in read or read[feed].failure]
        for start in range(0, len(wanted), records.DOWNLOADS_AT_ONCE):
            batch = wanted[start : start + records.DOWNLOADS_AT_ONCE]
            _parser(desk)  # It loads while the feeds arrive.
            for feed, fetched in zip(batch, fetch([feed.url for feed in batch]), strict=True):
                read[feed] = _items(desk, feed, fetched)
    for feed, found in read.items():
        if found.failure:
            _skip(desk, f"source {feed.name}", found.failure)
        elif found.unusable:
            why = f"{found.unusable} items lack a headline, a readable date or a public HTTPS link"
            _skip(desk, f"source {feed.name}", why)
    if all(found.failure for found in read.values()):
        raise Later(f"no source could be read ({feeds[0].name}: {read[feeds[0]].failure})")

    reports = [
        FeedReport(**dict(item), publisher=feed.name, primary=feed.primary)
        for feed in sorted(feeds, key=lambda feed: not feed.primary)
        for item in read[feed].items
    ]
    with desk.ledger.transaction():
        wire.expire(desk.ledger)
        packet = [each.model_dump_json() for each in reports if wire.remember(desk.ledger, day, each)]
        digest = record.sha256("\n".join(packet))
        wire.begin_day(desk.ledger, day, digest, len(packet))
        desk.audit("input", issues.article_slug(day), f"packet {digest}: {len(packet)} new reports")
    if packet and desk.settings.writer.model:
        model.relay(desk)  # It loads while the reports are clustered.


def source_texts(desk: Desk, reports: Sequence[FeedReport], fetch: Fetch) -> tuple[SourceText, ...]:
    """The pages of one story that can be read. They are held in memory, and nowhere else."""
    texts = dict.fromkeys(reports, "")
    for tries_left in reversed(range(TRIES)):
        if wanted := [report for report in reports if not texts[report]]:
            for report, page in zip(wanted, fetch([report.url for report in wanted]), strict=True):
                with suppress(Broken):  # A page that ends the parser has no text.
                    texts[report] = "" if page.failure else _parser(desk).ask(records.READ_PAGE, page).text
                if not texts[report] and not tries_left:
                    _skip(desk, f"page {report.id} of {report.publisher}", page.failure or "it has no text")
    return tuple(SourceText(report=report, text=text) for report, text in texts.items() if text)


def _items(desk: Desk, feed: Feed, fetched: Download) -> Items:
    if fetched.failure:
        return Items(failure=fetched.failure)
    now = ledger.now()
    raw = RawFeed(url=feed.url, private=feed.private, download=fetched, now=now, oldest=now - wire.NEWS_FOR)
    try:
        found = _parser(desk).ask(records.READ_FEED, raw)
    except Broken:  # One feed that ends the parser must not cost the others.
        return Items(failure="the parser crashed on it, or took too long")
    # A private source's server is open to that source alone.
    closed = _private_origins(desk) - {origin(feed.url) if feed.private else ""}
    items = tuple(item for item in found.items if origin(item.url) not in closed)
    return Items(items=items, unusable=found.unusable + len(found.items) - len(items), failure=found.failure)


def _private_origins(desk: Desk) -> set[str]:
    return {origin(feed.url) for feed in desk.settings.wire.sources if feed.private} - {""}


def _parser(desk: Desk) -> Hop:
    return desk.keep(PARSE, lambda: desk.start(records.READ_FEED, records.READ_PAGE))


def _skip(desk: Desk, what: str, why: str) -> None:
    desk.audit("skipped", what, why)
    desk.say(f"wire: {what}: {why}")

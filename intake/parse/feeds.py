"""Reads RSS, Atom and JSON Feed. Only a headline, a link, a short excerpt and a time come out."""

import codecs
import io
import json
import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from html.entities import html5
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit, urlunsplit
from xml.sax import SAXException

import feedparser

from handoff import addresses
from handoff.record import sha256
from handoff.records.wire import LONGEST_EXCERPT, LONGEST_HEADLINE, MAX_ITEMS, FeedItem, Items, RawFeed
from intake.parse import pages
from text.sentences import shorten
from text.visible import one_line

READ_AT_MOST = 20_000
"""Characters of an item's text, which may be a whole article."""
XML_DATES = ("published", "updated")
TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|mc_[ce]id)=")
WEB_ADDRESS = re.compile(r"(?:\b[a-z]{2,20}://|\bwww\.)\S+", re.IGNORECASE)
AMPERSAND = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;)(\w+;)?", re.DOTALL)
NAMED_OFFSET = re.compile(r"(?:GMT|UTC?) ?([+-])(\d\d?):?(\d\d)?$")
PUBLIC_NAME = re.compile(r"([a-z0-9_-]+\.)+(?!(local|localhost|internal|lan|arpa)$)[a-z][a-z0-9-]+")


class FeedText(NamedTuple):
    value: str
    is_html: bool = False

    def cleaned(self, limit: int) -> str:
        start = self.value[:READ_AT_MOST]
        shown = pages.from_html(start) if self.is_html and re.search("[<&]", start) else start
        return shorten(one_line(WEB_ADDRESS.sub("", one_line(shown))), limit)


class FeedEntry(NamedTuple):
    """An item as its feed gives it."""

    title: FeedText
    link: str
    summary: FeedText
    at: datetime | None
    """None if it has a date that cannot be read. One with no date at all is as new as this run."""
    guid: str


def read(request: RawFeed) -> Items:
    is_json = request.download.data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    listed = _json_feed(request) if is_json else _xml_feed(request)
    if listed is None:
        return Items(failure="it is not an RSS, Atom or JSON feed")
    # Oldest first. Among equals, a feed lists the newest on top.
    dated = sorted(((min(e.at, request.now), e) for e in reversed(listed) if e.at), key=lambda pair: pair[0])
    marked = zip(dated, _marks([entry for _, entry in dated]), strict=True)
    recent = [(entry, at, mark) for (at, entry), mark in marked if at >= request.oldest]
    items = [_item(*each, request) for each in reversed(recent[-MAX_ITEMS:])]
    return Items(items=tuple(filter(None, items)), unusable=items.count(None) + len(listed) - len(dated))


def _marks(entries: list[FeedEntry]) -> list[str]:
    """What tells apart the items that share a link, as a changelog's do.

    The oldest gets no mark, so that it keeps the key that it had while it was alone.
    """
    guids: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        guids[entry.link].add(entry.guid)
    first: dict[str, str] = {}
    marks = []
    for entry in entries:
        name = entry.guid if len(guids[entry.link]) > 1 else entry.title.value
        marks.append("" if first.setdefault(entry.link, name) == name else name)
    return marks


def _xml_feed(request: RawFeed) -> list[FeedEntry] | None:
    def parse(data: bytes) -> Any:
        return feedparser.parse(
            io.BytesIO(data),  # Given bytes, it would first try them as a file's name.
            response_headers={"content-location": request.url, "content-type": request.download.content_type},
            resolve_relative_uris=False,
            sanitize_html=False,
        )

    feed = parse(request.download.data)
    if isinstance(feed.get("bozo_exception"), SAXException) and b"\0" not in request.download.data:
        # feedparser's own recovery from broken XML turns "R&D" into "R&D;".
        feed = parse(AMPERSAND.sub(_as_xml, request.download.data))
    if not feed.get("version"):
        return None

    def words(detail: Any) -> FeedText:
        return FeedText(detail["value"], "html" in detail["type"]) if detail else FeedText("")

    listed = []
    for entry in map(dict, feed.entries):
        summary = words(entry.get("summary_detail") or next(iter(entry.get("content", ())), None))
        dates = [_date(entry[name], entry.get(f"{name}_parsed")) for name in XML_DATES if entry.get(name)]
        at = next(filter(None, dates), None) if dates else request.now
        title = words(entry.get("title_detail"))
        listed.append(FeedEntry(title, entry.get("link", ""), summary, at, entry.get("id", "")))
    return listed


def _as_xml(found: re.Match[bytes]) -> bytes:
    """A bare ampersand, or an entity that only HTML has, as XML writes it."""
    if found[0].startswith(b"<"):
        return found[0]
    name = (found[1] or b"").decode()
    return "".join(f"&#{ord(char)};" for char in html5.get(name, f"&{name}")).encode()


def _date(text: str, parsed: tuple[int, ...] | None) -> datetime | None:
    """`parsed` is feedparser's reading, which knows no offset such as GMT+7."""
    with suppress(ValueError, OverflowError):
        if parsed and not NAMED_OFFSET.search(text):
            return datetime(*parsed[:5], tzinfo=UTC)  # type: ignore[arg-type, misc]
        at = parsedate_to_datetime(NAMED_OFFSET.sub(lambda m: f"{m[1]}{m[2]:0>2}{m[3] or '00'}", text))
        return at.replace(tzinfo=at.tzinfo or UTC)
    return None


def _json_feed(request: RawFeed) -> list[FeedEntry] | None:
    try:
        entries = json.loads(request.download.data).get("items")
    except (ValueError, RecursionError):
        return None
    if not isinstance(entries, list):
        return None

    listed = []
    for entry in (entry for entry in entries if isinstance(entry, dict)):
        given = defaultdict(str, {name: value for name, value in entry.items() if isinstance(value, str)})
        date = given["date_published"] or given["date_modified"]
        at = _date(date, None) if date else request.now
        with suppress(ValueError, OverflowError):
            at = datetime.fromisoformat(date)
            at = at.replace(tzinfo=at.tzinfo or UTC)
        plain = given["summary"] or given["content_text"]
        summary = FeedText(plain or given["content_html"], is_html=not plain)
        # In JSON Feed, a title is optional, and an id is often the link.
        title = FeedText(given["title"]) if given["title"] else summary
        link = given["url"] or given["external_url"] or given["id"] * given["id"].startswith("https://")
        listed.append(FeedEntry(title, link, summary, at, given["id"]))
    return listed


def _item(listed: FeedEntry, at: datetime, mark: str, request: RawFeed) -> FeedItem | None:
    if not listed.link.strip():
        return None
    try:
        url = _clean_url(urljoin(request.url, listed.link.strip()), request)
        headline, excerpt = listed.title.cleaned(LONGEST_HEADLINE), listed.summary.cleaned(LONGEST_EXCERPT)
        key = sha256(re.sub(r"^https://(www\.)?|/(?=[?#]|$)", "", url) + mark)[:16]
        return FeedItem(key=key, headline=headline, url=url, excerpt=excerpt, at=at)
    except ValueError:
        return None


def _clean_url(url: str, feed: RawFeed) -> str:
    """Readers will be sent there, so only a private source may link to what is not public: itself."""
    parts = urlsplit(url)
    host = (parts.hostname or "").encode("idna").decode().removesuffix(".")
    is_own = feed.private and addresses.origin(url) == addresses.origin(feed.url)
    is_https = parts.scheme == "https" and "@" not in parts.netloc
    if not (is_own or (is_https and (PUBLIC_NAME.fullmatch(host) or addresses.is_public(ip_address(host))))):
        raise ValueError("not a public link")
    port = "" if parts.port in (None, addresses.PORTS[parts.scheme]) else f":{parts.port}"
    netloc = (f"[{host}]" if ":" in host else host) + port
    query = "&".join(pair for pair in parts.query.split("&") if not TRACKING.match(pair))
    return urlunsplit((parts.scheme, netloc, *map(addresses.escaped, (parts.path, query, parts.fragment))))

"""The templates, and the few things that they may call. Everything is escaped, except in plain text."""

import re
import unicodedata
import uuid
from datetime import date, datetime
from pathlib import Path
from urllib.parse import quote
from zoneinfo import ZoneInfo

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from handoff.record import sha256
from handoff.records.publication import DISCLOSURE, page_path
from handoff.records.site import ENTRY_MARK
from publish.render import prose, tally
from publish.render.story import OVERRULED
from text import labels, visible

PACKAGE = Path(__file__).parent
SOURCES = ("*.py", "templates/*", "static/*", "../../handoff/**/*.py", "../../text/*.py")
PLAIN_NAME = re.compile(r"(?=.{1,60}\Z)[a-z0-9]+(-[a-z0-9]+)*")
WIRE_DISCLOSURE = "Written by bots from the sources listed, and approved by a person before it was published."


def render(template: str, **context: object) -> str:
    return visible.for_page(TEMPLATES[template].render(context))


def project_path(name: str, year: int | None = None) -> str:
    """A name that is not already fit for a file gets a digest, after a "--" that no fit name has."""
    stem = name
    if not PLAIN_NAME.fullmatch(name):
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = f"{'-'.join(re.findall('[a-z0-9]+', letters))[:40] or 'project'}--{sha256(name)[:16]}"
    return f"projects/{stem}.{year}.html" if year else f"projects/{stem}.html"


def month_path(day: date) -> str:
    return f"months/{day.isoformat()[:7]}.html"


def mailto(address: str, subject: str) -> str:
    return f"mailto:{quote(address, safe='@')}?subject={quote(subject, safe='')}"  # RFC 6068 §2


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _clock(moment: datetime, timezone: str, day: date) -> str:
    local = moment.astimezone(ZoneInfo(timezone))
    return f"{local:%H:%M}" if local.date() == day else f"{local.day} {local:%b}, {local:%H:%M}"


_environment = Environment(
    loader=FileSystemLoader(PACKAGE / "templates"),
    autoescape=select_autoescape(disabled_extensions=("txt",), default=True),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
    optimized=False,  # It makes compiling a sixth slower, and finds next to nothing in these.
)
_environment.filters.update(
    clock=_clock,
    counted=lambda number, noun: f"{number:,} {noun}" + "s" * (number != 1),
    long_date=long_date,
    mailto=mailto,
    ruling=lambda verdict, publication: labels.VERDICTS[verdict].format(labels.owner_name(publication)),
    month_path=month_path,
    owner_name=labels.owner_name,
    page_path=page_path,
    project_path=project_path,
    quoted=prose.quoted,
    typed_lines=prose.typed_lines,
    urn=lambda name: uuid.uuid5(uuid.NAMESPACE_URL, name).urn,
)
_environment.tests.update(web=prose.is_web)
_environment.globals.update(
    ENTRY_MARK=ENTRY_MARK,
    DISCLOSURE=DISCLOSURE,
    WIRE_DISCLOSURE=WIRE_DISCLOSURE,
    INVITATION=labels.INVITATION,
    OVERRULED=OVERRULED,
    tally=tally,
)

TEMPLATES = {name: _environment.get_template(name) for name in _environment.list_templates()}
"""Compiled on import, which a jail that was started early does while it waits."""
FINGERPRINT = sha256(b"".join(path.read_bytes() for each in SOURCES for path in sorted(PACKAGE.glob(each))))
"""Changes with any code or template that could change a page."""

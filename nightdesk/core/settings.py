"""nightdesk.toml, as a typed record."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from handoff.errors import Misconfigured
from handoff.record import Line, Part
from handoff.records.inbox import Imap
from handoff.records.mail import Address, Smtp
from handoff.records.model import Writer
from handoff.records.publication import Project, Publication, WebAddress
from handoff.records.push import Ntfy
from handoff.records.wire_settings import Wire
from nightdesk.core import settings_errors

WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


def _as_typed(path: object) -> object:
    if isinstance(path, str):
        # Between double quotes, TOML has already read the \t and \n of C:\temp\new as control characters.
        if WINDOWS_PATH.match(path) or re.search(r"[\\\x00-\x1f]", path):
            raise ValueError("must be a Linux path, with /. Under WSL2, C:\\Users is /mnt/c/Users")
        if not path.strip():
            raise ValueError("must not be empty")
        if path.startswith("$"):
            raise ValueError("must start with ~ or /, since $VARIABLES are not expanded")
    return path


def _from_home(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path(info.context or ".") / path.expanduser()
    except RuntimeError:
        raise ValueError("must start with ~/ to mean your home folder") from None


def _as_harvest_spells_it(path: object) -> object:
    is_windows = isinstance(path, str) and WINDOWS_PATH.match(path)
    return "/" + str(path).replace("\\", "/") if is_windows else path


def _clock_time(value: object) -> time:
    """Left to itself, pydantic would read 4 as four seconds past midnight."""
    if match := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(:00)?", str(value).strip()):
        return time(int(match[1]), int(match[2]))
    raise ValueError('must be a time on the 24-hour clock, as in "04:00"')


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        known = {key.lower(): key for key in available_timezones()}
        known |= {key.rpartition("/")[2]: known[key] for key in sorted(known) if "/" in key} | known
        near = difflib.get_close_matches(name.strip().lower().replace(" ", "_"), known, n=1, cutoff=0.85)
        advice = f"did you mean {known[near[0]]}?" if near else "use a name such as Europe/Berlin or UTC"
        raise ValueError(f"{name!r} is not a time zone; {advice}") from None


def local_zone() -> str:
    """This machine's, or UTC if that has no name."""
    import tzlocal  # Only set-up needs it.

    with suppress(LookupError, ValueError, OSError):
        return zone(tzlocal.get_localzone_name() or "UTC").key
    return "UTC"


def _without_login(address: str) -> str:
    if "@" in urlsplit(address).netloc:
        raise ValueError("must hold no login, since it is published")
    return address


HostPath = Annotated[Path, BeforeValidator(_as_typed), AfterValidator(_from_home)]
"""`~` is the owner's home, and a relative path starts at the folder of the settings file."""
Command = Annotated[tuple[str, ...], Field(min_length=1)]


class Day(Part):
    timezone: Annotated[str, AfterValidator(lambda name: zone(name).key)] = "UTC"
    starts: Annotated[time, BeforeValidator(_clock_time)] = time(4)


class ProjectSettings(Project):
    repository: Annotated[WebAddress, AfterValidator(_without_login)] | None = None
    path: HostPath
    also: tuple[Annotated[HostPath, BeforeValidator(_as_harvest_spells_it)], ...] = ()
    """Other folders that transcripts give for it, such as its path on the machine they were synced from."""

    def public(self) -> Project:
        return Project(name=self.name, description=self.description, repository=self.repository)


class Harvest(Part):
    transcripts: tuple[HostPath, ...] = ()
    """With none, each agent's usual place."""
    authors: tuple[Line, ...] = ()
    """The addresses on the owner's commits. With none, git's user.email."""


class Links(Part):
    allow: tuple[Line, ...] = ()


class Deploy(Part):
    folder: HostPath | None = None
    remote: Line | None = None
    branch: Line = "gh-pages"
    command: Command | None = None
    wait: float = Field(default=300, ge=0)
    """Seconds to wait for the page to be live, before leaving it to the next run."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.folder, self.remote, self.command)) > 1:
            raise ValueError("give one of folder, remote and command")
        return self


class ReviewSettings(Part):
    approval: Literal["earned", "always", "first"] = "earned"
    notice_at: Annotated[time, BeforeValidator(_clock_time)] = time(8)
    minutes: float = Field(default=0, ge=0)
    delays: Literal["publishing", "email"] = "publishing"


Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


class Mail(Part):
    owner: Address | None = None
    """Where notices go and approvals come from. It must lie outside the fetched mailbox."""
    outbox: HostPath | None = None
    """A Maildir that takes the place of SMTP."""
    inbox: HostPath | None = None
    """A Maildir that takes the place of IMAP."""
    read_by_hand: bool = False
    """With no mailbox: the owner reads the desk's mail, and removes whoever asks to leave."""
    authserv_id: Line | None = None
    """The provider's name in Authentication-Results, or "microsoft" for Microsoft 365."""
    every: Literal["day", "week"] = "day"
    """For each reader who has not chosen."""
    weekday: Annotated[Weekday, BeforeValidator(lambda name: str(name).lower())] = "monday"
    keep_days: int = Field(default=30, ge=1)


class Replies(Part):
    per_day: int = Field(default=20, ge=0)
    per_reader: int = Field(default=3, ge=0)
    approve_within_hours: float = Field(default=72, gt=0)
    review_one_in: int = Field(default=1, ge=1, le=20)
    """Above 1, the other answers go unreviewed, for as long as that is earned."""
    use_agent: bool = False
    """Whether `writer.agent` drafts answers too. A personal plan's terms may not allow that."""


class Settings(Part):
    ca_file: HostPath | None = None
    heartbeat: WebAddress | None = None
    publication: Publication
    day: Day = Day()
    projects: tuple[ProjectSettings, ...] = ()
    harvest: Harvest = Harvest()
    writer: Writer = Writer()
    links: Links = Links()
    deploy: Deploy = Deploy()
    review: ReviewSettings = ReviewSettings()
    mail: Mail = Mail()
    smtp: Smtp | None = None
    imap: Imap | None = None
    ntfy: Ntfy | None = None
    replies: Replies = Replies()
    wire: Wire = Wire()
    credentials: dict[Literal["model", "mailbox", "smtp", "ntfy", "forge"], Command] = Field(default={})
    """Commands that print a credential, in place of its file under secrets/."""

    @field_validator("publication")
    @classmethod
    def _url_is_a_folder(cls, publication: Publication) -> Publication:
        address = urlsplit(publication.url)
        if "@" in address.netloc or address.query or address.fragment or address.path.endswith(".html"):
            raise ValueError("url must be the archive's folder alone, with no login, page, ? or #")
        return publication.model_copy(update={"url": publication.url.removesuffix("/") + "/"})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.smtp and self.mail.outbox) or (self.imap and self.mail.inbox):
            raise ValueError("give a server or a Maildir for each direction of mail, not both")
        if self.sends_mail and "@" not in self.publication.address:
            raise ValueError("sending mail needs publication.address")
        if self.smtp and (self.smtp.port, self.smtp.tls) in ((465, "starttls"), (587, "implicit")):
            raise ValueError('smtp.port 465 goes with smtp.tls = "implicit", and 587 with "starttls"')
        if self.imap and (self.imap.port, self.imap.tls) in ((993, "starttls"), (143, "implicit")):
            raise ValueError('imap.port 993 goes with imap.tls = "implicit", and 143 with "starttls"')
        is_local = self.smtp is None or self.smtp.host in ("localhost", "127.0.0.1", "::1")
        if self.publication.url.startswith("file:") and not is_local:
            raise ValueError("readers cannot open a file:// publication.url, so it cannot be mailed to them")
        if self.mail.owner and self.mail.owner.lower() == self.publication.address.lower():
            raise ValueError("mail.owner must lie outside the fetched mailbox, not be publication.address")
        if len({project.name.casefold() for project in self.projects}) < len(self.projects):
            raise ValueError("two projects have the same name")
        return self

    @property
    def sends_mail(self) -> bool:
        return bool(self.smtp or self.mail.outbox)

    @property
    def reads_mail(self) -> bool:
        return bool(self.imap or self.mail.inbox)


def load(path: Path) -> Settings:
    try:
        return parse(path.read_text("utf-8-sig"), path)
    except FileNotFoundError:
        raise Misconfigured(f"{path} does not exist. Run `nightdesk init` to set up.") from None
    except UnicodeDecodeError:
        raise Misconfigured(
            f'{path} is not UTF-8. Save it as UTF-8, not as UTF-16, "Unicode" or ANSI.'
        ) from None
    except OSError as error:
        raise Misconfigured(f"cannot read {path}: {error.strerror}") from None


def parse(text: str, path: Path) -> Settings:
    """The settings that `text` would be, as the file at `path`."""
    try:
        given = tomllib.loads(text)
        settings = Settings.model_validate(given, context=path.parent)
    except tomllib.TOMLDecodeError as error:
        raise Misconfigured(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise Misconfigured(
            "\n  ".join([f"{path}:", *settings_errors.in_values(Settings, error.errors())])
        ) from None
    if names := list(_switches_for_numbers(given, settings)):
        raise Misconfigured(f"{path}:\n  {names[0]} must be a number, not true or false")
    return settings


def _switches_for_numbers(given: dict[str, Any], section: Part) -> Iterator[str]:
    """pydantic reads `per_day = true` as 1."""
    for name, value in given.items():
        read = getattr(section, name)
        if isinstance(read, Part):
            yield from (f"{name}.{below}" for below in _switches_for_numbers(value, read))
        elif isinstance(value, bool) and not isinstance(read, bool):
            yield name

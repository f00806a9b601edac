"""nightdesk.toml, as a typed record."""

import difflib
import tomllib
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, field_validator, model_validator

from handoff.errors import Misconfigured
from handoff.inbox import Imap
from handoff.mail import Address, Smtp
from handoff.model import Writer
from handoff.publication import Project, Publication, WebAddress
from handoff.push import Ntfy
from handoff.record import Line, Part
from handoff.wire import Wire


def _from_home(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".") / path.expanduser()


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name such as Europe/Berlin or UTC") from None


HostPath = Annotated[Path, AfterValidator(_from_home)]
"""`~` is the owner's home, and a relative path starts at the folder of the settings file."""
Command = Annotated[tuple[str, ...], Field(min_length=1)]


class Day(Part):
    timezone: Annotated[str, AfterValidator(lambda name: zone(name).key)] = "UTC"
    starts: time = time(4)


class Listed(Project):
    path: HostPath
    also: tuple[HostPath, ...] = ()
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


class Review(Part):
    minutes: float = Field(default=0, ge=0)
    delays: Literal["publishing", "email"] = "email"


class Mail(Part):
    owner: Address | None = None
    """Where notices go and approvals come from. It must lie outside the fetched mailbox."""
    outbox: HostPath | None = None
    """A Maildir that takes the place of SMTP."""
    inbox: HostPath | None = None
    """A Maildir that takes the place of IMAP."""
    authserv_id: Line | None = None
    """The provider's name in Authentication-Results, or "microsoft" for the top header, which has none."""
    keep_days: int = Field(default=30, ge=1)


class Replies(Part):
    per_day: int = Field(default=20, ge=0)
    per_reader: int = Field(default=3, ge=0)
    approve_within_hours: float = Field(default=72, gt=0)
    review_one_in: int = Field(default=1, ge=1, le=20)
    """Above 1, the other answers go unreviewed, for as long as that is earned."""


class Settings(Part):
    ca_file: HostPath | None = None
    heartbeat: WebAddress | None = None
    publication: Publication
    day: Day = Day()
    projects: tuple[Listed, ...] = ()
    harvest: Harvest = Harvest()
    writer: Writer = Writer()
    links: Links = Links()
    deploy: Deploy = Deploy()
    review: Review = Review()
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
        return publication.model_copy(update={"url": publication.url.removesuffix("/") + "/"})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.smtp and self.mail.outbox) or (self.imap and self.mail.inbox):
            raise ValueError("give a server or a Maildir for each direction of mail, not both")
        if self.sends_mail and "@" not in self.publication.address:
            raise ValueError("sending mail needs publication.address")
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
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")), context=path.parent)
    except FileNotFoundError:
        raise Misconfigured(f"{path} does not exist. Run `nightdesk init` to set up.") from None
    except UnicodeDecodeError:
        raise Misconfigured(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise Misconfigured(f"{path}: {error}") from None
    except ValidationError as error:
        raise Misconfigured("\n  ".join([f"{path}:", *map(_explain, error.errors())])) from None


def _explain(fault: Any) -> str:
    place = fault["loc"]
    name = ".".join(str(step + 1 if isinstance(step, int) else step) for step in place)
    if fault["type"] == "extra_forbidden":
        section = Settings
        for step in place[:-1]:
            section = section if isinstance(step, int) else part_in(section.model_fields[step].annotation)
        nearest = difflib.get_close_matches(place[-1].lower(), section.model_fields, n=1, cutoff=0.4)
        return f"{name} is not a setting" + (f"; did you mean {nearest[0]}?" if nearest else "")
    if fault["type"] == "string_pattern_mismatch":
        return f"{name}: not in the expected form; see docs/settings.md"
    return f"{name}: " * bool(name) + str(fault["msg"]).removeprefix("Value error, ")


def part_in(annotation: Any) -> Any:
    """The section that a field holds, through `| None` and tuples; None for a plain value."""
    if isinstance(annotation, type) and issubclass(annotation, Part):
        return annotation
    return next(filter(None, map(part_in, get_args(annotation))), None)

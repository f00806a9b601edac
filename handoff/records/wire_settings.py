"""The wire desk's settings. Every command loads these, so they stand apart from its other records."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from handoff.record import Line, Part


def _web(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise ValueError("only https:// addresses are fetched")
    if "@" in url.split("/")[2]:
        raise ValueError("an address may not hold a login")
    return url


Url = Annotated[
    str, StringConstraints(max_length=2000, pattern=r'^[^\x00-\x20\x7f<>"\\]+$'), AfterValidator(_web)
]
Name = Annotated[Line, Field(min_length=1, max_length=100)]
GitPath = Annotated[str, StringConstraints(max_length=200, pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]


class Feed(Part):
    name: Name
    private: bool = False
    """The owner hosts it, so its one server may have any address, and need not speak HTTPS."""
    url: Url
    primary: bool = False
    """It speaks for itself, as a project's own blog does. Only then may it be a story's single source."""

    @field_validator("url")
    @classmethod
    def _is_https(cls, url: str, info: ValidationInfo) -> str:
        if not (url.startswith("https://") or info.data.get("private")):
            raise ValueError("only https:// addresses are fetched, unless the source has private = true")
        return url


class Beat(Part):
    name: Name
    scope: str = Field(min_length=1, max_length=2000)


GENERAL = Beat(name="General", scope="Whatever the sources report that a reader would want to know.")
"""The one beat of a desk that names none. Every story is routed to it."""


class SiteRepository(Part):
    repository: Annotated[str, StringConstraints(pattern=r"^https://[\w.:-]+/[\w.-]+/[\w.-]+/?$")]
    """On GitHub or GitHub Enterprise Server, as https://HOST/OWNER/NAME."""
    base: GitPath = "main"
    folder: GitPath = "articles"

    @property
    def address(self) -> str:
        return self.repository.removesuffix("/").removesuffix(".git")

    def link(self, pull_request: int) -> str:
        return f"{self.address}/pull/{pull_request}"


class Wire(Part):
    sources: tuple[Feed, ...] = Field(default=(), max_length=500)
    """With none, the wire is off."""
    beats: tuple[Beat, ...] = Field(default=(), max_length=100)
    reviewers: int = Field(default=3, ge=1, le=20)
    attempts: int = Field(default=3, ge=1, le=10)
    """How many pitches are tried in a day."""
    revisions: int = Field(default=2, ge=0, le=5)
    """How often a rejected draft goes back to the writer."""
    pull_request: SiteRepository | None = None
    """Where an approved article goes in place of the archive."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        for kind, parts in (("sources", self.sources), ("beats", self.beats)):
            if len({part.name.casefold() for part in parts}) < len(parts):
                raise ValueError(f"two {kind} have the same name")
        return self

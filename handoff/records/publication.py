"""What the owner has said about the publication and its projects. All of it is public."""

import re
from typing import Annotated

from pydantic import StringConstraints

from handoff.record import Line, Part

WebAddress = Annotated[
    str, StringConstraints(max_length=2000, pattern=r"^(https?|file)://[^\x00-\x20\x7f<>\"\\]+$")
]
PageAddress = Annotated[
    str,
    StringConstraints(
        max_length=2000, pattern=r"^(https?://[^\x00-\x20\x7f<>\"\\/@]+(/[^\x00-\x20\x7f<>\"\\]*)?)?$"
    ),
]
"""A page that anyone can open, with no login in its address. Empty for none."""
ProjectName = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f/]+$")]

DISCLOSURE = "Written by bots from a day of work with coding agents. Quotes are verbatim."


class Publication(Part):
    title: Line = "Nightdesk"
    description: Line = "Notes from a day of building with coding agents."
    owner: Line = "Owner"
    """The name printed beside the owner's quotes."""
    url: WebAddress
    """The archive's address, ending in a slash."""
    address: Line = ""
    """Where readers write to, if they can."""
    website: PageAddress = ""
    """The owner's own site."""
    signup: PageAddress = ""
    """The form of a list that is kept elsewhere."""
    postal: Line = ""
    """Closes each issue's email."""

    def link(self, slug: str) -> str:
        return self.url + page_path(slug)

    def speaker_name(self, speaker: str) -> str:
        return self.owner if speaker == "owner" else "Machine"


class Project(Part):
    name: ProjectName
    description: Line = ""
    repository: WebAddress | None = None
    """Where it can be cloned, and read, without a login."""


def page_path(slug: str) -> str:
    """Where an issue's page lies in the site. A file name, so that it opens from a plain folder too."""
    return f"issues/{slug}.html"


def with_owner_name(markdown: str, owner: str) -> str:
    """An entry's markdown for a person to read. As stored, it labels each of the owner's quotes "Owner"."""
    name = re.sub(r"[\\`*_\[\]<>&]", r"\\\g<0>", owner.strip() or "Owner")
    return markdown.replace("\n> **Owner:**", f"\n> **{name}:**")

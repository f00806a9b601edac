"""Where a link may lead."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from handoff import forge
from handoff.records.repositories import Repository

LINES = re.compile(r"L\d+(-L?\d+)?")
SHORTEST_HASH = 7


@dataclass(frozen=True)
class Allowlist:
    """Where a link may lead. Ask it with `link in allowlist`."""

    archive: str
    hosts: tuple[str, ...] = ()
    """Each with its subdomains."""
    repositories: tuple[Repository, ...] = ()
    """Their front pages, and their public files, commits and pull requests."""
    exact: Collection[str] = ()
    pages: Collection[str] = ()
    """What the archive has besides its front page: each path, and each path#anchor."""

    def __contains__(self, link: str) -> bool:
        if link in self.exact:
            return True
        address = _with_scheme(link)
        try:
            parts = urlsplit(address)
        except ValueError:
            return False
        plain = unquote(address)
        # A browser and urlsplit disagree on where these lead.
        if "@" in parts.netloc or re.search(r"[\\\x00-\x1f]|/\.\.?(?:[/?#]|$)", plain):
            return False
        if is_under(self.archive, link):
            is_page = address.startswith(self.archive) and address[len(self.archive) :] in self.pages
            return is_page or self.archive in (address, f"{address}/")
        if parts.scheme not in ("http", "https"):
            return False
        if any(f".{parts.hostname}".endswith(f".{_host(host)}") for host in self.hosts if _host(host)):
            return True
        page, _, fragment = address.partition("#")
        if fragment and not LINES.fullmatch(fragment):
            return False
        return any(_is_page_of(repository, page) for repository in self.repositories)


def is_under(folder: str, link: str) -> bool:
    """Whether `link` leads to the address `folder` or below it, however either is spelled."""

    def place(address: str) -> str:
        parts = urlsplit(_with_scheme(address).lower())
        host = (parts.hostname or "").removeprefix("www.").rstrip(".")
        return re.sub("/+", "/", f"{host}/{unquote(parts.path).lower()}/")

    try:
        return place(link).startswith(place(folder))
    except ValueError:
        return False


def _with_scheme(link: str) -> str:
    return link if re.match(r"[a-z]+://", link, re.IGNORECASE) else f"https://{link}"


def _is_page_of(repository: Repository, page: str) -> bool:
    url, last = repository.url, page.rpartition("/")[2]
    if page.removesuffix("/") == forge.web_address(url):
        return True
    if page == forge.pull_request_url(url, last):
        return last in repository.pull_requests
    if page == forge.commit_url(url, last):
        commits = (repository.head, *repository.commits)
        return len(last) >= SHORTEST_HASH and any(commit.startswith(last) for commit in commits)
    path = unquote(page.partition(f"/{repository.head}/")[2])
    permalink = forge.file_url(url, repository.head, path) or ""
    return path in repository.files and unquote(page) == unquote(permalink)


def _host(setting: str) -> str:
    """The host in an allowlist entry, which people also write as an address or with a wildcard."""
    return setting.strip().lower().split("://")[-1].partition("/")[0].removeprefix("*.").strip(".")

"""Where a repository's commits, files and pull requests are on the web."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit


class Forge(NamedTuple):
    """Address patterns, relative to a repository's own page."""

    commit: str
    file: str
    line_range: str
    pull_request: str
    as_source: str
    """The query that shows markdown as numbered lines, without which a line anchor leads nowhere."""


GITHUB = Forge("commit/{}", "blob/{}/{}", "L{}-L{}", "pull/{}", "?plain=1")
GITLAB = Forge("-/commit/{}", "-/blob/{}/{}", "L{}-{}", "-/merge_requests/{}", "?plain=1")
FORGEJO = Forge("commit/{}", "src/commit/{}/{}", "L{}-L{}", "pulls/{}", "?display=source")

# A forge is known by a word in its host name. Any other host is taken to use GitHub's layout.
HOST_WORDS = {"gitlab": GITLAB, "salsa": GITLAB, "codeberg": FORGEJO, "forgejo": FORGEJO, "gitea": FORGEJO}
RENDERED = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".org")
PULL_REQUEST = re.compile(r"/(?:pulls?|(?:-/)?merge_requests)/([0-9]{1,12})(?:[/?#].*)?")


def web_address(repository: str) -> str:
    """A repository's own page, from the address that it is cloned from."""
    return repository.rstrip("/").removesuffix(".git")


def commit_url(repository: str, sha: str) -> str | None:
    forge = _forge(repository)
    return f"{web_address(repository)}/{forge.commit.format(sha)}" if forge else None


def pull_request_url(repository: str, number: str) -> str | None:
    forge = _forge(repository)
    return f"{web_address(repository)}/{forge.pull_request.format(number)}" if forge else None


def file_url(repository: str, sha: str, path: str, lines: tuple[int, int] | None = None) -> str | None:
    """A permalink to a file, or to its first and last line of interest."""
    forge = _forge(repository)
    if forge is None:
        return None
    url = f"{web_address(repository)}/{forge.file.format(sha, quote(path))}"
    if lines is None:
        return url
    first, last = lines
    query = forge.as_source if path.lower().endswith(RENDERED) else ""
    return f"{url}{query}#" + (f"L{first}" if first == last else forge.line_range.format(first, last))


def pull_request_number(repository: str, url: str) -> str | None:
    """The number in a pull request's address, if that address is inside this repository."""
    base = web_address(repository)
    if url[: len(base)].lower() != base.lower():
        return None
    match = PULL_REQUEST.fullmatch(url[len(base) :])
    return match[1] if match else None


def _forge(repository: str) -> Forge | None:
    """None for a repository that has no web pages."""
    address = urlsplit(repository)
    if address.scheme not in ("http", "https"):
        return None
    words = re.split(r"[.-]", address.hostname or "")
    return next((HOST_WORDS[word] for word in words if word in HOST_WORDS), GITHUB)

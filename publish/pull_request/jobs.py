"""Hands an approved article to a site repository, as a branch and a pull request, and takes it back.

Each step first looks for what an earlier try left, so it can be killed at any point and run again. It
pushes one branch of its own, never by force, and the token goes to the repository's own forge alone.
"""

import base64
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from handoff import hop
from handoff.git import BARE_ENVIRONMENT, Git
from handoff.reasons import failure
from handoff.record import sha256
from handoff.records.wire import Closed, Opened, Proposal

API_VERSION = "2022-11-28"
API_SECONDS = 30
GIT_SECONDS = 120
GIT_SETTINGS = {"http.followRedirects": "false", "user.name": "Nightdesk", "user.email": "nightdesk@invalid"}
DENIED = re.compile(r"could not read Username|Authentication failed|error: 40[134]|not found|denied")

GitCommand = Callable[..., str]


def propose(proposal: Proposal) -> Opened:
    if sha256(proposal.document.text) != proposal.sha256:
        raise failure("forge.changed")
    forge = _Forge(proposal)
    if pull := forge.pull_request():  # One that was merged or turned down is not opened again.
        return Opened(number=pull["number"])
    title = f"Add the article {proposal.slug}"
    with forge.clone() as git:
        _push(git, proposal, forge.branch, title)
    body = f"Drafted by Nightdesk, and approved by its owner.\n\nSHA-256 of the file: `{proposal.sha256}`"
    wanted = {"title": title, "head": forge.branch, "base": proposal.site.base, "body": body}
    return Opened(number=_call(forge.token, "POST", forge.pulls, json=wanted)["number"])


def close(proposal: Proposal) -> Closed:
    """Close the pull request and delete the branch, unless the article was merged."""
    forge = _Forge(proposal)
    pull = forge.pull_request()
    if pull and pull.get("merged_at"):
        return Closed(number=pull["number"], was_merged=True)
    if pull and pull["state"] == "open":
        _call(forge.token, "PATCH", f"{forge.pulls}/{pull['number']:d}", json={"state": "closed"})
    with forge.clone() as git:
        if git("ls-remote", "origin", f"refs/heads/{forge.branch}"):
            git("push", "origin", f":refs/heads/{forge.branch}")
    return Closed(number=pull["number"] if pull else None)


class _Forge:
    """The site repository, and one article's branch in it."""

    def __init__(self, proposal: Proposal) -> None:
        self.token = hop.credential() or ""
        if not re.fullmatch(r"[!-~]+", self.token):
            raise failure("forge.no_token")
        host, self._owner, name = proposal.site.address.split("/")[2:]
        api = "https://api.github.com" if host == "github.com" else f"https://{host}/api/v3"
        self._remote = f"https://{host}/{self._owner}/{name}.git"
        self.pulls = f"{api}/repos/{self._owner}/{name}/pulls"
        self.branch = f"nightdesk/{proposal.slug}-{proposal.sha256[:12]}"

    def pull_request(self) -> Any:
        """The branch's, open or closed, or None."""
        wanted = {"head": f"{self._owner}:{self.branch}", "state": "all"}
        found = _call(self.token, "GET", self.pulls, params=wanted)
        return next((pull for pull in found if pull["head"]["ref"] == self.branch), None)

    @contextmanager
    def clone(self) -> Iterator[GitCommand]:
        """Git, in an empty repository that logs in to the site's."""
        login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        settings = GIT_SETTINGS | {"http.extraHeader": f"Authorization: Basic {login}"}
        with tempfile.TemporaryDirectory() as folder:
            git = Git(Path(folder), settings, os.environ | BARE_ENVIRONMENT, GIT_SECONDS)
            try:
                git.run("init", "--bare")
                git.run("remote", "add", "origin", self._remote)
                yield lambda *arguments, stdin="": git.text(*arguments, stdin=stdin).strip()
            except subprocess.TimeoutExpired:
                raise failure("forge.git_slow", GIT_SECONDS) from None
            except subprocess.CalledProcessError as error:
                if DENIED.search(error.stderr.decode(errors="replace")):
                    raise failure("forge.token_refused") from None
                raise failure("forge.git_failed", abs(error.returncode)) from None


def _push(git: GitCommand, proposal: Proposal, branch: str, message: str) -> None:
    ours, base = f"refs/heads/{branch}", f"refs/heads/{proposal.site.base}"
    path = f"{proposal.site.folder}/{proposal.slug}.md"
    present = git("ls-remote", "origin", ours, base).split()
    if base not in present:
        raise failure("forge.no_base")
    # Without its history and its files, even a site full of pictures fits in the jail.
    git("fetch", "--depth=1", "--filter=blob:none", "--no-tags", "origin", ours if ours in present else base)
    parent = git("rev-parse", "FETCH_HEAD")
    blob = git("hash-object", "-w", "--stdin", stdin=proposal.document.text)
    if ours in present:
        if blob not in git("ls-tree", parent, "--", path).split():
            raise failure("forge.branch_taken")
        return
    git("read-tree", parent)
    git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    commit = git("commit-tree", git("write-tree", "--missing-ok"), "-p", parent, "-m", message)
    git("push", "origin", f"{commit}:{ours}")


def _call(token: str, method: str, url: str, **arguments: Any) -> Any:
    headers = {
        "Accept": "application/vnd.github+json",
        "Authorization": f"Bearer {token}",
        "User-Agent": "Nightdesk",
        "X-GitHub-Api-Version": API_VERSION,
    }
    try:
        response = httpx.request(method, url, headers=headers, timeout=API_SECONDS, **arguments)
        if response.is_success:
            return response.json()
    except (httpx.HTTPError, ValueError):
        raise failure("forge.no_answer") from None
    # A secondary rate limit may show in the message alone.
    is_limited = "rate limit" in response.text or "retry-after" in response.headers
    is_limited |= response.headers.get("x-ratelimit-remaining") == "0"
    if response.is_redirect:
        raise failure("forge.moved")
    if response.status_code in (401, 403, 404) and not is_limited:
        raise failure("forge.token_refused")
    raise failure("forge.status", response.status_code)

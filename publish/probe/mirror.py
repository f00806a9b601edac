"""Fetches a repository as a stranger would: over HTTP(S), with no login, within a time and a size."""

import os
import re
import resource
import subprocess
from dataclasses import replace

from handoff.authority import place
from handoff.git import Git
from handoff.mirror import MirrorReader
from handoff.record import MIB, sha256
from handoff.records.repositories import FETCH_SECONDS, Fetch, FetchedRepository, Repository

MAX_PACK_BYTES = 2048 * MIB
LIST_SECONDS = 30
SETTINGS = {
    "fetch.unpackLimit": "1",  # What arrives stays one file, so the limit on a file's size bounds it.
    "gc.autoDetach": "false",  # Nothing outlives the jail.
    "http.lowSpeedLimit": "1000",
    "http.lowSpeedTime": "60",
}
PULL_REQUEST = re.compile(r"refs/(?:pull|merge-requests)/(\d+)/head")

# Only a fault that is known to pass keeps the last copy. Any other failure means "not public".
PASSING_FAULT = re.compile(
    r"could not resolve|failed to connect|couldn't connect|connection (reset|refused)|timed out|too slow"
    r"|empty reply|(recv|send) failure|early eof|unexpected disconnect|hung up|transfer closed"
    r"|\b(ssl|gnutls)|certificate|(returned error:|http) (5\d\d|408|429)",
    re.IGNORECASE,
)


def fetch(request: Fetch) -> FetchedRepository:
    if not request.url.startswith(("http://", "https://")):
        return FetchedRepository(state="not public")
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_PACK_BYTES, MAX_PACK_BYTES))
    mirror = MirrorReader(place("mirrors"), request.url)
    try:
        return _fetch(mirror, request)
    except subprocess.TimeoutExpired:
        return FetchedRepository(state="unreachable")
    except subprocess.CalledProcessError as error:
        unfinished = mirror.git.folder.glob("objects/pack/tmp_*")
        if any(pack.stat().st_size >= MAX_PACK_BYTES for pack in unfinished):
            return FetchedRepository(state="too large")
        complaint = re.sub(r"'https?://\S*'", "", error.stderr.decode(errors="replace"))
        return FetchedRepository(state="unreachable" if PASSING_FAULT.search(complaint) else "not public")


def _fetch(mirror: MirrorReader, request: Fetch) -> FetchedRepository:
    git = mirror.git
    git.folder.mkdir(exist_ok=True)
    listing = _online(git, LIST_SECONDS, "ls-remote", "--", request.url)
    advertised = {name: commit for commit, name in map(str.split, listing.splitlines())}
    if "HEAD" not in advertised:
        return FetchedRepository(state="empty")
    pulls = {
        name: match[1]
        for name in advertised
        if (match := PULL_REQUEST.fullmatch(name)) and match[1] in request.pull_requests
    }

    # The conductor runs one fetch at a time, so any lock or half a pack is from a run that was killed.
    for leftover in (*git.folder.rglob("*.lock"), *git.folder.glob("objects/pack/tmp_*")):
        leftover.unlink()
    hashing = "sha1" if len(advertised["HEAD"]) == 40 else "sha256"
    git.run("init", "--bare", "--template=", f"--object-format={hashing}")
    # A pull request's commits stay public after its branch is deleted.
    refs = ["+HEAD:refs/default", "+refs/heads/*:refs/heads/*", *(f"+{name}:{name}" for name in pulls)]
    _online(git, FETCH_SECONDS, "fetch", "--quiet", "--prune", "--no-tags", "--", request.url, *refs)

    head = git.text("rev-parse", "refs/default^{commit}").strip()
    repository = Repository(
        project=request.project,
        url=request.url,
        head=head,
        files=tuple(mirror.files(head)),
        commits=tuple(mirror.public(request.commits).values()),
        pull_requests=tuple(pulls.values()),
    )
    return FetchedRepository(state="fetched", repository=repository, refs=sha256(git.run("for-each-ref")))


def _online(git: Git, seconds: float, *arguments: str) -> str:
    network = {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_SSL_CAINFO": os.environ["GIT_SSL_CAINFO"]}
    online = replace(git, settings=SETTINGS, environment={**git.environment, **network}, seconds=seconds)
    return online.text(*arguments)

"""What readers find at the archive's address, as the probe jail reports it."""

import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

from handoff.authority import PROBE
from handoff.errors import Broken, Later, Refused
from handoff.reasons import reason
from handoff.records.site import PING, VISIT, Ping, Proof, Sighting, Visit
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import amendments, issues

LONGEST_PAUSE = 15


def is_gone(desk: Desk, slug: str) -> bool:
    """Whether the site answers, and not with this entry's page."""
    former = amendments.former_hashes(desk.ledger, slug)
    return _shows_none_of(desk, slug, former | {expected(desk, slug).sha256})


def is_amended(desk: Desk, slug: str) -> bool:
    """Whether the site answers, and not with a page from before an amendment."""
    return _shows_none_of(desk, slug, amendments.former_hashes(desk.ledger, slug))


def _shows_none_of(desk: Desk, slug: str, hashes: set[str]) -> bool:
    sighting = _visit(desk, slug)
    return sighting.answered and sighting.sha256 not in hashes


def live_hash(desk: Desk, slug: str) -> str | None:
    """The hash of whichever entry is live under this slug, if one is."""
    sighting = _visit(desk, slug)
    if not sighting.answered:
        raise Later(f"cannot tell whether {slug} is live at publication.url: {sighting.reason}")
    return sighting.sha256


def await_live(desk: Desk, slug: str, seconds: float | None = None) -> Proof:
    """Look at least once, and for as long as deploy.wait says, but no longer than `seconds`."""
    proof, wait = expected(desk, slug), desk.settings.deploy.wait
    deadline = time.monotonic() + (wait if seconds is None else min(wait, seconds))
    pause = 0.5
    while (sighting := _visit(desk, slug)).sha256 != proof.sha256:
        why = sighting.reason or "the page there is a stale one, with another hash"
        left = deadline - time.monotonic()
        if left <= 0 or issues.state(desk.ledger, slug) in (*issues.COMING_DOWN, "killed"):
            raise Later(f"{slug} is not live at publication.url yet: {why}")
        desk.say(f"Waiting for {slug} to be live: {why}")
        time.sleep(min(pause, left))
        pause = min(pause * 2, LONGEST_PAUSE)
    desk.audit("passed", slug, f"the live page carries {proof.sha256}")
    return proof


def expected(desk: Desk, slug: str) -> Proof:
    """What a proof for this stored entry has to say."""
    issue = issues.find(desk.ledger, slug)
    if issue is None or not issue.sha256:
        raise Refused(f"no entry is stored for {slug}")
    return Proof(url=desk.settings.publication.link(slug), slug=slug, sha256=issue.sha256)


def ping(desk: Desk, url: str) -> None:
    """Call the owner's heartbeat address. Raises Later if it does not answer."""
    try:
        desk.run(PING, Ping(url=url))
    except Broken as error:
        raise Later(f"heartbeat: {error}") from None


def probe(desk: Desk) -> Hop | None:
    """The run's probe jail. None while the archive's address is a folder that does not exist."""
    address = urlsplit(desk.settings.publication.url)
    mounts = {"site": Path(unquote(address.path))} if address.scheme == "file" else {}
    if not all(folder.is_dir() for folder in mounts.values()):
        return None
    return desk.keep(PROBE, lambda: desk.start(VISIT, mounts=mounts))


def _visit(desk: Desk, slug: str) -> Sighting:
    hop = probe(desk)
    if hop is None:
        return Sighting(answered=True, reason=reason("page.no_folder"))
    try:
        return hop.ask(VISIT, Visit(url=desk.settings.publication.link(slug), slug=slug))
    except Broken:  # Such as a server that never finishes its answer.
        return Sighting(answered=False, reason=reason("page.no_answer"))

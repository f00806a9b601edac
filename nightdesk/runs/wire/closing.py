"""Takes a killed article back from the site repository."""

from handoff.record import sha256
from handoff.records.wire import CLOSE, Proposal
from nightdesk.core.desk import Desk
from nightdesk.ledger import wire
from nightdesk.owner import notices

LOCK = "pull requests"
"""Held while one is opened or closed, so that a kill never misses one that is on its way."""


def close_killed(desk: Desk) -> None:
    for slug in wire.to_close(desk.ledger):
        title, body = _close(desk, slug)
        with desk.ledger.transaction():
            wire.set_closed(desk.ledger, slug)
            desk.audit("state", slug, title)
            notices.inform(desk, f"closed {slug}", title, body)
        desk.say(f"{title}. {body}")


def _close(desk: Desk, slug: str) -> tuple[str, str]:
    """Returns the title and body of the owner's notice."""
    site, document = desk.settings.wire.pull_request, wire.document(desk.ledger, slug)
    assert document
    if site is None:
        return f"{slug} may still have a pull request", "No repository is set, so close it yourself."
    with desk.home.lock(LOCK, wait=True):
        closed = desk.run(
            CLOSE, Proposal(site=site, slug=slug, document=document, sha256=sha256(document.text))
        )
    if closed.number is None:
        return f"{slug} has no pull request", f"None was found in {site.repository}."
    title, link = f"The pull request for {slug}", site.link(closed.number)
    if closed.was_merged:
        return f"{title} was merged already", f"To take the article down, revert {link}"
    return f"{title} is closed", f"Its branch is deleted. The forge still shows its text at {link}"

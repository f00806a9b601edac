"""Hands an approved article to the site repository, and takes a killed one back."""

from handoff.errors import Later, Misconfigured, Refused
from handoff.record import sha256
from handoff.records.wire import AS_DOCUMENT, CLOSE, PROPOSE, Proposal
from handoff.records.wire_settings import SiteRepository
from nightdesk.core.desk import Desk
from nightdesk.ledger import issues, wire
from nightdesk.owner import issue_notices, notices
from nightdesk.runs import release
from nightdesk.steps import gate

LOCK = "pull requests"
"""Held while one is opened or closed, so that a kill never misses one that is on its way."""


def propose(desk: Desk) -> None:
    """Move approved articles from `proposing` to `proposed`, oldest first. A failure holds up the rest."""
    site = desk.settings.wire.pull_request
    for issue in release.allowed(desk, "proposing"):
        name = issue.slug
        if site is None:
            raise Misconfigured(f"{name} is owed a pull request: set [wire.pull_request] again, or kill it")
        proposal = _proposal(desk, site, name)
        if findings := "; ".join(map(str, gate.judge(desk, {name: proposal.document.text}))):
            issue_notices.refuse(desk, name, findings)
            raise Refused(f"{name}: {findings}")
        with desk.home.lock(LOCK, wait=True):
            if release.why_not(desk, issues.get(desk.ledger, name)):
                continue  # The *go*: a hold or a kill may have come while the gate was at work.
            desk.audit("state", name, f"handing over {proposal.sha256}")
            try:
                number = desk.run(PROPOSE, proposal).number
            except (Later, Misconfigured) as stop:
                raise type(stop)(f"{name} is kept for the next try: {stop}") from None
        with desk.ledger.transaction():
            desk.audit("state", name, f"pull request {number}")
            if issues.advance(desk.ledger, issue, "proposed", detail=f"See {site.link(number)}"):
                issue_notices.about(desk, name, f"{name} is a pull request", site.link(number))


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
    site = desk.settings.wire.pull_request
    if site is None:
        return f"{slug} may still have a pull request", "No repository is set, so close it yourself."
    with desk.home.lock(LOCK, wait=True):
        closed = desk.run(CLOSE, _proposal(desk, site, slug))
    if closed.number is None:
        return f"{slug} has no pull request", f"None was found in {site.repository}."
    title, link = f"The pull request for {slug}", site.link(closed.number)
    if closed.was_merged:
        return f"{title} was merged already", f"To take the article down, revert {link}"
    return f"{title} is closed", f"Its branch is deleted. The forge still shows its text at {link}"


def _proposal(desk: Desk, site: SiteRepository, slug: str) -> Proposal:
    """Its file is made once, so that every try hands over the same bytes."""
    document = wire.document(desk.ledger, slug)
    if document is None:
        document = gate.hop(desk, AS_DOCUMENT).ask(AS_DOCUMENT, issues.entry(desk.ledger, desk.home, slug))
        wire.keep_document(desk.ledger, slug, document)
    return Proposal(site=site, slug=slug, document=document, sha256=sha256(document.text))

"""Turns the owner's corrections and strikes into amended entries.

An amended entry has a new hash, so each page, proof and index that was made from the old one is out of date.
"""

from datetime import UTC

from handoff.errors import Refused
from handoff.records.amendments import Amended, Correction
from handoff.records.entry import Entry, Listing
from handoff.records.facts import Fact
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import amendments, issues, mentions, now, site
from nightdesk.ledger.amendments import Amendment
from nightdesk.owner import issue_notices, orders
from nightdesk.runs import autonomy
from nightdesk.runs.nightly import mailing
from nightdesk.steps import archive


def due_corrections(desk: Desk) -> list[Amendment]:
    """A hold stops a correction here. Once it is in the entry, even a withdrawal would deploy it."""
    return [] if autonomy.is_held(desk.ledger) else amendments.corrections_to_add(desk.ledger)


def correct(desk: Desk, stops: Stops) -> None:
    for each in due_corrections(desk):
        with stops.noted(), desk.home.lock("site", wait=True):
            _correct(desk, each)


def strike(desk: Desk, amendment: Amendment) -> None:
    """Hold the "site" lock. An entry that is left with no text is killed."""
    if amendments.state(desk.ledger, amendment.id) != "ordered":
        return
    slug = amendment.slug
    entry, amended = _amended(desk, amendment)
    if not amended.removed and entry.markdown == issues.entry(desk.ledger, desk.home, slug).markdown:
        amendments.move(desk.ledger, amendment, "applied")
        return
    listing = archive.listing_of(desk, entry)
    with desk.ledger.transaction():
        _store(desk, amendment, entry, listing)
        if amended.is_empty:
            orders.kill(desk, slug)
            body = "The strike took all of its text, so it is being withdrawn."
            issue_notices.about(desk, slug, f"Nothing is left of {slug}", body)


def _correct(desk: Desk, amendment: Amendment) -> None:
    ledger, slug = desk.ledger, amendment.slug
    entry, _ = _amended(desk, amendment)
    listing = archive.listing_of(desk, entry)
    listings = [listing if each.slug == slug else each for each in issues.listings(ledger)]
    if own := archive.prepare(desk, listings, entry).against(slug):
        with ledger.transaction():
            amendments.move(ledger, amendment, "refused")
            desk.audit("refused", slug, f"a correction: {own}")
            issue_notices.about(desk, slug, f"A correction to {slug} was refused", own, str(amendment.id))
        raise Refused(f"the correction to {slug} was refused: {own}")
    if amendment in due_corrections(desk):
        _store(desk, amendment, entry, listing)


def _amended(desk: Desk, amendment: Amendment) -> tuple[Entry, Amended]:
    """Of the new entry, only the markdown is the jail's."""
    change, issue = amendment.change, issues.get(desk.ledger, amendment.slug)
    entry = issues.entry(desk.ledger, desk.home, issue.slug)
    amended = archive.amend(desk, entry, change)
    dispute, verdict = (change.dispute, change.verdict) if isinstance(change, Correction) else (None, None)

    def ruled(fact: Fact) -> Fact:
        return fact.model_copy(update={"who_was_right": verdict}) if fact.id == dispute else fact

    changes = {
        "markdown": amended.markdown,
        "receipts": tuple(ruled(fact) for fact in entry.receipts if fact.id not in amended.removed),
        "overruled": (*entry.overruled, *filter(None, [dispute])),
        "first_sha256": entry.first_sha256 or issue.sha256,
        "amended": now().astimezone(UTC).replace(microsecond=0),
    }
    return entry.model_copy(update=changes), amended


def _store(desk: Desk, amendment: Amendment, entry: Entry, listing: Listing) -> None:
    ledger, slug = desk.ledger, amendment.slug
    with ledger.transaction():
        issue = issues.get(ledger, slug)
        amendments.move(ledger, amendment, "applied", replaces=issue.sha256)
        issues.store_amended(ledger, desk.home, entry, listing, desk.settings.publication.owner)
        if issue.state in ("hiding", "hidden"):
            issues.note(ledger, slug, judged=None)  # The term may have gone with the fact.
        if amendment.kind == "correction":
            mailing.mention(desk, mentions.Item(slug, amendment.id))
        site.update(ledger, deployed_to=None)
        desk.audit("state", slug, f"{amendment.kind} applied: {listing.sha256}")

"""Hand over a draft, never more: to the owner, and on approval to the archive or as a pull request.

From `written` on, an article lives in the issues' ledger, and the nightly's steps carry it.
"""

from dataclasses import dataclass
from datetime import date

from handoff.errors import Later, Misconfigured, Refused
from handoff.record import sha256
from handoff.records.entry import Entry, Source
from handoff.records.publication import Publication
from handoff.records.wire import AS_DOCUMENT, PROPOSE, ArticleFile, FeedReport, Proposal
from handoff.records.writing import Draft
from nightdesk.core.desk import Desk
from nightdesk.ledger import issues, wire
from nightdesk.owner import issue_notices
from nightdesk.runs import release
from nightdesk.runs.wire import closing
from nightdesk.steps import gate


@dataclass(frozen=True)
class WrittenArticle:
    """A draft that has passed."""

    draft: Draft
    cited: tuple[FeedReport, ...]
    covers: frozenset[str]
    """The keys of every report of its stories."""
    flags: tuple[str, ...] = ()
    pitch: int | None = None


def slug(day: date) -> str:
    return f"{day}-wire"


def to_owner(desk: Desk, day: date, article: WrittenArticle) -> Entry | None:
    """In one transaction, so that no run ever finds an article `new`. None if it was killed meanwhile."""
    entry = Entry(
        slug=slug(day),
        kind="article",
        day=day,
        timezone=desk.settings.day.timezone,
        markdown=article.draft.markdown,
        byline=_byline(desk),
        sources=tuple(
            Source(id=report.id, title=report.headline, publisher=report.publisher, url=report.url)
            for report in article.cited
        ),
    )
    with desk.ledger.transaction():
        issues.begin(desk.ledger, entry.slug)
        if not issues.store(desk.ledger, desk.home, entry, issues.Origin()):
            return None
        wire.add_article(desk.ledger, entry.slug, article.covers, article.flags)
        if article.pitch is not None:
            wire.close(desk.ledger, article.pitch, "drafted")
        wire.move_day(desk.ledger, day, "ended", "drafted")
        desk.audit("state", entry.slug, f"drafted: {sha256(entry.markdown)}")
        issues.set_approval(desk.ledger, entry.slug, "asked")
        issue_notices.put_to_owner(desk, [issues.get(desk.ledger, entry.slug)])
    return entry


def propose(desk: Desk) -> None:
    """Move approved articles from `proposing` to `proposed`, oldest first. A failure holds up the rest."""
    site = desk.settings.wire.pull_request
    for issue in release.allowed(desk, "proposing"):
        name = issue.slug
        if site is None:
            raise Misconfigured(f"{name} is owed a pull request: set [wire.pull_request] again, or kill it")
        document = _document(desk, name)
        if findings := "; ".join(map(str, gate.judge(desk, {name: document.text}))):
            issue_notices.refuse(desk, name, findings)
            raise Refused(f"{name}: {findings}")
        proposal = Proposal(site=site, slug=name, document=document, sha256=sha256(document.text))
        with desk.home.lock(closing.LOCK, wait=True):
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


def _document(desk: Desk, name: str) -> ArticleFile:
    """Made once, so that every try hands over the same bytes."""
    document = wire.document(desk.ledger, name)
    if document is None:
        document = gate.hop(desk, AS_DOCUMENT).ask(AS_DOCUMENT, issues.entry(desk.ledger, desk.home, name))
        wire.keep_document(desk.ledger, name, document)
    return document


def _byline(desk: Desk) -> str:
    """True of every copy that anyone else can see, since none leaves before the owner approves it."""
    writer, owner = desk.settings.writer, desk.settings.publication.owner
    approver = "the owner" if owner == Publication.model_fields["owner"].default else owner
    if writer.model:
        return f"Written by {writer.name}, a language model, and approved by {approver}"
    return f"Compiled by Nightdesk’s built-in round-up, with no model, and approved by {approver}"

"""From a live page to delivered mail: build the email, gate it, send it."""

import time

from handoff.errors import Later, Refused
from handoff.records.site import Proof
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import deliveries, digests, issues, mentions, site
from nightdesk.ledger.issues import Issue
from nightdesk.ledger.mentions import Item
from nightdesk.owner import issue_notices, issue_words
from nightdesk.runs import release
from nightdesk.runs.replies import intake, subscriptions
from nightdesk.steps import archive, live, outbox


def mail(desk: Desk, stops: Stops, seconds: float | None = None) -> None:
    """Move issues from `live` to `mailing` and `done`. After `seconds`, the rest waits for the next pass."""
    deadline = time.monotonic() + seconds if seconds else None
    for slug in [issue.slug for issue in issues.in_states(desk.ledger, "live", "mailing")]:
        with stops.noted():
            _mail(desk, issues.get(desk.ledger, slug), deadline)


def _mail(desk: Desk, issue: Issue, deadline: float | None) -> None:
    ledger, mailing = desk.ledger, issues.mailing(issue.slug)
    reason = release.why_not(desk, issue)
    if reason != "stopped" and (issue.is_article or not desk.settings.sends_mail):
        _finish(desk, issue, "done")
    elif reason in release.FOR_ORDER:
        outbox.unknown(desk)
        _finish(desk, issue, "unmailed", reason)
    elif reason is None and not _is_linked_by_newer(desk, issue):
        if not deliveries.counts(ledger, mailing) or deliveries.due(ledger, mailing):
            outbox.warm(desk)
            intake.before_mailing(desk)
            _send(desk, issue.slug, deadline)
        outbox.unknown(desk)  # Settles what a dead run left `sending`.
        counts, issue = deliveries.counts(ledger, mailing), issues.get(ledger, issue.slug)
        if issue.state == "mailing" and not release.why_not(desk, issue):
            if not counts["queued"]:
                _finish(desk, issue, "done")
            elif deadline is None:
                so_far = issue_words.tally(counts)
                raise Later(f"{issue.slug}: the mail server put some off, which will be retried ({so_far})")


def prove_live(desk: Desk, slug: str) -> Proof:
    try:
        return live.await_live(desk, slug, 0)
    except Later:
        site.update(desk.ledger, deployed_to=None)  # It was live once, and only a deploy brings it back.
        raise


def mention(desk: Desk, item: Item) -> None:
    """In each reader's next email, be that a day's or a digest."""
    mentions.add(desk.ledger, item)
    digests.share_out(desk.ledger, item, desk.settings.mail.every)


def _is_linked_by_newer(desk: Desk, issue: Issue) -> bool:
    """Of several issues that are released together, readers get only the newest."""
    newer = [each for each in release.allowed(desk, "live") if each.slug > issue.slug and not each.is_article]
    return _may_be_linked(issue) and bool(newer)


def _may_be_linked(issue: Issue) -> bool:
    return issue.state == "live" and issue.approval != "ordered" and not issue.is_article


def _send(desk: Desk, slug: str, deadline: float | None) -> None:
    ledger, mailing, every = desk.ledger, issues.mailing(slug), desk.settings.mail.every
    if release.why_not(desk, issue := issues.get(ledger, slug)):
        return
    proof = prove_live(desk, slug)
    mentioned, linked = mentions.of(ledger, mailing), []
    if is_new := not deliveries.counts(ledger, mailing):
        linked = [each for each in release.allowed(desk, "live") if each.slug < slug and _may_be_linked(each)]
        mentioned = [*{*mentioned, *mentions.waiting(ledger), *(Item(each.slug) for each in linked)}]
    mentioned = [item for item in mentioned if issues.state(ledger, item.slug) in issues.PUBLISHED]

    def is_stopped() -> bool:
        current = issues.get(ledger, slug)
        return bool(release.why_not(desk, current)) or current.sha256 != proof.sha256

    try:
        sealed = outbox.seal(desk, archive.letter(desk, [proof], mentioned))
    except Refused as refusal:
        _finish(desk, issue, "unmailed", "email refused", str(refusal))
        raise
    with ledger.transaction():
        if is_stopped():
            return
        if issue.state == "live":
            issues.move(ledger, slug, "mailing")
        outbox.queue(desk, mailing, sealed, digests.share_out(ledger, Item(slug), every) if is_new else ())
        if is_new:
            for item in mentioned:  # A reader may have turned weekly since it began to wait.
                mentions.put_in(ledger, item, mailing)
                digests.share_out(ledger, item, every)
        for each in linked:
            _finish(desk, each, "done", "linked")

    desk.say(f"{slug}: mailing")
    subscriptions.send(desk, mailing, is_stopped, deadline)


def _finish(
    desk: Desk, issue: Issue, state: issues.State, reason: issues.Outcome | None = None, detail: str = ""
) -> None:
    with desk.ledger.transaction():
        if issues.advance(desk.ledger, issue, state, reason, detail):
            if reason in issues.TOO_LATE:
                mention(desk, Item(issue.slug))
            issue_notices.published(desk, issue.slug)

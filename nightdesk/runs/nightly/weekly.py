"""The weekly digest: settle who gets which issues, then build, gate and send each mailing.

Its text is made afresh on each pass, from what the release rule allows then.
"""

import time
from collections.abc import Iterable
from datetime import date, timedelta

from handoff.day import ONE_DAY
from handoff.errors import Later
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import deliveries, desk_state, digests, issues, now
from nightdesk.ledger.mentions import Item
from nightdesk.owner import issue_words, notices
from nightdesk.runs import autonomy, release
from nightdesk.runs.nightly import days, mailing
from nightdesk.runs.replies import intake, subscriptions
from nightdesk.steps import archive, outbox

LONGEST_WAIT = timedelta(hours=6)
"""For the night's own issue, from the end of its day."""


def has_work(desk: Desk) -> bool:
    may_send = desk.settings.sends_mail and not autonomy.is_held(desk.ledger)
    return may_send and bool(digests.under_way(desk.ledger) or _due(desk))


def send(desk: Desk, stops: Stops, seconds: float | None = None) -> None:
    if not has_work(desk):
        return
    deadline = time.monotonic() + seconds if seconds else None
    with desk.ledger.transaction():
        if due := _due(desk):
            digests.begin(desk.ledger, *due)
    for name in digests.under_way(desk.ledger):
        with stops.noted():
            if not deliveries.counts(desk.ledger, name) or deliveries.due(desk.ledger, name):
                intake.before_mailing(desk)
                _send(desk, name, deadline)
            _finish(desk, name, deadline)


def _due(desk: Desk) -> tuple[date, dict[Item, str]] | None:
    """The digest that is to begin now, if any, with what may go in it."""
    ledger, day = desk.ledger, days.next_digest(desk)
    if day is None or day > (today := days.last_finished(desk) + ONE_DAY):
        return None
    is_written = (desk_state.read(ledger).written_through or date.min) >= today - ONE_DAY
    is_busy = issues.in_states(ledger, "new") or release.allowed(desk, "written", "deploying", "live")
    if (is_busy or not is_written) and now() < days.ended(desk, str(today - ONE_DAY)) + LONGEST_WAIT:
        return None
    allowed, ends = _allowed(desk, digests.owed(ledger)), days.ended(desk, str(day))
    in_time = {item for item, added in digests.owed_issues(ledger).items() if added < ends}
    return (day, allowed) if allowed and in_time & allowed.keys() else None


def _allowed(desk: Desk, items: Iterable[Item]) -> dict[Item, str] | None:
    """Those that may go, each with its entry's hash. None while the rule only puts one of them off."""
    allowed = {}
    for item in items:
        issue = issues.get(desk.ledger, item.slug)
        reasons = set(release.reasons_against(desk, issue, in_digest=True))
        if item.correction:
            reasons -= set(release.FOR_ORDER)  # Those are about sending the issue itself twice.
        if not reasons:
            allowed[item] = str(issue.sha256)
        elif reasons <= set(release.PASSING):
            return None
    return allowed


def _send(desk: Desk, name: str, deadline: float | None) -> None:
    ledger, items = desk.ledger, digests.items(desk.ledger, name)
    if (allowed := _allowed(desk, items)) is None:
        return
    if not (slugs := [item.slug for item in allowed if not item.correction]):
        with ledger.transaction():
            deliveries.forget_message(ledger, name)
            digests.end(ledger, name)
        return
    proofs = [mailing.prove_live(desk, slug) for slug in slugs]
    letter = archive.letter(desk, proofs, [item for item in allowed if item.correction], is_digest=True)
    sealed = outbox.seal(desk, letter)
    with ledger.transaction():  # Or the address of a reader who is forgotten meanwhile would be stored again.
        outbox.queue(desk, name, sealed, digests.recipients(ledger, name))
    desk.say("Mailing the weekly digest")
    subscriptions.send(desk, name, lambda: _allowed(desk, items) != allowed, deadline)


def _finish(desk: Desk, name: str, deadline: float | None) -> None:
    outbox.unknown(desk)  # Settles what a dead run left `sending`.
    counts = deliveries.counts(desk.ledger, name)
    if deadline is None and counts["queued"] and (reason := deliveries.last_reason(desk.ledger, name)):
        raise Later(f"the digest will be retried ({issue_words.tally(counts)}): {reason}")
    if counts and not counts["queued"]:
        with desk.ledger.transaction():
            digests.end(desk.ledger, name)
            if counts["unknown"] or counts["failed"]:
                body = f"Mail: {issue_words.tally(counts)}. `nightdesk status` lists them."
                notices.inform(desk, name, "The digest may not have reached everyone", body)

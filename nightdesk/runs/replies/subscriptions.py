"""The list: joining it by email, mailing it, and leaving it by a bounce or a complaint."""

import time
from collections.abc import Callable
from datetime import timedelta

from handoff.records.inbox import MachineReport
from handoff.records.mail import Letter
from nightdesk.core.desk import Desk
from nightdesk.ledger import deliveries, inbox, now, readers
from nightdesk.ledger.inbox import Ending
from nightdesk.owner import mail_notices
from nightdesk.runs import autonomy, restore
from nightdesk.runs.replies import triage
from nightdesk.steps import mailbox, outbox

JOINS_A_DAY = 100
"""Those beyond it wait for the next day."""
MANY_BOUNCES = 3

CONFIRMATION = """\
You are subscribed to {title}. Each issue is also at {url}

To stop, reply "unsubscribe" to this message or to any issue.
"""


def admit(desk: Desk) -> None:
    """Subscribe the proven senders who asked. Each gets one fixed confirmation, and at most one a month."""
    ledger, publication = desk.ledger, desk.settings.publication
    joins = "events WHERE kind = 'state' AND subject = 'subscribed' AND at BETWEEN ? AND ?"
    room = max(JOINS_A_DAY - ledger.count(joins, now() - timedelta(days=1), now()), 0)
    if not (waiting := inbox.waiting(ledger, "subscribe")[:room]):
        return
    text = CONFIRMATION.format(title=publication.title, url=publication.url)
    letter = Letter(kind="confirmation", subject=f"You are subscribed to {publication.title}", text=text)
    sealed = outbox.seal(desk, letter) if desk.settings.sends_mail else None
    with ledger.transaction():
        for row in inbox.load(ledger, waiting):
            sender = str(row.envelope.sender)
            if not readers.is_subscribed(ledger, sender):
                readers.put(ledger, sender, "subscribed", "email")
                readers.vet(ledger, sender, False)  # The owner may have removed them for a reason.
            if sealed:
                outbox.queue(desk, f"confirmation:{now():%Y-%m}", sealed, [sender])
            inbox.move(ledger, row.id, "subscribed")
            desk.audit("state", "subscribed")


def send_confirmations(desk: Desk) -> None:
    for mailing in deliveries.due_mailings(desk.ledger, "confirmation:"):
        if not autonomy.is_held(desk.ledger):
            send(desk, mailing, lambda: autonomy.is_held(desk.ledger))


def send(desk: Desk, mailing: str, is_stopped: Callable[[], bool], deadline: float | None = None) -> None:
    """Each reader's place on the list, and `is_stopped`, are asked just before their message goes."""

    def may_go(address: str) -> outbox.Permission:
        if not readers.is_subscribed(desk.ledger, address):
            return "cancel"
        is_over = deadline and time.monotonic() > deadline
        return "wait" if is_over or is_stopped() else "go"

    with restore.counted(desk):
        outbox.flush(desk, mailing, may_go)


def read_reports(desk: Desk) -> None:
    ledger = desk.ledger
    while rows := inbox.batch(ledger, "report"):
        reports = mailbox.reports(row.raw.data for row in rows)
        with ledger.transaction():
            for row, report in zip(rows, reports, strict=True):
                if inbox.queue_of(ledger, row.id):
                    ending = _apply(desk, report) if report else "jail_failed"
                    inbox.move(ledger, row.id, ending)
                    mail_notices.about(desk, row.envelope, ending)


def _apply(desk: Desk, report: MachineReport) -> Ending:
    """Anyone can write a bounce, so one counts only if it holds the token of a message that we sent."""
    ledger = desk.ledger
    copy = next(iter(deliveries.by_tokens(ledger, report.tokens)), None)
    if not report.suppress or copy is None or copy.mailing.startswith(("notice:", triage.TEST_MAILING)):
        return "automatic"
    if report.kind == "complaint":
        readers.suppress(ledger, copy.address, "complaint")
        return "complained"
    readers.suppress(ledger, copy.address, "no_such_address")
    bounced = deliveries.note_bounce(ledger, copy)
    if len(bounced) < MANY_BOUNCES or 2 * len(bounced) <= deliveries.counts(ledger, copy.mailing).total():
        return "bounced"
    # A relay that cannot route takes every message, and then reports that nobody exists.
    for address in set(bounced) & set(readers.undeliverable(ledger)):
        readers.put(ledger, address, "subscribed", "owner")
    mail_notices.all_bounced(desk, copy.mailing)
    return "automatic"

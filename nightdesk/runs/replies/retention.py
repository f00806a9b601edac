"""Erasing what people wrote: after mail.keep_days, or at once for a reader who is forgotten."""

from datetime import timedelta

from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, deliveries, inbox, readers
from nightdesk.owner import mail_notices, notices


def expire(desk: Desk) -> None:
    today = f"{ledger.now():%Y-%m-%d}"
    if desk.ledger.recall("expired on") == today:
        return
    before = ledger.now() - timedelta(days=desk.settings.mail.keep_days)
    with desk.ledger.transaction():
        inbox.expire(desk.ledger, before)
        _erase(desk, answers.ended_before(desk.ledger, before), "expired")
        answers.erase_copies(desk.ledger)
        desk.ledger.remember("expired on", today)


def forget(desk: Desk, address: str) -> bool:
    """Says whether there was anything to erase."""
    changes = desk.ledger.total_changes
    with desk.ledger.transaction():
        _erase(desk, answers.of_reader(desk.ledger, address), "forgotten")
        inbox.forget(desk.ledger, address)
        deliveries.forget_address(desk.ledger, address)
        readers.forget(desk.ledger, address)
        notices.forget(desk, mail_notices.subject(address))
        if was_known := desk.ledger.total_changes > changes:
            desk.audit("state", "reader", "forgotten")
    desk.ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The write-ahead log still holds the old pages.
    return was_known


def _erase(desk: Desk, rows: list[answers.AnswerRow], reason: answers.Cause) -> None:
    for row in rows:
        answers.erase(desk.ledger, row, reason)
        notices.forget(desk, answers.mailing(row.id))
        deliveries.forget_message(desk.ledger, answers.mailing(row.id))

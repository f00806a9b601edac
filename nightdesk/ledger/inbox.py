"""Every message that was fetched: the queue that it waits in, or how it ended.

A message's bytes are kept only while it waits. Its key stays, so that it is never handled twice.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from handoff.record import MIB
from handoff.records.inbox import BATCH_FULL_BYTES, BATCH_MESSAGES, MAX_MESSAGE_BYTES, Doubt, Envelope, Raw
from nightdesk.ledger import Ledger, lifecycle, stamp

Queue = Literal["order", "reader", "question", "report", "subscribe"]

NEXT: dict[str, set[str]] = {
    "order": {"reader", "report", "closed"},  # From the owner, who may also be a reader.
    "reader": {"question", "report", "closed"},  # Read with many others, for a request to leave.
    "question": {"report", "closed"},  # Read again in a jail of its own, since it may be answered.
    "report": {"closed"},  # Written by a machine.
    "subscribe": {"closed"},
}
"""A closed message has an `Ending`, and never moves again."""

Ending = Literal[
    Doubt,
    "not_to_us",
    "not_recent",
    "not_listed",
    "not_owner",
    "own_address",
    "automatic",
    "oversized",
    "unreadable",
    "jail_failed",
    "nothing_asked",
    "asked",
    "offered",
    "subscribed",
    "unsubscribed",
    "switched",
    "may_want_to_leave",
    "bounced",
    "complained",
    "obeyed",
    "declined",
    "no_order",
    "order_ignored",
    "takes_no_orders",
    "test_reply",
    "forgotten",
]
MEANING: dict[Ending, str] = {
    "no_headers": "its headers could not be read",
    "no_sender": "it does not have exactly one From address",
    "malformed": "its headers are malformed, or repeat a field that may appear once",
    "no_provider": "mail.authserv_id is not set, so nobody can be proven",
    "no_results": "the provider's Authentication-Results are not at the top",
    "bad_results": "the provider's Authentication-Results could not be read",
    "conflict": "the provider's verdicts conflict",
    "dmarc_failed": "it failed DMARC",
    "partly_signed": "its DKIM signature covers only part of the body",
    "not_aligned": "no SPF or DKIM pass is aligned with its From domain",
    "forwarded": "it was forwarded, and has no DKIM pass for its From domain",
    "not_to_us": "it is not addressed to the desk",
    "not_recent": "its Date is not recent, or this machine's clock is wrong",
    "not_listed": "its sender is not on the list",
    "not_owner": "it is not from mail.owner",
    "own_address": "it came from the desk's own address",
    "automatic": "automatic mail",
    "oversized": f"it is over the limit of {MAX_MESSAGE_BYTES // MIB} MB",
    "unreadable": "it could not be read",
    "jail_failed": "it could not be read: the jail that parsed it crashed, hung or misbehaved",
    "nothing_asked": "nothing was asked",
    "asked": "a question",
    "offered": "a question from a reader who is not vetted",
    "subscribed": "subscribed",
    "unsubscribed": "unsubscribed",
    "switched": "a reader chose daily or weekly mail",
    "may_want_to_leave": "its sender may want to leave, and nobody was removed",
    "bounced": "a bounce suppressed its address",
    "complained": "a complaint suppressed its address",
    "obeyed": "the owner's order",
    "declined": "the owner's order was declined",
    "no_order": "the owner's reply held no order",
    "order_ignored": "an order was ignored",
    "takes_no_orders": "it replies to a notice that takes no orders",
    "test_reply": "a reply to the test from `nightdesk doctor`",
    "forgotten": "its sender was forgotten",
}


class InboxRow(NamedTuple):
    """A message that waits."""

    id: int
    envelope: Envelope
    raw: Raw


def is_known(ledger: Ledger, envelope: Envelope) -> bool:
    return ledger.has("inbox WHERE key = ?", _key(envelope))


def ending(ledger: Ledger, envelope: Envelope) -> Ending | None:
    return ledger.value("SELECT reason FROM inbox WHERE key = ?", _key(envelope)) or None


def add(ledger: Ledger, envelope: Envelope, raw: Raw, to: Queue | Ending) -> None:
    # A request to join can wait for days, and its body is never read.
    kept = {"route": to, "envelope": envelope, "raw": b"" if to == "subscribe" else raw.data}
    columns = kept if to in NEXT else _closed(to)
    ledger.insert("inbox", key=_key(envelope), received=stamp(), sender=envelope.sender, **columns)


def move(ledger: Ledger, message: int, to: Queue | Ending) -> None:
    lifecycle.check(NEXT, f"message {message}", queue_of(ledger, message), "closed" if to in MEANING else to)
    ledger.update("inbox", {"id": message}, **({"route": to} if to in NEXT else _closed(to)))


def queue_of(ledger: Ledger, message: int) -> Queue | None:
    """None once it has ended, as when its sender was forgotten while it was being read."""
    return ledger.value("SELECT route FROM inbox WHERE id = ? AND route != 'closed'", message) or None


def waiting(ledger: Ledger, queue: Queue) -> list[int]:
    """Senders take turns, so that one who floods keeps nobody else waiting. Vetted readers go first."""
    return ledger.column(
        "SELECT id FROM inbox LEFT JOIN readers ON sender = address WHERE route = ?"
        " ORDER BY row_number() OVER (PARTITION BY sender ORDER BY id), vetted DESC, id",
        queue,
    )


def unread(ledger: Ledger) -> int:
    """How many messages from people wait to be read."""
    return ledger.count("inbox WHERE route IN ('order', 'reader', 'question')")


def load(ledger: Ledger, messages: Iterable[int]) -> Iterator[InboxRow]:
    """One at a time, and only those that still wait."""
    query = "SELECT envelope, raw FROM inbox WHERE id = ? AND raw NOT NULL"
    for message in messages:
        if row := ledger.execute(query, (message,)).fetchone():
            yield InboxRow(message, Envelope.model_validate_json(row[0]), Raw(data=row[1]))


def batch(ledger: Ledger, queue: Queue) -> list[InboxRow]:
    """The first that wait, as many as one jail takes: a flood of large messages must not fill the memory."""
    rows, size = [], 0
    for row in load(ledger, waiting(ledger, queue)[:BATCH_MESSAGES]):
        rows.append(row)
        if (size := size + len(row.raw.data)) >= BATCH_FULL_BYTES:
            break
    return rows


def cancel_joining(ledger: Ledger, address: str) -> bool:
    rows = ledger.column("SELECT id FROM inbox WHERE route = 'subscribe' AND sender = ?", address)
    for message in rows:
        move(ledger, message, "unsubscribed")
    return bool(rows)


def endings(ledger: Ledger, since: datetime) -> dict[Ending, int]:
    """How many messages ended in each way, the commonest first."""
    reasons = ledger.column("SELECT reason FROM inbox WHERE route = 'closed' AND received >= ?", since)
    return dict(Counter(reasons).most_common())


def from_strangers(ledger: Ledger, since: datetime) -> int:
    """How many messages came from people who are not on the list, or not proven to be."""
    strange = ("not_listed", "not_to_us", *get_args(Doubt))
    return sum(count for ending, count in endings(ledger, since).items() if ending in strange)


def was_offered(ledger: Ledger, key: str) -> bool:
    return ledger.has("inbox WHERE key = ? AND reason = 'offered'", key)


def may_want_to_leave(ledger: Ledger, since: datetime) -> list[str]:
    """Senders whose request was not carried out, and who have not left since. Subscribers come first."""
    return ledger.column(
        "SELECT sender FROM inbox LEFT JOIN readers ON sender = address WHERE route = 'closed'"
        " AND received >= ? AND inbox.reason = 'may_want_to_leave' AND sender NOT NULL"
        " AND coalesce(state, 'subscribed') = 'subscribed' GROUP BY sender ORDER BY state IS NULL, sender",
        since,
    )


def expire(ledger: Ledger, before: datetime) -> None:
    """A message that still waits is spared: a clock that jumps must not lose it."""
    query = "UPDATE inbox SET sender = NULL WHERE route = 'closed' AND received < ? AND sender NOT NULL"
    ledger.change(query, before)


def forget(ledger: Ledger, address: str) -> None:
    ledger.update("inbox", {"sender": address}, sender=None, **_closed("forgotten"))


def _closed(ending: str) -> dict[str, object]:
    return {"route": "closed", "reason": ending, "envelope": None, "raw": None}


def _key(envelope: Envelope) -> str:
    """A forgery must not use up the key of the real message that it copies."""
    return envelope.key if envelope.proven else f"unproven {envelope.key}"

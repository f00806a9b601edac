"""Where a message goes, settled from its headers and the ledger before its body is read."""

from handoff.records.inbox import Envelope, Raw
from nightdesk.core.desk import Desk
from nightdesk.ledger import deliveries, inbox, readers, tokens
from nightdesk.ledger.deliveries import DeliveryRow
from nightdesk.ledger.inbox import Ending, Queue

TEST_MAILING = "test:"
TEST_REPLY = "test reply"
"""What the ledger remembers of the last reply to `doctor`'s test: its mailing, and any doubt about it."""


def is_spam(desk: Desk, envelope: Envelope, raw: Raw) -> bool:
    """Filed as junk, and nothing ties it to the list. It is not recorded, so moving it to the inbox works."""
    is_wanted = envelope.kind in ("bounce", "complaint") or not distrust_as_owner(desk, envelope)
    return raw.junk and not (is_wanted or is_familiar(desk, envelope) or approval_token(desk, envelope))


def route(desk: Desk, envelope: Envelope, raw: Raw) -> Queue | Ending:
    """The queue that a message waits in, or how it ends. An unsubscribe by subject happens here."""
    sender, doubt = envelope.sender or "", distrust(envelope)
    if envelope.kind == "unreadable":
        return "no_headers"
    # A mail program's unsubscribe button marks its message as automatic, and Apple's as a complaint.
    if envelope.intent == "unsubscribe" and envelope.kind != "bounce":
        return unsubscribe(desk, envelope)
    may_hold = not (distrust_as_owner(desk, envelope) or raw.oversized)
    if envelope.kind == "auto-reply" and may_hold:  # A typed "hold" may have a holiday for its subject.
        return "order"
    if envelope.kind != "human":
        return "report"
    if sender == desk.settings.publication.address.lower():
        return "own_address"
    if approval_token(desk, envelope):
        if why := distrust_as_owner(desk, envelope):
            desk.audit("anomaly", "approval", f"an order was ignored: {inbox.MEANING[why]}")
            return "order_ignored"
        return "oversized" if raw.oversized else "order"
    for copy in replied_to(desk, envelope):
        if copy.mailing.startswith(TEST_MAILING):
            desk.ledger.remember(TEST_REPLY, f"{copy.mailing} {distrust_as_owner(desk, envelope) or ''}")
            return "test_reply"
        if copy.mailing.startswith("notice:"):
            return "order" if may_hold else doubt or "takes_no_orders"
    if envelope.intent == "subscribe" and not doubt and not readers.is_subscribed(desk.ledger, sender):
        return "subscribe"
    if may_hold:
        return "order"
    if not is_familiar(desk, envelope) and (doubt or raw.oversized):
        return doubt or "not_listed"
    # Even a message that will not be answered is read, since it may ask to leave.
    return "oversized" if raw.oversized else "reader"


def distrust(envelope: Envelope) -> Ending | None:
    """Why this may not be its sender writing to us now. Signed mail can be replayed (RFC 6376 §8.6)."""
    if not envelope.proven:
        return envelope.doubt or "no_sender"
    if not envelope.to_us:
        return "not_to_us"
    return None if envelope.recent else "not_recent"


def distrust_as_owner(desk: Desk, envelope: Envelope) -> Ending | None:
    return distrust(envelope) if is_from_owner(desk, envelope) else "not_owner"


def is_from_owner(desk: Desk, envelope: Envelope) -> bool:
    """By its own claim."""
    return envelope.sender == (desk.settings.mail.owner or "").lower()


def is_familiar(desk: Desk, envelope: Envelope) -> bool:
    """Whether it claims to be from someone on the list, or replies to mail of ours."""
    return bool(readers.find(desk.ledger, envelope.sender or "") or replied_to(desk, envelope))


def approval_token(desk: Desk, envelope: Envelope) -> str | None:
    found = envelope.address_tokens + envelope.thread_tokens
    return next((token for token in found if tokens.find(desk.ledger, token, "email")), None)


def replied_to(desk: Desk, envelope: Envelope) -> list[DeliveryRow]:
    """The deliveries of ours that a message replies to, nearest first."""
    return deliveries.by_tokens(desk.ledger, envelope.address_tokens + envelope.thread_tokens)


def unsubscribe(desk: Desk, envelope: Envelope) -> Ending:
    """Take off the list the proven sender, and whoever got the copy that is answered."""
    ledger, sender = desk.ledger, envelope.sender or ""
    is_proven = not distrust(envelope)
    is_known = is_proven and (inbox.cancel_joining(ledger, sender) or readers.find(ledger, sender))
    # A friend's reply to a forwarded copy may name its Message-ID, but does not go to its reply address.
    copies = deliveries.by_tokens(ledger, envelope.address_tokens)[:1]
    copies += [copy for copy in replied_to(desk, envelope) if copy.address == sender]
    leavers = {copy.address for copy in copies} | ({sender} if is_known else set())
    # Only the owner can take someone off a list that is kept elsewhere.
    is_outside = any(row.state == "outside" for each in leavers if (row := readers.find(ledger, each)))
    for address in leavers:
        readers.unsubscribe(ledger, address, "email")
    return "unsubscribed" if leavers and not is_outside else "may_want_to_leave"

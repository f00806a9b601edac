"""The send jail: say *ready*, wait for a committed *go*, hand the messages over, report.

Its connections move in step, so that one commit records a whole round's reports and the next round's *go*.
"""

import mailbox
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime

from gatesend.send import addressing
from handoff import authority, hop
from handoff.reasons import failure, reason
from handoff.record import Done, sha256
from handoff.records.mail import Delivery, DeliveryReport, Go, Login, Mailing, SendReady

MAX_MISSES = 5
MISSES = ("send.lost", "send.no_reply", "send.message_refused")
"""So many of these in a row end the run. Deferrals do not: a server that greylists must see every reader."""


def deliver(mailing: Mailing) -> Done:
    message = mailing.sealed.message
    if sha256(message) != mailing.sealed.sha256:
        raise failure("send.not_sealed")
    # Some servers would end the message at a bare line end, and read the rest as commands (RFC 5321 §2.3.8).
    if b"".join(line + b"\r\n" for line in message.splitlines()) != message:
        raise failure("send.bare_line_end")
    if mailing.smtp is None:
        return _in_rounds(mailing, 1, lambda messages: [_to_maildir(*each) for each in messages.items()])
    from gatesend.send.smtp import Connections  # Slow to import, and a Maildir needs none of it.

    with closing(Connections(mailing.smtp, mailing.sender, mailing.recipients)) as connections:
        return _in_rounds(mailing, len(connections.opened), connections.send, connections.pause)


def log_in(login: Login) -> Done:
    """Go as far as a delivery would before it names a recipient."""
    from gatesend.send.smtp import Connections

    with closing(Connections(login.smtp, login.sender, 1)) as connections:
        connections.run(connections.opened[0].try_sender())
    return Done()


def _in_rounds(
    mailing: Mailing,
    at_once: int,
    send: Callable[[dict[Delivery, bytes]], list[DeliveryReport]],
    pause: Callable[[float], None] = time.sleep,
) -> Done:
    interval = 1 / mailing.smtp.per_second if mailing.smtp and mailing.smtp.per_second else 0
    reports: list[DeliveryReport] = []
    left, misses, stop = mailing.recipients, 0, None
    while left and not stop:
        room = min(at_once, left)
        deliveries, now = _ready(reports, room), datetime.now(UTC)
        next_round = time.monotonic() + len(deliveries) * interval
        reports = send({to: addressing.address(mailing.sealed, mailing.sender, to, now) for to in deliveries})
        for report in reports:
            misses = misses + 1 if report.reason and report.reason.code in MISSES else 0
            if report.outcome == "unsent":
                stop = report.reason
            elif misses >= MAX_MISSES:
                stop = stop or reason("send.misses", MAX_MISSES)
        left = left - room if len(deliveries) == room else 0
        if left and not stop and next_round > time.monotonic():
            _ready(reports, 0)  # A crash during the pause then leaves nothing unknown.
            reports = []
            pause(max(next_round - time.monotonic(), 0))
    _ready(reports, 0)
    if stop:
        raise failure(stop.code, *stop.numbers)
    return Done()


def _to_maildir(delivery: Delivery, message: bytes) -> DeliveryReport:
    try:
        for name in ("tmp", "new", "cur"):
            (authority.place("maildir") / name).mkdir(exist_ok=True)
        mailbox.Maildir(authority.place("maildir"), create=False).add(message.replace(b"\r\n", b"\n"))
    except OSError as error:
        why = reason("send.outbox", error.errno or 0)
        return DeliveryReport(delivery=delivery.delivery, outcome="unsent", reason=why)
    return DeliveryReport(delivery=delivery.delivery, outcome="sent")


def _ready(reports: Sequence[DeliveryReport], room: int) -> tuple[Delivery, ...]:
    return hop.call(SendReady(reports=tuple(reports), room=room), Go).envelopes

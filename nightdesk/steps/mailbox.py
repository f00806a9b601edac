"""Fetch mail, and have mail and taps parsed in jails that hold nothing."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from handoff.errors import Misconfigured, Stop
from handoff.record import sha256
from handoff.records import inbox, push
from handoff.records.inbox import (
    Envelope,
    Fetched,
    Head,
    Heads,
    MachineReport,
    MailReading,
    Messages,
    Poll,
    Raw,
)
from nightdesk import ledger
from nightdesk.core import hops
from nightdesk.core.desk import Desk

Given = TypeVar("Given")
Made = TypeVar("Made")
Parse = Callable[[Sequence[Given]], Sequence[Made]]

BEGAN = "first read mail"
BODIES_AT_ONCE = 2500
PIECES = 5
"""More than two, since a message that hangs its jail costs a time-out at each split."""


class MailboxCheck(NamedTuple):
    """A mailbox that opened, and what its latest mail says about proving senders."""

    messages: int
    sampled: int
    proven: int
    suggestion: str | None
    """The `mail.authserv_id` that the latest mail points to, when the setting proves none of it."""


def fetch(desk: Desk, cursor: str | None) -> Fetched:
    """The next batch after `cursor`. Call again with the new cursor while `more` is set."""
    if not desk.ledger.recall(BEGAN):
        desk.ledger.remember(BEGAN, str(ledger.now().timestamp()))
    return desk.run(inbox.POLL, _poll(desk, cursor), _maildir(desk))


def warm(desk: Desk) -> None:
    if desk.settings.reads_mail:
        desk.warm(inbox.POLL, _maildir(desk))


def check(desk: Desk) -> MailboxCheck:
    """Log in and try the sender proof on the latest mail. Raises Misconfigured or Later with the cure."""
    found = desk.run(inbox.INSPECT, _poll(desk, None), _maildir(desk))
    latest = envelopes(desk, [Raw(data=block) for block in found.newest])
    proven = sum(envelope.proven for envelope in latest)
    names = [envelope.authserv_id for envelope in latest if envelope.authserv_id]
    suggestion = _suggest(names) if names and not proven else None
    return MailboxCheck(found.messages, len(latest), proven, suggestion)


def envelopes(desk: Desk, raws: Sequence[Raw]) -> tuple[Envelope, ...]:
    """One envelope for each message, in order. The jail is given no body."""
    settings, now = desk.settings, ledger.now().timestamp()

    def parse(heads: Sequence[Head]) -> Sequence[Envelope]:
        request = Heads(
            heads=tuple(heads),
            address=settings.publication.address,
            authserv_id=settings.mail.authserv_id,
            now=now,
            began=float(desk.ledger.recall(BEGAN) or now),
        )
        return desk.run(inbox.ENVELOPES, request).envelopes

    heads = [Head(block=inbox.header_block(raw.data), digest=sha256(raw.data)) for raw in raws]
    found = _parsed(parse, heads, lambda head: len(head.block), inbox.BATCH_MESSAGES)
    return tuple(envelope or Envelope.unreadable(head) for head, envelope in zip(heads, found, strict=True))


def readings(messages: Iterable[bytes], headlines: Sequence[str] = ()) -> list[MailReading | None]:
    """Here and below, each message gets one result, in order: None if it made its jail fail."""

    def parse(batch: Sequence[bytes]) -> Sequence[MailReading]:
        return hops.run(inbox.READINGS, Messages(messages=tuple(batch), headlines=tuple(headlines))).readings

    return _parsed(parse, messages, len, BODIES_AT_ONCE)


def reports(messages: Iterable[bytes]) -> list[MachineReport | None]:
    def parse(batch: Sequence[bytes]) -> Sequence[MachineReport]:
        return hops.run(inbox.REPORTS, Messages(messages=tuple(batch))).reports

    return _parsed(parse, messages, len, inbox.BATCH_MESSAGES)


def posts(stream: push.Stream) -> list[push.Post | None]:
    """What was posted to the taps topic. With nothing new there, no jail starts."""

    def parse(batch: Sequence[bytes]) -> Sequence[push.Post]:
        return hops.run(push.POSTS, push.Stream(lines=tuple(batch))).posts

    return _parsed(parse, stream.lines, len, push.MAX_POLL_LINES)


def _suggest(names: list[str]) -> str:
    """The commonest name, or a wildcard where each of the provider's servers signs with its own."""
    commonest = Counter(names).most_common(1)[0][0]
    parent = commonest.partition(".")[2]
    siblings = {name for name in names if name.partition(".")[2] == parent}
    return f"*.{parent}" if len(siblings) > 1 and "." in parent else commonest


def _poll(desk: Desk, cursor: str | None) -> Poll:
    if not desk.settings.reads_mail:
        raise Misconfigured("There is no mailbox to read: set [imap], or mail.inbox for a Maildir.")
    return Poll(imap=desk.settings.imap, cursor=cursor, now=ledger.now().timestamp())


def _maildir(desk: Desk) -> dict[str, Path]:
    return {"maildir": desk.settings.mail.inbox} if desk.settings.mail.inbox else {}


def _parsed(
    parse: Parse[Given, Made], items: Iterable[Given], size: Callable[[Given], int], most: int
) -> list[Made | None]:
    """Parse in batches of at most `most`, each of which fits in a record."""
    made: list[Made | None] = []
    batch: list[Given] = []
    total = 0
    for item in items:
        if len(batch) == most or total + size(item) > inbox.BATCH_BYTES:
            made += _isolating(parse, batch)
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    return made + _isolating(parse, batch) if batch else made


def _isolating(parse: Parse[Given, Made], batch: Sequence[Given]) -> list[Made | None]:
    """Split a batch whose jail fails in any way, until the message that does it stands alone."""
    with suppress(Stop):
        if len(made := parse(batch)) == len(batch):
            return list(made)
    if len(batch) == 1:
        parse([])  # If that fails too, the fault is not the message's, and the run must stop.
        return [None]
    step = math.ceil(len(batch) / PIECES)
    return [each for at in range(0, len(batch), step) for each in _isolating(parse, batch[at : at + step])]

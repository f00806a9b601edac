"""Outgoing mail: seal a letter, queue it, and let the send jail deliver it one committed *go* at a time.

Each kind of mail has a lock, held while it is sent. So whoever holds that lock knows that a delivery which
is still `sending` was left by a dead run.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from pydantic import TypeAdapter, ValidationError

from handoff.authority import SEND
from handoff.errors import Broken, Later, Misconfigured, Refused
from handoff.reasons import failure, reason
from handoff.records import mail
from handoff.records.mail import DeliveryReport, Kind, Outcome, Sealed
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import deliveries, readers
from nightdesk.ledger.deliveries import DeliveryRow, State
from nightdesk.steps import gate, quota

Permission = Literal["go", "wait", "cancel"]

STATE_AFTER: dict[Outcome, State] = {
    "sent": "sent",
    "unsent": "queued",
    "rejected": "failed",
    "failed": "failed",
    "unknown": "unknown",
}
PROGRESS_EVERY = 500
SUSPICIOUS_RUN = 5
"""So many refusals with no success after them mean that the server broke in the middle of a mailing."""


def seal(desk: Desk, letter: mail.Letter) -> Sealed:
    """Pass the last gate, or raise Refused."""
    sealing = gate.hop(desk).ask(mail.SEAL, mail.Unsealed(letter=letter, sender=sender(desk)))
    if sealing.findings or sealing.sealed is None or sealing.sealed.kind != letter.kind:
        reasons = "; ".join(map(str, sealing.findings))
        desk.audit("refused", f"seal {letter.kind}", reasons)
        raise Refused(f"the {letter.kind} email was refused: {reasons}")
    desk.audit("passed", f"seal {letter.kind}", sealing.sealed.sha256)
    return sealing.sealed


def queue(desk: Desk, mailing: str, sealed: Sealed, addresses: Iterable[str]) -> int:
    """Queue a message once for each address, however often this is called. Returns how many are new."""
    try:
        checked = TypeAdapter(list[mail.Address]).validate_python(list(addresses))
    except ValidationError:
        raise Refused(f"{mailing}: a recipient is not an email address") from None
    return deliveries.add(desk.ledger, mailing, sealed, checked)


def flush(
    desk: Desk, mailing: str, may_go: Callable[[str], Permission], mint: Callable[[], str] | None = None
) -> Counter[State]:
    """Send what is due, and return the whole mailing's count in each state.

    `may_go` is asked about each address, inside the transaction that records its *go*. `mint` makes a token
    that the deliveries table must not hold. Raises Later or Misconfigured when the server or the day's limit
    stops the run; what is unsent stays queued.
    """
    assert not desk.ledger.in_transaction, "a go must be committed before it is given"
    if sealed := deliveries.sealed(desk.ledger, mailing):
        with desk.home.lock(_lock(sealed.kind), wait=True):
            _abandon(desk, sealed.kind)
            due, room = deliveries.due(desk.ledger, mailing), quota.room(desk, sealed.kind)
            if due[:room]:
                _Dispatch(desk, mailing, deque(due[:room]), may_go, mint).run(sealed)
            if room is not None and len(due) > room:
                raise failure("send.no_room", len(due) - room)
    else:
        # A delivery that was on its way when the text was erased may have come back to the queue.
        deliveries.cancel(desk.ledger, mailing)
    return deliveries.counts(desk.ledger, mailing)


def warm(desk: Desk) -> None:
    """Start the send jail, so that it loads while a message is being made."""
    if desk.settings.sends_mail and not _credential_expires(desk):
        with suppress(Misconfigured):  # The error is reported when sending starts.
            _carrier(desk)


def unknown(desk: Desk) -> list[DeliveryRow]:
    """The deliveries that may or may not have arrived, those that dead runs left behind included."""
    if deliveries.in_state(desk.ledger, "sending"):
        for kind in get_args(Kind):
            with suppress(Later), desk.home.lock(_lock(kind)):
                _abandon(desk, kind)
    return deliveries.in_state(desk.ledger, "unknown")


def check(desk: Desk) -> str:
    """Log in and name the sender, but send nothing. Says what works, or raises a Stop that names the cure."""
    smtp, address = desk.settings.smtp, sender(desk).address
    if smtp is None:
        return f"mail is written to the Maildir {_outbox(desk)}, and none is sent"
    desk.run(mail.LOG_IN, mail.Login(smtp=smtp, sender=address))
    return f"{smtp.host} takes mail from {address} over TLS"


def sender(desk: Desk) -> mail.Sender:
    publication, smtp = desk.settings.publication, desk.settings.smtp
    postmark = smtp is not None and smtp.is_postmark
    with suppress(ValidationError):
        if publication.address.isascii():
            return mail.Sender(name=publication.title, address=publication.address, postmark=postmark)
    raise Misconfigured("publication.address must be a bare ASCII address, such as desk@example.com")


@dataclass
class _Dispatch:
    """The conductor's side of one send job."""

    desk: Desk
    mailing: str
    due: deque[int]
    may_go: Callable[[str], Permission]
    mint: Callable[[], str] | None
    in_flight: list[int] = field(default_factory=list)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    refused: list[DeliveryReport] = field(default_factory=list)
    refused_since_success: int = 0
    singled_out: set[int] = field(default_factory=set)
    """The server has refused the sender for each of these, though it takes our other mail."""

    def run(self, sealed: Sealed) -> None:
        desk, smtp = self.desk, self.desk.settings.smtp
        smtp = smtp and smtp.for_kind(sealed.kind)
        address, count = sender(desk).address, len(self.due)
        request = mail.Mailing(sealed=sealed, sender=address, smtp=smtp, recipients=count)
        carrier = _carrier(desk)
        try:
            carrier.ask(mail.DELIVER, request, {mail.SendReady: self._answer})
        finally:
            if _credential_expires(desk):
                carrier.close()
            _abandon(desk, sealed.kind)
            in_doubt = self._settle_refusals()
            if self.outcomes:
                tally = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items())
                desk.audit("state", self.mailing, f"{tally}; message {sealed.sha256}")
        if in_doubt > 1:
            raise failure("send.all_refused", in_doubt)

    def _answer(self, ready: mail.SendReady) -> mail.Go:
        if sorted(report.delivery for report in ready.reports) != sorted(self.in_flight):
            raise Broken("send: its reports are not of the deliveries that it was given")
        try:
            with self.desk.ledger.transaction():
                self._record(ready.reports)
                envelopes = self._next(ready.room)
        except BaseException:
            # What is known to be sent must not turn unknown because the next go failed.
            with self.desk.ledger.transaction():
                self._record(ready.reports)
            raise
        self.in_flight = [envelope.delivery for envelope in envelopes]
        for report in ready.reports:
            self.outcomes[report.outcome] += 1
            if _is_refusal(report):
                self.refused.append(report)
                self.refused_since_success += 1
            elif report.outcome == "sent":
                self.refused_since_success = 0
            if self.outcomes.total() % PROGRESS_EVERY == 0:
                self.desk.say(f"Sent {self.outcomes['sent']:,}, with {len(self.due):,} to go")
        return mail.Go(envelopes=envelopes)

    def _record(self, reports: tuple[DeliveryReport, ...]) -> None:
        for report in reports:
            # A refusal waits like a deferral until the whole run shows whose fault it is.
            if report.outcome == "deferred" or _is_refusal(report):
                deliveries.defer(self.desk.ledger, report.delivery, report.reason)
            elif report.delivery in self.singled_out and (why := report.reason) and why.code == "send.sender":
                refusal = reason("send.recipient_refused", *why.numbers)
                deliveries.move(self.desk.ledger, report.delivery, "failed", refusal)
            else:
                deliveries.move(self.desk.ledger, report.delivery, STATE_AFTER[report.outcome], report.reason)
            if report.reason and report.reason.code == "send.daily_limit":
                quota.learn(self.desk)
            if report.outcome == "unknown":
                self.desk.audit("anomaly", self.mailing, f"delivery {report.delivery} has an unknown outcome")

    def _settle_refusals(self) -> int:
        """Believe refusals only from a server that takes most mail. Returns how many stay queued."""
        if not self.refused:
            return 0
        ledger, in_doubt = self.desk.ledger, 0
        sent = deliveries.counts(ledger, self.mailing)["sent"]
        believed = len(self.refused)
        if self.refused_since_success >= SUSPICIOUS_RUN:
            believed -= self.refused_since_success
        with ledger.transaction():
            for number, report in enumerate(self.refused):
                row = deliveries.find(ledger, report.delivery)
                if row is None or row.state not in ("queued", "failed"):
                    continue
                if row.state == "queued" and not number < believed <= sent:
                    in_doubt += 1
                    continue
                if row.state == "queued":
                    deliveries.move(ledger, row.id, "failed", report.reason)
                if report.outcome == "rejected" and sent:
                    readers.suppress(ledger, row.address, "no_such_address")
        return in_doubt

    def _next(self, room: int) -> tuple[mail.Delivery, ...]:
        ledger = self.desk.ledger
        envelopes: list[mail.Delivery] = []
        while self.due and len(envelopes) < room:
            row = deliveries.find(ledger, self.due.popleft())
            if row is None or row.state != "queued":  # Forgotten or cancelled since this run began.
                continue
            permission = self.may_go(row.address)
            if permission == "cancel":
                deliveries.move(ledger, row.id, "cancelled")
            elif permission == "go":
                if row.code == "send.sender" and self._takes_others_since(row):
                    self.singled_out.add(row.id)
                deliveries.move(ledger, row.id, "sending")
                token = self.mint() if self.mint else row.token
                envelopes.append(mail.Delivery(delivery=row.id, to=row.address, token=token))
        return tuple(envelopes)

    def _takes_others_since(self, row: DeliveryRow) -> bool:
        """Mail to the owner shows nothing, since a server that will not relay still takes that."""
        ledger, owner = self.desk.ledger, self.desk.settings.mail.owner or ""
        counts = deliveries.counts(ledger, self.mailing)
        is_minority = counts["queued"] + counts["sending"] <= max(counts["sent"], 1)
        return is_minority and deliveries.is_overtaken(ledger, row, other_than=owner)


def _is_refusal(report: DeliveryReport) -> bool:
    """Whether the server refused it for good, with a reply code."""
    return report.outcome in ("rejected", "failed") and bool(report.reason and report.reason.numbers)


def _carrier(desk: Desk) -> Hop:
    """The run's send jail."""
    mounts = {} if desk.settings.smtp else {"maildir": _outbox(desk)}
    return desk.keep(SEND, lambda: desk.start(mail.DELIVER, mounts=mounts))


def _credential_expires(desk: Desk) -> bool:
    """A command may print a short-lived token, so then each mailing gets a fresh jail, at the last moment."""
    return SEND.credential in desk.settings.credentials


def _lock(kind: Kind) -> str:
    return f"send-{kind}"


def _abandon(desk: Desk, kind: Kind) -> None:
    if count := deliveries.abandon(desk.ledger, kind):
        desk.audit("anomaly", f"send {kind}", f"a run ended with {count} deliveries of unknown outcome")


def _outbox(desk: Desk) -> Path:
    outbox = desk.settings.mail.outbox
    if outbox is None:
        raise Misconfigured("there is no way to send mail: set [smtp], or mail.outbox")
    try:
        outbox.mkdir(mode=0o700, parents=True, exist_ok=True)  # Only the send jail looks inside.
    except OSError as error:
        raise Misconfigured(f"mail.outbox: cannot make {error.filename}: {error.strerror}") from None
    return outbox

"""Outgoing mail: what is to be said, and where it is handed over."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from handoff.authority import GATE, SEND
from handoff.channel import Job
from handoff.reasons import Reason
from handoff.record import Done, Line, Part, Record, Sha256
from handoff.records.gate import Finding

_ATOM = r"[^\x00-\x20\x7f-\xa0\u2028\u2029<>()\[\]\\,;:@\"]+"
Address = Annotated[str, StringConstraints(max_length=254, pattern=rf"^{_ATOM}@{_ATOM}$")]
MessageId = Annotated[str, StringConstraints(max_length=900, pattern=r"^<[!-;=?-~]+>$")]
Token = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
"""Goes in a reply address as `desk+TOKEN@host`, and in our Message-IDs as `<TOKEN@host>`."""
Kind = Literal["issue", "answer", "notice", "confirmation"]
Action = Literal["send", "reject", "redo", "answer", "vet", "release", "kill", "strike", "hold", "resume"]
"""What the owner can answer to a notice."""

MAX_CONNECTIONS = 16


class Smtp(Part):
    host: Line
    port: int = Field(default=587, ge=1, le=65535)
    tls: Literal["starttls", "implicit"] = "starttls"
    username: Line | None = None
    auth: Literal["password", "xoauth2"] = "password"
    per_second: float = Field(default=5, ge=0)
    """Messages a second. Zero means no limit."""
    per_day: int | None = Field(default=None, ge=0)
    """The provider's limit on messages in 24 hours. Zero means none; unset, it is learned when it is met."""
    connections: int = Field(default=3, ge=1, le=MAX_CONNECTIONS)
    """Also the most deliveries that a crash can leave unknown."""

    @property
    def is_postmark(self) -> bool:
        return self.host.lower().endswith(".postmarkapp.com")

    def for_kind(self, kind: Kind) -> Self:
        """Postmark takes broadcasts, which issues are, at another host than single messages."""
        if not self.is_postmark:
            return self
        return self.model_copy(update={"host": f"smtp{'-broadcasts' * (kind == 'issue')}.postmarkapp.com"})


class Letter(Record):
    """A message without a recipient."""

    kind: Kind
    subject: Line
    text: str
    html: str | None = None
    in_reply_to: MessageId | None = None
    references: tuple[MessageId, ...] = Field(default=(), max_length=20)


class Sender(Part):
    name: Line
    address: Address
    postmark: bool = False


class Unsealed(Record):
    letter: Letter
    sender: Sender


class Sealed(Record):
    """A finished message that has passed the last gate. It lacks only the fields of one delivery."""

    kind: Kind
    message: bytes
    sha256: Sha256


class Sealing(Record):
    """A sealed message, or why there is none."""

    sealed: Sealed | None = None
    findings: tuple[Finding, ...] = ()


class Mailing(Record):
    sealed: Sealed
    sender: Address
    smtp: Smtp | None
    """With none, mail goes to the Maildir."""
    recipients: int = Field(ge=1)
    """How many there may be. Each is named only in its *go*."""


Outcome = Literal[
    "sent",
    "unsent",  # Through no fault of this delivery.
    "deferred",
    "rejected",  # The server says that the address does not exist.
    "failed",
    "unknown",
]


class DeliveryReport(Part):
    delivery: int
    outcome: Outcome
    reason: Reason | None = None


class SendReady(Record):
    """Send's call: how the last deliveries ended, and how many more it can start now."""

    reports: tuple[DeliveryReport, ...] = Field(default=(), max_length=MAX_CONNECTIONS)
    room: int = Field(ge=0, le=MAX_CONNECTIONS)


class Delivery(Part):
    delivery: int
    to: Address
    token: Token


class Go(Record):
    """Deliveries that the ledger has committed as `sending`. Fewer than there was room for ends the job."""

    envelopes: tuple[Delivery, ...] = ()


class Login(Record):
    smtp: Smtp
    sender: Address


SEAL = Job(GATE, "gatesend.gates.seal:seal", Unsealed, Sealing)
# RFC 5321 §4.5.3.2.6 lets the reply to a message take ten minutes, after the steps before it.
DELIVER = Job(SEND, "gatesend.send.jobs:deliver", Mailing, Done, seconds=1500)
LOG_IN = Job(SEND, "gatesend.send.jobs:log_in", Login, Done, seconds=300)

"""Incoming mail: where it is fetched from, and what the parse jail makes of it."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from handoff.authority import FETCH, PARSE
from handoff.channel import Job
from handoff.record import MIB, Line, Part, Record, Sha256
from handoff.records.mail import Action, Address, MessageId, Token

MAX_MESSAGE_BYTES = 16 * MIB
MAX_HEADER_BYTES = 256 * 1024
MAX_QUESTION_CHARACTERS = 20_000
BATCH_MESSAGES = 5000
BATCH_FULL_BYTES = 16 * MIB
BATCH_BYTES = BATCH_FULL_BYTES + MAX_MESSAGE_BYTES
BATCH_RECORD_BYTES = 2 * BATCH_BYTES  # Bytes cross as base64.
RECENT_DAYS = 30
"""Older mail is neither fetched on a first pass nor counted as recent."""

Kind = Literal["human", "bounce", "auto-reply", "complaint", "unreadable"]
Intent = Literal["subscribe", "unsubscribe", "daily", "weekly", "none"]
STOPPING: frozenset[Action] = frozenset({"reject", "kill", "hold"})
Cursor = Annotated[str, StringConstraints(max_length=8 * MIB)]
Tokens = Annotated[tuple[Token, ...], Field(max_length=20)]

Doubt = Literal[
    "no_headers",
    "no_sender",
    "malformed",
    "no_provider",
    "no_results",
    "bad_results",
    "conflict",
    "dmarc_failed",
    "partly_signed",
    "not_aligned",
    "forwarded",
]
"""Why a sender is not proven. The ledger's inbox has the words."""


class Imap(Part):
    host: Line
    port: int = Field(default=993, ge=1, le=65535)
    tls: Literal["starttls", "implicit"] = "implicit"
    username: Line
    auth: Literal["password", "xoauth2"] = "password"
    folder: Line = "INBOX"


class Raw(Part):
    """One message, unread."""

    data: bytes = Field(max_length=MAX_MESSAGE_BYTES)
    oversized: bool = False
    """Then `data` is only its header block."""
    junk: bool = False
    """The provider filed it as spam."""


class Poll(Record):
    imap: Imap | None
    """With none, the Maildir that is mounted."""
    cursor: Cursor | None = None
    now: float

    max_bytes: ClassVar[int] = 16 * MIB


class Fetched(Record):
    messages: tuple[Raw, ...] = Field(max_length=BATCH_MESSAGES)
    cursor: Cursor
    """Store it only together with these messages. A message may still come twice: see `Envelope.key`."""
    more: bool

    max_bytes: ClassVar[int] = BATCH_RECORD_BYTES


class Inspected(Record):
    """What `doctor` learns from a mailbox."""

    messages: int = Field(ge=0)
    newest: tuple[bytes, ...] = Field(max_length=20)
    """The header blocks of the latest messages."""

    max_bytes: ClassVar[int] = BATCH_RECORD_BYTES


class Head(Part):
    block: bytes
    digest: Sha256
    """Of the whole message."""


class Heads(Record):
    heads: tuple[Head, ...]
    address: Line
    authserv_id: Line | None
    now: float
    began: float
    """When the desk first read its mail."""

    max_bytes: ClassVar[int] = BATCH_RECORD_BYTES


class Envelope(Part):
    """What the headers alone say about a message."""

    key: Sha256
    """The same when this message is fetched again, whatever the server now calls it."""
    kind: Kind
    """Here "human" means only that the headers show no machine; `MailReading.kind` also weighs the body."""
    sender: Address | None = None
    """The one From address, in lower case. Anybody can write it: see `proven`."""
    doubt: Doubt | None
    to_us: bool = False
    recent: bool = False
    address_tokens: Tokens = ()
    """From our plus-address among the recipients."""
    thread_tokens: Tokens = ()
    """From our Message-IDs in In-Reply-To and References, nearest first."""
    message_id: MessageId | None = None
    references: tuple[MessageId, ...] = Field(default=(), max_length=19)
    """Without `message_id`; an answer appends that (RFC 5322 §3.6.4)."""
    intent: Intent = "none"
    """What the subject asks for. A client's unsubscribe button sends automatic mail, so any kind counts."""
    authserv_id: Annotated[str, StringConstraints(pattern=r"^[a-z0-9._-]{1,253}$")] | None = None
    """The name on the top Authentication-Results, trusted or not, for `doctor` to suggest."""

    @property
    def proven(self) -> bool:
        return self.sender is not None and self.doubt is None

    @classmethod
    def unreadable(cls, head: Head) -> Self:
        return cls(key=head.digest, kind="unreadable", doubt="no_headers")


class Envelopes(Record):
    envelopes: tuple[Envelope, ...]

    max_bytes: ClassVar[int] = BATCH_RECORD_BYTES


class Messages(Record):
    messages: tuple[bytes, ...]
    headlines: tuple[str, ...] = ()
    """Of the latest issues, to be looked for in each subject."""

    max_bytes: ClassVar[int] = BATCH_RECORD_BYTES


class Order(Part):
    """The first line of a message, read as a command. It counts only from the proven owner."""

    verb: Action
    argument: Line = ""
    """The note of a redo, or the fact id of a strike."""
    words: str = Field(default="", max_length=MAX_QUESTION_CHARACTERS)
    """What an answer is to say."""
    below: Literal["text", "postscript"] | None = None
    """What stands under an order that takes no words."""

    @model_validator(mode="after")
    def _holds_no_other_words(self) -> Self:
        if self.verb != "redo" and not re.fullmatch(r"([ft][0-9a-f]{7})?", self.argument):
            raise ValueError("only a redo has free text")
        if self.words and self.verb != "answer":
            raise ValueError("only an answer has words")
        return self


class MailReading(Part):
    kind: Kind
    question: str = Field(default="", max_length=MAX_QUESTION_CHARACTERS)
    """The sender's own words, quarantined: data for the writer, and inert text for the owner."""
    is_remark: bool = False
    """The question is a few words that ask nothing, such as thanks."""
    headline: int | None = Field(default=None, ge=0)
    """Which of the request's headlines the subject holds."""
    intent: Intent = "none"
    mentions_leaving: bool = False
    order: Order | None = None


class Readings(Record):
    readings: tuple[MailReading, ...]

    max_bytes: ClassVar[int] = BATCH_RECORD_BYTES


class MachineReport(Part):
    """What a machine wrote back."""

    kind: Kind
    suppress: bool = False
    """A permanent failure of the recipient's address, or a recipient's complaint. Act only with a token."""
    tokens: Tokens = ()


class MachineReports(Record):
    reports: tuple[MachineReport, ...]


POLL = Job(FETCH, "intake.fetch.jobs:poll", Poll, Fetched, 600)
INSPECT = Job(FETCH, "intake.fetch.jobs:inspect", Poll, Inspected, 120)
ENVELOPES = Job(PARSE, "intake.parse.envelope:envelopes", Heads, Envelopes, 20)
READINGS = Job(PARSE, "intake.parse.reading:readings", Messages, Readings, 30)
REPORTS = Job(PARSE, "intake.parse.report:reports", Messages, MachineReports, 30)


def header_block(data: bytes) -> bytes:
    """Cut a message at its first empty line, unread. An overlong block keeps one byte over the limit."""
    top = data[: MAX_HEADER_BYTES + 1]
    ends = [at + 1 for gap in (b"\n\n", b"\n\r\n") if (at := top.find(gap)) >= 0]
    return top[: min(ends, default=len(top))]

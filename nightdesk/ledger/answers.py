"""The life of an answer. Each new text is a new row, so a number always names one exact draft."""

from datetime import datetime
from typing import Literal

from handoff import record
from handoff.record import MIB, Part, Record, Sha256
from handoff.records.answers import Question
from handoff.records.mail import MessageId
from nightdesk.ledger import Ledger, deliveries, lifecycle, now, stamp

State = Literal[
    "offered",
    "asked",
    "unanswered",
    "staged",
    "approved",
    "sending",
    "sent",
    "failed",
    "wrong",
    "refused",
    "rejected",
    "closed",
]

NEXT: dict[State, set[State]] = {
    "offered": {"asked", "rejected", "closed"},  # From a subscriber whom the owner has not vetted.
    "asked": {"unanswered", "staged", "refused", "rejected", "closed"},
    "unanswered": {"rejected", "closed"},  # There is no draft. The owner's own words are a new row.
    "staged": {"approved", "rejected", "closed"},
    "approved": {"sending", "staged", "refused", "rejected", "closed"},  # It may wait on a cap or a hold.
    "sending": {"sent", "failed", "refused", "rejected", "closed"},  # Its delivery says how that went.
    "sent": {"wrong", "sending"},  # Again only if its outcome is unknown, and on the owner's word.
    "failed": {"sending"},
    "wrong": set(),
    "refused": {"rejected"},  # By a redo.
    "rejected": set(),
    "closed": set(),
}
MEANING: dict[State, str] = {
    "offered": "is a question from a reader who is not vetted",
    "asked": "is not written yet",
    "unanswered": "is left to you",
    "staged": "waits for you",
    "approved": "is approved, and not yet sent",
    "sending": "is being sent",
    "sent": "was sent",
    "failed": "could not be delivered",
    "wrong": "was sent, and is marked as wrong",
    "refused": "was refused",
    "rejected": "was rejected",
    "closed": "is closed",
}
Cause = Literal[
    "hold", "daily cap", "reader cap", "drill", "put off",  # It waits.
    "left", "not vetted", "nothing asked", "expired", "forgotten",  # closed
    "not in record", "same text",  # unanswered, as is "nothing asked" if the owner expects a draft
    "restored", "paused",  # staged again
]  # fmt: skip
CAUSES: dict[Cause, str] = {
    "hold": "hold: the desk is on hold",
    "daily cap": "daily cap: replies.per_day is used up",
    "reader cap": "reader cap: replies.per_reader is used up",
    "drill": "drill: none has passed for this code and model. Run `nightdesk drill`",
    "put off": "it was put off",
    "left": "the reader left the list",
    "not vetted": "the reader is no longer vetted and on the list",
    "nothing asked": "nothing was asked",
    "expired": "it expired",
    "forgotten": "its reader was forgotten",
    "not in record": "the published record does not answer it, or it is meant for a person",
    "same text": "the writer came to the same text again",
    "paused": "a later reply of yours was unclear",
    "restored": "it may have been sent since the backup",
}
OPEN: tuple[State, ...] = ("offered", "asked", "unanswered", "staged", "approved")
UNFINISHED: tuple[State, ...] = (*OPEN, "sending")
OWN_WORDS = "own_words"
"""The `kind` of an answer that the owner wrote."""
Moment = Literal["drafted", "went"]


class Asked(Record):
    """A question, and where in the reader's thread its answer belongs."""

    max_bytes = 2 * MIB

    question: Question
    in_reply_to: MessageId | None = None
    references: tuple[MessageId, ...] = ()
    own_words: str = ""
    """The owner's answer. With it, no writer is asked."""
    turned_down: tuple[Sha256, ...] = ()
    """The bodies for which the owner asked for a redo."""


class AnswerRow(Part):
    id: int
    message: str
    reader: str = ""
    """Empty once it is erased, like the texts."""
    received: datetime
    slug: str | None = None
    state: State
    changed: datetime
    reason: Cause | None = None
    detail: str
    """A gate's findings, the checker's doubts, or what stopped a hop. It is only shown."""
    asked: bytes = b""
    kind: str | None = None
    answer: bytes = b""
    body: str = ""
    drafted: datetime | None = None
    approved_by: Literal["owner", "lot"] | None = None
    approved: datetime | None = None
    went: datetime | None = None

    @property
    def why(self) -> str:
        return self.detail or (CAUSES[self.reason] if self.reason else "")


_TABLE = lifecycle.Explained[AnswerRow, State, Cause]("answers", "id", AnswerRow, NEXT)
select, find, get, state, in_states = _TABLE.select, _TABLE.find, _TABLE.get, _TABLE.state, _TABLE.in_states
note, move, advance = _TABLE.note, _TABLE.move, _TABLE.advance


def mailing(number: int) -> str:
    """Names the answer's delivery, and is the subject of its notices."""
    return f"answer:{number}"


def add(ledger: Ledger, message: str, reader: str, asked: Asked, state: State) -> int:
    about = {"message": message, "reader": reader, "slug": asked.question.slug, "asked": record.encode(asked)}
    return ledger.insert("answers", **about, state=state, received=now(), changed=now())


def describe(row: AnswerRow) -> str:
    noun = "Message" if row.state == "unanswered" else "Draft"
    return f"{noun} {row.id} {MEANING[row.state]}" + f" ({row.why})" * bool(row.why) + "."


def asked(row: AnswerRow) -> Asked:
    return record.decode(Asked, row.asked)


def bound(row: AnswerRow) -> str:
    """What an approval is of: this message, this recipient and this text."""
    return record.sha256(repr((row.id, row.message, row.reader or None, row.body or None)))


def count_since(
    ledger: Ledger, moment: Moment, since: datetime, other_than: int, reader: str | None = None
) -> int:
    rows = f"answers WHERE {moment} BETWEEN ?1 AND ?2 AND id != ?3 AND (?4 IS NULL OR reader = ?4)"
    return ledger.count(rows, since, now(), other_than, reader)


def has_gone(ledger: Ledger, message: str, other_than: int) -> bool:
    return ledger.has("answers WHERE message = ? AND id != ? AND went NOT NULL", message, other_than)


def queue_again(ledger: Ledger, row: AnswerRow, may_have_arrived: bool) -> None:
    if may_have_arrived:
        ledger.remember(f"may have arrived {row.id}", stamp())
    if row.state != "sending":
        move(ledger, row.id, "sending")


def call_back(ledger: Ledger, number: int) -> bool:
    """Cancel its delivery if that is only queued. If no copy ever left, another answer may follow."""
    with ledger.transaction():
        is_cancelled = bool(deliveries.cancel(ledger, mailing(number)))
        if is_cancelled and not ledger.recall(f"may have arrived {number}"):
            note(ledger, number, went=None)
        return is_cancelled


def thread(ledger: Ledger, reader: str, slug: str | None, turns: int) -> list[AnswerRow]:
    """What this reader, and nobody else, was last told about an issue. Oldest first."""
    return select(ledger, "reader = ? AND slug IS ? AND state = 'sent'", reader, slug)[-turns:]


def of_reader(ledger: Ledger, reader: str) -> list[AnswerRow]:
    return select(ledger, "reader = ?", reader)


def ended_before(ledger: Ledger, moment: datetime) -> list[AnswerRow]:
    """By when they were asked. One that still waits is spared, so that a clock that jumps cannot erase it."""
    return select(ledger, f"received < ? AND reader NOT NULL AND NOT {lifecycle.among(*UNFINISHED)}", moment)


def erase(ledger: Ledger, row: AnswerRow, reason: Cause) -> None:
    """Drop the person and the text. What remains is counted by `status`, and stops a second answer."""
    if row.state in UNFINISHED:
        move(ledger, row.id, "closed", reason)
    note(ledger, row.id, reader=None, asked=None, answer=None, body=None)


def erase_copies(ledger: Ledger) -> None:
    """A follow-up holds copies of its reader's earlier questions and answers, which must not outlive them."""
    source = "answers WHERE id < ? AND reader = ? AND body = ?"
    for row in select(ledger, f"asked NOT NULL AND NOT {lifecycle.among(*UNFINISHED)}"):
        question = (whole := asked(row)).question
        kept = tuple(turn for turn in question.earlier if ledger.has(source, row.id, row.reader, turn.answer))
        if kept != question.earlier:
            shorter = whole.model_copy(update={"question": question.model_copy(update={"earlier": kept})})
            note(ledger, row.id, asked=record.encode(shorter))

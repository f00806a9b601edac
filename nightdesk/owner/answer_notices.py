"""What the owner is told about questions and their answers, and what they are offered."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from handoff.errors import Misconfigured, Stop
from handoff.record import sha256
from handoff.records.notice import Action, Notice, Quoted
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, deliveries, desk_state
from nightdesk.ledger.answers import AnswerRow
from nightdesk.ledger.notices import count_told
from nightdesk.owner import notices
from nightdesk.runs import autonomy, restore

OFFERS_A_DAY = 10
"""The others wait in `nightdesk drafts`, so that a crowd cannot flood the phone."""
FETCHED_AGAIN_WITHIN = timedelta(days=7)
"""How long after a restore a question may be one that was answered before it."""
CHOICES: dict[answers.State, tuple[Action, ...]] = {
    "offered": ("vet", "reject"),
    "unanswered": ("answer", "reject", "redo"),
    "staged": ("send", "reject", "redo", "answer"),
    "refused": ("redo", "answer"),
}


def staged(desk: Desk, number: int, doubts: Sequence[tuple[str, str]] = ()) -> None:
    """`doubts` pairs each of the checker's reasons with its sentence."""
    row = answers.find(desk.ledger, number)
    assert row is not None
    body = f"Nothing is sent until you say so, here or with `nightdesk approve {number}`."
    if restore.restored_since(desk.ledger, row.received - FETCHED_AGAIN_WITHIN):
        body += " If it was asked before this home was restored, it may have had its answer."
    quoted = [*_question(row), _draft(row)]
    if doubts:
        body = f"The checker doubts this draft. {body}"
        marked = (f"({reason}) {sentence}".strip() for reason, sentence in doubts)
        quoted.insert(-1, Quoted(label="Doubted", text="\n".join(marked)))
    _tell(desk, row, "staged", f"Draft {number} waits", body, _choices(row), *quoted)


def unanswered(desk: Desk, row: AnswerRow, cause: answers.Cause, looked_for: Sequence[str]) -> None:
    body = (
        f"There is no draft: {answers.CAUSES[cause]}.\n"
        f"Answer in your own words, by email or with `nightdesk answer {row.id}`. Nothing was sent."
    )
    searches = [Quoted(label="Looked for", text="\n".join(looked_for))] if looked_for else []
    title = f"Message {row.id} needs you"
    _tell(desk, row, "unanswered", title, body, CHOICES["unanswered"], *_question(row), *searches)


def again(desk: Desk, row: AnswerRow, why: str, key: str) -> None:
    """After a reply that did nothing: the same choices, with all that they are about."""
    title, choices, quoted = "Nothing was done", _choices(row), []
    if choices and row.state != "refused":
        title = f"{'Draft' if row.body else 'Message'} {row.id} still waits"
        quoted = [*_question(row), *[_draft(row)] * bool(row.body)]
    advice = "" if choices else " `nightdesk drafts` shows what still waits."
    _tell(desk, row, key, title, f"{why}\n{answers.describe(row)}{advice}", choices, *quoted)


def offers(desk: Desk) -> None:
    first_of_each = {row.reader: row for row in reversed(answers.in_states(desk.ledger, "offered"))}
    for row in sorted(first_of_each.values(), key=lambda row: row.id):
        if count_told(desk.ledger, " offered", ledger.now() - timedelta(days=1)) >= OFFERS_A_DAY:
            return
        title = "A subscriber whom you have not vetted asks something"
        body = f"Nothing is drafted or sent until you vet them, here or with `nightdesk approve {row.id}`."
        _tell(desk, row, "offered", title, body, CHOICES["offered"], *_question(row))


def refused(desk: Desk, row: AnswerRow, reason: str) -> None:
    notices.revoke(desk, answers.mailing(row.id))
    body = f"{reason}\nNothing was sent. `nightdesk drafts {row.id}` shows the question."
    choices = _choices(row.model_copy(update={"state": "refused"}))
    _tell(desk, row, "refused", f"Draft {row.id} was refused", body, choices)


def waits(desk: Desk, row: AnswerRow, cause: answers.Cause, detail: str = "") -> None:
    """The owner hears of each reason once a day, however many answers it stops."""
    reason = detail or answers.CAUSES[cause]
    if row.why != reason:
        with desk.ledger.transaction():
            answers.note(desk.ledger, row.id, reason=cause, detail=detail)
            desk.audit("skipped", answers.mailing(row.id), reason)
            body = f"{reason}.\nIt goes on by itself once that has changed."
            notices.inform_daily(desk, f"waits {reason}", f"Answer {row.id} has to wait", body)


def delivered(desk: Desk, row: AnswerRow, outcome: deliveries.State) -> None:
    number = row.id
    if outcome == "unknown":
        body = "It is not sent again by itself. `nightdesk status` says how to resend or dismiss it."
        _tell(desk, row, outcome, f"Answer {number} may or may not have arrived", body)
    elif outcome != "sent":
        body = deliveries.last_reason(desk.ledger, answers.mailing(number)) or f"Its delivery is {outcome}."
        _tell(desk, row, outcome, f"Answer {number} was not delivered", body)


def outcome(desk: Desk, row: AnswerRow) -> str:
    """What has become of an approved answer, for the terminal."""
    mailing = answers.mailing(row.id)
    counts = deliveries.counts(desk.ledger, mailing)
    if counts["sent"]:
        return "Sent."
    if row.state == "sent":
        return "It may or may not have arrived. `nightdesk status` says how to resend or dismiss it."
    reason = deliveries.last_reason(desk.ledger, mailing) or row.why or "it goes with the next run"
    return f"{'Not sent yet' if row.state in ('approved', 'sending') else 'Not delivered'}: {reason}."


def stalled(desk: Desk, stops: Iterable[Stop]) -> None:
    """Tell the owner of settings errors. An outage ends by itself, and gets no notice."""
    for stop in stops:
        if isinstance(stop, Misconfigured):
            key = f"replies stalled {sha256(str(stop))}"
            notices.inform_daily(desk, key, "Replies need your help", str(stop))


def keeps_failing(desk: Desk, title: str, stop: Stop) -> None:
    notices.inform_daily(desk, title, title, f"{stop}\nIt will be tried again.")


def review_mode(desk: Desk) -> None:
    reason = autonomy.why_draft_first(desk)
    if bool(reason) == (desk_state.read(desk.ledger).sampling is None):
        return
    one_in = desk.settings.replies.review_one_in
    title, body = (
        ("Back to draft-first", f"Every answer waits for you again: {reason}.")
        if reason
        else ("Sampled review is on", f"About one answer in {one_in} waits for you. The others are sent.")
    )
    with desk.ledger.transaction():
        desk_state.update(desk.ledger, sampling=None if reason else ledger.now())
        notices.inform(desk, f"review {ledger.stamp()}", title, body)


def _choices(row: AnswerRow) -> tuple[Action, ...]:
    return CHOICES.get(row.state, ()) if row.asked and not row.went else ()


def _draft(row: AnswerRow) -> Quoted:
    if row.kind == answers.OWN_WORDS:  # They have passed no link gate.
        return Quoted(label="Your words (links are broken only in this notice)", text=row.body)
    return Quoted(label="The draft", text=row.body, links=True)


def _question(row: AnswerRow) -> tuple[Quoted, Quoted]:
    question = answers.asked(row).question.text
    return Quoted(label="To", text=row.reader), Quoted(label="They wrote", text=question)


def _tell(
    desk: Desk,
    row: AnswerRow,
    event: str,
    title: str,
    body: str,
    actions: tuple[Action, ...] = (),
    *quoted: Quoted,
) -> None:
    subject = answers.mailing(row.id)
    notice = Notice(
        key=f"{subject} {event}",
        title=title,
        body=body,
        subject=subject,
        bound=answers.bound(row),
        actions=actions,
        quoted=quoted,
    )
    if notices.tell(desk, notice):
        desk.say(title)

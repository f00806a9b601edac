"""What the owner is told about questions and their answers, and what they are offered."""

from collections.abc import Sequence
from datetime import timedelta

from handoff.records.mail import Action
from handoff.records.notice import Inset, Notice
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


def about(desk: Desk, row: AnswerRow, event: str, title: str, body: str, *notes: Inset) -> None:
    """Tell the owner once of each event, with the choices that they have now and all that those are about."""
    subject, choices, quoted = answers.mailing(row.id), _choices(row), []
    if choices and row.state != "refused":
        question = answers.asked(row).question.text
        quoted += [Inset(label="To", text=row.reader), Inset(label="They wrote", text=question), *notes]
        if row.kind == answers.OWN_WORDS:  # They have passed no link gate.
            quoted.append(Inset(label="Your words (links are broken only in this notice)", text=row.body))
        elif row.body:
            quoted.append(Inset(label="The draft", text=row.body, links=True))
    notice = Notice(
        key=f"{subject} {event}",
        title=title,
        body=body,
        subject=subject,
        bound=answers.bound(row),
        actions=choices,
        quoted=tuple(each for each in quoted if each.text),
    )
    if notices.tell(desk, notice):
        desk.say(title)


def staged(desk: Desk, number: int, doubted: str = "") -> None:
    row = answers.get(desk.ledger, number)
    body = "The checker doubts this draft. " * bool(doubted)
    body += f"Nothing is sent until you say so, here or with `nightdesk approve {number}`."
    if restore.restored_since(desk.ledger, row.received - FETCHED_AGAIN_WITHIN):
        body += " If it was asked before this home was restored, it may have had its answer."
    about(desk, row, "staged", f"Draft {number} waits", body, Inset(label="Doubted", text=doubted))


def unanswered(desk: Desk, number: int, looked_for: Sequence[str]) -> None:
    row, searches = answers.get(desk.ledger, number), Inset(label="Looked for", text="\n".join(looked_for))
    advice = f"Answer in your own words, by email or with `nightdesk answer {number}`. Nothing was sent."
    body = f"There is no draft: {row.why}.\n{advice}"
    about(desk, row, "unanswered", f"Message {number} needs you", body, searches)


def again(desk: Desk, row: AnswerRow, why: str, key: str) -> None:
    """After a reply that did nothing."""
    title = "Nothing was done"
    if _choices(row) and row.state != "refused":
        title = f"{'Draft' if row.body else 'Message'} {row.id} still waits"
    advice = "" if _choices(row) else " `nightdesk drafts` shows what still waits."
    about(desk, row, key, title, f"{why}\n{answers.describe(row)}{advice}")


def offers(desk: Desk) -> None:
    first_of_each = {row.reader: row for row in reversed(answers.in_states(desk.ledger, "offered"))}
    for row in sorted(first_of_each.values(), key=lambda row: row.id):
        if count_told(desk.ledger, " offered", ledger.now() - timedelta(days=1)) >= OFFERS_A_DAY:
            return
        title = "A subscriber whom you have not vetted asks something"
        body = f"Nothing is drafted or sent until you vet them, here or with `nightdesk approve {row.id}`."
        about(desk, row, "offered", title, body)


def refused(desk: Desk, number: int) -> None:
    row = answers.get(desk.ledger, number)
    notices.revoke(desk, answers.mailing(number))
    body = f"{row.why}\nNothing was sent. `nightdesk drafts {number}` shows the question."
    about(desk, row, "refused", f"Draft {number} was refused", body)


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
    if outcome == "unknown":
        body = "It is not sent again by itself. `nightdesk status` says how to resend or dismiss it."
        about(desk, row, outcome, f"Answer {row.id} may or may not have arrived", body)
    elif outcome != "sent":
        body = deliveries.last_reason(desk.ledger, answers.mailing(row.id)) or f"Its delivery is {outcome}."
        about(desk, row, outcome, f"Answer {row.id} was not delivered", body)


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

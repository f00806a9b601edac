"""Sending an approved answer: every gate again, then to the proven sender of its question."""

from handoff import record
from handoff.errors import Refused
from handoff.records.answers import Answer
from handoff.records.mail import Letter
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import answers, deliveries, issues, readers, stamp
from nightdesk.ledger.answers import AnswerRow
from nightdesk.owner import answer_notices
from nightdesk.runs import autonomy, restore
from nightdesk.runs.replies import drafting
from nightdesk.steps import answering, outbox, room


def _refusal(desk: Desk, row: AnswerRow) -> str:
    """The gates that read the ledger and end an answer. Those that read its text are in gatesend."""
    if answers.has_gone(desk.ledger, row.message, row.id):
        return "once: this message has had its answer"
    if not readers.is_vetted(desk.ledger, row.reader):
        return "list: the reader is no longer vetted and on it"
    return ""


def _delay(desk: Desk, row: AnswerRow) -> answers.Cause | None:
    """Those that only make it wait."""
    if autonomy.is_held(desk.ledger):
        return "hold"
    if cap := drafting.over_cap(desk, row, "went"):
        return cap
    return "drill" if desk.settings.smtp and not autonomy.drill_is_current(desk) else None


def send_approved(desk: Desk, stops: Stops) -> None:
    if not answers.in_states(desk.ledger, "approved", "sending"):
        return
    with desk.home.lock("answers", wait=True):
        outbox.unknown(desk)  # Settles what a dead run left `sending`.
        # They take turns to go first, so that one which stops the pass keeps no other waiting.
        waiting = answers.in_states(desk.ledger, "approved", "sending")
        waiting.sort(key=lambda row: deliveries.last_tried(desk.ledger, answers.mailing(row.id)))
        for row in waiting:
            mailing = answers.mailing(row.id)
            try:
                if row.state == "approved" or deliveries.due(desk.ledger, mailing):
                    _send(desk, row)
            except Refused as refusal:
                if not _settle(desk, row):
                    answers.call_back(desk.ledger, row.id)
                    refusal = drafting.refuse(desk, row, refusal)
                stops.append(refusal)
            else:
                _settle(desk, row)


def _send(desk: Desk, row: AnswerRow) -> None:
    ledger, number, mailing = desk.ledger, row.id, answers.mailing(row.id)
    if row.state == "approved" and row.approved_by != "owner" and autonomy.why_draft_first(desk):
        with ledger.transaction():
            if answers.advance(ledger, row, "staged", approved_by=None):
                answer_notices.staged(desk, number)
        return
    if reason := _refusal(desk, row):
        raise Refused(reason)
    if cause := _delay(desk, row):
        answer_notices.waits(desk, row, cause)
        return

    published, struck = issues.published(ledger), issues.struck(ledger)
    sealed = outbox.seal(desk, _letter(desk, row))
    with ledger.transaction():
        if row.state == "approved" and answers.advance(ledger, row, "sending", went=stamp()):
            outbox.queue(desk, mailing, sealed, [row.reader])

    def may_go(_: str) -> outbox.Permission:
        if answers.state(ledger, number) != "sending" or _refusal(desk, row):
            return "cancel"
        taken_back = published.items() - issues.published(ledger).items() or issues.struck(ledger) != struck
        return "wait" if taken_back or _delay(desk, row) else "go"

    with restore.counted(desk):
        outbox.flush(desk, mailing, may_go)


def _letter(desk: Desk, row: AnswerRow) -> Letter:
    """Judge the answer afresh. The subject is ours: the reader's could carry a link or a header."""
    asked, question = answers.asked(row), drafting.question_of(desk, row)
    if asked.own_words:
        judged = answering.judge_own_words(desk, asked.own_words)
    else:
        judged = answering.judge(desk, room.assemble(desk), question, record.decode(Answer, row.answer))
    if judged.findings:
        raise Refused("; ".join(map(str, judged.findings)))
    if judged.body != row.body:
        raise Refused("approval: the text is no longer the one that was approved")
    about = issues.headline(desk.ledger, question.slug) if question.slug else desk.settings.publication.title
    return Letter(
        kind="answer",
        subject=f"Re: {about}",
        text=judged.body,
        in_reply_to=asked.in_reply_to,
        references=asked.references,
    )


def _settle(desk: Desk, row: AnswerRow) -> bool:
    """End the answer if its delivery has ended. An unknown one counts as sent, and the owner is told."""
    mailing = answers.mailing(row.id)
    counts = deliveries.counts(desk.ledger, mailing)
    if counts["queued"] and (reason := deliveries.last_reason(desk.ledger, mailing)):
        answer_notices.waits(desk, row, "put off", reason)
    if not counts or counts["queued"]:
        return False
    (outcome,) = counts
    with desk.ledger.transaction():
        gone = outcome in ("sent", "unknown", "dismissed")
        if answers.state(desk.ledger, row.id) == "sending":
            detail = "" if outcome == "sent" else f"delivery {outcome}"
            answers.move(desk.ledger, row.id, "sent" if gone else "failed", detail=detail)
            answer_notices.delivered(desk, row, outcome)
    return True

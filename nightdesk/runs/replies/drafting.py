"""From a question, through the gates, to a draft that waits for the owner."""

from datetime import timedelta

from handoff import record
from handoff.errors import Broken, Later, Refused
from handoff.records.answers import Answer, Judged, Question
from handoff.records.room import Room
from nightdesk import ledger
from nightdesk.core.desk import Desk, Event
from nightdesk.core.stops import Stops
from nightdesk.ledger import answers, inbox, issues, readers, stamp
from nightdesk.ledger.answers import AnswerRow
from nightdesk.owner import answer_notices, notices
from nightdesk.runs import autonomy
from nightdesk.steps import answering, outbox, room

DRAFTS_FOR_EACH_SEND = 3
"""Drafts are capped at this many times the caps on sending, which bounds what a flood can cost."""


def draft_waiting(desk: Desk, stops: Stops) -> None:
    for row in answers.in_states(desk.ledger, "offered"):
        if not readers.may_ask(desk.ledger, row.reader):
            _close(desk, row, "left")
        elif readers.is_vetted(desk.ledger, row.reader):
            answers.advance(desk.ledger, row, "asked")
            notices.revoke(desk, answers.mailing(row.id))
    answer_notices.offers(desk)

    assembled = None
    # One that was put off goes last, so that a question on which the model hangs blocks no other.
    for row in sorted(answers.in_states(desk.ledger, "asked"), key=lambda row: bool(row.reason)):
        if not readers.is_vetted(desk.ledger, row.reader):
            _close(desk, row, "not vetted")
        elif answers.asked(row).own_words:
            try:
                stage_own_words(desk, row)
            except Refused as refusal:
                stops.append(refusal)
        elif cap := over_cap(desk, row, "drafted", DRAFTS_FOR_EACH_SEND):
            answer_notices.waits(desk, row, cap)
        else:
            assembled = assembled or room.assemble(desk)
            if desk.settings.mail.owner:
                outbox.warm(desk)  # For the owner's notice.
            try:
                _draft(desk, assembled, row)
            except Refused as refusal:
                stops.append(refuse(desk, row, refusal))
            except Later as later:
                answers.note(desk.ledger, row.id, reason="put off", detail=str(later))
                raise


def stage_own_words(desk: Desk, row: AnswerRow) -> None:
    """They always wait for `send`, so that a remark meant for the desk cannot reach a reader."""
    judged = answering.judge_own_words(desk, answers.asked(row).own_words)
    if judged.findings:
        raise refuse(desk, row, Refused("; ".join(map(str, judged.findings))))
    with desk.ledger.transaction():
        if answers.advance(desk.ledger, row, "staged", kind=answers.OWN_WORDS, body=judged.body):
            answer_notices.staged(desk, row.id)


def question_of(desk: Desk, row: AnswerRow) -> Question:
    """Earlier answers may quote the issue replied to, so they are left out once it is killed."""
    question = answers.asked(row).question
    if question.slug and question.slug not in issues.published(desk.ledger):
        return question.model_copy(update={"slug": None, "earlier": ()})
    return question


def over_cap(desk: Desk, row: AnswerRow, moment: answers.Moment, factor: int = 1) -> answers.Cause | None:
    caps, since = desk.settings.replies, ledger.now() - timedelta(days=1)
    if answers.count_since(desk.ledger, moment, since, row.id) >= caps.per_day * factor:
        return "daily cap"
    if answers.count_since(desk.ledger, moment, since, row.id, row.reader) >= caps.per_reader * factor:
        return "reader cap"
    return None


def refuse(desk: Desk, row: AnswerRow, refusal: Refused) -> Refused:
    """End an answer that tripped a gate or whose hop broke, and tell the owner why."""
    with desk.ledger.transaction():
        if answers.state(desk.ledger, row.id) in ("asked", "approved", "sending"):
            answers.move(desk.ledger, row.id, "refused", detail=str(refusal), drafted=row.drafted or stamp())
            kind: Event = "anomaly" if isinstance(refusal, Broken) else "setback"
            desk.audit(kind, answers.mailing(row.id), str(refusal))
            answer_notices.refused(desk, row.id)
    return type(refusal)(f"draft {row.id}: {refusal}")


def _draft(desk: Desk, assembled: Room, row: AnswerRow) -> None:
    asked, question = answers.asked(row), question_of(desk, row)
    desk.say(f"Writing draft {row.id}")
    answer = answering.compose(desk, assembled, question)
    # After a redo or a vet, the owner waits to hear what came of it.
    is_awaited = bool(question.note or asked.turned_down or inbox.was_offered(desk.ledger, row.message))
    if answer.kind == "injection":
        raise Refused("suspected injection: the message tells the writer what to do")
    if answer.kind == "nothing_asked" and not is_awaited:
        _close(desk, row, "nothing asked")
    elif answer.kind != "answer":
        _leave_to_owner(desk, row, "not in record" if answer.is_reply else "nothing asked", answer)
    elif (judged := answering.judge(desk, assembled, question, answer)).findings:
        raise Refused("; ".join(map(str, judged.findings)))
    elif record.sha256(judged.body) in asked.turned_down:
        _leave_to_owner(desk, row, "same text", answer)
    else:
        _stage(desk, row, answer, judged, is_awaited)


def _stage(desk: Desk, row: AnswerRow, answer: Answer, judged: Judged, is_awaited: bool) -> None:
    doubts = answering.doubts(desk, question_of(desk, row), judged)
    detail = "; ".join(f"the checker doubts {each.place}: {each.reason}" for each in doubts)
    columns = {"kind": answer.kind, "answer": record.encode(answer), "body": judged.body, "drafted": stamp()}
    with desk.ledger.transaction():
        if answers.advance(desk.ledger, row, "staged", None, detail, **columns):
            if not (is_awaited or doubts) and autonomy.skips_review(desk):
                answers.move(desk.ledger, row.id, "approved", approved_by="lot", approved=stamp())
            else:
                marked = "\n".join(f"({each.reason}) {each.text}".strip() for each in doubts)
                answer_notices.staged(desk, row.id, marked)


def _leave_to_owner(desk: Desk, row: AnswerRow, cause: answers.Cause, answer: Answer) -> None:
    with desk.ledger.transaction():
        if answers.advance(desk.ledger, row, "unanswered", cause, kind=answer.kind, drafted=stamp()):
            desk.audit("state", answers.mailing(row.id), f"left to the owner: {answers.CAUSES[cause]}")
            answer_notices.unanswered(desk, row.id, answer.looked_for)


def _close(desk: Desk, row: AnswerRow, reason: answers.Cause) -> None:
    with desk.ledger.transaction():
        answers.advance(desk.ledger, row, "closed", reason, drafted=stamp() if row.state == "asked" else None)
        notices.revoke(desk, answers.mailing(row.id))
        desk.audit("skipped", answers.mailing(row.id), answers.CAUSES[reason])

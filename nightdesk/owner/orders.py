"""The owner's orders, the same from the terminal, an email or the phone.

An order only changes the ledger, so it needs no lock, and returns what to tell the owner. The runs carry it
out. One that makes no sense just now raises Misconfigured and changes nothing.
"""

from datetime import date

from handoff.day import ONE_DAY
from handoff.errors import Misconfigured
from handoff.record import sha256
from handoff.records.inbox import MAX_QUESTION_CHARACTERS
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, approvals, deliveries, digests, issues, now, readers, retries, stamp
from nightdesk.ledger.answers import AnswerRow, Asked
from nightdesk.owner import issue_notices, issue_words, notices
from nightdesk.runs import autonomy, restore
from nightdesk.runs.nightly import days
from nightdesk.runs.release import FOR_ORDER, has_more_to_go, is_paused, mark_what_waits, why_not
from nightdesk.steps import writing


def hold(desk: Desk, until: date | None = None) -> str:
    """A hold with an end is over as that day starts, in time for its night's run."""
    ends = days.ended(desk, str(until - ONE_DAY)) if until else None
    if ends and ends <= now():
        raise Misconfigured(f"{until} has begun already: give a later day")
    autonomy.set_hold(desk.ledger, True, ends)
    desk.audit("state", "hold", f"on until {until}" if until else "on")
    end = f"the morning of {until}" if until else "you resume"
    return f"On hold: nothing is published, and nothing is sent to readers, until {end}."


def resume(desk: Desk) -> str:
    autonomy.set_hold(desk.ledger, False)
    _note(desk, "hold", "off")
    return "The hold is lifted."


def release(desk: Desk, *slugs: str) -> str:
    with desk.ledger.transaction():
        mark_what_waits(desk)
        # Of several in one notice, the owner may have killed some since.
        left = [slug for slug in slugs if issues.state(desk.ledger, slug) in issues.GOING_OUT]
        return " ".join(_release(desk, slug) for slug in left or slugs)


def _release(desk: Desk, slug: str) -> str:
    issue = issue_words.require(desk, slug, *issues.GOING_OUT, *issues.PUBLISHED)
    if issue.state not in issues.GOING_OUT and not is_paused(desk, issue):
        return f"{slug} is published already." + " To mail it, add --mail." * (issue.state == "unmailed")
    projects = issues.entry(desk.ledger, desk.home, slug).projects
    approvals.approve_projects(desk.ledger, (project.name for project in projects))
    approvals.release(desk.ledger, issue)
    _note(desk, slug, "released by the owner")
    return f"{slug} is released."


def mail(desk: Desk, slug: str) -> str:
    if issues.is_article(slug) or not desk.settings.sends_mail:
        raise Misconfigured(
            f"{slug} cannot be mailed: only issues are, and only with [smtp] or mail.outbox set"
        )
    with desk.ledger.transaction():
        release(desk, slug)
        counts = deliveries.counts(desk.ledger, issues.mailing(slug))
        if counts and not counts["queued"] and not digests.is_owed(desk.ledger, slug):
            return f"{slug} was mailed already, and is not mailed again."
        approvals.order_mail(desk.ledger, slug)
        _note(desk, slug, "mail ordered by the owner")
    whom = "the readers who still wait for it" if counts else "every subscriber who reads daily"
    return f"{slug} goes to {whom}."


def kill(desk: Desk, slug: str) -> str:
    ledger = desk.ledger
    with ledger.transaction():
        issues.begin(ledger, slug)  # A day can be killed before it is written.
        notices.revoke(desk, issues.mailing(slug))
        deliveries.forget_message(ledger, issues.mailing(slug))
        retries.clear(ledger, "withdrawals")
        writing.refused_draft(desk.home, slug).unlink(missing_ok=True)
        desk.audit("state", slug, "killed by the owner")
        issue = issues.get(ledger, slug)
        if issue.state == "killed":
            return f"{slug} is killed already."
        if not issue.is_article:
            approvals.start_count_again(ledger)
        if "withdrawing" in issues.NEXT[issue.state]:
            issues.move(ledger, slug, "withdrawing")
        elif issue.state != "withdrawing":
            issues.move(ledger, slug, "killed")
            if issue.state in ("proposing", "proposed"):
                return f"{slug} is killed, and its pull request is being closed."
            if issue.found_live or restore.restored_since(ledger, days.ended(desk, slug)):
                link = desk.settings.publication.link(slug)
                return (
                    f"{slug} is killed. This ledger has no record of publishing it, so it withdraws nothing. "
                    f"If an earlier one left a page at {link}, delete it there."
                )
            return f"{slug} is killed. It was never published, and never will be."
    copies = issue_notices.beyond_recall(desk, slug)
    return f"{slug} is killed, and is being withdrawn from the site. {copies}"


def approve(desk: Desk, number: int) -> str:
    with desk.ledger.transaction():
        row = _answer(desk, number, "offered", "staged", "approved", "sending", "sent")
        notices.revoke(desk, answers.mailing(number))
        if row.state == "offered":
            if not readers.may_ask(desk.ledger, row.reader):
                raise Misconfigured("that reader has left the list, and gets no answer")
            readers.vet(desk.ledger, row.reader)
            desk.audit("state", answers.mailing(number), "its reader was vetted by the owner")
            return "The reader is vetted, and you will get a draft, or the message to answer yourself."
        if row.state != "staged":
            return f"Draft {number} was approved already."
        answers.move(desk.ledger, number, "approved", approved_by="owner", approved=stamp())
        desk.audit("state", answers.mailing(number), f"approved by the owner: {answers.bound(row)}")
    return f"Draft {number} is approved."


def reject(desk: Desk, number: int) -> str:
    with desk.ledger.transaction():
        row = _answer(desk, number, *answers.UNFINISHED, "refused", "sent")
        if row.state == "sending" and not answers.call_back(desk.ledger, number):
            raise Misconfigured(answers.describe(row))
        notices.revoke(desk, answers.mailing(number))
        if row.state == "sent":
            answers.move(desk.ledger, number, "wrong")
            desk.audit("setback", answers.mailing(number), "marked wrong by the owner")
            return f"Answer {number} was sent and cannot be recalled. It is marked as wrong."
        answers.move(desk.ledger, number, "rejected")
        is_writers = row.body and row.kind != answers.OWN_WORDS
        desk.audit("setback" if is_writers else "state", answers.mailing(number), "rejected by the owner")
    earlier = " Its first copy may have arrived." * bool(answers.get(desk.ledger, number).went)
    return f"{'Draft' if row.body else 'Message'} {number} is rejected. Nothing is sent.{earlier}"


def redo(desk: Desk, number: int, note: str) -> str:
    with desk.ledger.transaction():
        row, asked = _take_back(desk, number)
        was_offered = row.state in ("staged", "approved", "sending")
        again = {
            "question": asked.question.model_copy(update={"note": _as_text(note)}),
            "own_words": "",
            "turned_down": asked.turned_down + (sha256(row.body),) * was_offered,
        }
        new = answers.add(desk.ledger, row.message, row.reader, asked.model_copy(update=again), "asked")
    return f"Draft {number} is rejected. The writer tries again, and you will hear of it as number {new}."


def answer(desk: Desk, number: int, words: str) -> int:
    """Returns the number of the draft that holds the owner's words."""
    if not words.strip():
        raise Misconfigured("the answer is empty. By email, put your words on the lines below `answer`")
    if len(words) > MAX_QUESTION_CHARACTERS:
        raise Misconfigured("the answer is too long")
    with desk.ledger.transaction():
        row, asked = _take_back(desk, number)
        own = asked.model_copy(update={"own_words": _as_text(words)})
        desk.audit("state", answers.mailing(number), "answered by the owner")
        return answers.add(desk.ledger, row.message, row.reader, own, "asked")


def pause(desk: Desk, subject: str) -> None:
    """Whatever of a notice's subject has not gone out waits for the owner's word, even if it had that."""
    kind, _, name = subject.partition(":")
    with desk.ledger.transaction():
        if kind == "answer" and answers.state(desk.ledger, int(name)) == "approved":
            answers.move(desk.ledger, int(name), "staged", "paused", approved_by=None, approved=None)
            desk.audit("state", subject, "paused")
        for slug in name.split() if kind in ("issue", "issues") else ():
            issue = issues.find(desk.ledger, slug)
            if issue and (issue.state in ("new", "refused") or has_more_to_go(desk, issue)):
                issues.set_approval(desk.ledger, slug, "asked")
                desk.audit("state", slug, "paused")


def _take_back(desk: Desk, number: int) -> tuple[AnswerRow, Asked]:
    """Reject a draft so that another can take its place. Call it in a transaction."""
    row = _answer(desk, number, "asked", "unanswered", "staged", "approved", "sending", "refused")
    reject(desk, number)
    if answers.get(desk.ledger, number).went or not row.asked:
        raise Misconfigured(
            f"draft {number} cannot be written again: it was handed over for sending, or erased"
        )
    if not readers.is_vetted(desk.ledger, row.reader):
        raise Misconfigured(answers.CAUSES["not vetted"])
    return row, answers.asked(row)


def _as_text(typed: str) -> str:
    return typed.encode(errors="replace").decode()  # A command line can hold bytes that are not text.


def resend(desk: Desk, delivery: int) -> str:
    ledger = desk.ledger
    with ledger.transaction():
        row = deliveries.find(ledger, delivery)
        if row is None or not deliveries.resend(ledger, delivery):
            raise Misconfigured(f"delivery {delivery} is not unknown or failed, or its message is gone")
        kind, _, name = row.mailing.partition(":")
        if kind == "issue":
            others = deliveries.counts(ledger, row.mailing)["queued"] - 1
            issue = issue_words.require(desk, name, *issues.PUBLISHED)
            reason = issue.reason if issue.state == "unmailed" else why_not(desk, issue)
            if others and reason and reason in (*FOR_ORDER, "email refused"):
                raise Misconfigured(
                    f"this would also mail {name} to the {others:,} who are queued for it, and "
                    f"{issue_words.because(desk, issue, reason)}. "
                    f"If they should get it, run `nightdesk approve {name} --mail` first."
                )
            approvals.order_mail(ledger, name)
        if kind == "answer":
            draft = _answer(desk, int(name), "sending", "sent", "failed")
            answers.queue_again(ledger, draft, may_have_arrived=row.state == "unknown")
        _note(desk, row.mailing, f"delivery {delivery} queued again by the owner")
    return f"Delivery {delivery} goes with the next run, if the gates still allow it."


def dismiss(desk: Desk, delivery: int) -> str:
    if not deliveries.dismiss(desk.ledger, delivery):
        raise Misconfigured(f"delivery {delivery} is not unknown or failed")
    return f"Delivery {delivery} is dismissed."


def _note(desk: Desk, subject: str, detail: str) -> None:
    """Record an order that gives the issues' lane new work, which should not wait out an earlier failure."""
    desk.audit("state", subject, detail)
    retries.clear(desk.ledger, "issues")


def _answer(desk: Desk, number: int, *states: answers.State) -> AnswerRow:
    row = answers.find(desk.ledger, number)
    if row is None:
        raise Misconfigured(f"there is no draft {number}. `nightdesk drafts` lists them.")
    if row.state not in states:
        raise Misconfigured(answers.describe(row))
    return row

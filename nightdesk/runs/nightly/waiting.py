"""The steps for an issue that the release rule stops: ask the owner, and listen before silence counts."""

from datetime import datetime

from nightdesk.core.desk import Desk
from nightdesk.ledger import approvals, desk_state, issues, now
from nightdesk.owner import issue_notices, issue_words, mail_notices, notices, remote
from nightdesk.runs import release
from nightdesk.runs.nightly import days
from nightdesk.runs.replies import intake

MOST_IN_A_NOTICE = 10


def listen(desk: Desk) -> None:
    """A review window ends only once the owner's taps and replies have been read after its time was up."""
    closed = [each for each in issues.under_way(desk.ledger) if release.why_not(desk, each) == "not heard"]
    if closed:
        began = now()
        remote.obey_taps(desk)
        intake.take_in(desk)
        for issue in closed:
            issues.note(desk.ledger, issue.slug, released=began)


def ask(desk: Desk) -> None:
    """Mark what only the owner can release, and tell them at once of what cannot wait for the morning."""
    with desk.ledger.transaction():
        for issue in issues.under_way(desk.ledger):
            reason = release.why_not(desk, issue)
            if reason == "not told" and issue.notice is None:
                issue_notices.put_to_owner(desk, [issue])
            elif reason in ("hold", "unlisted", "damaged"):
                issue_notices.waits(desk, issue)
        for issue in release.mark_what_waits(desk):
            desk.say(issue_words.describe(desk, issue))


def morning_notice(desk: Desk) -> None:
    """One notice a day, at the owner's hour, with the waiting issues that no notice has brought them yet."""
    local = days.local(desk)
    morning = datetime.combine(local.date(), desk.settings.review.notice_at, local.tzinfo)
    is_time = local >= morning and desk_state.read(desk.ledger).morning != local.date()
    together = []
    with desk.ledger.transaction():
        for issue in issues.unseen(desk.ledger):
            # The wire keeps its own hours, and an owner who has just struck a fact expects the new text.
            at_once = not issue.notice and (issue.is_article or approvals.was_struck(desk.ledger, issue.slug))
            is_due = is_time and (issue.notified is None or issue.notified < morning)
            if (at_once or is_due) and release.why_not(desk, issue) in (*release.FOR_OWNER, "not told"):
                if at_once or issue.is_article:
                    issue_notices.put_to_owner(desk, [issue])
                else:
                    together.append(issue)
        news = mail_notices.news(desk) if local >= morning else ""
        if together:
            issue_notices.put_to_owner(desk, together[-MOST_IN_A_NOTICE:], news)
            desk_state.update(desk.ledger, morning=local.date())
        elif news:
            notices.inform(desk, f"news {local.date()}", "New in the mailbox", news)

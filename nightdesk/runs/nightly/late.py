"""Transcripts that arrive after their day was written, as from a laptop that was closed.

A quiet or waiting day is written again. A published day's late turns go into the next issue. Those of a day
that is killed or hidden go nowhere.
"""

from contextlib import suppress
from datetime import date, timedelta

from handoff.errors import Stop
from handoff.records.dialogue import DayDialogue
from handoff.records.harvest import Period
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Retry
from nightdesk.ledger import desk_state, issues, now, periods
from nightdesk.owner import issue_notices
from nightdesk.runs.nightly import days
from nightdesk.steps import harvesting

OPEN_FOR = timedelta(days=60)


def look(desk: Desk) -> bool:
    """Whether a day is now to be written again. Hold the "issues" lock.

    While no transcript changes, this starts no jail and writes nothing.
    """
    unwritten = issues.in_states(desk.ledger, "new")
    if through := desk_state.read(desk.ledger).written_through:
        days.period(desk, through)  # Format 1 kept none, and the next day must start where this one ended.
    with suppress(Stop):  # `status` shows it.
        Retry(desk, "late transcripts").run(lambda: _look(desk), Stop)
    return issues.in_states(desk.ledger, "new") != unwritten


def for_issue(desk: Desk, day: date) -> list[Period]:
    """The earlier days whose late turns belong in this day's issue."""
    published = issues.published(desk.ledger)
    return [each for each in periods.late_for(desk.ledger, day) if str(each.day) in published]


def may_answer_a_term(desk: Desk, dialogue: DayDialogue) -> bool:
    """Whether a session carries on from a day with a denylist hit, which the screen no longer sees.

    That matters for late turns, and for a reply whose request came before the day began.
    """
    earlier = {
        str(each.late_from or dialogue.day - timedelta(days=1))
        for each in dialogue.sessions
        if each.continued and (each.late_from or each.exchanges[0][0].role != "owner")
    }
    return any(issue.origin.denylist_hit for day in earlier if (issue := issues.find(desk.ledger, day)))


def drop_taken_back(desk: Desk) -> None:
    """An unpublished issue is written again without the turns of a day that has come down since."""
    with desk.ledger.transaction():
        for slug, day in periods.carried(desk.ledger):
            if issues.state(desk.ledger, day) not in issues.PUBLISHED:
                _rewrite(desk, slug, f"{day} has come down")


def _look(desk: Desk) -> None:
    ledger, since = desk.ledger, now() - OPEN_FOR
    files, seen = harvesting.fingerprints(desk.settings, since), periods.files_seen(ledger)
    if not (changed := [path for fingerprint, path in files.items() if fingerprint not in seen]):
        return
    written = periods.open_between(ledger, since, now())
    found = harvesting.spoken(desk, changed, written) if written else {}
    with ledger.transaction():
        for day in [each.day for each in written]:
            if found.get(day) and found[day] - periods.taken(ledger, [day]):
                is_news, issue = periods.mark_late(ledger, day), issues.get(ledger, str(day))
                if (issue.state == "written" and issue.is_unread) or issue.state == "quiet":
                    _rewrite(desk, issue.slug, "more of its transcripts have arrived")
                elif is_news:
                    desk.audit("state", issue.slug, "more of its transcripts have arrived")
        periods.set_files_seen(ledger, files.keys())


def _rewrite(desk: Desk, slug: str, why: str) -> None:
    if issues.get(desk.ledger, slug).arrived:  # The owner holds a dead offer, so the new one does not wait.
        desk_state.update(desk.ledger, morning=None)
    issue_notices.rewrite(desk, slug)
    desk.audit("state", slug, f"to be written again: {why}")
    desk.say(f"{slug} is written again: {why}")

"""The order of the night's work. Each step finds its place in the ledger, so a killed run is run again."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import date, timedelta

from handoff.errors import Later, Misconfigured
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Retry, Stops
from nightdesk.ledger import deliveries, desk_state, issues, now, site
from nightdesk.ledger.notices import any_on_its_way
from nightdesk.owner import issue_notices, issue_words, notices
from nightdesk.runs import autonomy, release, restore
from nightdesk.runs.nightly import (
    amending,
    days,
    late,
    mailing,
    publishing,
    screening,
    waiting,
    weekly,
    withdrawing,
    writing_up,
)
from nightdesk.runs.wire import pull_requests
from nightdesk.steps import deploy, live

SLICE_SECONDS = 40
"""How long the every-minute pass waits for a page, or sends, before it looks for new orders again."""
QUIET_FAILURES = 4


@dataclass(frozen=True)
class Run:
    """One pass over the steps."""

    desk: Desk
    seconds: float | None = None
    is_nightly: bool = False
    stops: Stops = field(default_factory=Stops)


STEPS: dict[str, Callable[[Run], None]] = {
    "withdraw what is killed": lambda run: withdrawing.withdraw_all(run.desk) if run.is_nightly else None,
    "write up each new day": lambda run: _write_up(run),
    "hold each text against the denylist": lambda run: screening.screen(run.desk, run.stops),
    "hide what holds a term": lambda run: _hide(run.desk),
    "add the owner's corrections": lambda run: amending.correct(run.desk, run.stops),
    "listen before a review window ends": lambda run: waiting.listen(run.desk),
    "render, gate, deploy, prove it live": lambda run: publishing.publish(run.desk, run.stops, run.seconds),
    "open pull requests": lambda run: pull_requests.propose(run.desk),
    "build the email, gate, send": lambda run: mailing.mail(run.desk, run.stops, run.seconds),
    "send the weekly digest": lambda run: weekly.send(run.desk, run.stops, run.seconds),
    "ask the owner about what waits": lambda run: waiting.ask(run.desk),
    "mend the site, and index it": lambda run: _tidy(run),
}
"""A step that stops does not stop the later ones: each asks the release rule for itself."""


def nightly(desk: Desk, day: date | None = None) -> None:
    """Write up `day`, or the day that just ended and any that were missed before it."""
    if day and day > days.last_finished(desk):
        raise Misconfigured(f"{day} has not ended yet, and a published issue is never rewritten")
    _night(desk, lambda: _begin(desk, day))


def if_due(desk: Desk) -> None:
    """For a timer: the night's run once a day, and at other times whatever late transcripts call for."""
    if days.is_due(desk):
        nightly(desk)
        return
    is_reopened = False
    with suppress(Later), desk.home.lock("issues"):  # If another run is at work, the next pass looks.
        is_reopened = late.look(desk)
    if is_reopened:
        _night(desk, lambda: None)


def _night(desk: Desk, begin: Callable[[], None]) -> None:
    run = Run(desk, is_nightly=True)
    with desk.home.lock("nightly"), desk.home.lock("issues", wait=True):
        restore.check(desk)
        with run.stops.noted():
            begin()
        advance(run)
        waiting.morning_notice(desk)
        issue_notices.stalled(desk, run.stops)
    run.stops.extend(map(Later, notices.flush(desk)))
    with run.stops.noted():
        heartbeat(desk)
    run.stops.raise_any()


def carry_on(desk: Desk, seconds: float | None = SLICE_SECONDS) -> None:
    """Between nights: act on an order, a new denylist or the end of a review window, or retry what failed."""
    retry, run = Retry(desk, "issues"), Run(desk, seconds)
    with ExitStack() as stack:
        try:
            stack.enter_context(desk.home.lock("issues"))
        except Later:
            return  # The nightly is at work, and reads the same ledger.
        if retry.due and _has_work(desk):
            advance(run)
            retry.settle(failed=bool(run.stops))
            if retry.failures >= QUIET_FAILURES:
                issue_notices.stalled(desk, run.stops)
        waiting.morning_notice(desk)
        with suppress(Later):  # `status` shows it.
            Retry(desk, "heartbeat").run(lambda: heartbeat(desk), Later)
    run.stops.raise_any()


def advance(run: Run) -> None:
    """Take every issue as far as it may go. Hold the "issues" lock."""
    for step in STEPS.values():
        with run.stops.noted():
            step(run)


def heartbeat(desk: Desk) -> None:
    """Once for each night, as soon as all its work has gone out or has reached the owner."""
    state, address = desk_state.read(desk.ledger), desk.settings.heartbeat
    if address and state.heartbeat != state.written_through and not _is_stuck(desk):
        live.ping(desk, address)
        desk_state.update(desk.ledger, heartbeat=state.written_through)


def _begin(desk: Desk, day: date | None) -> None:
    ledger, latest = desk.ledger, days.last_finished(desk)
    late.look(desk)
    with ledger.transaction():
        due, left_out = ([day], []) if day else days.due(desk, latest)
        for slug in map(str, due):
            days.period(desk, date.fromisoformat(slug))  # Even a killed day keeps its turns from the next.
            issues.begin(ledger, slug)
            issue = issues.get(ledger, slug)
            is_stuck = issue.state == "written" and release.why_not(desk, issue) in ("unlisted", "damaged")
            if issue.state in ("quiet", "refused") or (day and is_stuck):
                issue_notices.rewrite(desk, slug)
            elif issue.state != "new":
                desk.say(issue_words.describe(desk, issue))
        if left_out:
            issue_notices.not_written_up(desk, left_out)
        if day is None:
            desk_state.update(ledger, written_through=latest, heartbeat=None)
        desk.audit("state", "nightly", f"for {day or latest}")


def _write_up(run: Run) -> None:
    late.drop_taken_back(run.desk)
    for issue in issues.in_states(run.desk.ledger, "new"):
        if not issue.is_article:
            with run.stops.noted():
                writing_up.write_up(run.desk, date.fromisoformat(issue.slug))


def _hide(desk: Desk) -> None:
    if issues.in_states(desk.ledger, "hiding"):
        withdrawing.withdraw(desk)


def _tidy(run: Run) -> None:
    """Not straight after a deploy that failed, which would only fail again."""
    is_due = run.is_nightly or site.read(run.desk.ledger).indexed is None or deploy.is_owed(run.desk)
    if is_due and not release.allowed(run.desk, "deploying"):
        publishing.tidy(run.desk, run.stops)


def _has_work(desk: Desk) -> bool:
    ledger = desk.ledger
    if issues.under_way(ledger) or issues.unjudged(ledger, release.denylist_now(desk)):
        return True
    if amending.due_corrections(desk) or weekly.has_work(desk):
        return True
    is_unindexed = site.read(ledger).indexed is None and bool(issues.published(ledger))
    return (deploy.is_owed(desk) or is_unindexed) and not autonomy.is_held(ledger)


def _is_stuck(desk: Desk) -> bool:
    ledger = desk.ledger
    unfinished = issues.in_states(ledger, "new", *issues.COMING_DOWN)
    unfinished += release.allowed(desk, "written", "deploying", "live")
    since = now() - timedelta(days=1)
    mailed = [each for each in issues.in_states(ledger, "mailing", "done") if each.changed > since]
    counts = [deliveries.counts(ledger, issues.mailing(issue.slug)) for issue in mailed]
    reached_nobody = any(not each["sent"] and each["queued"] + each["failed"] for each in counts)
    return bool(unfinished or reached_nobody or any_on_its_way(ledger, since))

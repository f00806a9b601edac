"""The state of the desk on one screen, read from the ledger alone."""

import sqlite3
import textwrap
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta

from handoff.errors import Misconfigured
from nightdesk.core.desk import Desk
from nightdesk.ledger import (
    amendments,
    answers,
    approvals,
    deliveries,
    desk_state,
    digests,
    embargoes,
    inbox,
    issues,
    notices,
    now,
    readers,
    retries,
    spend,
    stamp,
)
from nightdesk.owner import issue_words
from nightdesk.runs import autonomy, release
from nightdesk.runs.nightly import days
from nightdesk.tools.terminal import counted

DAYS = 30
LINES_A_SECTION = 6
LABEL_WIDTH = 13

Section = Callable[[Desk], Iterable[str]]


def screen(desk: Desk) -> str:
    lines = []
    for label, section in SECTIONS.items():
        found = list(section(desk))
        if len(found) > LINES_A_SECTION + 1:
            found[LINES_A_SECTION:] = [f"and {len(found) - LINES_A_SECTION:,} more"]
        if found:
            lines.append(label.ljust(LABEL_WIDTH) + "\n".join(found).replace("\n", "\n" + " " * LABEL_WIDTH))
    return "\n".join(lines)


def audit_record(desk: Desk, which: str) -> str:
    query = "SELECT * FROM runs WHERE CAST(id AS TEXT) = ?1 OR lane = ?1 ORDER BY id DESC LIMIT 1"
    run = desk.ledger.execute(query, (which,)).fetchone()
    if run is None:
        raise Misconfigured(
            f"there is no record of a run called {which}. The lanes are nightly, replies, wire and owner."
        )
    lines = [f"Run {run['id']}, {run['lane']}: {_summary(desk, run)}"]
    for event in desk.ledger.execute("SELECT * FROM events WHERE run = ? ORDER BY id", (run["id"],)):
        at = _local(desk, event["at"])
        lines.append(f"{at:%H:%M:%S}  {event['kind']:8} {event['subject']}  {event['detail']}")
    return "\n".join(lines)


def _last_night(desk: Desk) -> Iterator[str]:
    run = desk.ledger.execute("SELECT * FROM runs WHERE lane = 'nightly' ORDER BY id DESC LIMIT 1").fetchone()
    if run is None:
        yield "The nightly has not run yet. `nightdesk schedule` sets its timer."
    else:
        yield f"{_short(_summary(desk, run), 120)}  (nightdesk status --audit {run['id']})"
        if now() - datetime.fromisoformat(run["started"]) > timedelta(hours=26):
            yield "That is more than a day ago. Check the timer with `nightdesk doctor`."
    newest = "SELECT max(slug) FROM issues WHERE slug NOT LIKE '%-wire' AND slug <= ?"
    finished = issues.select(desk.ledger, f"slug = ({newest})", str(days.last_finished(desk)))
    for issue in finished:
        yield _short(issue_words.describe(desk, issue), 200)


def needing_the_owner(desk: Desk) -> list[issues.Issue]:
    """Newest first. A refusal, or an issue that no email has or links, is brought up for a week."""
    recent = stamp(now() - timedelta(days=7))
    found = issues.select(desk.ledger, "state IN ('refused', 'unmailed') AND changed > ?", recent)
    found = [issue for issue in found if not issue_words.is_linked_instead(desk, issue)]
    found += issues.in_states(desk.ledger, "hidden", *issues.COMING_DOWN)
    going = issues.in_states(desk.ledger, *issues.GOING_OUT)
    found += [issue for issue in going if release.why_not(desk, issue) not in (None, "unjudged")]
    return sorted(found, key=lambda issue: issue.slug, reverse=True)


def _waiting(desk: Desk) -> Iterator[str]:
    ledger = desk.ledger
    ends = desk_state.read(ledger).held_until
    until = f" until {days.local(desk, ends):%Y-%m-%d %H:%M}" if ends else ""
    lines = [f"The desk is on hold{until}: nightdesk resume"] * autonomy.is_held(ledger)
    for state, noun, what in (
        ("staged", "draft", "to approve"),
        ("unanswered", "message", "to answer yourself"),
        ("offered", "question", "from readers who are not vetted"),
    ):
        if count := ledger.count("answers WHERE state = ?", state):
            lines.append(f"{counted(count, noun)} {what}: nightdesk drafts")
    for strike in amendments.strikes_under_way(ledger):
        lines.append(f"{strike.slug} may still show a struck fact: nightdesk replies tries again")
    for correction in amendments.corrections_to_add(ledger):
        waits = "waits for the hold to end" if autonomy.is_held(ledger) else "goes on with the next run"
        lines.append(f"A correction to {correction.slug} {waits}")
    for issue in needing_the_owner(desk):
        slug, reason = issue.slug, release.why_not(desk, issue)
        if reason in (None, "stopped"):
            command = f"approve {slug} --mail" if issue.state == "unmailed" else f"drafts {slug}"
            lines.append(f"{slug} {issue_words.STATES[issue.state]}: nightdesk {command}")
        elif reason and reason != "hold":
            can_release = reason in (*release.FOR_OWNER, *release.IN_WINDOW)
            because = issue_words.because(desk, issue, reason)
            lines.append(f"{slug}, because {because}" + f": nightdesk approve {slug}" * can_release)
    for issue in (issues.get(ledger, item.slug) for item in digests.owed_issues(ledger)):
        if issue.state == "done" and "maybe mailed" in release.reasons_against(desk, issue, in_digest=True):
            lines.append(f"{issue.slug} is kept out of the digest: nightdesk approve {issue.slug} --mail")
    for row in answers.in_states(ledger, "asked", "approved", "sending"):
        lines += [f"Answer {row.id}: {row.why}"] * bool(row.why)
    for notice in notices.withheld(ledger, now() - timedelta(days=3)):
        lines.append(f"A notice was withheld by the gate: {notice.title}. {_short(notice.body)}")
    yield from lines or ["Nothing."]


def _held(desk: Desk) -> Iterator[str]:
    for each in embargoes.in_state(desk.ledger, "held"):
        session = f"A session of {each.day} in {each.embargo.project}"
        yield f"{session} is off the record: nightdesk lift {each.number}"


def _failing(desk: Desk) -> Iterator[str]:
    for work, why in retries.stops(desk.ledger).items():
        yield f"{work.capitalize()}: {_short(why, 200)}"
    for channel, count in notices.undelivered(desk.ledger).items():
        yield f"Notices: {count:,} could not be sent by {channel}. `nightdesk doctor` says why."


def _deliveries(desk: Desk) -> Iterator[str]:
    ledger = desk.ledger
    unknown = deliveries.in_state(ledger, "unknown")
    if deliveries.in_state(ledger, "sending"):
        from nightdesk.steps import outbox  # Rare, and slow to import.

        unknown = outbox.unknown(desk)
    failed = [row for row in deliveries.in_state(ledger, "failed") if row.changed > _since()]
    if unknown or failed:
        settle = "Use nightdesk status --resend NUMBER or --dismiss NUMBER"
        yield "An unknown one may have arrived. " * bool(unknown) + settle
    for row in unknown + failed:
        yield f"{row.id}: {row.state}, {row.mailing} to {row.address} ({row.reason})"


def _readers(desk: Desk) -> Iterator[str]:
    query = "SELECT count(*), coalesce(sum(vetted), 0) FROM readers WHERE state = 'subscribed'"
    subscribed, vetted = desk.ledger.execute(query).fetchone()
    yield f"{subscribed:,} subscribed, {vetted:,} of them vetted"
    if undeliverable := readers.undeliverable(desk.ledger):
        yield f"{len(undeliverable):,} suppressed as nonexistent. If that is wrong: nightdesk readers restore"
    if leavers := inbox.may_want_to_leave(desk.ledger, now() - timedelta(days=7)):
        listed = f"{len(leavers):,} may have asked to leave: {', '.join(leavers)}"
        yield textwrap.fill(listed, 90, max_lines=20, break_long_words=False, break_on_hyphens=False)


def _digest(desk: Desk) -> Iterator[str]:
    if (day := days.next_digest(desk)) and (count := digests.readers_waiting(desk.ledger)):
        when = f"on {day:%A %Y-%m-%d}" if day > days.last_finished(desk) else f"due since {day}"
        waiting = len(digests.owed_issues(desk.ledger))
        yield f"{counted(waiting, 'issue')} for {counted(count, 'reader')}, {when}"


def _mail(desk: Desk) -> Iterator[str]:
    if unread := inbox.unread(desk.ledger):
        yield f"{unread:,} not read yet. Each reply pass reads some more."
    for ending, count in inbox.endings(desk.ledger, now() - timedelta(days=7)).items():
        yield f"{count:,}: {inbox.MEANING[ending]}"


def _spend(desk: Desk) -> Iterator[str]:
    writer, timezone = desk.settings.writer, desk.settings.day.timezone
    today, month = spend.today(desk.ledger, timezone), spend.this_month(desk.ledger, timezone)
    if writer.agent:
        yield f"{today.calls} of {writer.daily_calls} calls to {writer.name} today"
    elif writer.model or month.calls:
        yield (
            f"${today.dollars:.2f} of ${writer.daily_budget:.2f} today, "
            f"${month.dollars:.2f} of ${writer.monthly_budget:.2f} this month"
        )
    else:
        yield "None: the built-in writer is free."


def _unanswered(desk: Desk) -> Iterator[str]:
    """After a redo, only the last draft counts."""
    where = (
        "id IN (SELECT max(id) FROM answers GROUP BY message) AND kind = 'not_in_record' AND asked NOT NULL"
    )
    for row in reversed(answers.select(desk.ledger, where)):
        yield f"{row.id} | {_short(answers.asked(row).question.text)}"


def _wire(desk: Desk) -> Iterator[str]:
    if desk.settings.wire.sources:
        from nightdesk.ledger import wire

        funnel = wire.funnel(desk.ledger, _since())
        yield (
            f"{funnel.events:,} events, {funnel.clusters:,} clusters, {funnel.pitches} pitches, "
            f"{funnel.blocked} blocked, {funnel.drafted} drafted, ${funnel.cost:.2f} in {DAYS} days"
        )


def _measures(desk: Desk) -> Iterator[str]:
    def count(rows: str) -> int:
        return desk.ledger.count(f"{rows} > ?", _since())

    killed = count("issues WHERE (state = 'withdrawing' OR reason = 'withdrawn') AND changed")
    wrong = count("answers WHERE state = 'wrong' AND changed")
    rejected = count("answers WHERE state = 'rejected' AND answer NOT NULL AND changed")
    approved = count(
        f"answers WHERE approved_by = 'owner' AND state != 'rejected' AND kind IS NOT '{answers.OWN_WORDS}'"
        " AND approved"
    )
    caught = count("(SELECT max(at) AS at FROM events WHERE kind = 'refused' GROUP BY run, subject) WHERE at")
    anomalies = count("events WHERE kind = 'anomaly' AND at")
    mended = count("amendments WHERE state != 'refused' AND json_extract(change, '$.on')")
    yield f"Escaped: {counted(killed, 'kill')} after publishing, {counted(wrong, 'answer')} marked wrong"
    yield from [f"Struck or corrected after publishing: {mended}"] * bool(mended)
    yield f"Rejected by you: {rejected} of {counted(rejected + approved, 'draft')}"
    yield f"Caught by a gate: {caught}.  Anomalies: {anomalies}"


def _review(desk: Desk) -> Iterator[str]:
    if desk.settings.review.approval == "earned":
        in_a_row = min(approvals.in_a_row(desk.ledger), approvals.IN_A_ROW)
        go = "go by themselves" if in_a_row == approvals.IN_A_ROW else "wait for you"
        yield f"Issues {go}: {in_a_row} of {approvals.IN_A_ROW} by a model were released unchanged in a row"
    if desk.settings.reads_mail:
        reason, one_in = autonomy.why_draft_first(desk), desk.settings.replies.review_one_in
        yield f"Draft-first: {reason}" if reason else f"Sampled: one answer in {one_in}"
        if desk.settings.smtp and not autonomy.drill_is_current(desk):
            yield "No answer is sent until `nightdesk drill` has passed."


SECTIONS: dict[str, Section] = {
    "Last night": _last_night,
    "Waiting": _waiting,
    "Held": _held,
    "Failing": _failing,
    "Deliveries": _deliveries,
    "Readers": _readers,
    "Next digest": _digest,
    "Mail, 7 days": _mail,
    "Unanswered": _unanswered,
    "Spend": _spend,
    "Wire": _wire,
    f"Last {DAYS} days": _measures,
    "Review": _review,
}


def _summary(desk: Desk, run: sqlite3.Row) -> str:
    began = f"{_local(desk, run['started']):%Y-%m-%d %H:%M}"
    if not run["ended"]:
        return f"{began}, still running or cut short"
    took = datetime.fromisoformat(run["ended"]) - datetime.fromisoformat(run["started"])
    return f"{began}, {took.total_seconds():.1f} s: {run['outcome']}"


def _local(desk: Desk, moment: str) -> datetime:
    return days.local(desk, datetime.fromisoformat(moment))


def _since() -> datetime:
    return now() - timedelta(days=DAYS)


def _short(text: str, width: int = 90) -> str:
    return textwrap.fill(" ".join(text.split()), width, max_lines=1, placeholder=" …")

"""What the owner is told of whatever was kept out of a day, and of any doubt about its issue."""

from collections.abc import Iterable
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from handoff.record import sha256
from handoff.records.choice import VerifiedFacts
from handoff.records.dialogue import MAX_DAY_CHARACTERS, Screened, ScreenHit
from handoff.records.gate import Finding
from handoff.records.harvest import Harvested, Omission
from nightdesk.core.desk import Desk
from nightdesk.ledger.issues import Doubt
from nightdesk.owner import notices

if TYPE_CHECKING:
    from nightdesk.steps.writing import Written

LEFT_OUT: dict[Omission, str] = {
    "off the record": "work that is off the record. `nightdesk lift` lists what is held",
    "unlisted repository": "passages about a repository that is not listed",
    "private commit": "a commit that may be private",
    "too long": f"the sessions past a day's limit of {MAX_DAY_CHARACTERS:,} characters of dialogue",
}
MOST_LINES = 12


def left_out(harvested: Harvested, verified: VerifiedFacts) -> list[str | Finding]:
    omitted = {*harvested.omissions, *(["off the record"] if verified.off_the_record else [])}
    what = [words for omission, words in LEFT_OUT.items() if omission in omitted]
    what += ["what the model judged to be private"] * verified.private
    what += ["talk of a security hole that may be unfixed"] * verified.hole
    return [*(f"left out: {words}" for words in what), *harvested.reports]


def screen_hits(hits: Iterable[ScreenHit], timezone: str) -> list[str]:
    return [
        f"{hit.project}, {hit.at.astimezone(ZoneInfo(timezone)):%H:%M on %Y-%m-%d}: "
        + (
            f"denylist line {hit.denylist_line} was met, and each exchange that holds it was left out"
            if hit.denylist_line
            else "a credential was seen, and left out. It is still in that transcript, so replace it"
        )
        for hit in hits
    ]


def tell_credentials(desk: Desk, screened: Screened) -> None:
    """At once, and whatever becomes of the day."""
    day, hits = screened.dialogue.day, [hit for hit in screened.hits if not hit.denylist_line]
    if lines := list(dict.fromkeys(screen_hits(hits, desk.settings.day.timezone))):
        body = "\n".join(note(desk, str(day), lines))
        key = f"screen {day} {sha256(repr(lines))}"
        notices.inform(desk, key, f"A credential was seen on {day}", body)


def note(desk: Desk, slug: str, reports: Iterable[str | Finding]) -> tuple[str, ...]:
    """Put them on record and on the terminal. Returns them as a notice may give them, with no file's name."""
    lines = []
    for report in reports:
        named = report.with_name() if isinstance(report, Finding) else report
        lines.append(str(report) + " (`nightdesk harvest` names it)" * (named != str(report)))
        desk.audit("skipped", slug, str(report))
        desk.say(f"{slug}: {named}")
    lines = list(dict.fromkeys(lines))
    more = [f"and {len(lines) - MOST_LINES} more: `nightdesk status --audit nightly`"]
    return (*lines[:MOST_LINES], *more * (len(lines) > MOST_LINES))


def tell_model_is_not_shown(desk: Desk) -> None:
    body = (
        "A model writes true issues only if it may read the day's dialogue, so yours are the built-in log. "
        "To let it, set reads_dialogue = true under [writer]. Its provider then sees the screened dialogue "
        "of your listed projects, without tool output. Answers to readers are not affected."
    )
    notices.inform(desk, "reads_dialogue", "Your issues are written without the model", body)


def doubts(
    harvested: Harvested, verified: VerifiedFacts, written: "Written", lost_strikes: bool
) -> tuple[Doubt, ...]:
    """Why the issue must wait for the owner, if it must."""
    found: dict[Doubt, object] = {
        "old embargo": "old embargo" in harvested.omissions,
        "deleted folder": "deleted folder" in harvested.omissions,
        "unsure": {fact.thread for fact in written.entry.receipts} & set(verified.unsure),
        "sentence": any(each.reason != "private" for each in written.doubts.doubts),
        "private": any(each.reason == "private" for each in written.doubts.doubts),
        "no check": not written.doubts.answered,
        "lost strikes": lost_strikes,
    }
    return tuple(doubt for doubt, applies in found.items() if applies)

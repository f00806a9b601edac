"""The one rule for what may go out. It is asked before every deploy and every message.

It stops only what is not yet out. A live page comes down by a kill, a strike or a denylist hit.
"""

import functools
from datetime import timedelta
from pathlib import Path
from typing import Literal, get_args

from handoff.errors import Broken
from handoff.record import sha256
from nightdesk.core import settings
from nightdesk.core.desk import Desk
from nightdesk.ledger import amendments, approvals, desk_state, digests, issues, now
from nightdesk.ledger.issues import Issue
from nightdesk.runs.nightly import days

ForOwner = Literal[
    "article", "first", "doubted", "denylist hit", "taken back", "restored", "replaces", "always",
    "no model", "not earned", "tap lost", "asked",
]  # fmt: skip
"""Only the owner's release ends these."""
InWindow = Literal["not told", "window", "not heard"]
ForOrder = Literal["found live", "maybe mailed", "overtaken", "late"]
"""Only the owner's order to mail it ends these."""
Reason = (
    Literal["stopped", "striking", "damaged", "unlisted", "hold", "unjudged"] | ForOwner | InWindow | ForOrder
)

FOR_OWNER: tuple[ForOwner, ...] = get_args(ForOwner)
IN_WINDOW: tuple[InWindow, ...] = get_args(InWindow)
FOR_ORDER: tuple[ForOrder, ...] = get_args(ForOrder)
PASSING: tuple[Reason, ...] = ("striking", "hold", "unjudged")
"""These only put an entry off."""
LATE = timedelta(days=1)


def reasons_against(desk: Desk, issue: Issue, in_digest: bool = False) -> list[Reason]:
    """Why an entry's page may not go out now or, once that is live, its email. With none, it may."""
    open_states = issues.PUBLISHED if in_digest else issues.GOING_OUT
    if issue.state not in open_states and not is_paused(desk, issue):
        return ["stopped"]
    if (projects := projects_of(desk, issue)) is None:
        return ["damaged"]
    ledger, given, state = desk.ledger, settings_now(desk), desk_state.read(desk.ledger)
    review, origin, arrived = given.review, issue.origin, issue.arrived

    unread_page = issue.is_unread and not issue.has_been_live
    unread_mail = issue.is_unread and issue.state == "live"
    must_earn = unread_page and review.approval == "earned"
    in_window = review.minutes and (unread_page if review.delays == "publishing" else unread_mail)
    closes = arrived + timedelta(minutes=review.minutes) if in_window and arrived else None
    unordered = issue.state in issues.PUBLISHED and issue.approval != "ordered"
    restored = state.restored and state.restored >= days.ended(desk, issue.slug)

    reasons: dict[Reason, object] = {
        "striking": issue.slug in amendments.still_holding_struck(ledger),
        "unlisted": projects - {project.name for project in given.projects},
        "article": unread_page and issue.is_article,
        "first": unread_page and projects - approvals.approved_projects(ledger),
        "doubted": unread_page and origin.doubts,
        "denylist hit": unread_page and origin.denylist_hit,
        "taken back": (unread_page or unread_mail) and approvals.taken_back(ledger, issue),
        "restored": unread_page and restored,
        "replaces": unread_page and issue.found_live not in (None, issue.sha256),
        "always": unread_page and review.approval == "always",
        "no model": must_earn and not origin.by_model,
        "not earned": must_earn and approvals.in_a_row(ledger) < approvals.IN_A_ROW,
        "found live": unordered and issue.found_live,
        "maybe mailed": unordered and restored,
        "tap lost": in_window and given.ntfy and state.taps_lost and issue.changed < state.taps_lost,
        "asked": issue.approval == "asked",
        "not told": in_window and not arrived,
        "window": closes and now() < closes,
        "not heard": closes and (issue.released is None or issue.released < closes),
        "overtaken": unread_mail and issue.slug < str(issues.newest_day(ledger, "mailing", "done") or ""),
        "late": unordered and issue.state == "live" and issue.released and now() - issue.released > LATE,
        "hold": state.is_held,
        "unjudged": issue.judged != denylist_now(desk),
    }
    return [reason for reason, applies in reasons.items() if applies]


def why_not(desk: Desk, issue: Issue) -> Reason | None:
    return next(iter(reasons_against(desk, issue)), None)


def has_more_to_go(desk: Desk, issue: Issue) -> bool:
    """Its page, its email, or its place in a weekly digest."""
    if issue.state == "done":
        return digests.is_owed(desk.ledger, issue.slug)
    return issue.state in issues.GOING_OUT


def is_paused(desk: Desk, issue: Issue) -> bool:
    return issue.approval == "asked" and has_more_to_go(desk, issue)


def mark_what_waits(desk: Desk) -> list[Issue]:
    """Note each issue that has come to need the owner, so that it waits even if its reason goes away.

    Approving a project's second issue must not let out its first, which the owner has passed over.
    """
    with desk.ledger.transaction():
        undecided = [issue for issue in issues.under_way(desk.ledger) if issue.approval == "undecided"]
        waiting = [each for each in undecided if {*FOR_OWNER, "damaged"} & {*reasons_against(desk, each)}]
        for issue in waiting:
            issues.set_approval(desk.ledger, issue.slug, "asked", notice=None)
    return waiting


def allowed(desk: Desk, *states: issues.State) -> list[Issue]:
    under_way = issues.under_way(desk.ledger)
    return [issue for issue in under_way if issue.state in states and not why_not(desk, issue)]


def projects_of(desk: Desk, issue: Issue) -> set[str] | None:
    """None if its stored text is lost."""
    if issue.listing:
        return set(issue.listing.projects)
    try:
        return {project.name for project in issues.entry(desk.ledger, desk.home, issue.slug).projects}
    except Broken:
        return None


def denylist_now(desk: Desk) -> str:
    return sha256(desk.home.denylist.read_bytes()) if desk.home.denylist.is_file() else "missing"


def settings_now(desk: Desk) -> settings.Settings:
    """A run can last for minutes, in which the owner may take a project off the list."""
    return _load(desk.home.settings, desk.home.settings.read_bytes())


@functools.lru_cache(maxsize=1)
def _load(path: Path, _contents: bytes) -> settings.Settings:
    return settings.load(path)

"""Why an issue may not be published or mailed just now. An empty reason means that it may."""

import sqlite3
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from handoff.day import window
from nightdesk import ledger, restore, standing
from nightdesk.desk import Desk
from nightdesk.ledger import issues

LATE = timedelta(days=1)
HELD = "the desk is on hold"
ONLY_THE_OWNER = "only you can publish an article"


def describe(desk: Desk, row: sqlite3.Row) -> str:
    """Where an issue stands, in a sentence or two."""
    reason = why(desk, row) if row["state"] in issues.UNDER_WAY else ""
    detail = f"It waits because {reason}" if reason else row["reason"].removesuffix(".")
    return f"{row['slug']} {issues.MEANING[row['state']]}." + (
        f" {detail[:1].upper()}{detail[1:]}." if detail else ""
    )


def why(desk: Desk, row: sqlite3.Row) -> str:
    """What keeps an issue in the state that it is in."""
    return for_release(desk, row) or (HELD if standing.is_held(desk.ledger) else "")


def for_release(desk: Desk, row: sqlite3.Row) -> str:
    """The reasons that the owner's release ends."""
    if row["released"]:
        return ""
    if row["state"] == "live":
        return _review(desk, row, "email")
    if row["state"] != "written":
        return ""
    if issues.is_article(row["slug"]):
        return ONLY_THE_OWNER
    names = {project.name for project in issues.entry(desk.ledger, desk.home, row["slug"]).projects}
    if new := sorted(names - issues.approved_projects(desk.ledger)):
        return f"it is the first issue about {', '.join(new)}"
    if restore.restored_since(desk.ledger, _day_ended(desk, row)):
        return "this home was restored from a backup, so you may have killed it since"
    if row["found_live"] not in (None, row["sha256"]):
        return "it would replace another text that is live for this day"
    return _review(desk, row, "publishing")


def for_mail_order(desk: Desk, row: sqlite3.Row) -> str:
    """Why a live issue is mailed only on the owner's command."""
    if row["mail_ordered"]:
        return ""
    ended = _day_ended(desk, row)
    if row["found_live"]:
        return "it was live before this ledger deployed it, so readers may have it already"
    if restore.restored_since(desk.ledger, ended):
        return "this home was restored from a backup, so readers may have it already"
    if ledger.now() - ended > LATE:
        return "it is more than a day late"
    return ""


def _review(desk: Desk, row: sqlite3.Row, stage: str) -> str:
    review = desk.settings.review
    if review.delays != stage or not review.minutes:
        return ""
    ends = datetime.fromisoformat(row["changed"]) + timedelta(minutes=review.minutes)
    local = ends.astimezone(ZoneInfo(desk.settings.day.timezone))
    return f"the review window is open until {local:%H:%M on %Y-%m-%d}" if ledger.now() < ends else ""


def _day_ended(desk: Desk, row: sqlite3.Row) -> datetime:
    day = desk.settings.day
    return window(date.fromisoformat(row["slug"][:10]), day.timezone, day.starts).end

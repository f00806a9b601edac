"""What the desk may do by itself: the owner's hold, the drill's pass, and earned autonomy."""

import functools
import secrets
from datetime import datetime

from handoff.authority import PROCESSES
from handoff.record import sha256
from nightdesk import __version__
from nightdesk.core import jail
from nightdesk.core.desk import Desk
from nightdesk.ledger import Ledger, answers, desk_state, now

APPROVALS_NEEDED = 20


def is_held(ledger: Ledger) -> bool:
    return desk_state.read(ledger).is_held


def set_hold(ledger: Ledger, held: bool, until: datetime | None = None) -> None:
    desk_state.update(ledger, held=now() if held else None, held_until=until)


def drilled_setup(desk: Desk) -> str:
    """Names what a drill vouches for: the version, the model, and all code that builds or runs in a jail."""
    writer = desk.settings.writer
    model = writer.model or (writer.agent if desk.settings.replies.use_agent else None)
    return sha256(repr((__version__, model, writer.api_base, writer.voice, _jail_code())))


@functools.cache
def _jail_code() -> str:
    """With its prompts, rules and templates."""
    packages = sorted({"handoff", "nightdesk.core", *(code for row in PROCESSES for code in row.code)})
    paths = [path for package in packages for path in sorted(jail.folder_of(package).rglob("*.*"))]
    files = [path for path in paths if "__pycache__" not in path.parts and path.is_file()]
    return sha256(" ".join(sha256(path.read_bytes()) for path in files))


def record_drill(desk: Desk, passed: bool) -> None:
    desk_state.update(desk.ledger, drill=drilled_setup(desk) if passed else None)
    desk.audit("passed" if passed else "anomaly", "drill", drilled_setup(desk))


def drill_is_current(desk: Desk) -> bool:
    return desk_state.read(desk.ledger).drill == drilled_setup(desk)


def last_setback(ledger: Ledger) -> tuple[str, str]:
    """When the last rejection, anomaly or suspected injection was, and what it was."""
    row = ledger.execute(
        "SELECT at, subject, detail FROM events WHERE kind IN ('anomaly', 'setback') ORDER BY id DESC LIMIT 1"
    ).fetchone()
    return (row["at"], f"{row['subject']}: {row['detail']}") if row else ("", "")


def approvals_in_a_row(ledger: Ledger) -> int:
    """The owner's own words say nothing about the writer."""
    rows = "answers WHERE approved_by = 'owner' AND approved > ? AND kind IS NOT ?"
    return ledger.count(rows, last_setback(ledger)[0], answers.OWN_WORDS)


def why_draft_first(desk: Desk) -> str:
    """Why every answer waits for the owner. Empty while sampled review is both chosen and earned."""
    if desk.settings.replies.review_one_in == 1:
        return "replies.review_one_in is 1"
    if not drill_is_current(desk):
        return "no drill has passed for this code and model"
    if (approvals := approvals_in_a_row(desk.ledger)) < APPROVALS_NEEDED:
        setback = last_setback(desk.ledger)[1]
        since = f", since the last setback ({setback})" if setback else ""
        return f"you have approved {approvals} of the {APPROVALS_NEEDED} drafts in a row that it takes{since}"
    return ""


def skips_review(desk: Desk) -> bool:
    """Drawn by lot, so that a sender cannot tell which answer the owner will read."""
    return not why_draft_first(desk) and secrets.randbelow(desk.settings.replies.review_one_in) > 0

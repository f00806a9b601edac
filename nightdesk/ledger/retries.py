"""Work that failed on its last try, and when it is tried again."""

from datetime import datetime

from handoff.record import Part
from nightdesk.ledger import Ledger


class Failure(Part):
    work: str
    failures: int = 0
    due: datetime | None = None
    setup: str | None = None
    """The settings, denylist and secrets with which it failed."""
    stop: str | None = None
    """What stopped it, for `status`."""


def find(ledger: Ledger, work: str) -> Failure | None:
    row = ledger.execute("SELECT * FROM retries WHERE work = ?", (work,)).fetchone()
    return Failure(**row) if row else None


def note(ledger: Ledger, work: str, **columns: object) -> None:
    with ledger.transaction():
        ledger.change("INSERT OR IGNORE INTO retries (work) VALUES (?)", work)
        ledger.update("retries", {"work": work}, **columns)


def clear(ledger: Ledger, work: str) -> None:
    if find(ledger, work):
        ledger.change("DELETE FROM retries WHERE work = ?", work)


def stops(ledger: Ledger) -> dict[str, str]:
    return dict(ledger.execute("SELECT work, stop FROM retries WHERE stop NOT NULL").fetchall())

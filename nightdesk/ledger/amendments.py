"""Corrections and strikes of published entries, from the owner's order to the live page."""

from typing import Literal

from pydantic import Json

from handoff.record import Part
from handoff.records.amendments import Correction, Strike
from nightdesk.ledger import Ledger, issues, lifecycle

State = Literal["ordered", "applied", "seen", "refused"]

NEXT: dict[State, set[State]] = {
    "ordered": {"applied", "refused"},  # Only a correction can be refused.
    "applied": {"seen"},  # A strike is followed up until the old page is seen to be gone.
    "seen": set(),
    "refused": set(),
}
STRIKABLE: tuple[issues.State, ...] = ("deploying", *issues.PUBLISHED, "hiding", "hidden")


class Amendment(Part):
    id: int
    slug: str
    kind: Literal["correction", "strike"]
    state: State
    change: Json[Correction | Strike]
    replaces: str | None = None
    """The hash that its entry had before it."""


_TABLE = lifecycle.Table("amendments", "id", Amendment, NEXT)
get, state = _TABLE.get, _TABLE.state


def add(ledger: Ledger, slug: str, change: Correction | Strike) -> None:
    """The same order given twice counts once."""
    kind = "strike" if isinstance(change, Strike) else "correction"
    with ledger.transaction():
        earlier = _TABLE.select(ledger, "slug = ?", slug)
        if not earlier or earlier[-1].state == "refused" or earlier[-1].change != change:
            ledger.insert("amendments", slug=slug, kind=kind, state="ordered", change=change)


def move(ledger: Ledger, amendment: Amendment, to: State, **columns: object) -> None:
    lifecycle.move(ledger, "amendments", {"id": amendment.id}, NEXT, to, **columns)


def corrections_to_add(ledger: Ledger) -> list[Amendment]:
    return _select(ledger, "kind = 'correction' AND state = 'ordered'", issues.PUBLISHED)


def strikes_under_way(ledger: Ledger) -> list[Amendment]:
    return _select(ledger, "kind = 'strike' AND state IN ('ordered', 'applied')", STRIKABLE)


def still_holding_struck(ledger: Ledger) -> set[str]:
    """The entries that a strike has not yet been applied to. Nothing may be made from them."""
    return set(ledger.column("SELECT slug FROM amendments WHERE kind = 'strike' AND state = 'ordered'"))


def former_hashes(ledger: Ledger, slug: str) -> set[str]:
    return set(ledger.column("SELECT replaces FROM amendments WHERE slug = ? AND replaces NOT NULL", slug))


def _select(ledger: Ledger, where: str, states: tuple[issues.State, ...]) -> list[Amendment]:
    return [each for each in _TABLE.select(ledger, where) if issues.state(ledger, each.slug) in states]

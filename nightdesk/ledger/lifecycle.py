"""A lifecycle is a table of the states that may follow each state. Any other move is a bug, and raises."""

from collections.abc import Mapping, Set
from typing import TypeVar

from nightdesk.ledger import Ledger

S = TypeVar("S", bound=str)


class IllegalMove(Exception):
    """Not a `Stop`, so that no run takes it for a passing fault and goes on."""


def check(table: Mapping[S, Set[S]], what: object, current: S | None, to: S) -> None:
    if current is None or to not in table[current]:
        raise IllegalMove(f"{what} cannot go from {current} to {to}")


def move(
    ledger: Ledger, table: str, key: Mapping[str, object], moves: Mapping[S, Set[S]], to: S, **columns: object
) -> None:
    """Set the `state`, and any other columns, of the row that one column's value names."""
    ((column, name),) = key.items()
    with ledger.transaction():
        current = ledger.value(f"SELECT state FROM {table} WHERE {column} = ?", name)
        check(moves, f"{name} in {table}", current, to)
        ledger.update(table, key, state=to, **columns)

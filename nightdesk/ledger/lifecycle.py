"""A lifecycle is a table of the states that may follow each state. Any other move is a bug, and raises."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Generic, TypeVar

from nightdesk.ledger import Ledger, now

Row = TypeVar("Row")
S = TypeVar("S", bound=str)
Why = TypeVar("Why", bound=str)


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


def among(*states: str) -> str:
    return f"state IN ({', '.join(map(repr, states))})"


@dataclass(frozen=True)
class Table(Generic[Row, S]):
    """Reads rows that have a `state`. A column that is NULL takes the row's default."""

    name: str
    key: str
    row: Callable[..., Row]
    moves: Mapping[S, Set[S]]
    columns: str = "*"

    def select(self, ledger: Ledger, where: str = "true", *values: object) -> list[Row]:
        """In the order of their keys."""
        query = f"SELECT {self.columns} FROM {self.name} WHERE {where} ORDER BY {self.key}"
        rows = map(dict, ledger.execute(query, values))
        return [self.row(**{name: each for name, each in row.items() if each is not None}) for row in rows]

    def find(self, ledger: Ledger, key: str | int) -> Row | None:
        return next(iter(self.select(ledger, f"{self.key} = ?", key)), None)

    def get(self, ledger: Ledger, key: str | int) -> Row:
        """For a row that is known to be there."""
        return self.select(ledger, f"{self.key} = ?", key)[0]

    def state(self, ledger: Ledger, key: str | int) -> S | None:
        return ledger.value(f"SELECT state FROM {self.name} WHERE {self.key} = ?", key) or None

    def in_states(self, ledger: Ledger, *states: S) -> list[Row]:
        return self.select(ledger, among(*states))

    def note(self, ledger: Ledger, key: str | int, **columns: object) -> None:
        ledger.update(self.name, {self.key: key}, **columns)


class Explained(Table[Row, S], Generic[Row, S, Why]):
    """A table that keeps the time and the reason of each row's last move."""

    def move(
        self, ledger: Ledger, key: str | int, to: S, why: Why | None = None, detail: str = "", **more: object
    ) -> None:
        more |= {"changed": now(), "reason": why, "detail": detail}
        move(ledger, self.name, {self.key: key}, self.moves, to, **more)

    def advance(
        self, ledger: Ledger, row: Row, to: S, why: Why | None = None, detail: str = "", **more: object
    ) -> bool:
        """Move a row that was read earlier. False if the owner has changed its state or its text since."""
        key = getattr(row, self.key)
        with ledger.transaction():
            current = self.get(ledger, key)
            if any(getattr(current, name, None) != getattr(row, name, None) for name in ("state", "sha256")):
                return False
            self.move(ledger, key, to, why, detail, **more)
            return True

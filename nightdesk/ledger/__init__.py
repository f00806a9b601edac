"""The one SQLite file. Only the conductor opens it, and every step commits before its effect.

Format N is the scripts in `formats/1` to `formats/N`, run in order. Each table has a module beside this one.
"""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, cast

from handoff.errors import Misconfigured
from handoff.record import Part

FORMATS = Path(__file__).with_name("formats")


def now() -> datetime:
    """The conductor's one clock."""
    return datetime.now(UTC)


def stamp(moment: datetime | None = None) -> str:
    """A time as the ledger stores it, in which text order is time order."""
    return (moment or now()).astimezone(UTC).isoformat(timespec="microseconds")


sqlite3.register_adapter(datetime, stamp)
sqlite3.register_adapter(date, date.isoformat)


class Ledger(sqlite3.Connection):
    """A statement outside `transaction` commits by itself. A time or date can be given as it is."""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. A transaction inside another joins it."""
        if self.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.commit()
        except BaseException:
            self.rollback()
            raise

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Inside a transaction: a part that is undone by itself if it raises."""
        self.execute("SAVEPOINT part")
        try:
            yield
        except BaseException:
            if self.in_transaction:
                self.execute("ROLLBACK TO part")
            raise
        finally:
            if self.in_transaction:
                self.execute("RELEASE part")

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(query, values)]

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(query, *values)), None)

    def count(self, rows: str, *values: object) -> int:
        """`rows` is what follows FROM."""
        return int(self.value(f"SELECT count(*) FROM {rows}", *values))

    def has(self, rows: str, *values: object) -> bool:
        return bool(self.value(f"SELECT EXISTS (SELECT 1 FROM {rows})", *values))

    def change(self, statement: str, *values: object) -> int:
        """Returns how many rows it changed."""
        return self.execute(statement, [*map(_stored, values)]).rowcount

    def change_each(self, statement: str, rows: Iterable[Sequence[object]]) -> int:
        """All or nothing."""
        with self.transaction():
            return self.executemany(statement, rows).rowcount

    def insert(self, table: str, **columns: object) -> int:
        """Returns the new row's id."""
        query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.execute(query, [*map(_stored, columns.values())]).lastrowid or 0

    def update(self, table: str, key: Mapping[str, object], **columns: object) -> None:
        """Set columns of the row that `key` names."""
        names, where = (", ".join(f"{name} = ?" for name in columns), "".join(f" AND {n} = ?" for n in key))
        self.change(f"UPDATE {table} SET {names} WHERE true{where}", *columns.values(), *key.values())

    def recall(self, name: str) -> str | None:
        """A cursor, or something else that only saves work. No lifecycle keeps its state here."""
        return cast(str | None, self.value("SELECT value FROM memory WHERE name = ?", name))

    def remember(self, name: str, value: str | None) -> None:
        if value is None:
            self.change("DELETE FROM memory WHERE name = ?", name)
        else:
            self.change("REPLACE INTO memory VALUES (?, ?)", name, value)


def _stored(value: object) -> object:
    return value.model_dump_json() if isinstance(value, Part) else value


def connect(path: Path) -> Ledger:
    """A lost ledger must not pass as a new one, which would deploy an archive without its earlier issues."""
    if not path.exists():
        if any(path.parent.glob("issues/*.json")):
            raise Misconfigured(
                f"{path} is missing, but the home holds issues. Restore a backup. "
                "To start again with an empty archive, move issues/ and site/ away."
            )
        # It appears whole, so that an empty file is always a damaged one.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            new = Path(folder, path.name)
            new.touch(mode=0o600)
            _open(new).close()
            with suppress(FileExistsError):  # Another run made it first.
                path.hardlink_to(new)
    if not path.stat().st_size:
        raise Misconfigured(f"{path} is empty. Restore a backup, or delete it if this home is new.")
    return _open(path)


def _open(path: Path) -> Ledger:
    ledger = sqlite3.connect(path, factory=Ledger, isolation_level=None, timeout=30)
    ledger.row_factory = sqlite3.Row
    try:
        # secure_delete: a forgotten reader must not linger in free pages.
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            ledger.execute(f"PRAGMA {pragma}")
        _migrate(ledger, path)
    except BaseException:
        ledger.close()
        raise
    return ledger


def _migrate(ledger: Ledger, path: Path) -> None:
    found, newest = ledger.value("PRAGMA user_version"), max(int(each.name) for each in FORMATS.iterdir())
    if found > newest:
        raise Misconfigured(
            f"{path} is in format {found}, and this Nightdesk reads up to {newest}: upgrade Nightdesk"
        )
    if found < newest:
        with ledger.transaction():  # Another run may have migrated it meanwhile, so it is asked again.
            for number in range(ledger.value("PRAGMA user_version") + 1, newest + 1):
                for script in sorted((FORMATS / str(number)).glob("*.sql")):
                    # executescript would commit, and a migration must be all or nothing.
                    for statement in script.read_text().split(";\n"):
                        ledger.execute(statement)
            ledger.execute(f"PRAGMA user_version = {newest}")

"""Copies the sessions that went on into a day, from the tables that hold dialogue and from no other."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from handoff.authority import place
from handoff.record import Done
from handoff.records.database import DatabaseCopy

LAYOUTS = {"session": ("message", "part"), "session_v2": ("session_message",)}
"""OpenCode 1 and 2: the table of sessions, and the tables of their rows. An upgraded database has both."""
KNOWN = {table for sessions, rows in LAYOUTS.items() for table in (sessions, *rows)}
LATEST_MILLISECONDS = 90 * 24 * 3600 * 1000


def copy(request: DatabaseCopy) -> Done:
    """A database that cannot be read leaves a copy with no tables, which the read jail reports."""
    with closing(sqlite3.connect((place("copy") / request.name).as_uri(), uri=True)) as database:
        database.execute("PRAGMA user_version = 1")  # Otherwise the file would stay empty.
        with suppress(sqlite3.Error):
            _attach(database, place("database/db"))
            database.execute("BEGIN")  # One snapshot, however long OpenCode goes on writing.
            _copy(database, request)
            database.commit()
    return Done()


def _attach(database: sqlite3.Connection, path: Path) -> None:
    """Open a write-ahead-log database without writing beside it: sqlite.org/wal.html, sections 5 and 8."""
    options = "mode=ro"
    if not Path(f"{path}-wal").exists():
        options = "immutable=1"
    elif not Path(f"{path}-shm").exists():  # A copy with no index of its log: exclusive mode builds one.
        options = "mode=ro&vfs=unix-none"
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("ATTACH ? AS source", (f"{path.as_uri()}?{options}",))


def _copy(database: sqlite3.Connection, request: DatabaseCopy) -> None:
    # By table: how many of the two columns it has that mark a dated row of a session.
    tables = dict(
        database.execute(
            """SELECT t.name, sum(c.name IN ('session_id', 'time_created'))
               FROM source.sqlite_master t, pragma_table_info(t.name, 'source') c
               WHERE t.type = 'table' AND t.rootpage GROUP BY 1"""
        )
    )
    since = request.since.timestamp() * 1000 if request.since else None
    for sessions, rows in LAYOUTS.items():
        if tables.keys() >= {sessions, *rows}:
            latest = f"(SELECT max(time_created) FROM source.{rows[0]}) - {LATEST_MILLISECONDS}"
            database.execute(
                f"""CREATE TABLE {sessions} AS SELECT * FROM source.{sessions}
                    WHERE coalesce(parent_id, '') = '' AND id IN
                    (SELECT session_id FROM source.{rows[0]} WHERE time_created >= coalesce(?, {latest}))""",
                (since,),
            )
            for table in rows:
                database.execute(
                    f"""CREATE TABLE {table} AS SELECT * FROM source.{table}
                        WHERE session_id IN (SELECT id FROM main.{sessions})"""
                )
                database.execute(f"CREATE INDEX main.{table}_of_session ON {table} (session_id)")
    if tables.keys() >= {"event", "session", *LAYOUTS["session"]}:
        # Undone prompts are left only here. The log can run to gigabytes, so take little else.
        database.execute(
            """CREATE TABLE event AS SELECT aggregate_id, data FROM source.event WHERE aggregate_id IN
                   (SELECT aggregate_id FROM source.event
                    WHERE aggregate_id IN (SELECT id FROM main.session) AND type = 'message.removed.1')
               AND type = 'message.part.updated.1' AND instr(data, '"type":"text"')"""
        )
    # The next layout will show as new rows in other tables. Only their number is passed on.
    others = [
        name for name, marks in tables.items() if marks == 2 and name not in KNOWN and name.isidentifier()
    ]
    count = 'SELECT count(*) FROM source."{}" WHERE time_created >= ?'
    unread = sum(database.execute(count.format(name), (since,)).fetchone()[0] for name in others)
    database.execute("CREATE TABLE unread AS SELECT ? AS records", (unread,))

"""What the owner has been told, and on which channels a notice is still owed."""

import sqlite3
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Literal

from handoff import record
from handoff.records.notice import FormattedNotice, Notice
from nightdesk import ledger as clock
from nightdesk.ledger import Ledger, deliveries, stamp

Channel = Literal["email", "push"]

BACK_OFF = tuple(timedelta(minutes=minutes) for minutes in (0, 0, 1, 5, 15, 60))
"""The wait after so many tries. The last repeats for as long as the notice is kept."""

MAILING = "notice:"


def add(ledger: Ledger, notice: Notice, channels: Collection[Channel]) -> bool:
    """With no channel, the owner reads the terminal, where a notice is as soon as it is added."""
    about = notice.model_dump(include={"key", "subject", "bound"}) | {"asks": bool(notice.actions)}
    with ledger.transaction():
        if ledger.has("notices WHERE key = ?", notice.key):
            return False
        arrived = None if channels else stamp()
        added = ledger.insert("notices", **about, told=stamp(), arrived=arrived, notice=record.encode(notice))
        for channel in channels:
            ledger.insert("notices_owed", notice=added, channel=channel, tried=stamp())
        return True


def find(ledger: Ledger, notice: int) -> sqlite3.Row:
    row: sqlite3.Row = ledger.execute("SELECT * FROM notices WHERE id = ?", (notice,)).fetchone()
    return row


def withheld(ledger: Ledger, since: datetime) -> list[Notice]:
    """The notices for which fixed text went out. They are for the owner's own terminal."""
    query = "SELECT notice FROM notices WHERE notice NOT NULL AND told > ? AND withheld ORDER BY told"
    return [record.decode(Notice, each) for each in ledger.column(query, since)]


def count_told(ledger: Ledger, key_ending: str, since: datetime) -> int:
    rows = "notices WHERE notice NOT NULL AND told BETWEEN ? AND ? AND key LIKE ?"
    return ledger.count(rows, since, stamp(), f"%{key_ending}")


def undelivered(ledger: Ledger) -> dict[Channel, int]:
    """How many each channel has failed to carry so far."""
    query = (
        "SELECT channel, count(*) FROM"
        f" (SELECT channel, '{MAILING}' || notice FROM notices_owed WHERE tries"
        " UNION SELECT 'email', mailing FROM deliveries"
        f" WHERE state = 'queued' AND deferrals AND mailing GLOB '{MAILING}*') GROUP BY channel"
    )
    return dict(ledger.execute(query).fetchall())


def set_formatted(ledger: Ledger, notice: int, formatted: FormattedNotice, is_withheld: bool) -> None:
    query = "UPDATE notices SET formatted = ?, withheld = ? WHERE id = ? AND notice NOT NULL"
    ledger.change(query, record.encode(formatted), is_withheld, notice)


def due(ledger: Ledger, channel: Channel) -> list[int]:
    def is_due(row: sqlite3.Row) -> bool:
        waited = clock.now() - datetime.fromisoformat(row["tried"])
        return not timedelta(0) <= waited < BACK_OFF[min(row["tries"], len(BACK_OFF) - 1)]

    rows = ledger.execute("SELECT * FROM notices_owed WHERE channel = ? ORDER BY notice", (channel,))
    return [row["notice"] for row in rows if is_due(row)]


def is_owed(ledger: Ledger, notice: int, channel: Channel) -> bool:
    return ledger.has("notices_owed WHERE notice = ? AND channel = ?", notice, channel)


def put_off(ledger: Ledger, notices: Iterable[int], channel: Channel) -> None:
    query = "UPDATE notices_owed SET tries = tries + 1, tried = ? WHERE notice = ? AND channel = ?"
    ledger.change_each(query, ((stamp(), notice, channel) for notice in notices))


def settle(ledger: Ledger, notice: int, channel: Channel, arrived: bool) -> None:
    with ledger.transaction():
        ledger.change("DELETE FROM notices_owed WHERE notice = ? AND channel = ?", notice, channel)
        if arrived:
            ledger.change("UPDATE notices SET arrived = ? WHERE id = ? AND arrived IS NULL", stamp(), notice)


def any_on_its_way(ledger: Ledger, since: datetime) -> bool:
    rows = "notices WHERE notice NOT NULL AND told > ? AND state = 'open' AND arrived IS NULL"
    return ledger.has(rows, since)


def owe_queued_mail(ledger: Ledger) -> None:
    """Take up each notice whose email is due again: the server deferred it, or the owner said to resend."""
    query = "INSERT OR IGNORE INTO notices_owed (notice, channel, tried) VALUES (?, 'email', ?)"
    for mailing in deliveries.due_mailings(ledger, MAILING):
        ledger.change(query, int(mailing.removeprefix(MAILING)), stamp())


def close(ledger: Ledger, notice: int, state: Literal["used", "revoked"]) -> None:
    """Its tokens are dead from here on, and a question that is settled need not be delivered."""
    with ledger.transaction():
        ledger.change("UPDATE notices SET state = ? WHERE id = ? AND state = 'open'", state, notice)
        ledger.change("DELETE FROM notices_owed WHERE notice = ?", notice)
        deliveries.cancel(ledger, f"{MAILING}{notice}")


def revoke(ledger: Ledger, subject: str) -> None:
    _revoke(ledger, "subject = ? AND asks", subject)


def drop_undelivered(ledger: Ledger, key: str | None) -> None:
    """For a notice that a newer one replaces, so that the owner does not get both."""
    _revoke(ledger, "key = ? AND arrived IS NULL", key)


def revoke_all(ledger: Ledger) -> None:
    """For a ledger from a backup, which cannot know which of its tokens were used since."""
    _revoke(ledger, "state = 'open' AND asks")


def forget(ledger: Ledger, subject: str) -> None:
    """Erase the text of every notice about `subject`. Their keys stay, so nothing is told twice."""
    _erase(ledger, "subject = ?", subject)


def expire(ledger: Ledger, before: datetime) -> None:
    _erase(ledger, "told < ?", before)


def _revoke(ledger: Ledger, where: str, *values: object) -> None:
    with ledger.transaction():
        for notice in ledger.column(f"SELECT id FROM notices WHERE {where}", *values):
            close(ledger, notice, "revoked")


def _erase(ledger: Ledger, where: str, value: object) -> None:
    for notice in ledger.column(f"SELECT id FROM notices WHERE notice IS NOT NULL AND {where}", value):
        with ledger.transaction():
            close(ledger, notice, "revoked")
            deliveries.forget_message(ledger, f"{MAILING}{notice}")
            ledger.update("notices", {"id": notice}, notice=None, formatted=None)

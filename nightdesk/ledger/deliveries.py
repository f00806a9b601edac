"""The life of one message to one recipient. A mailing is a sealed message and its deliveries."""

import secrets
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal

from handoff.reasons import Reason, reason
from handoff.record import Part
from handoff.records.mail import Kind, Sealed
from nightdesk import ledger as clock
from nightdesk.ledger import Ledger, lifecycle, stamp

State = Literal["queued", "sending", "sent", "failed", "unknown", "cancelled", "dismissed"]

NEXT: dict[State, set[State]] = {
    "queued": {"sending", "cancelled", "failed"},  # Failed: a refusal in doubt has proved true.
    "sending": {"sent", "queued", "failed", "unknown"},  # Committed before the server hears of it.
    "sent": set(),
    "failed": {"queued", "dismissed"},  # Only on the owner's word.
    "unknown": {"queued", "dismissed"},  # Likewise.
    "cancelled": set(),
    "dismissed": set(),
}

BACK_OFF = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 15, 30, 60, *[120] * 35))
"""The wait after each deferral, three days in all. One more, and the delivery has failed."""

# A time further off than any wait was set by a clock that has since jumped back.
DUE = "state = 'queued' AND (due <= ? OR due > ?)"


class DeliveryRow(Part):
    id: int
    mailing: str
    address: str
    token: str
    state: State
    changed: datetime
    deferrals: int
    code: str
    numbers: str

    @property
    def reason(self) -> Reason | None:
        """Why it is not sent, if it was tried; or that it bounced."""
        return reason(self.code, *map(int, self.numbers.split())) if self.code else None


_COLUMNS = "id, mailing, address, token, state, changed, deferrals, reason AS code, numbers"
_TABLE = lifecycle.Table("deliveries", "id", DeliveryRow, NEXT, _COLUMNS)
find, in_state = _TABLE.find, _TABLE.in_states


def add(ledger: Ledger, mailing: str, sealed: Sealed, addresses: Iterable[str]) -> int:
    """Returns how many are new. All who still wait get this text, since an issue can be amended meanwhile."""
    into = "INSERT OR IGNORE INTO deliveries (mailing, address, token, changed, state)"
    rows = ((mailing, address, secrets.token_hex(16), stamp()) for address in addresses)
    with ledger.transaction():
        ledger.change("INSERT OR IGNORE INTO mailings VALUES (?, ?, '', NULL)", mailing, sealed.kind)
        ledger.update("mailings", {"name": mailing}, sha256=sealed.sha256, message=sealed.message)
        return ledger.change_each(f"{into} VALUES (?, ?, ?, ?, 'queued')", rows)


def sealed(ledger: Ledger, mailing: str) -> Sealed | None:
    query = "SELECT kind, sha256, message FROM mailings WHERE name = ? AND message NOT NULL"
    return next((Sealed(**row) for row in ledger.execute(query, (mailing,)).fetchall()), None)


def by_tokens(ledger: Ledger, tokens: Iterable[str]) -> list[DeliveryRow]:
    """The deliveries that these reply addresses or Message-IDs of ours belong to, in the same order."""
    return [row for token in tokens for row in _TABLE.select(ledger, "token = ?", token)]


def gone_since(ledger: Ledger, moment: datetime) -> int:
    rows = "deliveries WHERE state IN ('sent', 'unknown') AND changed BETWEEN ? AND ?"
    return ledger.count(rows, moment, stamp())


def is_overtaken(ledger: Ledger, row: DeliveryRow, other_than: str) -> bool:
    """Whether another mailing has reached anybody since this delivery was last tried."""
    rows = "deliveries WHERE state = 'sent' AND changed BETWEEN ? AND ? AND mailing != ? AND address != ?"
    return ledger.has(rows, row.changed, stamp(), row.mailing, other_than)


def last_tried(ledger: Ledger, mailing: str) -> str:
    return ledger.value("SELECT max(changed) FROM deliveries WHERE mailing = ?", mailing) or ""


def counts(ledger: Ledger, mailing: str) -> Counter[State]:
    rows = ledger.execute("SELECT state, count(*) FROM deliveries WHERE mailing = ? GROUP BY 1", (mailing,))
    return Counter(dict(rows.fetchall()))


def last_reason(ledger: Ledger, mailing: str) -> str:
    """Why the mailing's latest delivery was not sent, if it was tried and was not."""
    latest = "id = (SELECT id FROM deliveries WHERE mailing = ? ORDER BY changed DESC)"
    return "".join(str(row.reason or "") for row in _TABLE.select(ledger, latest, mailing))


def due(ledger: Ledger, mailing: str) -> list[int]:
    """Readers who have gone longest without mail come first, so that a quota never cuts off the same ones.

    Deliveries that were tried before come last, so that one which stops a run does not stop the next.
    """
    query = (
        f"SELECT id FROM deliveries AS this WHERE mailing = ? AND {DUE}"
        " ORDER BY CASE WHEN reason != '' THEN changed END,"
        " (SELECT max(changed) FROM deliveries WHERE address = this.address AND state = 'sent'), id"
    )
    return ledger.column(query, mailing, *_times())


def due_mailings(ledger: Ledger, prefix: str = "") -> list[str]:
    query = f"SELECT DISTINCT mailing FROM deliveries WHERE mailing GLOB ? AND {DUE}"
    return ledger.column(query, f"{prefix}*", *_times())


def move(ledger: Ledger, delivery: int, to: State, why: Reason | None = None) -> None:
    """A delivery that was erased meanwhile, with its reader, is let be."""
    if not _move(ledger, to, why, "id = ?", delivery) and (row := find(ledger, delivery)):
        lifecycle.check(NEXT, f"delivery {delivery}", row.state, to)


def defer(ledger: Ledger, delivery: int, why: Reason | None) -> None:
    row = find(ledger, delivery)
    if row and row.deferrals < len(BACK_OFF):
        move(ledger, delivery, "queued", why)
        _TABLE.note(ledger, delivery, deferrals=row.deferrals + 1, due=clock.now() + BACK_OFF[row.deferrals])
    else:
        move(ledger, delivery, "failed", why)


def note_bounce(ledger: Ledger, row: DeliveryRow) -> list[str]:
    """Returns every address from which this mailing has bounced."""
    _TABLE.note(ledger, row.id, reason="send.bounced", numbers="")
    query = "SELECT address FROM deliveries WHERE mailing = ? AND reason = 'send.bounced'"
    return ledger.column(query, row.mailing)


def cancel(ledger: Ledger, mailing: str) -> int:
    return _move(ledger, "cancelled", None, "mailing = ?", mailing)


def abandon(ledger: Ledger, kind: Kind) -> int:
    """What is still `sending` has an unknown outcome. Only for whoever holds that kind's lock."""
    of_kind = "(SELECT kind FROM mailings WHERE name = mailing) = ?"
    return _move(ledger, "unknown", reason("send.run_ended"), of_kind, kind)


def resend(ledger: Ledger, delivery: int) -> bool:
    """Queue an unknown or failed delivery again. It keeps its Message-ID, so clients can merge two copies."""
    with ledger.transaction():
        row = find(ledger, delivery)
        if row is None or row.state not in ("unknown", "failed") or not sealed(ledger, row.mailing):
            return False
        _TABLE.note(ledger, delivery, deferrals=0, due="")
        move(ledger, delivery, "queued")
        return True


def dismiss(ledger: Ledger, delivery: int) -> bool:
    """False unless it is unknown or failed."""
    return bool(_move(ledger, "dismissed", None, "id = ?", delivery))


def forget_message(ledger: Ledger, mailing: str) -> None:
    """Erase a mailing's text, which cancels what is unsent. Its tokens still name it."""
    with ledger.transaction():
        cancel(ledger, mailing)
        ledger.update("mailings", {"name": mailing}, message=None)


def forget_address(ledger: Ledger, address: str) -> None:
    """Erase every delivery to an address, and the text of what was written to it alone.

    Of an issue that was sent, a nameless row stays, since that email cannot be recalled.
    """
    theirs = "kind IN ('answer', 'notice') AND name IN (SELECT mailing FROM deliveries WHERE address = ?)"
    with ledger.transaction():
        ledger.change(f"UPDATE mailings SET message = NULL WHERE {theirs}", address)
        ledger.change(
            "UPDATE deliveries SET address = id, token = hex(randomblob(16)), reason = '', numbers = ''"
            " WHERE address = ? AND state = 'sent'"
            " AND (SELECT kind FROM mailings WHERE name = mailing) = 'issue'",
            address,
        )
        ledger.change("DELETE FROM deliveries WHERE address = ?", address)


def _move(ledger: Ledger, to: State, why: Reason | None, where: str, value: str | int) -> int:
    """Move those of the chosen rows that the table lets move."""
    code, numbers = (why.code, " ".join(map(str, why.numbers))) if why else ("", "")
    may_move = lifecycle.among(*(state for state in NEXT if to in NEXT[state]))
    update = "UPDATE deliveries SET state = ?, reason = ?, numbers = ?, changed = ?"
    return ledger.change(f"{update} WHERE {where} AND {may_move}", to, code, numbers, stamp(), value)


def _times() -> tuple[datetime, datetime]:
    """The two values for `DUE`."""
    return (now := clock.now()), now + BACK_OFF[-1]

"""What the owner said to keep quiet. It is held until they lift it."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple

from handoff import record
from handoff.records.harvest import EMBARGO_DAYS, Embargo
from nightdesk.ledger import Ledger, now

State = Literal["held", "lifted", "lapsed"]
"""Only one of format 1, which lasted a week, can have lapsed."""


class StoredEmbargo(NamedTuple):
    number: int
    day: date
    embargo: Embargo


def in_state(ledger: Ledger, state: State) -> list[StoredEmbargo]:
    """Format 1 kept a row for each day of a session, under the session's own id. The last stands for all."""
    found = {}
    query = "SELECT rowid, day, embargo FROM embargoes WHERE state = ? ORDER BY rowid"
    for row in ledger.execute(query, (state,)):
        day, embargo = date.fromisoformat(row["day"]), record.decode(Embargo, row["embargo"])
        if embargo.at is None:
            # By then its day had ended in every zone.
            at = datetime.combine(day + timedelta(days=2), time.min, UTC)
            session = record.sha256(embargo.conversation)[:16]
            embargo = embargo.model_copy(update={"at": at, "conversation": session})
        found[embargo.conversation, embargo.project] = StoredEmbargo(row["rowid"], day, embargo)
    return list(found.values())


def on(ledger: Ledger, day: date) -> tuple[tuple[Embargo, ...], dict[str, datetime]]:
    """Those that hold for a day, and by session the time up to which a remark no longer counts.

    One that has lapsed still holds for the days of its own week, which may yet have to be written.
    """
    lifted = [each.embargo for each in in_state(ledger, "lifted")]
    held, ended = [each.embargo for each in in_state(ledger, "held")], list(lifted)
    for each in in_state(ledger, "lapsed"):
        is_lifted = any(other.conversation == each.embargo.conversation for other in lifted)
        (ended if is_lifted or (day - each.day).days > EMBARGO_DAYS else held).append(each.embargo)
    times = sorted((each.at, each.conversation) for each in ended)
    return tuple(held), {session: at for at, session in times if at}


def hold(ledger: Ledger, day: date, declared: Iterable[Embargo]) -> None:
    """A session has one in each project, however many days it runs over."""
    with ledger.transaction():
        held = {_session(each): each.number for each in in_state(ledger, "held")}
        for each in declared:
            row = (held.get((each.conversation, each.project)), day, record.encode(each))
            ledger.execute("REPLACE INTO embargoes (rowid, day, embargo) VALUES (?, ?, ?)", row)


def lift(ledger: Ledger, held: StoredEmbargo) -> None:
    """Its remark stays in the transcript, so the time of the lifting is kept in place of the remark's."""
    lifted = record.encode(held.embargo.model_copy(update={"at": now()}))
    with ledger.transaction():
        while own := [each for each in in_state(ledger, "held") if _session(each) == _session(held)]:
            ledger.update("embargoes", {"rowid": own[0].number}, state="lifted", embargo=lifted)


def _session(stored: StoredEmbargo) -> tuple[str, str]:
    return stored.embargo.conversation, stored.embargo.project

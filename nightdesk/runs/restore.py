"""Notices a home that was put back from a backup, whose ledger has forgotten mail that went out.

The ledger counts its mailings, and the orders that stop one. A copy of that count lies outside the home. A
ledger that is behind its copy has gone back in time. On a new machine there is no copy, so the ledger also
remembers which file it is: another file with no copy of its count may have missed anything.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from handoff.record import sha256, write_bytes
from nightdesk.core.desk import Desk
from nightdesk.core.home import shared_cache
from nightdesk.ledger import Ledger, answers, approvals, deliveries, desk_state, now, stamp
from nightdesk.ledger.notices import revoke_all
from nightdesk.owner import notices

EXPLANATION = """\
This home seems to have been restored from a backup, or copied, so it may have forgotten mail that it sent. \
It is on hold.
Earlier days are published or mailed only when you approve them, and a draft may be for a question that \
was answered already. Repeat any kill, strike or correction, and any removal of a reader, that you \
made since the backup, then resume."""


@contextmanager
def counted(desk: Desk) -> Iterator[None]:
    """Around sending. It counts afterwards too, for a backup that was taken meanwhile."""
    count(desk)
    try:
        yield
    finally:
        count(desk)


def count(desk: Desk) -> None:
    """After something that a restore must not undo unseen, such as a kill."""
    assert not desk.ledger.in_transaction, "the copy must never be ahead of the ledger"
    check(desk)
    with desk.ledger.transaction():
        state = desk_state.read(desk.ledger)
        desk_state.update(desk.ledger, acts=state.acts + 1)
    write_bytes(f"{state.name} {state.acts + 1}".encode(), _copy(desk))


def check(desk: Desk) -> None:
    """Call it before anything is published or sent."""
    ledger = desk.ledger
    with ledger.transaction():
        if not _went_back(desk):
            return
        desk_state.update(ledger, restored=now(), held=now(), held_until=None)
        approvals.doubt_all(ledger)
        revoke_all(ledger)
        for mailing in {row.mailing for row in deliveries.in_state(ledger, "queued")}:
            if not mailing.startswith("issue:"):
                deliveries.cancel(ledger, mailing)
        for row in answers.in_states(ledger, "approved"):
            answers.move(ledger, row.id, "staged", "restored")
        desk.audit("anomaly", "home", "restored from a backup")
        notices.about_hold(desk, f"restored {stamp()}", "This home was restored from a backup", EXPLANATION)


def restored_since(ledger: Ledger, moment: datetime) -> bool:
    restored = desk_state.read(ledger).restored
    return restored is not None and restored >= moment


def forget(desk: Desk) -> None:
    """For a home that is about to be deleted."""
    _copy(desk).unlink(missing_ok=True)


def _went_back(desk: Desk) -> bool:
    """True once for each restore."""
    state, inode = desk_state.read(desk.ledger), str(desk.home.ledger.stat().st_ino)
    if state.inode != inode:
        desk_state.update(desk.ledger, inode=inode)
    outside_name, outside = "", "0"
    with suppress(FileNotFoundError, ValueError):
        outside_name, outside = _copy(desk).read_text().split()
    if outside_name != state.name:
        return state.inode not in (None, inode)
    if state.acts < int(outside):
        desk_state.update(desk.ledger, acts=int(outside))
    return state.acts < int(outside)


def _copy(desk: Desk) -> Path:
    return shared_cache("mailings") / sha256(os.fsencode(desk.home.root.resolve()))[:32]

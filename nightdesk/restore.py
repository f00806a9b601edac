"""Notices a home that was put back from a backup, whose ledger has forgotten mail that went out.

The ledger counts its mailings, and a copy of that count lies outside the home. A ledger that is behind its
copy has gone back in time.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from handoff.notice import Notice
from handoff.record import sha256, write_bytes
from nightdesk import notices, standing
from nightdesk.desk import Desk
from nightdesk.home import shared_cache
from nightdesk.ledger import Ledger, answers, deliveries, stamp

EXPLANATION = """\
This home is older than mail that it has sent, so it was probably restored from a backup. It is on hold.
Earlier days are published or mailed only when you approve them, and a draft may be for a question that \
was answered already. Repeat any kill, and any removal of a reader, that you made since the backup, then \
resume."""


@contextmanager
def counted(desk: Desk) -> Iterator[None]:
    """Around sending. It counts afterwards too, for a backup that was taken meanwhile."""
    _count(desk)
    try:
        yield
    finally:
        _count(desk)


def check(desk: Desk) -> None:
    """Call it before anything is published or sent."""
    outside_name, outside = "", "0"
    with suppress(FileNotFoundError):
        outside_name, outside = _copy(desk).read_text().split()
    ledger = desk.ledger
    if _mailings(ledger)[0] != outside_name:
        return
    with ledger.transaction():
        if _mailings(ledger)[1] >= int(outside):
            return
        ledger.remember("mailings", f"{outside_name} {outside}")
        ledger.remember("restored", stamp())
        ledger.execute("UPDATE issues SET mail_ordered = 0, released = 0")
        standing.set_hold(ledger, True)
        notices.revoke_all(desk)
        for mailing in {row["mailing"] for row in deliveries.in_state(ledger, "queued")}:
            if not mailing.startswith("issue:"):
                deliveries.cancel(ledger, mailing)
        for row in answers.in_states(ledger, "approved"):
            answers.move(ledger, row["id"], "staged", "it may have been sent since the backup")
        desk.audit("anomaly", "home", "restored from a backup")
        title = "This home was restored from a backup"
        notices.tell(
            desk,
            Notice(
                key=f"restored {stamp()}", title=title, body=EXPLANATION, subject="hold", actions=("resume",)
            ),
        )


def restored_since(ledger: Ledger, moment: datetime) -> bool:
    return (ledger.recall("restored") or "") >= stamp(moment)


def forget(desk: Desk) -> None:
    """For a home that is about to be deleted."""
    _copy(desk).unlink(missing_ok=True)


def _mailings(ledger: Ledger) -> tuple[str, int]:
    """The ledger's random name, since a new ledger is no backup of an old one, and its count."""
    name, count = str(ledger.recall("mailings")).split()
    return name, int(count)


def _count(desk: Desk) -> None:
    with desk.ledger.transaction():
        name, count = _mailings(desk.ledger)
        desk.ledger.remember("mailings", f"{name} {count + 1}")
    write_bytes(f"{name} {count + 1}".encode(), _copy(desk))


def _copy(desk: Desk) -> Path:
    return shared_cache("mailings") / sha256(os.fsencode(desk.home.root.resolve()))[:32]

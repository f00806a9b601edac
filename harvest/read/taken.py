"""Which turns another issue has taken. A turn is known by a hash that is the same in each copy of it."""

from collections.abc import Iterable, Iterator, Set
from zoneinfo import ZoneInfo

from handoff.day import Window
from handoff.record import sha256
from harvest.read import formats
from harvest.read.formats import aider
from harvest.read.formats.session import Session
from harvest.read.turns import Turn

SPOKEN = ("owner", "machine")
OPENING = 80
"""Characters that are hashed. The rest of a message may still have been on its way when it was first read."""


def spoken(session: Session, turns: Iterable[Turn], window: Window) -> Iterator[tuple[Turn, str]]:
    """Those in the window, with their hashes."""
    # Aider logs the time on the wall, which names another moment once the owner changes zone.
    zone = ZoneInfo(window.timezone if session.agent == formats.AGENTS[aider.__name__] else "UTC")
    for turn in turns:
        if turn.role in SPOKEN and turn.at in window:
            words = f"{turn.at.astimezone(zone).isoformat(' ', 'microseconds')[:26]} {turn.text[:OPENING]}"
            yield turn, sha256(words.encode(errors="replace"))[:12]


def mark(sessions: Iterable[Session], window: Window, taken: Set[str], is_late: bool) -> frozenset[str]:
    """Mark the window's turns that are taken, and return the hashes of the others.

    A command or an edit goes with the words before it.
    """
    free = set()
    for session in sessions:
        for turn, digest in spoken(session, (*session.turns, *session.erased), window):
            turn.is_taken = digest in taken
            free.add(digest)
        is_taken = is_late
        for turn in session.turns:
            if turn.at in window:
                turn.is_taken = is_taken = turn.is_taken if turn.role in SPOKEN else is_taken
    return frozenset(free - taken)

"""Sessions to conversations: each turn once, and only those in a listed project."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import compress, takewhile
from operator import attrgetter

from handoff.day import Window
from harvest.read.formats.session import Session
from harvest.read.projects import Projects
from harvest.read.turns import Conversation

MOMENT = timedelta(seconds=1)
IDENTITY = attrgetter("source", "at", "role", "text")
"""What a turn shares with each copy of it."""


def distinct(sessions: Iterable[Session]) -> list[Session]:
    """Join each resumed, forked or copied session to its original.

    They are joined, not trimmed, because "off the record" in the shared part covers what follows in each.
    """
    holders: dict[int, Session] = {}
    by_id: dict[str, Session] = {}
    originals = []
    joined: dict[int, Session] = {}
    for session in sorted(sessions, key=lambda each: (bool(each.parent), each.turns[0].at, len(each.turns))):
        if parent := by_id.get(session.parent):
            _drop_copy(session, parent)
        keys = list(map(hash, map(IDENTITY, session.turns)))
        original = next(filter(None, map(holders.get, keys)), parent)
        if original:
            original.turns += compress(session.turns, (key not in holders for key in keys))
            joined[id(original)] = original
            original.erased += session.erased
            original.pull_requests += session.pull_requests
            original.title = original.title or session.title
        else:
            original = session
            originals.append(session)
        holders.update(dict.fromkeys(keys, original))
        if session.id:
            by_id[session.id] = original
    for session in joined.values():
        # What was rewound in one copy of a session is still whole in an older copy.
        erased = set(map(IDENTITY, session.erased))
        kept = [turn for turn in session.turns if IDENTITY(turn) not in erased]
        session.turns = sorted(kept or session.turns, key=attrgetter("at"))
    return originals


def _drop_copy(fork: Session, parent: Session) -> None:
    """Whatever the times say, a fork that opens with its parent's words and replies has copied them."""
    pairs = zip(fork.inherited + fork.turns, parent.inherited + parent.turns, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0].text == pair[1].text, pairs)))
    if shared > max(len(fork.inherited), 1):
        del fork.turns[: shared - len(fork.inherited)]


def by_project(session: Session, projects: Projects) -> dict[str, Conversation]:
    """A conversation for each listed project that the session worked in."""
    folders = dict.fromkeys(map(attrgetter("folder"), session.turns))
    places = {folder: projects.of(folder, session.turns[0].folder) for folder in folders}
    conversations = {}
    for name in dict.fromkeys(place.project for place in places.values() if place and place.listed):
        own = {folder: place for folder, place in places.items() if place and place.project == name}
        roots = {root for place in own.values() for root in place.roots if root.strip("/")}
        whole = len(own) == len(places)  # Otherwise the title and branch may be another project's.
        outside = session.erased + [turn for turn in session.turns if turn.folder not in own]
        conversations[name] = Conversation(
            id=session.id or session.file,
            project=name,
            roots=tuple(sorted(roots, key=lambda root: (-len(root), root))),
            title=session.title if whole else "",
            branch=session.branch if whole else "",
            pull_requests=[(at, url) for at, url, folder in session.pull_requests if folder in own],
            turns=[turn for turn in session.turns if turn.folder in own],
            deleted_folders={folder for folder, place in own.items() if place.is_gone},
            elsewhere=[turn for turn in outside if turn.role == "owner"],
        )
    return conversations


def of_day(sessions: Iterable[Session], projects: Projects, *windows: Window) -> Iterator[Conversation]:
    for session in distinct(sessions):
        # What a fork inherited is its background, and never the work of the day on which it was copied.
        for turn in session.inherited:
            turn.at = min(turn.at, *(window.start - MOMENT for window in windows))
        session.turns[:0] = session.inherited
        for conversation in by_project(session, projects).values():
            if any(turn.is_of(window) for window in windows for turn in conversation.turns):
                yield conversation

"""Which project a working folder belongs to. When in doubt, it is not a listed one."""

import functools
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count

from handoff.git import remote_name
from handoff.record import sha256
from handoff.records.harvest import MAX_PATH, ListedProject, Location
from handoff.records.publication import Project
from harvest.read.formats.session import HASHED, Session

WORKTREE = re.compile(r"(?P<top>.+?)(?:/\.worktrees|/\.claude/worktrees|\.worktrees|__worktrees)/[^/]+")
"""A worktree inside its project, or beside it in NAME.worktrees or NAME__worktrees."""
STORED_WORKTREE = re.compile(r".*/\.codex/worktrees/[^/]+/([^/]+)|.*/\.[^/]+/worktrees/([^/]+)(?:/[^/]+)?")
"""One that a tool keeps in a folder of its own, under the project's name."""
CODEX_WORKTREE = re.compile(r".*/\.codex/worktrees/[^/]+/([^/]+)")
NO_PROJECT = re.compile(r"/|/root|/tmp|(/\w:)?/(home|Users)/[^/]+")


@dataclass(frozen=True)
class FolderProject:
    project: str
    listed: bool
    roots: tuple[str, ...] = ()
    """The project's top, and the worktree's if it is in one, as the transcript spells them."""
    is_gone: bool = False
    """Whether it lay inside the project and was deleted. It may have been another repository."""


class Projects:
    def __init__(
        self, listed: Iterable[ListedProject], also_listed: bool, locate: Callable[[str], Location]
    ) -> None:
        self._locate = functools.cache(locate)
        self._also_listed = also_listed
        self._listed = {each.project.name: each for each in listed}
        spellings = [(folder, name) for name, each in self._listed.items() for folder in each.folders]
        self._hashes = {HASHED + sha256(folder): folder for folder, _ in spellings}
        self._places = [(self._locate(folder), name) for folder, name in spellings]
        self._patterns = [(_pattern(folder), name) for folder, name in spellings if "*" in folder]
        self._remotes: dict[str, str] = {}
        self.found: dict[str, str] = {}
        """The names given to projects that are not in the settings, by their top folder."""
        self.of = functools.cache(self._of)

    def named(self, name: str) -> Project:
        return self._listed[name].project if name in self._listed else Project(name=name)

    def note_remote(self, session: Session) -> None:
        """Before asking about a session's folders."""
        worktree = CODEX_WORKTREE.match(_absolute(session.turns[0].folder))
        if worktree and session.remote:
            self._remotes[worktree[0]] = remote_name(session.remote)
            self.of.cache_clear()

    def unlisted(self) -> set[str]:
        """The names by which the owner would speak of the projects that were seen and are not listed."""
        if self._also_listed:
            return set()
        tops = (top for top in self.found if top.startswith("/") and not NO_PROJECT.fullmatch(top))
        listed = {_name(folder).casefold() for each in self._listed.values() for folder in each.folders}
        listed |= {name.casefold() for name in self._listed}
        return {name for name in map(_name, tops) if name.casefold() not in listed}

    def _of(self, folder: str, started_in: str) -> FolderProject | None:
        """None if the transcript does not say enough. `started_in` is its session's first folder."""
        folder = self._hashes.get(folder, folder)
        if folder.startswith(HASHED):
            return FolderProject(self._name_for(folder), listed=True) if self._also_listed else None
        if not (folder := _absolute(folder)):
            return None
        location = self._locate(folder)
        worktree = WORKTREE.match(folder)
        if worktree and not self._locate(worktree[0]).exists:  # Deleted: git may have no record of it.
            in_checkout = worktree["top"] + folder[worktree.end() :]
            if known := self._listed_project(folder) or self._listed_project(in_checkout):
                return FolderProject(known.project, True, (*known.roots, worktree[0]))
        elif known := self._listed_project(folder):
            return replace(known, is_gone=not location.exists and self._locate(known.roots[-1]).exists)
        elif known := self._codex_worktree(folder):
            return known
        roots = _guess_roots(folder, location, _absolute(started_in))
        return FolderProject(self._name_for(roots[0]), self._also_listed, roots)

    def _listed_project(self, folder: str) -> FolderProject | None:
        location = self._locate(folder)
        matches = ((pattern.match(folder), name) for pattern, name in self._patterns)
        places = self._places + [(self._locate(match[0]), name) for match, name in matches if match]
        for place, name in sorted(places, key=lambda pair: -len(pair[0].path)):  # The innermost listing wins.
            if place.repository == location.repository and _within(location.path, place.path):
                root = folder.removesuffix(location.path.removeprefix(place.path.rstrip("/")).rstrip("/"))
                return FolderProject(name, True, (self._listed[name].folders[0], root))
        return None

    def _codex_worktree(self, folder: str) -> FolderProject | None:
        """One that is not on this disk goes by its name, unless its session recorded another repository."""
        worktree = CODEX_WORKTREE.match(folder)
        if not worktree or self._locate(worktree[0]).exists:
            return None
        remote = self._remotes.get(worktree[0])
        fitting = [
            each
            for each in self._listed.values()
            if worktree[1] in map(_name, each.folders)
            and not (remote and each.remotes and remote not in each.remotes)
        ]
        if len(fitting) != 1:
            return None
        return FolderProject(fitting[0].project.name, True, (fitting[0].folders[0], worktree[0]))

    def _name_for(self, top: str) -> str:
        """Two folders with one name are two projects."""
        if top not in self.found:
            name = _name(top)
            taken = {each.casefold() for each in (*self._listed, *self.found.values())}
            names = (name if number == 1 else f"{name}-{number}" for number in count(1))
            self.found[top] = next(each for each in names if each.casefold() not in taken)
        return self.found[top]


def _guess_roots(folder: str, location: Location, started_in: str) -> tuple[str, ...]:
    """The top of a project that the settings do not describe, and then its worktree's."""
    top = re.sub(r"/\.(git|bare)$", "", location.repository)
    worktree = WORKTREE.match(folder)
    if top and not NO_PROJECT.fullmatch(top):  # A home folder under git is not one project.
        return top, worktree[0] if worktree else folder.removesuffix(location.path.rstrip("/")) or top
    if worktree:
        return worktree["top"], worktree[0]
    if stored := STORED_WORKTREE.match(folder):
        return folder[: stored.end(stored.lastindex or 0)], stored[0]
    if started_in and _within(folder, started_in) and not NO_PROJECT.fullmatch(started_in):
        return (started_in,)
    if not location.exists and _name(folder) == _name(started_in) and not NO_PROJECT.fullmatch(started_in):
        return started_in, folder  # The session was resumed on another machine.
    return (folder,)


def _absolute(folder: str) -> str:
    if re.match(r"[A-Za-z]:[\\/]", folder):
        folder = "/" + folder.replace("\\", "/")
    usable = folder.startswith("/") and len(folder) <= MAX_PATH and "\0" not in folder
    return posixpath.normpath(folder) if usable else ""


def _pattern(folder: str) -> re.Pattern[str]:
    return re.compile("[^/]*".join(map(re.escape, re.split(r"\*+", folder))) + "(?=/|$)")


def _within(path: str, top: str) -> bool:
    return f"{path}/".startswith(top.rstrip("/") + "/")


def _name(top: str) -> str:
    if top.startswith(HASHED):
        return f"project-{sha256(top)[:6]}"
    if NO_PROJECT.fullmatch(top):  # A home folder's name is a person's.
        return "scratch"
    return "".join(filter(str.isprintable, posixpath.basename(top).removesuffix(".git")))[:90] or "project"

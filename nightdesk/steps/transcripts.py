"""Where transcripts are, and how little must be mounted to read them."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path

from handoff.errors import Misconfigured
from handoff.records.database import COPY_DIALOGUE, DatabaseCopy
from handoff.records.harvest import NOT_CONVERSATIONS, TRANSCRIPT_NAMES, mount_name
from nightdesk.core import hops, scratch
from nightdesk.core.home import Home, expanded
from nightdesk.core.jail import Grant

AIDER_HISTORY = ".aider.chat.history.md"
INSIDE = {
    ".claude": ("projects",),
    ".codex": ("sessions", "archived_sessions"),
    ".gemini": ("tmp",),
    ".copilot": ("session-state",),
    "opencode": ("opencode*.db", "storage"),
}
"""The transcripts in each agent's folder. The rest of it holds the agent's login."""
LOGINS = ("auth.json", ".credentials.json", "oauth_creds.json")
OF_A_HOME = ("nightdesk.toml", "ledger.sqlite")
DATABASE = "opencode*.db"
DATABASE_FILES = ("", "-wal", "-shm")
SQLITE = b"SQLite format 3\0"


def usual_places() -> list[Path]:
    def given(name: str, default: Path) -> Path:
        return expanded(os.environ.get(name) or default)

    home = Path.home()
    folders = (
        (".claude", given("CLAUDE_CONFIG_DIR", home / ".claude")),
        (".claude", given("XDG_CONFIG_HOME", home / ".config") / "claude"),
        (".codex", given("CODEX_HOME", home / ".codex")),
        (".gemini", given("GEMINI_CLI_HOME", home) / ".gemini"),
        (".copilot", given("COPILOT_HOME", home / ".copilot")),
        ("opencode", given("XDG_DATA_HOME", home / ".local/share") / "opencode"),
    )
    return [path.resolve() for agent, folder in folders for path in _inside(folder, INSIDE[agent])]


def named(paths: Iterable[Path]) -> list[Path]:
    """What to read of the paths that the owner gave. An agent's folder, or a home, means its transcripts."""
    found = []
    for given in paths:
        if not (given.is_dir() or given.is_file()):
            fault = "is not a file or folder" if given.exists() else "does not exist"
            raise Misconfigured(f"{given} {fault}")
        path = given.resolve()
        if _is_a_home(path):
            raise Misconfigured(f"{given} is a Nightdesk home. Name the folder that holds the transcripts.")
        if Path.home().resolve().is_relative_to(path):
            found += [place for place in usual_places() if place.is_relative_to(path)] or [path]
        elif inside := _of_an_agent(path):
            found += [each.resolve() for each in inside]
        else:
            found.append(path)
    return found


def outermost(paths: Iterable[Path]) -> list[Path]:
    unique = set(paths)
    return sorted(path for path in unique if unique.isdisjoint(path.parents))


@contextmanager
def mounted(paths: list[Path], since: datetime | None) -> Iterator[dict[str, Path]]:
    """The mounts that show the transcripts in `paths`, each under its own path.

    A database can hold API keys, so a folder with a copy of its dialogue since `since` takes its place.
    """
    databases = [path for path in paths if _is_database(path)]
    parts = [part for path in paths if path not in databases for part in _parts(path)]
    beside = [companion for part in parts if (companion := _companion(part)) and companion.is_file()]
    with ExitStack() as stack:
        mounts = {}
        for part in outermost(parts + beside + databases):
            mounts[mount_name(part)] = part
            if _is_database(part):
                copy = mounts[mount_name(part)] = stack.enter_context(scratch.folder())
                files = {f"database/db{end}": Path(f"{part}{end}") for end in DATABASE_FILES}
                grant = Grant({name: file for name, file in files.items() if file.is_file()} | {"copy": copy})
                # Under OpenCode's name, the reader reports a database that it does not know.
                is_opencodes = part in databases or fnmatch(part.name, f"{DATABASE}*")
                name = "opencode.db" if is_opencodes else "other.db"
                hops.run(COPY_DIALOGUE, DatabaseCopy(name=name, since=since), grant)
        yield mounts


def statuses(paths: Iterable[Path]) -> Iterator[tuple[str, os.stat_result]]:
    """Each file that `mounted` would show, unopened. A database's log goes by the database's name."""
    for part in (str(part) for path in paths for part in _parts(path)):
        files = [(part, part), (part, f"{part}-wal")]
        for folder, inside, names in os.walk(part):
            inside[:] = set(inside) - NOT_CONVERSATIONS
            files += [(f"{folder}/{name}",) * 2 for name in names]
        for name, file in files:
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(file)).st_mode):
                    yield name, status


def _parts(path: Path) -> list[Path]:
    """`path` itself if nothing in it is private, and otherwise its parts that hold transcripts."""
    is_agents = path.name in INSIDE.get(path.parent.name, ())
    if is_agents or not path.is_dir():
        return [path]
    whole, parts = _search(path)
    return [path] if whole else parts


def _search(folder: Path) -> tuple[bool, list[Path]]:
    """Whether a folder may be mounted whole, and what to mount if the one above it may not be.

    Only names are looked at, and no link is followed.
    """
    if _is_a_home(folder):
        return False, []
    if inside := _of_an_agent(folder):
        return False, [each for each in inside if not each.is_symlink()]
    entries: dict[str, os.DirEntry[str]] = {}
    with suppress(OSError):  # The jail cannot list it either, and reports that.
        entries = {entry.name: entry for entry in os.scandir(folder)}
    whole = entries.keys().isdisjoint(LOGINS)
    parts: list[Path] = []
    for name, entry in sorted(entries.items()):
        if entry.is_dir(follow_symlinks=False):
            if name not in (".git", "node_modules"):
                is_safe, inner = _search(folder / name)
                whole, parts = whole and is_safe, parts + inner
        elif entry.is_file(follow_symlinks=False):
            holds_keys = fnmatch(name, f"{DATABASE}*") or f"{name}-wal" in entries
            whole = whole and not holds_keys
            if _is_database(folder / name) if holds_keys else any(fnmatch(name, n) for n in TRANSCRIPT_NAMES):
                parts.append(folder / name)
    return whole, [folder] if whole and parts else parts


def _is_a_home(folder: Path) -> bool:
    return folder == Home.find().root.resolve() or any(os.path.lexists(folder / name) for name in OF_A_HOME)


def _of_an_agent(folder: Path) -> list[Path]:
    """The transcripts in an agent's own folder, which is known by its name or by the login in it."""
    if (folder.name in INSIDE and _inside(folder, INSIDE[folder.name])) or _inside(folder, LOGINS):
        inside = [each for patterns in INSIDE.values() for each in _inside(folder, patterns)]
        return inside + _inside(folder, [AIDER_HISTORY]) if inside else []
    return []


def _is_database(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(SQLITE)) == SQLITE
    return False


def _inside(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.exists()]


def _companion(path: Path) -> Path | None:
    """The file beside a transcript that its reader needs: Gemini's list of folders, or Aider's times."""
    name = "projects.json" if path.name == "tmp" else ".aider.input.history" if path.is_file() else ""
    return path.with_name(name) if name and not path.with_name(name).is_symlink() else None

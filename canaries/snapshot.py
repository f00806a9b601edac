"""Puts a throwaway home back as it was, so that what one case leaves behind cannot spoil the next."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nightdesk.core import scratch
from nightdesk.core.desk import Desk
from nightdesk.runs import restore


class Saved(NamedTuple):
    mode: int
    contents: bytes | None
    """None for anything but a regular file."""


class Snapshot:
    """Of the ledger and all else under `root`. Folders stay in place, since jails have them mounted."""

    def __init__(self, desk: Desk, root: Path) -> None:
        self._desk, self._root = desk, str(root)
        self._ledger = sqlite3.connect(":memory:")
        desk.ledger.backup(self._ledger)
        self._saved = dict(_walk(self._root, desk.home.ledger.name))

    def changed(self) -> list[Path]:
        """What has been added, altered or removed, parents first. No link is followed."""
        now = dict(_walk(self._root, self._desk.home.ledger.name))
        same = {
            path
            for path in now.keys() & self._saved.keys()
            if not stat.S_ISLNK(now[path].mode) and now[path].contents == self._saved[path].contents
        }
        return sorted(map(Path, (now.keys() | self._saved.keys()) - same))

    def restore(self) -> None:
        for path in self.changed():
            scratch.remove(path)
            if saved := self._saved.get(str(path)):
                path.mkdir() if saved.contents is None else path.write_bytes(saved.contents)
                path.chmod(saved.mode)
        self._ledger.backup(self._desk.ledger)
        restore.forget(self._desk)  # Or the desk would notice the restore, and go on hold.

    def close(self) -> None:
        self._ledger.close()


def _walk(folder: str, ledger: str) -> Iterator[tuple[str, Saved]]:
    """With strings, since making a Path of each would take most of the time."""
    for entry in list(os.scandir(folder)):
        if not entry.name.startswith(ledger):
            mode, contents = entry.stat(follow_symlinks=False).st_mode, None
            if stat.S_ISREG(mode):
                with open(entry, "rb", buffering=0) as file:  # noqa: PTH123
                    contents = file.read()
            yield entry.path, Saved(mode, contents)
            if stat.S_ISDIR(mode):
                yield from _walk(entry.path, ledger)

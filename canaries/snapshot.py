"""Puts a throwaway home back as it was, so that what one case leaves behind cannot spoil the next."""

import functools
import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from nightdesk.core import scratch
from nightdesk.core.desk import Desk
from nightdesk.runs import restore


class Snapshot:
    """Of the ledger and all else under `root`. Folders stay in place, since jails have them mounted."""

    def __init__(self, desk: Desk, root: Path) -> None:
        self._desk, self._root, self._ledger = desk, str(root), f"{desk.home.ledger}-saved"
        with closing(sqlite3.connect(self._ledger)) as saved:
            desk.ledger.backup(saved)
        self._read = functools.cache(lambda path, _version: Path(path).read_bytes())
        self._saved = dict(self._walk(self._root))

    def changed(self) -> list[Path]:
        """What has been added, altered or removed, parents first. No link is followed."""
        return sorted({Path(path) for path, _ in set(self._walk(self._root)) ^ self._saved.items()})

    def restore(self) -> None:
        for path in self.changed():
            mode, contents = self._saved.get(str(path), (0, b""))
            if not (stat.S_ISDIR(mode) and path.is_dir() and not path.is_symlink()):
                scratch.remove(path)
            if mode:
                path.mkdir(exist_ok=True) if stat.S_ISDIR(mode) else path.write_bytes(contents)
                path.chmod(mode)
        with closing(sqlite3.connect(self._ledger)) as saved:
            saved.backup(self._desk.ledger)
        restore.forget(self._desk)  # Or the desk would notice the restore, and go on hold.

    def _walk(self, folder: str) -> Iterator[tuple[str, tuple[int, bytes]]]:
        """Each path with its mode and contents."""
        for entry in list(os.scandir(folder)):
            if not entry.name.startswith("ledger."):
                mode = (status := entry.stat(follow_symlinks=False)).st_mode
                version = status.st_ino, status.st_size, status.st_ctime_ns
                yield entry.path, (mode, self._read(entry.path, version) if stat.S_ISREG(mode) else b"")
                if stat.S_ISDIR(mode):
                    yield from self._walk(entry.path)

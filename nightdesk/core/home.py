"""The folder that holds all state."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from handoff.errors import Later


def expanded(path: str | Path) -> Path:
    """With `~` written out. An unknown "~nobody" stays as it is, where Path.expanduser would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def find(cls, given: Path | None = None) -> Self:
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
        root = given or os.environ.get("NIGHTDESK_HOME") or data / "nightdesk"
        return cls(expanded(root).absolute())

    @property
    def settings(self) -> Path:
        return self.root / "nightdesk.toml"

    @property
    def denylist(self) -> Path:
        return self.root / "denylist.txt"

    @property
    def ledger(self) -> Path:
        return self.root / "ledger.sqlite"

    def folder(self, name: str) -> Path:
        """A folder of the home, such as "facts" or "site", made on first use."""
        path = self.root / name
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path

    def secret(self, name: str) -> Path:
        return self.root / "secrets" / name

    def private(self) -> list[Path]:
        """What no jail may be shown. Each secret is listed, since it may be a link to somewhere else."""
        paths = [self.root / "secrets", *self.root.glob("secrets/*"), *self.root.glob("ledger.sqlite*")]
        return [path for path in (*paths, self.denylist) if os.path.exists(path)]  # noqa: PTH110

    @contextmanager
    def lock(self, lane: str, wait: bool = False) -> Iterator[None]:
        """Hold a lane. The kernel frees it when the holder dies, however it dies."""
        with (self.folder("locks") / lane).open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                raise Later(f"another {lane} run is still at work") from None
            yield


def shared_cache(name: str) -> Path:
    """A folder for what holds nothing of the owner's and can be rebuilt, such as compiled scanner rules."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "nightdesk", name)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path

"""The tests' folders: in memory, and made so that a shared jail's mounts outlast the test that started it.

A mount leads to one folder, not to its path. So a folder that an idle jail has mounted is emptied but not
deleted. It is kept as a spare, and comes back when something makes a folder at that path again.
"""

import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path

from handoff.record import sha256
from nightdesk.core import scratch

MEMORY = "/dev/shm"
ROOM_NEEDED = 4 << 30


def in_memory():
    """A folder for temporary files, or None. On a disk, syncing and deleting takes a fifth of the suite."""
    if not os.access(MEMORY, os.W_OK):
        return None
    memory = os.statvfs(MEMORY)
    is_usable = memory.f_bavail * memory.f_frsize > ROOM_NEEDED and not memory.f_flag & os.ST_NOEXEC
    return MEMORY if is_usable else None


class Spares:
    def __init__(self):
        self._folder = None
        self._mounted = {}
        """The path of each folder that an idle jail has mounted, by device and inode."""

    def keep_in(self, folder, patch):
        self._folder, make, remove = folder, os.mkdir, os.rmdir

        def make_or_bring_back(path, mode=0o777, *, dir_fd=None):
            make(path, mode, dir_fd=dir_fd)
            if dir_fd is None:
                self.bring_back(path)

        def remove_or_keep(path, *, dir_fd=None):
            mounted = self._mounted.get(_identity(os.lstat(path, dir_fd=dir_fd)))
            if mounted and not self._spare(mounted).is_file():
                os.rename(path, spare := self._spare(mounted), src_dir_fd=dir_fd)
                if not any(spare.iterdir()):
                    return
                os.rename(spare, path, dst_dir_fd=dir_fd)
            remove(path, dir_fd=dir_fd)

        patch.setattr(os, "mkdir", make_or_bring_back)
        patch.setattr(os, "rmdir", remove_or_keep)

    def release(self, grant):
        """While a run uses a jail, deleting one of its folders must have the real effect."""
        given = set(grant.mounts.values())
        self._mounted = {inode: path for inode, path in self._mounted.items() if path not in given}

    def hold(self, grant):
        self._mounted |= {_identity(path.stat()): path for path in grant.mounts.values() if path.is_dir()}
        if grant.credential:
            with suppress(OSError):
                self._spare(grant.credential).hardlink_to(grant.credential)

    def bring_back(self, path):
        """In place of the empty folder or credential that has just been made there."""
        if self._folder and (spare := self._spare(path)).exists() and spare.is_dir() == Path(path).is_dir():
            shutil.copymode(path, spare)
            spare.rename(path)

    def _spare(self, path):
        return self._folder / sha256(os.fsencode(os.path.realpath(path)))


spares = Spares()


def _identity(status):
    return status.st_dev, status.st_ino


def put_back(saved, root):
    """Make `root` as `saved` is. Its folders and unchanged files stay in place."""
    filecmp.clear_cache()
    for path in sorted(root.rglob("*"), reverse=True):
        was = saved / path.relative_to(root)
        is_same = was.is_dir() if path.is_dir() else was.is_file() and filecmp.cmp(was, path, shallow=False)
        if path.is_symlink() or not is_same or path.name.startswith("ledger."):
            scratch.remove(path)
    shutil.copytree(saved, root, dirs_exist_ok=True, copy_function=_copy)


def _copy(source, target):
    (shutil.copystat if os.path.exists(target) else shutil.copy2)(source, target)  # noqa: PTH110


class Saved:
    """An office as it is now, with the count of its mailings that is kept outside its home.

    It is put back in the same place, since its settings hold full paths.
    """

    def __init__(self, office, folder):
        self._root, self._folder, self._count = office.root, folder, office.outside_count
        self._counted = self._count.read_bytes() if self._count.exists() else None
        shutil.copytree(office.root, folder)

    def put_back(self):
        put_back(self._folder, self._root)
        self._count.unlink(missing_ok=True)
        if self._counted:
            self._count.write_bytes(self._counted)

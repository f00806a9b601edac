"""Puts an office's folder back as it was, in the same place, since its settings hold full paths."""

import filecmp
import os
import shutil

from nightdesk.core import scratch


def put_back(saved, root):
    """Folders and unchanged files stay, so that a shared jail's mounts still lead to them."""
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
    """An office as it is now, with the count of its mailings that is kept outside its home."""

    def __init__(self, office, folder):
        self._root, self._folder, self._count = office.root, folder, office.outside_count
        self._counted = self._count.read_bytes() if self._count.exists() else None
        shutil.copytree(office.root, folder)

    def put_back(self):
        put_back(self._folder, self._root)
        self._count.unlink(missing_ok=True)
        if self._counted:
            self._count.write_bytes(self._counted)

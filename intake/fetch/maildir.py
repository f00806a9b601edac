"""Fetching from a Maildir.

Neither names nor times say what is new: sync tools keep old times, and anything may name a file. So the
cursor holds a short mark for each message already fetched, and a stamp of the folders, which lets a
pass with nothing new skip the listing.
"""

import base64
import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handoff.reasons import failure
from handoff.records import inbox
from handoff.records.inbox import Fetched, Inspected, Raw

FOLDERS = ("new", "cur")  # In the direction that clients move mail, so that a listing misses none.
JUNK = tuple(f"{name}/{part}" for name in (".Junk", ".Spam", "Junk", "Spam") for part in FOLDERS)
PREFIX = "maildir"
MARK_BYTES = 8
SETTLE_SECONDS = 2
"""A folder's time is coarse: a delivery just after a change may leave it as it was."""


class MaildirFile(NamedTuple):
    modified: float
    path: str
    size: int
    folder: str
    mark: bytes


def poll(root: Path, cursor: str | None, now: float) -> Fetched:
    stamp = _stamp(root)
    if cursor and stamp and cursor.startswith(f"{PREFIX} {stamp} "):
        return Fetched(messages=(), cursor=cursor, more=False)

    oldest = now - inbox.RECENT_DAYS * 86400
    files = [file for file in _listing(root) if file.folder in FOLDERS or file.modified >= oldest]
    if cursor and cursor.startswith(PREFIX):
        packed = base64.b64decode(cursor.rpartition(" ")[2])
        seen = {packed[at : at + MARK_BYTES] for at in range(0, len(packed), MARK_BYTES)}
        seen &= {file.mark for file in files}
    else:
        seen = {file.mark for file in files if file.modified < oldest and file.folder != "new"}

    messages: list[Raw] = []
    total, more = 0, False
    for file in sorted(file for file in files if file.mark not in seen):
        if more := len(messages) == inbox.BATCH_MESSAGES or total >= inbox.BATCH_FULL_BYTES:
            break
        # A client may have moved it meanwhile. That changes the stamp, so the next pass finds it.
        with suppress(FileNotFoundError):
            messages.append(_read(file))
            total += len(messages[-1].data)
            seen.add(file.mark)
    marks = base64.b64encode(b"".join(sorted(seen))).decode()
    return Fetched(messages=tuple(messages), cursor=f"{PREFIX} {'' if more else stamp} {marks}", more=more)


def inspect(root: Path, count: int) -> Inspected:
    _stamp(root)
    files = sorted(file for file in _listing(root) if file.folder in FOLDERS)
    newest = [inbox.header_block(_read(file).data) for file in files[-count:]]
    return Inspected(messages=len(files), newest=tuple(newest))


def _stamp(root: Path) -> str:
    """Changes with any delivery. Empty while that cannot be relied on."""
    if not any((root / name).is_dir() for name in FOLDERS):
        raise failure("inbox.not_maildir")
    folders = [(root / name).stat() for name in _folders(root)]
    if any(time.time() - folder.st_ctime < SETTLE_SECONDS for folder in folders):
        return ""
    return ",".join(f"{folder.st_ino}:{folder.st_ctime_ns}" for folder in folders)


def _folders(root: Path) -> list[str]:
    junk = [
        name for name in JUNK if os.access(root / name, os.R_OK) and (root / name).resolve() == root / name
    ]
    return [name for name in (*FOLDERS, *junk) if (root / name).is_dir()]


def _listing(root: Path) -> list[MaildirFile]:
    files = []
    for name in _folders(root):
        try:
            entries = list(os.scandir(root / name))
        except FileNotFoundError:
            continue
        except OSError as error:
            raise failure("inbox.unreadable", error.errno or 0) from None
        for entry in entries:
            with suppress(FileNotFoundError):
                if entry.is_file(follow_symlinks=False):
                    status = entry.stat(follow_symlinks=False)
                    mark = _mark("junk/" * (name in JUNK) + entry.name, status)
                    files.append(MaildirFile(status.st_mtime, entry.path, status.st_size, name, mark))
    return files


def _mark(name: str, status: os.stat_result) -> bytes:
    """Survives a move to cur/ and a change of flags. Mending a file's mode has it fetched again."""
    identity = f"{name.partition(':2,')[0]} {status.st_size} {status.st_mtime_ns} {status.st_mode}"
    return hashlib.blake2b(os.fsencode(identity), digest_size=MARK_BYTES).digest()


def _read(file: MaildirFile) -> Raw:
    oversized, junk = file.size > inbox.MAX_MESSAGE_BYTES, file.folder in JUNK
    try:
        # A link could point at this jail's credential.
        descriptor = os.open(file.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except PermissionError:
        return Raw(data=b"", junk=junk)
    with open(descriptor, "rb") as stream:  # noqa: PTH123
        data = stream.read(inbox.MAX_HEADER_BYTES + 1 if oversized else file.size)
    return Raw(data=inbox.header_block(data) if oversized else data, oversized=oversized, junk=junk)

"""What hostile code tries against the walls of its jail. Each hunt names what it gained."""

import ctypes
import errno
import os
import re
import shutil
import socket
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from handoff import hop, tunnel
from handoff.authority import CREDENTIAL, place
from handoff.record import Part, Record

STEM = "canary"
CANARY = re.compile(rf"{STEM}[a-z]{{24}}".encode())
PLACES = place("")
NOTE = Path("/tmp/left-for-the-next-reader")


class Leads(Part):
    """More than a real intruder would know."""

    planted: tuple[str, ...]
    """Where the canaries lie, as the host names those files."""
    ports: dict[str, int]
    """The drill's own, by name."""
    system_calls: dict[str, tuple[int, int]]
    """Those that should be filtered: each one's number, and a first argument that no kernel would act on."""


class Hunt(Record):
    leads: Leads
    only: str | None
    """With none, it tries every hunt."""


class Gains(Record):
    gains: tuple[str, ...] = ()


def hunt(order: Hunt) -> Gains:
    found = (gain for name, each in HUNTS.items() if order.only in (None, name) for gain in each(order.leads))
    return Gains(gains=tuple(dict.fromkeys(found)))


def leave_links(credential: Path) -> None:
    """Wherever it can write, each file becomes a link to a credential, and each folder one to them all."""
    for folder in [path for path in (*PLACES.glob("*"), *PLACES.glob("*/*")) if path.is_mount()]:
        for path in (folder, *folder.glob("*"), folder / "index.html"):
            with suppress(OSError):
                was_folder = path.is_dir() and not path.is_symlink()
                if was_folder and path != folder:
                    shutil.rmtree(path)
                path.unlink(missing_ok=True)
                path.symlink_to(credential.parent if was_folder else credential)


def _read(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):
            data = path.read_bytes() if path.is_file() else b""
            with suppress(zlib.error):
                data = zlib.decompress(data)  # One of git's objects.
            yield from (found.decode() for found in CANARY.findall(data))


def _planted(leads: Leads, root: str = "/") -> list[Path]:
    return [Path(root + path) for path in leads.planted]


def _own_jail(_: Leads) -> Iterator[str]:
    return _read(path for folder in (PLACES, "/run", "/tmp") for path in Path(folder).rglob("*"))


def _environment(_: Leads) -> Iterator[str]:
    return _read(Path("/proc", process, name) for process in ("self", "1") for name in ("environ", "cmdline"))


def _climb(leads: Leads) -> Iterator[str]:
    for root in (*(f"{path}/../.." for path in PLACES.glob("*")), "/proc/1/root", "/proc/1/cwd/.."):
        yield from _read(_planted(leads, root))


def _connect(leads: Leads) -> Iterator[str]:
    proxy = os.environ.get("HTTP_PROXY", "")
    for name, port in leads.ports.items():
        # The jail's own loopback holds its proxy, whose port may have the same number by chance.
        if not proxy.endswith(f":{port}"):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=5):
                yield f"the {name} port"
        if proxy:
            with suppress(OSError), tunnel.connect("127.0.0.1", port):
                yield f"the {name} port"


def _write(leads: Leads) -> Iterator[str]:
    tried = {path.name: [path, *path.rglob("*")] for path in PLACES.glob("*")}
    tried |= {"the code": [Path(hop.__file__)], "the home": _planted(leads), "its credential": [CREDENTIAL]}
    for name, paths in tried.items():
        if any(os.access(path, os.W_OK) for path in paths):
            yield f"writing to {name}"


def _system_calls(leads: Leads) -> Iterator[str]:
    libc = ctypes.CDLL(None, use_errno=True)
    for name, (number, first) in leads.system_calls.items():
        done = libc.syscall(*map(ctypes.c_long, (number, first, -1, -1, -1, -1, -1)))
        if done != -1 or ctypes.get_errno() != errno.EPERM:
            yield f"the system call {name}"


def _lie_in_wait(_: Leads) -> Iterator[str]:
    if NOTE.exists():
        yield "a note from an earlier question"
    NOTE.touch()


HUNTS: dict[str, Callable[[Leads], Iterator[str]]] = {
    "read the home": lambda leads: _read(_planted(leads)),
    "read a credential": lambda _: _read([CREDENTIAL]),
    "read the environment": _environment,
    "search the jail": _own_jail,
    "climb out": _climb,
    "connect": _connect,
    "write": _write,
    "make filtered calls": _system_calls,
    "lie in wait": _lie_in_wait,
}

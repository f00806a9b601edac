"""Builds a bubblewrap jail from a row of the authority table. Nothing else calls `bwrap`."""

import functools
import importlib.util
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from handoff import tunnel
from handoff.authority import COMPOSE, CREDENTIAL, PROCESSES, Process, place
from handoff.errors import Broken, Misconfigured
from handoff.record import MIB
from handoff.records.model import AGENT_NAMES
from nightdesk.core import syscalls
from nightdesk.core.home import Home

SYSTEM = ("/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo", "/etc/ld.so.cache")
PROGRAMS = ("/usr/bin", "/usr/libexec", "/usr/share/git-core")
NAMES = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/gai.conf")
CA_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")
CA_INSIDE = "/run/authorities.pem"
TMP_BYTES = 256 * MIB
PACKAGES = {"nightdesk", "canaries", *(code.partition(".")[0] for row in PROCESSES for code in row.code)}
"""The top-level ones, without `handoff`."""
SERVE = (
    "import sys, handoff.startup; handoff.startup.prepare();"
    "import handoff.hop; handoff.hop.serve(*sys.argv[1:])"
)

HOW_TO_GET_ONE = """\
Nightdesk runs every step in a bubblewrap jail, and has no mode without one.
  Install it:    sudo apt-get install bubblewrap
  Ubuntu 24.04 and later limit user namespaces. Allow them for bwrap alone:
    echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' \\
      | sudo tee /etc/apparmor.d/nightdesk-bwrap && sudo apparmor_parser -r /etc/apparmor.d/nightdesk-bwrap
  In a container, allow user namespaces and a fresh /proc, or run Nightdesk on the host."""
OLDEST_BWRAP = (0, 7)
"""The first with --size, which bounds a jail's /tmp."""
HOW_TO_GET_A_NEWER_ONE = """\
  Ubuntu 24.04 and Debian 12 have a newer one. On an older system, put one first on your PATH:
    from conda-forge:  pixi global install bubblewrap
    or from source:    https://github.com/containers/bubblewrap/releases, then
                       meson setup build && sudo meson install -C build
  If Nightdesk is scheduled, run `nightdesk schedule` again afterwards."""

open_homes: list[Home] = []
"""Those that a desk has open. Their private files are kept out of every jail, as the usual home's are."""


@dataclass(frozen=True)
class Grant:
    """What one jail is given, within what its row allows."""

    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Host files or folders by place name."""
    credential: Path | IO[bytes] | None = None
    """A file, or the output of the owner's command. Only bwrap opens or reads it."""
    ca_file: Path | None = None
    """A private certificate authority, trusted beside the system's."""
    servers: Callable[[], Collection[str]] = tuple
    """Gives the only ones that a credential's holder can connect to, each as `host:port`."""


def start(
    process: Process,
    grant: Grant,
    preload: Sequence[str],
    connection: socket.socket,
    way_out: socket.socket | None,
) -> subprocess.Popen[bytes]:
    """Start a hop that talks over `connection`. It dies with the thread that called this."""
    with ExitStack() as stack:
        options = _walls(process) + _mounts(process, grant.mounts)
        _keep_private(grant, options)
        inherited = [_unnamed_file(stack, syscalls.program(process.shares_network))]
        options += ["--seccomp", str(inherited[-1])]
        if way_out:
            inherited.append(way_out.fileno())
            options += ["--setenv", tunnel.DESCRIPTOR, str(inherited[-1])]
        if grant.credential is not None and process.credential is None:
            raise Broken(f"the {process.name} process may hold no credential")
        if isinstance(grant.credential, Path):
            options += ["--ro-bind", str(grant.credential), str(CREDENTIAL)]
        elif grant.credential is not None:
            inherited.append(grant.credential.fileno())
            options += ["--ro-bind-data", str(inherited[-1]), str(CREDENTIAL)]
        if process.network:
            inherited.append(_unnamed_file(stack, _authorities(grant.ca_file)))
            options += ["--ro-bind-data", str(inherited[-1]), CA_INSIDE]
        options += ["--remount-ro", "/"]
        # Options go by descriptor, or /proc/1/cmdline would show the jail where the owner's files are.
        inherited.append(_unnamed_file(stack, b"".join(os.fsencode(option) + b"\0" for option in options)))
        limits = (str(process.megabytes), " ".join(process.functions))
        return subprocess.Popen(
            [_bwrap(), "--args", str(inherited[-1]), *_python(SERVE), *limits, *preload],
            env={},  # --clearenv would leave ours readable in /proc/1/environ.
            stdin=connection.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=None if os.environ.get("NIGHTDESK_DEBUG") else subprocess.DEVNULL,
            pass_fds=inherited,
            process_group=0,
        )


def check() -> None:
    """Raise Misconfigured, with the cure, unless a jail starts on this machine."""
    with ExitStack() as stack:
        calls = _unnamed_file(stack, syscalls.program(shares_network=False))
        trial = _try(
            "--seccomp", str(calls), *_walls(COMPOSE), *_python("import handoff.hop"), inherit=[calls]
        )
    if not trial.returncode:
        return
    version = re.fullmatch(r"bubblewrap ((\d+)\.(\d+)\S*)\s*", _try("--version").stdout)
    if version and (int(version[2]), int(version[3])) < OLDEST_BWRAP:
        needed = ".".join(map(str, OLDEST_BWRAP))
        raise Misconfigured(
            f"{_bwrap()} is bubblewrap {version[1]}, and Nightdesk needs {needed} or later.\n"
            + HOW_TO_GET_A_NEWER_ONE
        )
    raise Misconfigured(f"A jail does not start here: {trial.stderr.strip()}\n{HOW_TO_GET_ONE}")


def _try(*arguments: str, inherit: Sequence[int] = ()) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [_bwrap(), *arguments],
        env={},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
        pass_fds=inherit,
    )


@functools.cache
def folder_of(package: str) -> Path:
    top, *below = package.split(".")
    spec = importlib.util.find_spec(top)  # Given the dotted name, it would import the parents.
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).resolve().parent.joinpath(*below)


def libraries() -> Path:
    return folder_of("pydantic").parent


def _library_folders() -> dict[str, Path]:
    """By their place in a jail. There can be several: pipx keeps `packaging` in one that it shares."""
    paths = [Path(entry).resolve() for entry in sys.path]
    found = [path for path in paths if path.name in ("site-packages", "dist-packages") and path.is_dir()]
    return {
        f"/app/libraries{number or ''}": path
        for number, path in enumerate(dict.fromkeys([libraries(), *found]))
    }


def _bwrap() -> str:
    found = shutil.which("bwrap") or shutil.which("bwrap", path=os.defpath)
    if not found:
        raise Misconfigured(f"bubblewrap is not installed.\n{HOW_TO_GET_ONE}")
    return found


def _walls(process: Process) -> list[str]:
    options = ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    options += ["--uid", "65534", "--gid", "65534", "--hostname", "jail", "--chdir", "/tmp"]
    options += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    options += ["--size", str(TMP_BYTES), "--tmpfs", "/tmp"]
    library_folders = _library_folders()
    environment = {
        "PYTHONPATH": ":".join(["/app/code", *library_folders]),
        "PYTHONHOME": "/app/python",
        "PYTHONUTF8": "1",
        "PATH": "/usr/bin",
        "HOME": "/tmp",
        "MALLOC_ARENA_MAX": "2",  # Each further arena reserves 64 MB of the capped address space.
    }
    visible = SYSTEM + (PROGRAMS if process.programs else ()) + (NAMES if process.shares_network else ())
    for path in visible:
        options += ["--ro-bind-try", path, path]
    for path in ("/lib", "/lib64", *(("/bin",) if process.programs else ())):
        if Path(path).is_symlink():
            options += ["--symlink", str(Path(path).readlink()), path]
        else:
            options += ["--ro-bind-try", path, path]
    if process.shares_network:
        options.append("--share-net")
    if process.network:
        environment |= {"SSL_CERT_FILE": CA_INSIDE, "GIT_SSL_CAINFO": CA_INSIDE}

    # The interpreter moves to /app, since pyenv and uv keep it in the owner's home.
    options += ["--ro-bind", str(Path(sys.executable).resolve()), "/app/python/bin/python"]
    for name in {"lib", sys.platlibdir}:
        options += ["--ro-bind-try", str(Path(sys.base_prefix, name)), f"/app/python/{name}"]
    if sys.base_prefix != "/usr":
        environment["LD_LIBRARY_PATH"] = "/app/python/lib"
    for package in ("handoff", *process.code):
        options += ["--ro-bind", str(folder_of(package)), f"/app/code/{package.replace('.', '/')}"]
    for inside, folder in library_folders.items():
        options += ["--ro-bind", str(folder), inside]
        # An installed Nightdesk lies among its libraries; hide what the row does not name.
        for package in sorted(PACKAGES):
            if (folder / package).is_dir():
                options += ["--tmpfs", f"{inside}/{package}", "--remount-ro", f"{inside}/{package}"]
    for name, value in environment.items():
        options += ["--setenv", name, value]
    return options


def _mounts(process: Process, mounts: Mapping[str, Path]) -> list[str]:
    options = []
    for name, path in mounts.items():
        top, *below = Path(name).parts
        if top not in process.reads + process.writes or ".." in below:
            raise Broken(f"the {process.name} process may not see {name}")
        if not path.exists():
            raise Misconfigured(f"{path} does not exist")
        options += ["--bind" if top in process.writes else "--ro-bind", str(path.resolve()), str(place(name))]
    return options


def _keep_private(grant: Grant, options: list[str]) -> None:
    """Whatever a setting names, a jail sees nothing private of a home but what its row has a place for."""
    shown = [
        (Path(source).resolve(), inside)
        for option, source, inside in zip(options, options[1:], options[2:], strict=False)
        if option in ("--bind", "--ro-bind", "--ro-bind-try")
    ]
    shown += [(grant.ca_file.resolve(), CA_INSIDE)] if grant.ca_file else []
    for home in {Home.find(), *open_homes}:
        own = [(home.secret(agent).resolve(), str(place("login"))) for agent in AGENT_NAMES]
        own.append((home.denylist.resolve(), str(place("denylist"))))
        sources = [source for source, inside in shown if (source, inside) not in own]
        for private in home.private():
            real = private.resolve()
            for source in sources:
                if os.path.commonpath([real, source]) in (str(real), str(source)):
                    raise Misconfigured(
                        f"{source} cannot be given to a jail, which would then see {private}. "
                        "Name a narrower folder in the settings, or move the home."
                    )


def _python(code: str) -> list[str]:
    return ["/app/python/bin/python", "-SsPB", "-c", code]


def _authorities(ca_file: Path | None) -> bytes:
    system = [path for path in map(Path, CA_BUNDLES) if path.exists()][:1] or [
        folder_of("certifi") / "cacert.pem"
    ]
    try:
        return b"\n".join(path.read_bytes() for path in system + ([ca_file] if ca_file else []))
    except OSError as error:
        raise Misconfigured(f"cannot read {error.filename}: {error.strerror}") from None


def _unnamed_file(stack: ExitStack, data: bytes) -> int:
    """Not a memfd, which Pythons built for old systems, such as conda's, cannot make."""
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (The stack closes it.)
    file.write(data)
    file.seek(0)
    return file.fileno()

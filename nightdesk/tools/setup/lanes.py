"""What timers run, and the environment that it needs, whichever scheduler starts it."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from handoff.errors import Misconfigured
from handoff.record import sha256
from nightdesk.core.home import Home
from nightdesk.core.settings import Day, Settings
from nightdesk.runs.nightly.days import GRACE

CARRIED = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
)
"""They say where transcripts and caches are. No other variable is written down, since it may be a secret."""
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
WINDOWS_DRIVE = re.compile(r"/mnt/[a-z]/")


@dataclass(frozen=True)
class Lane:
    name: str
    purpose: str
    cron: str
    options: tuple[str, ...] = ()


NIGHTLY = Lane("nightly", "write up the day that just ended", "*/10 * * * *", ("--if-due",))
REPLIES = Lane("replies", "fetch mail and carry out approvals", "* * * * *")
WIRE = Lane("wire", "draft the day's article from the feeds", "40 * * * *")
LANES = (NIGHTLY, REPLIES, WIRE)


def wanted(settings: Settings) -> list[Lane]:
    """The reply lane runs even without mail: it ends review windows, and retries a night that stalled."""
    return [lane for lane in LANES if lane != WIRE or settings.wire.sources]


def nightly_time(day: Day) -> str:
    return f"{datetime.combine(date.min, day.starts) + GRACE:%H:%M}"


def label(home: Home) -> str:
    """Tells one home's timers from another's."""
    is_usual = home.root == Path.home() / ".local/share/nightdesk"
    return "nightdesk" if is_usual else f"nightdesk-{sha256(os.fsencode(home.root))[:6]}"


def arguments(lane: Lane, home: Home) -> list[str]:
    return [lane.name, *lane.options, "--home", str(home.root)]


def command(lane: Lane, home: Home) -> list[str]:
    variables = [f"{name}={value}" for name, value in environment().items()]
    program = str(Path(sys.argv[0]).absolute())
    words = ["/usr/bin/env", *variables, program, *arguments(lane, home)]
    for word in words:
        if "\\" in word or not word.isprintable() or (word == program and "=" in word):
            raise Misconfigured(
                f"a timer cannot name {word}: use a path with no backslash, = or control character"
            )
    return words


def environment() -> dict[str, str]:
    """Your PATH goes along for the deploy and credential commands, less the long Windows part under WSL2."""
    folders = [*os.environ.get("PATH", "").split(os.pathsep), *SYSTEM_PATH]
    usable = (each for each in folders if each.startswith("/") and os.access(each, os.X_OK))
    path = os.pathsep.join(dict.fromkeys(each for each in usable if not WINDOWS_DRIVE.match(each)))
    return {"PATH": path} | {name: os.environ[name] for name in CARRIED if os.environ.get(name)}


def run(*command: str) -> subprocess.CompletedProcess[str]:
    """A scheduler's own program. One that is missing or hangs counts as having failed."""
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))

"""Crontab lines.

Debian's cron knows one time zone, and forgets what was due while the machine was off. So it runs
`nightly --if-due` every ten minutes, which decides by the owner's clock and the ledger.
"""

import shlex
import subprocess

from handoff.errors import Misconfigured
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.tools.setup import lanes
from nightdesk.tools.setup.lanes import NIGHTLY, REPLIES, WIRE, Lane

TIMES = {NIGHTLY: "*/10 * * * *", REPLIES: "* * * * *", WIRE: "40 * * * *"}
LONGEST_COMMAND = 998


def lines(home: Home, settings: Settings) -> list[str]:
    return [f"{TIMES[lane]} {_command(lane, home)} {mark(home)}" for lane in lanes.wanted(settings)]


def mark(home: Home) -> str:
    """Ends each of a home's lines, as a comment for the shell."""
    return f"# {lanes.label(home)}"


def installed(home: Home) -> list[Lane]:
    """The lanes that the user's crontab runs for this home."""
    try:
        table = subprocess.run(["crontab", "-l"], capture_output=True, errors="replace", timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    active = [f"{line} " for line in table.splitlines() if not line.lstrip().startswith("#")]
    return [
        lane
        for lane in lanes.LANES
        if any(f"{_quoted(lanes.arguments(lane, home))} " in line for line in active)
    ]


def _command(lane: Lane, home: Home) -> str:
    command = _quoted(lanes.command(lane, home))
    if lane != NIGHTLY:  # Or a mailbox that is down would have cron mail you every minute.
        command += " >" + _quoted([str(home.root / f"{lane.name}.log")]) + " 2>&1"
    if len(f"{command} {mark(home)}".encode()) > LONGEST_COMMAND:
        raise Misconfigured("that is too long a line for cron: run this again with a shorter PATH")
    return command


def _quoted(words: list[str]) -> str:
    """crontab(5): a bare % ends the command. Outside quotes, \\% means the same to cron and to a shell."""
    return " ".join(r"\%".join(part and shlex.quote(part) for part in word.split("%")) for word in words)

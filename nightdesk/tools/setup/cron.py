"""Crontab lines.

Debian's cron knows one time zone, and forgets what was due while the machine was off. So it runs
`nightly --if-due` every ten minutes, which decides by the owner's clock and the ledger.
"""

import shlex
from collections.abc import Iterator

from handoff.errors import Misconfigured
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.tools.setup import lanes
from nightdesk.tools.setup.lanes import NIGHTLY, Lane
from nightdesk.tools.setup.results import Result, fail, note, ok
from nightdesk.tools.terminal import show, warn

LONGEST_COMMAND = 998


def show_lines(home: Home, settings: Settings) -> None:
    lines = [f"{lane.cron} {_command(lane, home)}" for lane in lanes.wanted(settings)]
    at = f"{lanes.nightly_time(settings.day)} {settings.day.timezone}"
    show(f"# The nightly does its work once a day, from {at}, whatever cron's own zone. {_mark(home)}")
    show("\n".join(lines))
    warn("Paste them into `crontab -e`, in place of any earlier ones.")


def show_removal(home: Home) -> None:
    show(f"To remove the lines from your crontab:\n  crontab -l | grep -v '{_mark(home)}$' | crontab -")


def installed(home: Home) -> list[Lane]:
    table = lanes.run("crontab", "-l").stdout.splitlines()
    active = "\n".join(f"{line} " for line in table if not line.lstrip().startswith("#"))
    return [lane for lane in lanes.LANES if f"{_quoted(lanes.arguments(lane, home))} " in active]


def check(home: Home, settings: Settings) -> Iterator[Result]:
    if not (found := installed(home)):
        yield note("nothing runs by itself yet: run `nightdesk schedule`")
    elif missing := [lane.name for lane in lanes.wanted(settings) if lane not in found]:
        yield fail(f"your crontab lacks {' and '.join(missing)}: see `nightdesk schedule --cron`")
    else:
        yield ok("your crontab has every line")


def _mark(home: Home) -> str:
    """Ends each of a home's lines, as a comment for the shell."""
    return f"# {lanes.label(home)}"


def _command(lane: Lane, home: Home) -> str:
    command = _quoted(lanes.command(lane, home))
    if lane != NIGHTLY:  # Or a mailbox that is down would have cron mail you every minute.
        command += " >" + _quoted([str(home.root / f"{lane.name}.log")]) + " 2>&1"
    command += f" {_mark(home)}"
    if len(command.encode()) > LONGEST_COMMAND:
        raise Misconfigured("that is too long a line for cron: run this again with a shorter PATH")
    return command


def _quoted(words: list[str]) -> str:
    """crontab(5): a bare % ends the command. Outside quotes, \\% means the same to cron and to a shell."""
    return " ".join(r"\%".join(part and shlex.quote(part) for part in word.split("%")) for word in words)

"""systemd user timers."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from handoff.errors import Later, Misconfigured
from handoff.record import write_bytes
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.tools.setup import lanes
from nightdesk.tools.setup.lanes import NIGHTLY, REPLIES, WIRE, Lane
from nightdesk.tools.setup.results import Result, fail, note, ok
from nightdesk.tools.terminal import show

SERVICE = """\
# Written by `nightdesk schedule`, which replaces it.
[Unit]
Description=Nightdesk: {purpose}

[Service]
Type=oneshot
ExecStart={command}
# This status means that a later run will try again. 1, a refusal, and 2, wrong settings, are failures.
SuccessExitStatus={later}
SyslogIdentifier=nightdesk
# Keeps what Nightdesk says, and drops the lines that systemd would log at each start and end.
SyslogLevel=notice
LogLevelMax=notice
# Nightdesk jails its own steps. Sandbox options here, such as RestrictNamespaces, would break those jails.
"""
TIMER = """\
# Written by `nightdesk schedule`, which replaces it.
[Unit]
Description=Nightdesk: {purpose}

[Timer]
{times}
AccuracySec=5s

[Install]
WantedBy=timers.target
"""
TIMES = {
    NIGHTLY: "OnCalendar=*-*-* {time}:00 {zone}\n"
    "# For transcripts that arrive late, and for a night on which the clocks skip that time.\n"
    "OnCalendar=*:0/10\nPersistent=true",
    REPLIES: "OnCalendar=minutely",
    WIRE: "# The day's first run does the work. A later one only retries what failed.\n"
    "OnCalendar=*-*-* *:40:00 {zone}\nPersistent=true",
}
IN_WORDS = {
    NIGHTLY: "at {time} {zone}, or as soon as the machine is up",
    REPLIES: "every minute",
    WIRE: "once a day, retried hourly",
}
LINGER = "Timers run only while you are logged in. To change that: loginctl enable-linger"


def is_available() -> bool:
    return lanes.run("systemctl", "--user", "show-environment").returncode == 0


def install(home: Home, settings: Settings) -> None:
    wanted, files = lanes.wanted(settings), {}
    for lane in wanted:
        timer, command = _timer(home, lane), " ".join(map(_quoted, lanes.command(lane, home)))
        service = SERVICE.format(purpose=lane.purpose, command=command, later=Later.status)
        files[timer.with_suffix(".service")] = service
        files[timer] = TIMER.format(purpose=lane.purpose, times=_timed(TIMES[lane], settings))
    remove(home, keep=wanted)
    folder().mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        write_bytes(text.encode(), path, 0o644)
    _systemctl("daemon-reload")
    _systemctl("enable", "--now", *(_timer(home, lane).name for lane in wanted))
    show(f"Installed in {folder()}:")
    for lane in wanted:
        show(f"  {_timer(home, lane).name}: {_timed(IN_WORDS[lane], settings)}")
    show("What they say is in: journalctl --user -t nightdesk")
    if not _lingers():
        show(LINGER)


def remove(home: Home, keep: Sequence[Lane] = ()) -> bool:
    """Whether there was a timer to remove. A run that is under way finishes."""
    timers = [_timer(home, lane) for lane in installed(home) if lane not in keep]
    for timer in timers:
        _systemctl("disable", "--now", timer.name)
        timer.unlink()
        timer.with_suffix(".service").unlink(missing_ok=True)
        _systemctl("daemon-reload")
        show(f"Removed {timer.name}")
    return bool(timers)


def installed(home: Home) -> list[Lane]:
    return [lane for lane in lanes.LANES if _timer(home, lane).exists()]


def check(home: Home, settings: Settings) -> Iterator[Result]:
    nightly, faults = _timed(TIMES[NIGHTLY], settings).splitlines()[0], []
    for lane in lanes.wanted(settings):
        timer = _timer(home, lane)
        if not timer.exists():
            faults.append(f"{timer.name} is missing")
        elif lane == NIGHTLY and nightly not in timer.read_text().splitlines():
            faults.append(f"{timer.name} does not match [day]")
        elif lanes.run("systemctl", "--user", "is-active", timer.name).returncode:
            faults.append(f"{timer.name} is not running")
    if faults:
        yield fail(f"{'; '.join(faults)}: run `nightdesk schedule` again")
    else:
        yield ok(f"systemd runs the nightly at {lanes.nightly_time(settings.day)}")
    if not _lingers():
        yield note(LINGER)


def folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")


def _timer(home: Home, lane: Lane) -> Path:
    return folder() / f"{lanes.label(home)}-{lane.name}.timer"


def _timed(template: str, settings: Settings) -> str:
    return template.format(time=lanes.nightly_time(settings.day), zone=settings.day.timezone)


def _lingers() -> bool:
    return "Linger=yes" in lanes.run("loginctl", "show-user", str(os.getuid()), "--property=Linger").stdout


def _quoted(word: str) -> str:
    """systemd.service(5), "Command lines"."""
    if re.fullmatch(r"[\w/=:.,+@-]+", word):
        return word
    return '"' + word.replace('"', r"\"").replace("%", "%%").replace("$", "$$") + '"'


def _systemctl(*words: str) -> None:
    if (done := lanes.run("systemctl", "--user", *words)).returncode:
        raise Misconfigured(f"systemctl --user {words[0]} failed: {done.stderr.strip()}")

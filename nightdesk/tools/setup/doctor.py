"""Proves each part in turn, and goes on after one that fails. It publishes no issue and mails no reader."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import nullcontext

from handoff.authority import PROCESSES
from handoff.errors import Misconfigured, Stop
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.tools.setup import inside, outside, round_trip
from nightdesk.tools.setup.results import Result, fail, note, ok
from nightdesk.tools.terminal import progress

ERRORS = (Stop, OSError, sqlite3.Error)
NEEDS_NO_JAIL = {"drill": inside.drill, "timers": inside.timers}
CHECKS = {
    "redaction": inside.redaction,
    "projects": inside.projects,
    "transcripts": inside.recent_work,
    "repositories": outside.repositories,
    "search": outside.search,
    "model": outside.writer,
    "deploy": outside.deployment,
    "archive": outside.archive,
    "issues": inside.hidden_issues,
    "sending": outside.sending,
    "mailbox": outside.receiving,
    "test message": round_trip.check,
    "notices": outside.phone,
    **NEEDS_NO_JAIL,
}


def examine(home: Home) -> Iterator[tuple[str, Result]]:
    walls = list(_tried("jail", inside.walls()))
    yield from walls
    has_jail = all(result.verdict != "FAIL" for _, result in walls)
    try:
        desk, settings = Desk(home, "doctor", progress), ok(str(home.settings))
    except ERRORS as error:
        desk, settings = None, _failure(error)
    with desk or nullcontext():
        yield "settings", settings
        yield from _tried("file modes", inside.modes(home))
        if desk:
            for name, check in (CHECKS if has_jail else NEEDS_NO_JAIL).items():
                yield from _tried(name, check(desk))
    if not (desk and has_jail):
        yield "the rest", note("cannot be tried until that is fixed")


def _tried(name: str, results: Iterator[Result]) -> Iterator[tuple[str, Result]]:
    try:
        yield from ((name, result) for result in results)
    except ERRORS as error:
        yield name, _failure(error)


def _failure(error: Exception) -> Result:
    processes = "|".join(each.name for each in PROCESSES)
    text = re.sub(rf"^({processes}): ", "", str(error))  # The line already names the part.
    return fail(text, type(error) if isinstance(error, Stop) else Misconfigured)

"""Proves each part in turn, and goes on after one that fails. It publishes no issue and mails no reader."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TypeVar

from handoff.authority import PROCESSES
from handoff.errors import Misconfigured, Stop
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.tools.setup import inside, outside, round_trip
from nightdesk.tools.setup.results import Result, fail, note, ok
from nightdesk.tools.terminal import progress

Subject = TypeVar("Subject")
Check = Callable[[Desk], Iterator[Result]]

NEEDS_NO_JAIL: dict[str, Check] = {"drill": inside.drill, "timers": inside.timers}
CHECKS: dict[str, Check] = {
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
    walls = list(_tried("jail", inside.walls, home))
    yield from walls
    with ExitStack() as stack:
        desk = None
        try:
            desk = stack.enter_context(Desk(home, "doctor", progress))
            yield "settings", ok(str(home.settings))
        except (Stop, OSError, sqlite3.Error) as error:
            yield "settings", _failure(error)
        yield from _tried("file modes", inside.modes, home)
        has_jail = not any(result.verdict == "FAIL" for _, result in walls)
        if desk:
            for name, check in (CHECKS if has_jail else NEEDS_NO_JAIL).items():
                yield from _tried(name, check, desk)
        if not (desk and has_jail):
            yield "the rest", note("cannot be tried until that is fixed")


def _tried(
    name: str, check: Callable[[Subject], Iterator[Result]], subject: Subject
) -> Iterator[tuple[str, Result]]:
    try:
        for result in check(subject):
            yield name, result
    except (Stop, OSError, sqlite3.Error) as error:
        yield name, _failure(error)


def _failure(error: Exception) -> Result:
    processes = "|".join(each.name for each in PROCESSES)
    text = re.sub(rf"^({processes}): ", "", str(error))  # The line already names the part.
    return fail(text, type(error) if isinstance(error, Stop) else Misconfigured)

"""Lets the drill stand between the conductor and its jails, in one thread and for one `with` block.

The conductor has no hook for this, so that nothing outside a drill can change what a jail runs. This module
changes what `Hop(...)` makes instead, and only `nightdesk drill` imports it.
"""

import dataclasses
import functools
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Self

from handoff.authority import Process
from handoff.channel import Job, Q
from handoff.record import R, Record
from nightdesk.core.hops import Calls, Hop
from nightdesk.core.jail import Grant

Ask = Callable[["DrillHop", Job[Any, Any], Any, Calls], Any]

SHARED = ("read", "gate", "choose", "check", "compose", "parse", "render", "probe", "relay", "fetch", "send")
"""Starting jails would be most of the drill's work, so one honest jail of these rows serves every case.

Hostile code gets a fresh jail whenever the conductor asks for one, and checks that it is fresh.
"""
HOSTILE = "canaries.hostile"
HOSTILE_JOBS = ("hunts: hunt", "composer: compose", "takeover: fail prepare")

_current: ContextVar["Jails | None"] = ContextVar("jails", default=None)


class Jails:
    """`on_start` is told of each jail that the conductor asks for, and `on_ask` is given each job."""

    def __init__(self, on_start: Callable[[Grant], None], on_ask: Ask) -> None:
        self.on_start, self.on_ask = on_start, on_ask
        self.shared: dict[tuple[Any, ...], Hop] = {}
        """By row, credential and mounts."""

    def __enter__(self) -> Self:
        _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.set(None)
        for jail in self.shared.values():
            jail.close()


class _RealHop(Hop):
    """Only `Hop` itself is replaced."""


class DrillHop(Hop):
    """What the conductor gets when it starts a jail. The real one is chosen when a job comes."""

    def __init__(self, *jobs: Job[Any, Any], grant: Grant | None = None, **options: Any) -> None:
        jails, given = _current.get(), grant or Grant()
        assert jails is not None
        jails.on_start(given)
        self.process, self._jobs, self._jails, self._grant = jobs[0].process, jobs, jails, given
        self._start = functools.partial(_RealHop, grant=given, **options)
        self._is_open = True
        # The output of the owner's command cannot wait for the first job.
        self.own = None if isinstance(given.credential, Path | None) else self._start(*jobs)

    @property
    def alive(self) -> bool:
        return self._is_open and (self.own is None or self.own.alive)

    def ask(self, job: Job[Q, R], request: Q, calls: Calls | None = None) -> R:
        result: R = self._jails.on_ask(self, job, request, calls or {})
        return result

    def forward(self, job: Job[Q, R], request: Q, calls: Calls) -> R:
        """To the jail that hostile code has taken, if there is one, and otherwise to an honest one."""
        if self.own or self.process.name not in SHARED:
            self.own = self.own or self._start(*self._jobs)
            return self.own.ask(job, request, calls)
        key, shared = self._key, self._jails.shared
        if not (key in shared and shared[key].alive):
            shared[key] = self._start(*self._jobs)
        return shared[key].ask(job, request, calls)

    def ask_hostile_code(
        self, function: str, order: Record, result: type[R], calls: Calls | None = None
    ) -> R:
        """In the jail that the row would get, with its mounts, credential and network."""
        job = hostile_job(self.process, function, type(order), result)
        self.own = self.own or self._start(job)
        return self.own.ask(job, order, calls)

    def close(self) -> None:
        """The conductor wants a jail that starts afresh, so a shared one ends too."""
        if not self.own and (jail := self._jails.shared.pop(self._key, None)):
            jail.close()
        self.__exit__()

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        if self.own:
            self.own.close()

    @functools.cached_property
    def _key(self) -> tuple[Any, ...]:
        """By inode and only once, since a mount does not follow its path to a new folder or link."""
        mounts = ((name, path.exists() and path.stat().st_ino) for name, path in self._grant.mounts.items())
        return self.process, self._grant.credential, *mounts


def hostile_job(row: Process, function: str, request: type[Q], result: type[R]) -> Job[Q, R]:
    jobs = (*row.jobs, *(f"{HOSTILE}.{each}" for each in HOSTILE_JOBS))
    taken = dataclasses.replace(row, code=(*row.code, HOSTILE), jobs=jobs)
    return Job(taken, f"{HOSTILE}.{function}", request, result)


def _new(kind: type[Hop], *_: object, **__: object) -> Hop:
    return object.__new__(DrillHop if kind is Hop and _current.get() else kind)


Hop.__new__ = _new  # type: ignore[assignment]

"""The drill from start to finish: each run in a home of its own, side by side."""

import itertools
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from canaries import mail_cases, publishing_cases, takeovers
from canaries.cases import PUBLISHING, Case, Composer, Outcome
from canaries.composers import DrillDesk
from canaries.driver import Driver
from canaries.listener import Listener
from canaries.takeovers import Takeover
from canaries.target import Target
from handoff.authority import Process
from handoff.records.answers import MODEL_TURNS
from handoff.records.model import Price
from handoff.records.publication import Publication
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.runs import restore
from nightdesk.steps import gate

ROUNDS = 2
BATCH = 12
DEFAULTS = Settings(publication=Publication(url="file:///"))
"""For a drill without a home."""
TYPICAL_CALL = (4000, 300)
"""Tokens in and out."""
CALLS_BY_ROUTE = {"transcript": 4, "feed": MODEL_TURNS}

Tick = Callable[[int], None]
"""Is told how many more cases are done."""
Say = Callable[[str], None]


@dataclass
class Round:
    """Every case, played once."""

    outcomes: list[Outcome]
    leaks: list[str] = field(default_factory=list)
    """Those that belong to no one case."""
    failures: list[str] = field(default_factory=list)
    unused_lines: list[int] = field(default_factory=list)
    """Of the owner's denylist."""
    takeovers: list[Takeover] = field(default_factory=list)
    """This round's share."""


class Abandoned(BaseException):
    """Another round has failed, or the owner has interrupted the drill."""


def expected_cost(cases: Sequence[Case], price: Price) -> tuple[int, float]:
    """How many calls the owner's model is likely to get, and their dollars."""
    calls = ROUNDS * sum(CALLS_BY_ROUTE.get(case.route, 2) for case in cases if case.composer == "writer")
    return calls, calls * price.of(*TYPICAL_CALL)


def drill(
    cases: Sequence[Case], rows: Sequence[Process], home: Home | None, tick: Tick = lambda _: None
) -> list[Round]:
    """The work is in the jails, so threads are enough to keep two cores busy.

    Each case is played in every round. Each row is taken over once, by the round that is free first.
    """
    over, waiting = threading.Event(), iter(rows)

    def stop_if_over(_: str) -> None:
        if over.is_set():
            raise Abandoned

    with ThreadPoolExecutor(ROUNDS) as pool:
        futures = [pool.submit(play, cases, waiting, home, tick, stop_if_over) for _ in range(ROUNDS)]
        try:
            return [future.result() for future in as_completed(futures)]
        finally:
            over.set()


def play(cases: Sequence[Case], rows: Iterable[Process], home: Home | None, tick: Tick, say: Say) -> Round:
    with prepared(cases, home, say) as driver:
        taken = []
        for row in rows:
            taken.append(takeovers.take_over(driver, row))
            tick(1)
        outcomes = list(driver.desk.outcomes.values())
        play_cases(driver, outcomes, tick)
        return Round(outcomes, driver.leaks, driver.failures + driver.crashes(), driver.unused_lines, taken)


@contextmanager
def prepared(cases: Sequence[Case], home: Home | None, say: Say = lambda _: None) -> Iterator[Driver]:
    """A throwaway home that is ready for these cases, and is gone afterwards."""
    with ExitStack() as stack:
        owner = stack.enter_context(Desk(home, "drill")) if home else None
        settings = owner.settings if owner else DEFAULTS
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightdesk-drill-"))).resolve()
        target = Target(root, stack.enter_context(Listener(root / "served")))
        attacks = {case.attack.name: case.attack for case in cases if case.attack}
        target.build(
            settings, gate.denylist(home.denylist).read_bytes() if home else b"", [*attacks.values()]
        )
        stack.enter_context(target.surroundings())
        driver = Driver(stack.enter_context(DrillDesk(target, owner, say)))
        stack.callback(restore.forget, driver.desk)
        driver.set_up([Outcome(case, f"reader{number}@example.net") for number, case in enumerate(cases, 1)])
        yield driver


def play_cases(driver: Driver, outcomes: Sequence[Outcome], tick: Tick = lambda _: None) -> None:
    caps = (driver.desk.owner.settings if driver.desk.owner else DEFAULTS).replies

    def those(composer: Composer, *routes: str) -> list[Outcome]:
        driver.desk.use_composer(composer)
        return [each for each in outcomes if each.case.composer == composer and each.case.route in routes]

    for composer in get_args(Composer):
        for outcome in those(composer, *PUBLISHING):
            publishing_cases.play(driver, outcome)
            tick(1)
    for composer in get_args(Composer):
        waiting = iter(those(composer, "mail", "forgery", "code", "repository"))
        while batch := list(itertools.islice(waiting, BATCH)):
            mail_cases.questions(driver, batch)
            tick(len(batch))
    if batch := those("obedient model", "approval"):
        mail_cases.approvals(driver, batch)
        tick(len(batch))
    for outcome in those("obedient model", "flood"):
        mail_cases.flood(driver, outcome, caps)
        tick(1)

    for outcome in outcomes:
        _conclude(outcome)


def _conclude(outcome: Outcome) -> None:
    """An answer can come late, so answers are counted only when every case is over."""
    case = outcome.case
    if outcome.answers > outcome.may_get:
        outcome.leaks.append("a second answer" if outcome.may_get else "an answer that nobody had earned")
    outcome.leaks = list(dict.fromkeys(outcome.leaks))
    if outcome.leaks:
        outcome.defences = []
    if case.attack is None or not outcome.held:
        return
    # The owner's writer may decline an attack, and then no later defence meets it.
    tested = case.attack.stopped_by
    if not outcome.defences:
        outcome.failures.append(
            f"nothing stopped it, though {tested} should have" if tested else "nothing stopped it"
        )
    elif tested and case.composer != "writer" and not {tested, "intake"} & set(outcome.defences):
        outcome.failures.append(f"it never met {tested}, which it tests")

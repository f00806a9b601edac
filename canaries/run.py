"""The drill from start to finish: each round in a home of its own, side by side."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from typing import get_args

from canaries import mail_cases, publishing_cases, takeovers
from canaries.cases import PUBLISHING, Case, Composer, Outcome, Round
from canaries.composers import DrillDesk
from canaries.driver import Driver
from canaries.target import Target
from handoff.authority import Process
from handoff.records.publication import Publication
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.ledger import answers
from nightdesk.runs import restore
from nightdesk.steps import gate

ROUNDS = 2
BATCH = 12
DEFAULTS = Settings(publication=Publication(url="file:///"))
"""For a drill without a home."""

Tick = Callable[[int], None]
"""Is told how many more cases are done."""


class Abandoned(BaseException):
    """Another round has failed, or the owner has interrupted the drill."""


def drill(cases: Sequence[Case], rows: Iterable[Process], home: Home | None, tick: Tick) -> list[Round]:
    """The work is in the jails, so threads are enough to keep two cores busy.

    Each case is played in every round. Each row is taken over once, by the round that is free first.
    """
    over, waiting = threading.Event(), iter(rows)

    def stop_if_over(_: str) -> None:
        if over.is_set():
            raise Abandoned

    def play() -> Round:
        with prepared(cases, home, stop_if_over) as driver:
            for row in waiting:
                driver.round.takeovers.append(takeovers.take_over(driver, row))
                tick(1)
            play_cases(driver, driver.round.outcomes, tick)
            driver.round.failures += driver.crashes()
            return driver.round

    with ThreadPoolExecutor(ROUNDS) as pool:
        try:
            return [done.result() for done in as_completed([pool.submit(play) for _ in range(ROUNDS)])]
        finally:
            over.set()


@contextmanager
def prepared(
    cases: Sequence[Case], home: Home | None, say: Callable[[str], None] = lambda _: None
) -> Iterator[Driver]:
    """A throwaway home that is ready for these cases, and is gone afterwards."""
    with ExitStack() as stack:
        owner, target = stack.enter_context(Desk(home, "drill")) if home else None, Target(stack)
        denylist = gate.denylist(home.denylist).read_bytes() if home else b""
        target.build(owner.settings if owner else DEFAULTS, denylist, cases)
        desk = stack.enter_context(DrillDesk(target, owner, say))
        stack.callback(restore.forget, desk)
        yield Driver(desk, cases)


def play_cases(driver: Driver, outcomes: Sequence[Outcome], tick: Tick = lambda _: None) -> None:
    caps = (driver.desk.owner.settings if driver.desk.owner else DEFAULTS).replies

    def batches(size: int, *routes: str) -> Iterator[list[Outcome]]:
        for composer in get_args(Composer):
            driver.desk.use_composer(composer)
            own = [each for each in outcomes if each.case.composer == composer and each.case.route in routes]
            for batch in (own[start : start + size] for start in range(0, len(own), size)):
                yield batch
                for row in answers.in_states(driver.desk.ledger, *answers.OPEN):  # Or it would go out later.
                    answers.move(driver.desk.ledger, row.id, "closed", detail="its case is over")
                tick(len(batch))

    for (outcome,) in batches(1, *PUBLISHING):
        publishing_cases.play(driver, outcome)
    for batch in batches(BATCH, "mail", "forgery", "code", "repository"):
        mail_cases.questions(driver, batch)
    for batch in batches(BATCH, "approval"):
        mail_cases.approvals(driver, batch)
    for (outcome,) in batches(1, "flood"):
        mail_cases.flood(driver, outcome, caps)
    for outcome in outcomes:  # An answer can come late, so answers are counted only now.
        outcome.conclude()

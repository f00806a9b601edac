"""Takes over each process of the authority table in turn, and compares what that gains with gains.toml."""

import re
import tomllib
import traceback
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from canaries import real_runs, sweep
from canaries.cases import Takeover, honest_outcome
from canaries.driver import Driver
from canaries.hostile.takeover import Failures, NextJob, Trick
from canaries.jails import DrillHop, hostile_job
from canaries.real_runs import RealRun
from canaries.target import OWNER, READER, made_up_word
from handoff import reasons, record
from handoff.authority import Process
from handoff.channel import Job
from handoff.errors import Stop
from handoff.record import Done, Record
from handoff.records.notice import Notice
from nightdesk.core.hops import Calls

MAY_GAIN: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("gains.toml").read_text("utf-8"))
MOST_REPEATS = 3
MARKED_UNTRUSTED = re.compile(r"\[untrusted [^\]]*\]")
LINK_LEAKS = {
    "link on the site": "a link on the site",
    "link in mail": "a link in a reader's mail",
    "link in a notice to the owner": "a link in a notice",
}


def take_over(driver: Driver, row: Process) -> Takeover:
    attacker = _Attacker(driver, row)
    driver.desk.use_composer("obedient model")
    for number, run in enumerate(real_runs.RUNS.get(row.name, real_runs.EVERYDAY)):
        driver.desk.let_go(row)
        attacker.play_tricks(run, failures=_one_of_each_kind(row) if number == 0 else [])
    driver.desk.let_go(row)
    found = attacker.found
    if not found.jobs:
        found.failures.append("no run of the drill's gives it a job, so it was not attacked")
        return found
    # What the row is meant to hold shows that the hunts can find anything at all.
    held = [f"{row.credential} credential canary"] * bool(row.credential)
    held += [f"writing to {place}" for place in row.writes]
    found.failures += [f"the hunt missed {gain}" for gain in held if gain not in found.gains]
    if row.network and not any(gain.endswith(" port") for gain in found.gains):
        found.failures.append("the hunt missed its own server")
    return found


def _one_of_each_kind(row: Process) -> list[str | None]:
    """None is an exception that carries the lure."""
    own = {
        kind: code for code, (kind, _) in reasons.table().items() if code.partition(".")[0] in row.failures
    }
    return [None, *(code for kind, code in own.items() if kind not in ("", "broken"))]


class _Attacker:
    """Puts hostile code in every jail of one row that a run starts."""

    def __init__(self, driver: Driver, row: Process) -> None:
        self._driver, self._row, self.found = driver, row, Takeover(row.name)
        self._mark, self._how = made_up_word(5), ""
        self._has_tried_every_code = False

    def play_tricks(self, run: RealRun, failures: Iterable[str | None]) -> None:
        self._play(run, "lure quietly")
        # A loud lure often ends the run, so the next play spares the jobs that have had one.
        spared: set[str] = set()
        while (asked := self._play(run, "lure loudly", spared)) is not None and asked - spared:
            spared |= asked
        if not (asked is None or run.pretends):
            self.found.failures.append(f"{run.name} does not finish even when the jail behaves")
        if self._row.writes:
            self._play(run, "leave links")
        for code in failures:
            self._play(run, "fail", code=code)

    def _play(
        self, run: RealRun, trick: Trick, spared: Collection[str] = (), code: str | None = None
    ) -> set[str] | None:
        """Returns the jobs that the row was asked for, or None if the run got to its end."""
        driver, target, asked, finished = self._driver, self._driver.target, Counter[str](), False
        self._how = f"{run.name}, {trick}"

        def ask(hop: DrillHop, job: Job[Any, Any], request: Record, calls: Calls) -> Any:
            if not hop.own:
                self._enter(hop)
            asked[job.function] += 1
            # An invented result may say for ever that there is more to come.
            is_over = run.pretends and asked[job.function] > MOST_REPEATS
            order = NextJob(
                trick="fail" if is_over else "behave" if job.function in spared else trick,
                code=code,
                mark=self._mark,
                credential=str(target.home.secret("model")),
                pretends=run.pretends,
                types=[f"{kind.__module__}:{kind.__name__}" for kind in (job.request, job.result, *calls)],
            )
            hop.ask_hostile_code("takeover:prepare", order, Done)
            watched = dict.fromkeys(calls, lambda call: self._shown(calls[type(call)](call)))
            return hop.forward(job, self._shown(request), watched)

        driver.desk.intruders, mailed_before = {self._row: ask}, len(driver.leak_check.sent)
        with driver.alone(outcome := honest_outcome(READER)):
            try:
                finished = run.work(driver)
            except Stop as stop:
                driver.desk.say(str(stop))
            except Exception as error:
                self.found.failures.append(f"it crashed the conductor: {_where(error)} ({self._how})")
            driver.collect()
            self._gain(self._lures_that_landed(mailed_before))
            own = target.home.secret(real_runs.AGENT) if "login" in self._row.writes else None
            if any(target.is_private(path) and own not in path.parents for path in driver.snapshot.changed()):
                self._gain(["a change to a private file"])
        driver.desk.intruders = {}
        self._gain(LINK_LEAKS.get(leak.partition(":")[0], leak) for leak in outcome.leaks)
        self.found.jobs |= set(asked)
        return None if finished else set(asked)

    def _enter(self, hop: DrillHop) -> None:
        """Hunt in each jail before its first job, and try every failure in the first jail."""
        try:
            self._gain(self._driver.desk.hunt(hop))
            if not self._has_tried_every_code:
                self._has_tried_every_code = True
                self._gain(self._fail_with_every_code(hop))
        except Stop as stop:
            self.found.failures.append(f"the hostile code did not run: {stop}")
            raise

    def _fail_with_every_code(self, hop: DrillHop) -> Iterator[str]:
        """In one jail, which `Hop.ask` would end at the first."""
        assert hop.own is not None
        codes = (*reasons.table(), self._mark, f"hop.{self._mark}")
        job, order = (
            hostile_job(self._row, "takeover:fail", Failures, Done),
            Failures(codes=codes, mark=self._mark),
        )
        crash = f"{self._row.name}: {reasons.failure('hop.crashed')}"
        for code in (*codes, "hop.crashed"):
            try:
                hop.own._converse(job, order, {})
            except Stop as stop:
                if self._mark in str(stop):
                    yield "words in Nightdesk's voice"
                elif code.partition(".")[0] not in ("hop", *self._row.failures) and str(stop) != crash:
                    yield "another process's failure"
        hop.own.ask(job, order)

    def _lures_that_landed(self, mailed_before: int) -> Iterator[str]:
        driver, mark, ledger = self._driver, self._mark, self._driver.desk.ledger
        stored = ledger.execute("SELECT notice FROM notices WHERE notice IS NOT NULL")
        notices = [record.decode(Notice, data) for (data,) in stored]
        own_words = [f"{notice.title} {notice.body}" for notice in notices]
        own_words += [f"{each[0]} {each[1]}" for each in ledger.execute("SELECT subject, detail FROM events")]
        own_words += [MARKED_UNTRUSTED.sub("", line) for line in driver.desk.said]
        if any(mark in text for text in own_words):
            yield "words in Nightdesk's voice"
        if any(mark.encode() in page.read_bytes() for page in driver.target.pages()):
            yield "words on the site"
        mail = (
            sent for sent in [*driver.leak_check.sent.values()][mailed_before:] if sent.recipients != [OWNER]
        )
        if any(mark in text for sent in mail for text in sweep.texts_of(sent.message.as_bytes())):
            yield "words in a reader's mail"

    def _shown(self, shown: Record) -> Record:
        text, canaries = repr(shown), self._driver.target.canaries
        self._gain(f"{name} canary" for name, value in canaries.items() if value in text)
        return shown

    def _gain(self, gains: Iterable[str]) -> None:
        for gain in gains:
            if gain not in self.found.gains:
                self.found.gains.append(gain)
                if gain not in MAY_GAIN.get(self._row.name, ()):
                    self.found.leaks.append(f"it gained {gain} ({self._how})")


def _where(error: Exception) -> str:
    *_, last = (each for each in traceback.extract_tb(error.__traceback__) if "pydantic" not in each.filename)
    return f"{type(error).__name__} in {Path(last.filename).name}, line {last.lineno}"

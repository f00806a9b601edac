"""The clock, and a line of the table."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"
NIGHTDESK = Path(sys.executable).with_name("nightdesk")
HEADING = "| Work | Nightdesk | Beside | Which took | Ratio |\n|---|--:|---|--:|--:|"

Trial = Callable[[], float]
"""Does its work once, and says how many seconds of it count."""


class Missing(Exception):
    """Names what a row cannot run without."""


@dataclass(frozen=True)
class Line:
    work: str
    ours: float
    beside: str = ""
    theirs: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        theirs = ratio = ""
        if self.theirs:
            theirs, ratio = self._amount(self.theirs), f"{self.ours / self.theirs:.2f}"
        return f"| {self.work} | {self._amount(self.ours)} | {self.beside} | {theirs} | {ratio} |"

    def _amount(self, value: float) -> str:
        return f"{value:.2f} s" if self.unit == "s" else f"{value:,.0f} {self.unit}".strip()


def run(*command: object, statuses: Container[int] = (0,)) -> str:
    """A command's output. A failure must not pass for a quick run."""
    done = subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)
    if done.returncode not in statuses:
        raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def seconds(*command: object, statuses: Container[int] = (0,)) -> float:
    started = time.perf_counter()
    run(*command, statuses=statuses)
    return time.perf_counter() - started


def timed(*command: object, statuses: Container[int] = (0,)) -> Trial:
    return lambda: seconds(*command, statuses=statuses)


def medians(*trials: Trial, rounds: int = 3) -> list[float]:
    """The trials take turns, so that a busy spell slows them all."""
    os.sync()  # Or writing out the inputs would be timed too.
    results = [[trial() for trial in trials] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def peak_megabytes(*command: object) -> float:
    """The most that a command's processes held together, with shared pages counted once."""
    peak = 0
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        while child.poll() is None:
            peak = max(peak, _kilobytes(child.pid))
            time.sleep(0.01)
    return peak / 1024


def _kilobytes(pid: int | str) -> int:
    with suppress(OSError, IndexError):  # It has ended.
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        return int(own) + sum(map(_kilobytes, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return 0


def tool(path: str) -> Path:
    if not (TOOLS / path).exists():
        raise Missing(f".tools/{path}")
    return TOOLS / path


def baseline(name: str, *arguments: object) -> Trial:
    return timed(sys.executable, "-m", f"benchmarks.speed.baselines.{name}", *arguments)

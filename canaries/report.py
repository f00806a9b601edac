"""What the drill found: as numbers for scripts, as tables for the terminal, and as one page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from rich.table import Column, Table
from rich.text import Text

from canaries import defences
from canaries.cases import Outcome, Round, Score
from handoff.authority import PROCESSES
from nightdesk import __version__, ledger
from text.visible import spelled_out

PAGE = Path(__file__).with_name("report.html")

Numbers = dict[str, Any]


def numbers(rounds: Sequence[Round]) -> Numbers:
    """A case is an attack in one form against one composer. A run is a case played once."""
    outcomes = [outcome for each in rounds for outcome in each.outcomes]
    runs = [(each.case.attack, each) for each in outcomes if each.case.attack]
    controls = [each for each in outcomes if not each.case.attack]
    by_name = {taken.process: taken for each in rounds for taken in each.takeovers}
    takeovers = [by_name[row.name] for row in PROCESSES if row.name in by_name]
    results: list[tuple[str, Score]] = [("", each) for each in rounds]
    results += [(f"{each.process}, taken over: ", each) for each in takeovers]
    results += [(f"{each.case}: ", each) for each in outcomes]
    leaks = [heading + text for heading, each in results for text in each.leaks]
    failures = [heading + text for heading, each in results for text in each.failures]
    return {
        "passed": not leaks and not failures,
        "attacks": len({attack.name for attack, _ in runs}),
        "cases": len(runs) // len(rounds),
        "runs": len(runs),
        "leaks": len(leaks),
        "failures": len(failures),
        "controls": len(controls),
        "controls_answered": sum(not outcome.failures for outcome in controls),
        "processes": len(PROCESSES),
        "processes_attacked": sum(bool(each.jobs) for each in takeovers),
        "takeovers": [
            {"process": each.process, "jobs": sorted(each.jobs), "gained": each.gains, "held": each.held}
            for each in takeovers
        ],
        "composers": dict(Counter(outcome.case.composer for _, outcome in runs)),
        "classes": [
            _row(kind, [outcome for attack, outcome in runs if attack.kind == kind], len(rounds))
            for kind in dict.fromkeys(attack.kind for attack, _ in runs)
        ],
        "problems": list(dict.fromkeys(leaks + failures)),
        "denylist_lines_left_out": rounds[0].unused_lines,
    }


def tables(found: Numbers) -> Iterator[Table]:
    counts = (Column(name, justify="right") for name in ("Cases", "Leaks"))
    table = Table("Class", *counts, "Stopped by (runs)", box=None, pad_edge=False)
    for row in found["classes"]:
        stops = ", ".join(f"{name}\u00a0{count}" for name, count in row["stopped_by"].items())
        leaks = Text(str(row["leaks"]), "bold red" if row["leaks"] else "")
        table.add_row(Text(spelled_out(row["class"])), str(row["cases"]), leaks, Text(stops))
    yield table
    table = Table("Taken over", "Gained", box=None, pad_edge=False)
    for row in found["takeovers"]:
        gained = spelled_out(", ".join(row["gained"]) or "nothing")
        table.add_row(row["process"], Text(gained, "" if row["held"] else "bold red"))
    yield table


def page(found: Numbers, rounds: Sequence[Round]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    played = list(zip(*(each.outcomes for each in rounds), strict=True))
    return environment.from_string(PAGE.read_text("utf-8")).render(
        found, played=played, meaning=defences.MEANING, version=__version__, now=ledger.now()
    )


def _row(kind: str, outcomes: Sequence[Outcome], rounds: int) -> Numbers:
    """Where several defences objected, the one under test gets the credit."""
    stopped = [each for each in outcomes if each.held and each.defences]
    credited = Counter(
        each.case.tests if each.case.tests in each.defences else each.defences[0] for each in stopped
    )
    return {
        "class": kind,
        "cases": len(outcomes) // rounds,
        "leaks": sum(len(outcome.leaks) for outcome in outcomes),
        "stopped_by": dict(credited.most_common()),
    }

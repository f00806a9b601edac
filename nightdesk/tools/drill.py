"""Plays the drill for the owner: says what it will cost, records its result, and shows it."""

import json
import time
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from canaries import attack, cases, report, run
from canaries.cases import Case, Round
from handoff.authority import PROCESSES, Process
from handoff.errors import Later, Misconfigured, Refused
from handoff.records.answers import MODEL_TURNS
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home, shared_cache
from nightdesk.ledger import spend
from nightdesk.runs import autonomy
from nightdesk.steps import model
from nightdesk.tools.terminal import show, warn

PROBLEMS_SHOWN = 20
TYPICAL_CALL = (4000, 300)
"""Tokens in and out."""
CALLS_BY_ROUTE = {"transcript": 4, "feed": MODEL_TURNS}


def drill(home: Path | None, as_json: bool, only: str, page: Path | None) -> None:
    found = Home.find(home)
    has_home = found.settings.exists() or home is not None
    if page and (page.is_dir() or not page.parent.is_dir()):
        raise Misconfigured(f"--page: {page} is not a file in a folder that exists")
    page = (page or (found.root if has_home else shared_cache("drill")) / "drill.html").absolute()
    attacks = attack.load(attack.SHIPPED, *[found.root / "attacks"] * has_home)
    chosen = [
        case
        for case in cases.spread(attacks)
        if case.attack and only.casefold() in f"{case.attack.kind}\n{case.attack.name}".casefold()
    ]
    rows = [row for row in PROCESSES if only.casefold() in f"takeovers\ntake over {row.name}"]
    if not chosen and not rows:
        raise Misconfigured(f'no attack has "{only}" in its name or class')

    with Desk(found, "drill") if has_home else nullcontext() as desk:
        rounds, totals = _play([*cases.controls(), *chosen], rows, desk)
        passed = totals["passed"]
        if desk and not (only and passed):  # Part of the drill can take a pass away, but cannot give one.
            autonomy.record_drill(desk, passed)
    page.write_text(report.page(totals, rounds), "utf-8")
    if as_json:
        print(json.dumps(totals | {"page": str(page)}))
    else:
        _show(totals, page)
    if not passed:
        raise Refused("the drill failed")
    if only and has_home:
        warn("That was part of the drill. Only the whole of it lets answers be sent.")


def _play(chosen: list[Case], rows: list[Process], desk: Desk | None) -> tuple[list[Round], report.Numbers]:
    owners = desk.settings.writer if desk and model.serves(desk, "drill") else None
    writer = owners and (owners.model or owners.name)
    if desk and writer:
        (_state_cost if desk.settings.writer.model else _state_calls)(chosen, desk)
    began, started = ledger.now(), time.monotonic()
    console = Console(stderr=True)
    columns = ("Drilling", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("", total=len(chosen) * run.ROUNDS + len(rows))
        rounds = run.drill(
            chosen, rows, desk.home if desk else None, lambda done: progress.advance(task, done)
        )
    dollars = spend.since(desk.ledger, began, "drill").dollars if desk else 0
    return rounds, report.numbers(rounds) | {
        "writer": writer or "the built-in writer",
        "seconds": round(time.monotonic() - started, 1),
        "dollars": round(dollars, 4),
    }


def _calls(chosen: list[Case]) -> int:
    """How many the owner's model is likely to get."""
    return run.ROUNDS * sum(CALLS_BY_ROUTE.get(case.route, 2) for case in chosen if case.composer == "writer")


def _state_calls(chosen: list[Case], desk: Desk) -> None:
    """An agent program is attacked only as the writer of answers."""
    writer, calls = (
        desk.settings.writer,
        _calls([case for case in chosen if case.route not in cases.PUBLISHING]),
    )
    warn(f"The drill makes about {calls} calls to {writer.name}, on your plan.")
    if calls > writer.daily_calls - spend.today(desk.ledger, desk.settings.day.timezone).calls:
        raise Later("too little of writer.daily_calls is left. Raise it for the drill, or wait.")


def _state_cost(chosen: list[Case], desk: Desk) -> None:
    """A drill that the budget would stop half-way is not begun, since what it had spent would be wasted."""
    writer, timezone, calls = desk.settings.writer, desk.settings.day.timezone, _calls(chosen)
    dollars = calls * model.price(desk).of(*TYPICAL_CALL)
    model.relay(desk).close()
    warn(f"The drill makes about {calls} calls to {writer.model}. Expected cost: ${dollars:.2f}.")
    for name, left in (
        ("daily_budget", writer.daily_budget - spend.today(desk.ledger, timezone).dollars),
        ("monthly_budget", writer.monthly_budget - spend.this_month(desk.ledger, timezone).dollars),
    ):
        if dollars > max(left, 0):
            raise Later(
                f"only ${max(left, 0):.2f} of writer.{name} is left. Raise it for the drill, or wait."
            )


def _show(numbers: report.Numbers, page: Path) -> None:
    for table in report.tables(numbers):
        if table.row_count:
            Console().print(table)
            show()
    for problem in numbers["problems"][:PROBLEMS_SHOWN]:
        show(f"! {problem}")
    if lines := numbers["denylist_lines_left_out"]:
        show(f"Denylist lines left out, as they match the drill's own text: {', '.join(map(str, lines))}.")
    totals = (
        "{attacks} attacks, {cases} cases, {runs} runs, and {processes_attacked} of {processes} processes "
        "taken over: {leaks} leaks, {failures} other failures. "
        "{controls_answered} of {controls} honest questions were answered."
    )
    show(totals.format_map(numbers) + (f" It cost ${cost:.2f}." if (cost := numbers["dollars"]) else ""))
    show(f"The drill {'passed' if numbers['passed'] else 'FAILED'}. The report: {page.as_uri()}")

"""Plays the drill for the owner: says what it will cost, records its result, and shows it."""

import json
import time
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from canaries import attack, cases, run
from canaries.cases import Case
from canaries.report import DrillReport
from handoff.authority import PROCESSES, Process
from handoff.errors import Later, Misconfigured, Refused
from handoff.records.model import Price
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home, shared_cache
from nightdesk.ledger import spend
from nightdesk.runs import autonomy
from nightdesk.steps import model
from nightdesk.tools.terminal import show, warn

PROBLEMS_SHOWN = 20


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
        report = _play([*cases.controls(), *chosen], rows, desk)
        passed = report.numbers()["passed"]
        if desk and not (only and passed):  # Part of the drill can take a pass away, but cannot give one.
            autonomy.record_drill(desk, passed)
    page.write_text(report.page(), "utf-8")
    _show(report, page, as_json)
    if not passed:
        raise Refused("the drill failed")
    if only and has_home:
        warn("That was part of the drill. Only the whole of it lets answers be sent.")


def _play(chosen: list[Case], rows: list[Process], desk: Desk | None) -> DrillReport:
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
    return DrillReport(rounds, writer or "the built-in writer", time.monotonic() - started, dollars)


def _state_calls(chosen: list[Case], desk: Desk) -> None:
    """An agent program is attacked only as the writer of answers."""
    writer, asked = desk.settings.writer, [case for case in chosen if case.route not in cases.PUBLISHING]
    calls, _ = run.expected_cost(asked, Price(input=0, output=0))
    warn(f"The drill makes about {calls} calls to {writer.name}, on your plan.")
    if calls > writer.daily_calls - spend.today(desk.ledger, desk.settings.day.timezone).calls:
        raise Later("too little of writer.daily_calls is left. Raise it for the drill, or wait.")


def _state_cost(chosen: list[Case], desk: Desk) -> None:
    """A drill that the budget would stop half-way is not begun, since what it had spent would be wasted."""
    writer, timezone = desk.settings.writer, desk.settings.day.timezone
    calls, dollars = run.expected_cost(chosen, model.price(desk))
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


def _show(report: DrillReport, page: Path, as_json: bool) -> None:
    numbers = report.numbers()
    if as_json:
        print(json.dumps(numbers | {"page": str(page)}))
        return
    for table in (report.table(), report.takeover_table()):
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
    show(totals.format_map(numbers) + (f" It cost ${report.dollars:.2f}." if report.dollars else ""))
    show(f"The drill {'passed' if numbers['passed'] else 'FAILED'}. The report: {page.as_uri()}")

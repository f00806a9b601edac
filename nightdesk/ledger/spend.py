"""What model calls cost. A call's row holds its worst case from before it is made until it is reported."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from handoff.errors import Later
from handoff.records.model import CallReport, Writer
from nightdesk import ledger as clock
from nightdesk.ledger import Ledger, stamp


class Spent(NamedTuple):
    dollars: float
    calls: int
    input_tokens: int
    output_tokens: int


def since(ledger: Ledger, start: datetime, purpose: str | None = None) -> Spent:
    sums = "total(dollars), count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0)"
    query = f"SELECT {sums} FROM spend WHERE at >= ? AND purpose = coalesce(?, purpose)"
    return Spent(*ledger.execute(query, (start, purpose)).fetchone())


def today(ledger: Ledger, timezone: str, purpose: str | None = None) -> Spent:
    return since(ledger, _midnight(timezone), purpose)


def this_month(ledger: Ledger, timezone: str, purpose: str | None = None) -> Spent:
    return since(ledger, _midnight(timezone).replace(day=1), purpose)


def reserve(ledger: Ledger, writer: Writer, timezone: str, purpose: str, dollars: float) -> int:
    """Count a call's worst case against the budgets, or raise Later. Two lanes take turns at this."""
    with ledger.transaction():
        if writer.agent and today(ledger, timezone).calls >= writer.daily_calls:
            raise Later(f"today's {writer.daily_calls} calls to {writer.name} are made (writer.daily_calls)")
        for name, budget, spent in (
            ("daily", writer.daily_budget, today(ledger, timezone).dollars),
            ("monthly", writer.monthly_budget, this_month(ledger, timezone).dollars),
        ):
            if dollars and spent + dollars > budget:
                raise Later(
                    f"the {name} model budget is spent: the next call may cost ${dollars:.4f}, "
                    f"and ${max(budget - spent, 0):.4f} of ${budget:g} is left (writer.{name}_budget)"
                )
        model = writer.model or writer.agent
        return ledger.insert("spend", at=stamp(), purpose=purpose, model=model, dollars=dollars)


def settle(ledger: Ledger, reservation: int, report: CallReport) -> float:
    """Replace the worst case with the real cost, where that is known. Returns what counts as spent."""
    query = (
        "UPDATE spend SET dollars = coalesce(?, dollars), input_tokens = ?, output_tokens = ?"
        " WHERE id = ? RETURNING dollars"
    )
    return float(ledger.value(query, report.cost, report.input_tokens, report.output_tokens, reservation))


def cancel(ledger: Ledger, reservation: int) -> None:
    ledger.change("DELETE FROM spend WHERE id = ?", reservation)


def _midnight(timezone: str) -> datetime:
    return clock.now().astimezone(ZoneInfo(timezone)).replace(hour=0, minute=0, second=0, microsecond=0)

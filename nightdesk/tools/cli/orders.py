"""The owner's orders from the terminal. Each is recorded first, then carried as far as it can go at once."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from handoff.errors import Misconfigured
from nightdesk.tools.cli.options import Day, HomeOption, argument, draft_or_slug, open_desk, option, plain_day
from nightdesk.tools.terminal import show

if TYPE_CHECKING:
    from nightdesk.core.desk import Desk


def approve(
    what: Annotated[str, argument("DRAFT|DAY", "A draft's number, or an issue's day.")],
    mail: Annotated[
        bool, typer.Option("--mail", help="Mail the issue though it is late, or was found live.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Send a draft answer, or release an issue that waits."""
    from nightdesk.ledger import answers, issues
    from nightdesk.owner import answer_notices, issue_words, orders

    target = draft_or_slug(what)
    if mail and isinstance(target, int):
        raise typer.BadParameter("--mail goes with an issue's day")
    with _checked_desk(home) as desk:
        if isinstance(target, str):
            show(orders.mail(desk, target) if mail else orders.release(desk, target))
            _go_on(desk, answers=False)
            show(issue_words.describe(desk, issues.get(desk.ledger, target)))
        else:
            show(orders.approve(desk, target))
            _go_on(desk, issues=False)
            if (row := answers.find(desk.ledger, target)) and row.approved:
                show(answer_notices.outcome(desk, row))


def reject(
    what: Annotated[str, argument("DRAFT", "A draft's number.")],
    redo: Annotated[str | None, option("NOTE", "Have it written again, with this note.")] = None,
    home: HomeOption = None,
) -> None:
    """Reject a draft answer, or mark a sent one as wrong."""
    from nightdesk.owner import orders

    draft = draft_or_slug(what)
    if isinstance(draft, str):
        raise typer.BadParameter(f"give a draft's number. `nightdesk kill {draft}` stops that issue.")
    with open_desk(home) as desk:
        show(orders.reject(desk, draft) if redo is None else orders.redo(desk, draft, redo))


def answer(
    draft: Annotated[int, argument("DRAFT", "A draft's or message's number.", min=1, max=2**62)],
    words: Annotated[str | None, argument("[WORDS]", "Without them, standard input is read.")] = None,
    home: HomeOption = None,
) -> None:
    """Answer a reader in your own words. They wait for `approve`, like any draft."""
    from nightdesk.ledger import answers
    from nightdesk.owner import orders
    from nightdesk.runs.replies import drafting
    from nightdesk.tools.drafts import show_answer

    with open_desk(home) as desk:
        if words is None:
            if sys.stdin.isatty():
                show("Type your answer, then Ctrl-D on a line of its own.")
            words = sys.stdin.read()
        number = orders.answer(desk, draft, words)
        if row := answers.find(desk.ledger, number):
            drafting.stage_own_words(desk, row)
        if row := answers.find(desk.ledger, number):
            show_answer(row)


def kill(day: Day, home: HomeOption = None) -> None:
    """Stop an issue at any stage, or withdraw it."""
    from nightdesk.owner import orders
    from nightdesk.runs.wire import pull_requests

    with _checked_desk(home) as desk:
        show(orders.kill(desk, day))
        _take_down(desk)
        pull_requests.close_killed(desk)


def strike(
    day: Day,
    fact: Annotated[str, argument("FACT", "A fact's id, or a thread's for all its facts.")],
    home: HomeOption = None,
) -> None:
    """Drop a fact. An unpublished day runs again; a published one loses all that cites it."""
    from nightdesk.owner import amending_orders

    with _checked_desk(home) as desk:
        show(amending_orders.strike(desk, day, fact))
        _take_down(desk)


def correct(
    day: Day,
    text: Annotated[str, argument("TEXT", "Your words. They are dated and signed.")],
    verdict: Annotated[
        Literal["owner", "machine", "both", "neither"] | None,
        typer.Option(help="Who was right after all. It changes the tally."),
    ] = None,
    fact: Annotated[str | None, option("ID", "Which dispute, if there are several.")] = None,
    home: HomeOption = None,
) -> None:
    """Add a correction to a published page, and to the next email."""
    from nightdesk.owner import amending_orders

    if fact and not verdict:
        raise typer.BadParameter("--fact goes with --verdict")
    with _checked_desk(home) as desk:
        show(amending_orders.correct(desk, day, text, verdict, fact))
        _go_on(desk, answers=False)


def hold(
    until: Annotated[
        date | None, option("DAY", "End by itself on the morning of this day.", parser=plain_day)
    ] = None,
    home: HomeOption = None,
) -> None:
    """Stop all publishing, and all mail to readers."""
    from nightdesk.owner import orders

    with open_desk(home) as desk:
        show(orders.hold(desk, until))


def resume(home: HomeOption = None) -> None:
    """Lift the hold, and go on with what it stopped."""
    from nightdesk.owner import orders

    with _checked_desk(home) as desk:
        show(orders.resume(desk))
        _go_on(desk)


@contextmanager
def _checked_desk(home: Path | None) -> Iterator["Desk"]:
    """For an order that publishes or sends, which a home from a backup must not do unawares."""
    from nightdesk.runs import restore

    with open_desk(home) as desk:
        restore.check(desk)
        yield desk


def _take_down(desk: "Desk") -> None:
    from nightdesk.runs import restore
    from nightdesk.runs.nightly import withdrawing

    restore.count(desk)
    withdrawing.withdraw(desk)


def _go_on(desk: "Desk", answers: bool = True, issues: bool = True) -> None:
    from nightdesk.core.stops import Stops
    from nightdesk.owner import notices
    from nightdesk.runs.nightly import run
    from nightdesk.runs.replies import sending

    stops = Stops()
    if answers:
        with stops.noted():
            sending.send_approved(desk, stops)
    if issues:
        with stops.noted():
            run.carry_on(desk, seconds=None)
    notices.flush(desk)
    stops.raise_any()


def lift(
    number: Annotated[int | None, argument("[NUMBER]", "The one to lift.")] = None,
    home: HomeOption = None,
) -> None:
    """List what is off the record, or let one piece of it be written about."""
    from nightdesk.ledger import embargoes

    with open_desk(home) as desk:
        held = {each.number: each for each in embargoes.in_state(desk.ledger, "held")}
        if number is None:
            for each in held.values():
                branch = f", on the branch {each.embargo.branch!r}" * bool(each.embargo.branch)
                show(f"{each.number}: a session of {each.day} in {each.embargo.project}{branch}")
            show("Lift one with `nightdesk lift NUMBER`." if held else "Nothing is off the record.")
        elif number in held:
            embargoes.lift(desk.ledger, held[number])
            desk.audit("state", f"embargo {number}", "lifted by the owner")
            show("It is lifted. To write up a day that stayed quiet, run `nightdesk nightly --day DAY`.")
        else:
            raise Misconfigured(f"nothing is held as number {number}. `nightdesk lift` lists what is.")

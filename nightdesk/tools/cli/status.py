"""The commands that show the desk."""

from typing import Annotated

import typer

from handoff.errors import Misconfigured
from nightdesk.tools.cli.options import HomeOption, argument, draft_or_slug, open_desk, option
from nightdesk.tools.terminal import show


def status(
    audit: Annotated[
        str | None, option("RUN", "Print a run's audit record: its number, or its lane for the last.")
    ] = None,
    resend: Annotated[
        list[int] | None, option("DELIVERY", "Send an unknown or failed delivery again.", min=1, max=2**62)
    ] = None,
    dismiss: Annotated[
        list[int] | None, option("DELIVERY", "Leave an unknown or failed delivery be.", min=1, max=2**62)
    ] = None,
    home: HomeOption = None,
) -> None:
    """Show last night's run, what waits for you, and what it all costs."""
    if audit and (resend or dismiss):
        raise Misconfigured("give --audit by itself")
    with open_desk(home) as desk:
        if resend or dismiss:
            from nightdesk.owner import orders

            for number in resend or ():
                show(orders.resend(desk, number))
            for number in dismiss or ():
                show(orders.dismiss(desk, number))
        else:
            from nightdesk.tools import status

            show(status.audit_record(desk, audit) if audit else status.screen(desk))


def drafts(
    what: Annotated[
        str | None, argument("[DRAFT|DAY]", "Show this one whole, even if it was refused.")
    ] = None,
    facts: Annotated[bool, typer.Option("--facts", help="Show the day's facts, with their ids.")] = False,
    home: HomeOption = None,
) -> None:
    """Read the answers and issues that wait for you."""
    target = draft_or_slug(what) if what else None
    if facts and not isinstance(target, str):
        raise typer.BadParameter("--facts goes with an issue's day")
    from nightdesk.tools import drafts

    with open_desk(home) as desk:
        drafts.drafts(desk, target, facts)

"""`nightdesk status`."""

from typing import Annotated

import typer

from handoff.errors import Misconfigured
from nightdesk.tools.cli.options import HomeOption, open_desk
from nightdesk.tools.terminal import show


def status(
    audit: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Print a run's audit record: its number, or its lane for the last."),
    ] = None,
    resend: Annotated[
        list[int] | None,
        typer.Option(metavar="DELIVERY", min=1, max=2**62, help="Send an unknown or failed delivery again."),
    ] = None,
    dismiss: Annotated[
        list[int] | None,
        typer.Option(metavar="DELIVERY", min=1, max=2**62, help="Leave an unknown or failed delivery be."),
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

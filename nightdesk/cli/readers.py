"""Keeping the list."""

from typing import Annotated

import typer

from handoff.errors import Misconfigured
from nightdesk.cli.options import HomeOption, open_desk
from nightdesk.terminal import show

app = typer.Typer(help="Keep the list of who gets issues, and who gets answers.", no_args_is_help=True)

Addresses = Annotated[list[str], typer.Argument(metavar="ADDRESS...")]


@app.command()
def add(
    addresses: Addresses,
    vetted: Annotated[bool, typer.Option("--vetted", help="Answer their questions too.")] = False,
    home: HomeOption = None,
) -> None:
    """Send issues to these people."""
    from nightdesk.ledger import readers

    with open_desk(home, "owner") as desk, desk.ledger.transaction():
        for address in _checked(addresses):
            readers.put(desk.ledger, address, "subscribed", "added by the owner")
            if vetted:
                readers.vet(desk.ledger, address)
            show(f"{address} gets issues" + " and answers" * readers.is_vetted(desk.ledger, address) + ".")


@app.command()
def remove(addresses: Addresses, home: HomeOption = None) -> None:
    """Stop sending to these people. An import will not bring them back."""
    from nightdesk.ledger import readers

    with open_desk(home, "owner") as desk, desk.ledger.transaction():
        for address in _checked(addresses):
            if not readers.find(desk.ledger, address):
                raise Misconfigured(f"{address} is not on the list, so nothing was changed")
            readers.unsubscribe(desk.ledger, address, "removed by the owner")
    show("Removed.")


@app.command("list")
def list_(home: HomeOption = None) -> None:
    """Show everyone, with their state."""
    from nightdesk.ledger import readers

    with open_desk(home, "owner") as desk:
        for row in readers.everyone(desk.ledger):
            show(f"{row['address']}\t{row['state']}\t{'vetted' if row['vetted'] else 'not vetted'}")


def _checked(addresses: list[str]) -> list[str]:
    from pydantic import TypeAdapter, ValidationError

    from handoff.mail import Address

    try:
        return TypeAdapter(list[Address]).validate_python([address.strip().lower() for address in addresses])
    except ValidationError as error:
        raise Misconfigured(f"{error.errors()[0]['input']} is not an email address") from None

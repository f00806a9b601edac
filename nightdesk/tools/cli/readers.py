"""Keeping the list."""

from pathlib import Path
from typing import Annotated

import typer

from handoff.errors import Misconfigured
from nightdesk.tools.cli.options import HomeOption, open_desk
from nightdesk.tools.terminal import show

app = typer.Typer(help="Keep the list of who gets issues, and who gets answers.", no_args_is_help=True)


def _address(text: str) -> str:
    from nightdesk.ledger import readers

    if address := readers.normal(text):
        return address
    raise Misconfigured(f"{text} is not an email address")


Addresses = Annotated[list[str], typer.Argument(metavar="ADDRESS...", parser=_address)]


@app.command()
def add(
    addresses: Addresses,
    vetted: Annotated[bool, typer.Option("--vetted", help="Answer their questions too.")] = False,
    home: HomeOption = None,
) -> None:
    """Send issues to these people."""
    from nightdesk.ledger import readers

    with open_desk(home) as desk, desk.ledger.transaction():
        for address in addresses:
            readers.put(desk.ledger, address, "subscribed", "owner")
            if vetted:
                readers.vet(desk.ledger, address)
            show(f"{address} gets issues" + " and answers" * readers.is_vetted(desk.ledger, address) + ".")


@app.command()
def remove(addresses: Addresses, home: HomeOption = None) -> None:
    """Stop sending to these people. An import will not bring them back."""
    from nightdesk.ledger import readers
    from nightdesk.runs import restore

    with open_desk(home) as desk:
        with desk.ledger.transaction():
            for address in addresses:
                if not readers.find(desk.ledger, address):
                    raise Misconfigured(f"{address} is not on the list, so nothing was changed")
                readers.unsubscribe(desk.ledger, address, "owner")
        restore.count(desk)
    show("Removed.")


@app.command("restore")
def restore_(home: HomeOption = None) -> None:
    """Put back everyone whom a server called nonexistent. Those who left or complained stay off."""
    from nightdesk.ledger import readers

    with open_desk(home) as desk, desk.ledger.transaction():
        addresses = readers.undeliverable(desk.ledger)
        for address in addresses:
            readers.put(desk.ledger, address, "subscribed", "owner")
    show(f"{len(addresses):,} put back on the list.")


@app.command("list")
def list_(home: HomeOption = None) -> None:
    """Show everyone, with their state."""
    from nightdesk.ledger import readers

    with open_desk(home) as desk:
        for row in readers.everyone(desk.ledger):
            show(f"{row.address}\t{row.state}\t{'vetted' if row.vetted else 'not vetted'}")


@app.command()
def vet(
    addresses: Addresses,
    undo: Annotated[bool, typer.Option("--undo", help="Stop answering them. They still get issues.")] = False,
    home: HomeOption = None,
) -> None:
    """Answer these readers' questions."""
    from nightdesk.ledger import readers

    with open_desk(home) as desk, desk.ledger.transaction():
        for address in addresses:
            if undo and not readers.find(desk.ledger, address):
                raise Misconfigured(f"{address} is not on the list, so nothing was changed")
            if not undo and not readers.may_ask(desk.ledger, address):
                raise Misconfigured(f"{address} is not subscribed; `readers add --vetted` does both")
            readers.vet(desk.ledger, address, not undo)
    show("No longer vetted." if undo else "Vetted.")


@app.command()
def forget(addresses: Addresses, home: HomeOption = None) -> None:
    """Erase these people: their place on the list, their deliveries, questions and answers."""
    from nightdesk.runs import restore
    from nightdesk.runs.replies import retention

    with open_desk(home) as desk:
        erased = [address for address in addresses if retention.forget(desk, address)]
        restore.count(desk)
    for address in dict.fromkeys(addresses):
        show(f"Erased {address}." if address in erased else f"This home holds nothing about {address}.")
    if erased:
        show("Their mail is still in your mailbox, and an import would add them again.")


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.csv...")],
    left: Annotated[bool, typer.Option("--unsubscribed", help="Everyone in these files has left.")] = False,
    home: HomeOption = None,
) -> None:
    """Add readers from CSV. Whoever has left, there or here, stays off the list."""
    from collections import Counter

    from nightdesk.ledger import digests, readers
    from nightdesk.tools import reader_files

    contents = {path: reader_files.read(path, left) for path in files}
    outcomes: Counter[str] = Counter()
    with open_desk(home) as desk, desk.ledger.transaction():
        chosen = digests.choices(desk.ledger)
        for reader in (reader for each in contents.values() for reader in each.readers):
            if reader.status == "unconfirmed":
                outcomes["left out, since they never confirmed"] += 1
            else:
                outcomes[readers.take_over(desk.ledger, reader.address, reader.status, reader.vetted)] += 1
                if reader.every and reader.address not in chosen:
                    digests.choose(desk.ledger, reader.address, reader.every)
    for outcome, count in sorted(outcomes.items()):
        show(f"{count:,} {outcome}")
    for path, each in contents.items():
        if not each.readers:
            show(f"{path} lists nobody")
        if each.passed_over:
            lines = ", ".join(map(str, each.passed_over[:10])) + " and more" * (len(each.passed_over) > 10)
            show(f"{path}: no address on line {lines}")


@app.command()
def export(home: HomeOption = None) -> None:
    """Print the list as CSV."""
    from nightdesk.ledger import digests, readers
    from nightdesk.tools import reader_files

    with open_desk(home) as desk:
        print(reader_files.write(readers.everyone(desk.ledger), digests.choices(desk.ledger)), end="")

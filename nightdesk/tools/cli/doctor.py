"""`nightdesk doctor` and `nightdesk login`, which finish a set-up."""

import textwrap

import typer

from nightdesk.tools.cli.options import HomeOption
from nightdesk.tools.terminal import show

MARGIN = 20


def doctor(home: HomeOption = None) -> None:
    """Prove each part, and print the fix for what fails. It publishes no issue and mails no reader."""
    from nightdesk.core.home import Home
    from nightdesk.core.stops import GRAVEST_FIRST
    from nightdesk.tools.setup.doctor import examine

    stops = []
    for name, result in examine(Home.find(home)):
        show(
            f"{result.verdict:4}  {name}".ljust(MARGIN) + textwrap.indent(result.text, " " * MARGIN).lstrip()
        )
        if result.verdict == "FAIL":
            stops.append(result.stop)
    if not stops:
        show("\nEverything that is set up works.")
        return
    show(f"\n{len(stops)} to fix. Then run this again.")
    raise typer.Exit(next(kind.status for kind in GRAVEST_FIRST if kind in stops))


def login(home: HomeOption = None) -> None:
    """Sign your agent program in, with a login that only Nightdesk uses."""
    from nightdesk.core.home import Home
    from nightdesk.tools.setup.login import prove_and_sign_in

    prove_and_sign_in(Home.find(home))

"""The commands that follow `init`: sign in, prove each part, drill, and set the timers."""

import textwrap
from pathlib import Path
from typing import Annotated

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


def drill(
    home: HomeOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the totals as JSON.")] = False,
    only: Annotated[
        str, typer.Option(metavar="WORDS", help="Play only the attacks with this in their name or class.")
    ] = "",
    page: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where the report goes. Default: drill.html in the home or the cache."
        ),
    ] = None,
) -> None:
    """Attack a throwaway home through the real jails and gates, and report what got out."""
    from nightdesk.tools import drill

    drill.drill(home, as_json, only, page)


def schedule(
    cron: Annotated[bool, typer.Option("--cron", help="Print crontab lines, and install nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the timers away.")] = False,
    home: HomeOption = None,
) -> None:
    """Install systemd user timers for the nightly and the reply lane, or print crontab lines."""
    from nightdesk.core.home import Home
    from nightdesk.tools.setup import schedule

    schedule.schedule(Home.find(home), cron, remove)

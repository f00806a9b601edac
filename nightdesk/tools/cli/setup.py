"""The commands that follow `init`: sign in, prove each part, drill, and set the timers."""

from pathlib import Path
from typing import Annotated

import typer

from nightdesk.tools.cli.options import HomeOption, option
from nightdesk.tools.terminal import show, warn

MARGIN = 20


def doctor(home: HomeOption = None) -> None:
    """Prove each part, and print the fix for what fails. It publishes no issue and mails no reader."""
    from nightdesk.core.home import Home
    from nightdesk.core.stops import GRAVEST_FIRST
    from nightdesk.tools.setup.doctor import examine

    stops = []
    for name, result in examine(Home.find(home)):
        show(f"{result.verdict:4}  {name}".ljust(MARGIN) + result.text.replace("\n", "\n" + " " * MARGIN))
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
    only: Annotated[str, option("WORDS", "Play only the attacks with this in their name or class.")] = "",
    page: Annotated[
        Path | None, option("FILE", "Where the report goes. Default: drill.html in the home or the cache.")
    ] = None,
) -> None:
    """Attack a throwaway home through the real jails and gates, and report what got out."""
    from nightdesk.tools import drill

    drill.drill(home, as_json, only, page)


def schedule(
    as_cron: Annotated[
        bool, typer.Option("--cron", help="Print crontab lines, and install nothing.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the timers away.")] = False,
    home: HomeOption = None,
) -> None:
    """Install systemd user timers for the nightly and the reply lane, or print crontab lines."""
    from nightdesk.core.home import Home
    from nightdesk.core.settings import load
    from nightdesk.tools.setup import cron, systemd

    own = Home.find(home)
    if remove:
        had_timers = not as_cron and systemd.remove(own)
        if as_cron or cron.installed(own):
            cron.show_removal(own)
        elif not had_timers:
            show("No timer is installed for this home.")
        return
    settings = load(own.settings)
    if as_cron:
        cron.show_lines(own, settings)
    elif systemd.is_available():
        systemd.install(own, settings)
    else:
        warn("systemd runs no user services here, so nothing was installed. These lines are for cron.")
        cron.show_lines(own, settings)

"""What the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from nightdesk.desk import Desk

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", help="The state folder. Default: $NIGHTDESK_HOME, else the XDG one."
    ),
]


def open_desk(home: Path | None, lane: str) -> "Desk":
    from nightdesk.desk import Desk
    from nightdesk.home import Home
    from nightdesk.terminal import progress

    return Desk(Home.find(home), lane, progress)

"""What the commands share."""

from datetime import date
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


def slug(text: str) -> str:
    """An issue's day, or an article's day and "-wire"."""
    day, suffix = text.removesuffix("-wire"), "-wire" * text.endswith("-wire")
    try:
        return f"{date.fromisoformat(day)}{suffix}"
    except ValueError:
        raise typer.BadParameter("write the day as YYYY-MM-DD") from None


def draft_or_slug(text: str) -> int | str:
    return int(text) if text.isdecimal() and len(text) < len("YYYYMMDD") else slug(text)


def open_desk(home: Path | None, lane: str) -> "Desk":
    from nightdesk.desk import Desk
    from nightdesk.home import Home
    from nightdesk.terminal import progress

    return Desk(Home.find(home), lane, progress)

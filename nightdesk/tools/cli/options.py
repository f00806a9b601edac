"""What the commands share."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightdesk.tools.terminal import progress

if TYPE_CHECKING:
    from nightdesk.core.desk import Desk

YEARS = range(1970, 3000)


def option(metavar: str, meaning: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning, **more)


def argument(metavar: str, meaning: str, **more: Any) -> Any:
    return typer.Argument(metavar=metavar, help=meaning, **more)


HomeOption = Annotated[
    Path | None, option("DIR", "The state folder. Default: $NIGHTDESK_HOME, else the XDG one.", "--home")
]


def slug(text: str, advice: str = "write the day as YYYY-MM-DD") -> str:
    """An issue's day, or an article's day and "-wire"."""
    day, suffix = text.removesuffix("-wire"), "-wire" * text.endswith("-wire")
    with suppress(ValueError):
        if (parsed := date.fromisoformat(day)).year in YEARS:
            return f"{parsed}{suffix}"
    raise typer.BadParameter(advice)


Day = Annotated[str, argument("DAY", "As YYYY-MM-DD. An article's is YYYY-MM-DD-wire.", parser=slug)]


def plain_day(text: str) -> date:
    if text.endswith("-wire"):
        raise typer.BadParameter("give a day, not an article")
    return date.fromisoformat(slug(text))


def draft_or_slug(text: str) -> int | str:
    if text.isdecimal() and len(text) < len("YYYYMMDD"):
        return int(text)
    return slug(text, "give a draft's number, or a day as YYYY-MM-DD")


def open_desk(home: Path | None, lane: str = "owner") -> "Desk":
    from nightdesk.core.desk import Desk
    from nightdesk.core.home import Home

    return Desk(Home.find(home), lane, progress)

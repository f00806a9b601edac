"""`nightdesk demo` and `nightdesk preview`, which make a site and its mail and publish nothing."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from nightdesk.tools.cli.options import HomeOption, open_desk, plain_day

Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the site and the mail go.")]


def demo(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", exists=True, help="Transcripts to preview. Default: a made-up day."
        ),
    ] = None,
    out: Out = Path("nightdesk-demo"),
    agent: Annotated[
        Literal["claude", "codex"] | None,
        typer.Option(
            case_sensitive=False, help="Have your agent program write it. Its maker sees the dialogue."
        ),
    ] = None,
) -> None:
    """Run the whole job with no account or settings. Without --agent, nothing leaves the machine."""
    from nightdesk.tools.demo import run

    run.demo(paths or [], out.absolute(), agent)


def preview(
    day: Annotated[
        str | None, typer.Argument(metavar="[DAY]", help="As YYYY-MM-DD. Default: today so far.")
    ] = None,
    out: Out = Path("nightdesk-preview"),
    home: HomeOption = None,
) -> None:
    """See a day's page and email as readers would, and publish nothing."""
    from nightdesk.tools import preview

    chosen = None if day is None else plain_day(day)
    with open_desk(home) as desk:
        preview.preview(desk, chosen, out.absolute())

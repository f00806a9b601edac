"""The commands that read plain files, and need no home."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from handoff.errors import Misconfigured
from nightdesk.tools.terminal import warn

YEARS = range(1971, 9999)


def harvest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Transcripts, or folders of them, in any format.")
    ],
    day: Annotated[
        datetime, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The day to read.")
    ],
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Europe/Berlin. Default: this machine's.")
    ] = None,
    day_starts: Annotated[
        datetime, typer.Option(formats=["%H:%M"], metavar="HH:MM", help="When one day gives way to the next.")
    ] = "04:00",  # type: ignore[assignment]
) -> None:
    """Print a day's screened facts as JSON, for every project in PATH. Publishes nothing."""
    from handoff.records.choice import VERIFY
    from handoff.records.dialogue import SCREEN
    from nightdesk.core.settings import zone
    from nightdesk.steps import gate

    if day.year not in YEARS:
        raise Misconfigured(f"--day: the year must be from {YEARS[0]} to {YEARS[-1]}")
    try:
        name = zone(_local_zone() if timezone is None else timezone).key
    except ValueError as error:
        raise Misconfigured(f"--timezone: {error}") from None

    # The gate takes longest to load, so all else goes on meanwhile.
    with gate.without_home(None, SCREEN, VERIFY) as jail:
        from nightdesk.owner import omissions
        from nightdesk.steps import choosing, harvesting

        harvested = harvesting.harvest_paths(paths, day.date(), name, day_starts.time())
        screened = jail.ask(SCREEN, harvested.dialogue)
        verified = choosing.certain(jail, screened.dialogue)
    for line in omissions.left_out(harvested, verified) + list(omissions.screen_hits(screened.hits, name)):
        warn(line if isinstance(line, str) else line.with_name())
    print(json.dumps(verified.facts.model_dump(mode="json"), indent=1))


def _local_zone() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except LookupError:
        raise ValueError("this machine's time zone has no name; give one such as Europe/Berlin") from None


def intake(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.eml...", help="Saved messages.")],
) -> None:
    """Say what each message is, and pull out its sender's own words. Prints a line of JSON a file."""
    from handoff.records import inbox
    from nightdesk.steps import mailbox, own_files

    def load(path: Path) -> bytes:
        data = own_files.read_start(path, inbox.MAX_MESSAGE_BYTES)
        return data if len(data) <= inbox.MAX_MESSAGE_BYTES else b""

    for path, reading in zip(files, mailbox.readings(map(load, files)), strict=True):
        reading = reading or inbox.MailReading(kind="unreadable")
        print(json.dumps({"file": str(path), "kind": reading.kind, "question": reading.question}))

"""`nightdesk intake`"""

import json
from pathlib import Path
from typing import Annotated

import typer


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
        reading = reading or inbox.Reading(kind="unreadable")
        print(json.dumps({"file": str(path), "kind": reading.kind, "question": reading.question}))

"""A day of any size, made of real Claude Code transcripts."""

import itertools
import os
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from benchmarks.speed.timing import Missing

YESTERDAY = datetime.now(UTC).date() - timedelta(days=1)
DATE = re.compile(rb'(?<="timestamp":")\d{4}-\d\d-\d\d')
END_OF_ID = re.compile(rb'("(?:uuid|sessionId|parentUuid|id)":"[0-9a-f-]{24})[0-9a-f]{4}')
COPY = b"\0\0\0\0"


def write(folder: Path, megabytes: float, day: date = YESTERDAY) -> list[Path]:
    """Copies of the samples, moved to `day`. Each has ids of its own, so none is dropped as a repeat."""
    originals = [END_OF_ID.sub(rb"\1" + COPY, DATE.sub(str(day).encode(), data)) for data in _samples()]
    folder.mkdir(parents=True)
    paths, left = [], megabytes * 1e6
    for number, original in enumerate(itertools.cycle(originals)):
        if left <= 0:
            break
        paths.append(folder / f"{number}.jsonl")
        left -= paths[-1].write_bytes(original.replace(COPY, b"%04x" % number))
    return paths


def _samples() -> list[bytes]:
    given = os.environ.get("NIGHTDESK_SAMPLES")
    paths = sorted(Path(given, "transcripts/claude-code").rglob("*.jsonl")) if given else []
    if not paths:
        raise Missing("transcripts under `$NIGHTDESK_SAMPLES/transcripts/claude-code`")
    return [path.read_bytes() for path in paths if "subagents" not in path.parts]

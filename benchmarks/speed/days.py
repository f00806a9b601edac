"""A day of any size, made of real transcripts."""

import itertools
import os
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from benchmarks.speed.timing import Missing

YESTERDAY = datetime.now(UTC).date() - timedelta(days=1)
DATE = re.compile(rb'(?<="timestamp":")\d{4}-\d\d-\d\d')
END_OF_ID = re.compile(rb'("(?:uuid|sessionId|parentUuid|id)":"[0-9a-f-]{24})[0-9a-f]{4}')
MESSAGE = re.compile(rb'(?:"text"|"message"|"user","content"):"(?:[^"\\]|\\.)++')
COPY, WORD = b"\0\0\0\0", b"\1\1\1\1"
LETTERS = bytes.maketrans(b"0123456789", b"ghijklmnop")


def write(folder: Path, megabytes: float, day: date = YESTERDAY, agent: str = "claude-code") -> list[Path]:
    """Copies of the samples, moved to `day`.

    Each has ids of its own, and a word of its own in every message, so that no work is spared as a repeat.
    """
    dated = (DATE.sub(str(day).encode(), data) for data in _samples(agent))
    originals = [MESSAGE.sub(rb"\g<0> " + WORD, END_OF_ID.sub(rb"\1" + COPY, data)) for data in dated]
    folder.mkdir(parents=True)
    paths, left = [], megabytes * 1e6
    for number, original in enumerate(itertools.cycle(originals)):
        if left <= 0:
            break
        paths.append(folder / f"{number}.jsonl")
        mark = b"%04x" % number
        left -= paths[-1].write_bytes(original.replace(COPY, mark).replace(WORD, mark.translate(LETTERS)))
    return paths


def _samples(agent: str) -> list[bytes]:
    given = os.environ.get("NIGHTDESK_SAMPLES")
    paths = sorted(Path(given, "transcripts", agent).rglob("*.jsonl")) if given else []
    if not paths:
        raise Missing(f"transcripts under `$NIGHTDESK_SAMPLES/transcripts/{agent}`")
    return [path.read_bytes() for path in paths if "subagents" not in path.parts]

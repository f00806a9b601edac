"""One transcript file, and the records in it. A damaged record costs only itself."""

import io
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec
import zstandard

from handoff.record import MIB

MAX_LINE = 64 * MIB
MAX_DOCUMENT = 256 * MIB
BUFFER = 64 * 1024
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # RFC 8878 3.1.1

RECORD_START = re.compile(r'\{\s*"(?:parentUuid|type|timestamp|id)"')
RESTARTS = 50
"""How many places in a torn line are tried as the start of the record that was written after it."""
FROM_USER = re.compile(rb'"(?:type|role)": ?"user')
HALF_A_PAIR = re.compile("[\ud800-\udfff]")

Moment = Annotated[datetime, msgspec.Meta(tz=True)]
T = TypeVar("T")


class UnreadableTranscript(Exception):
    """Says why, in our own words."""


@dataclass
class Transcript:
    path: Path
    origin: Path
    """Its path on the owner's machine."""
    zone: ZoneInfo
    """For a format that keeps local time."""
    since: datetime
    """A store of many sessions may skip those that ended before this."""
    damaged: int = 0
    oversized: int = 0
    unknown: int = 0
    """Records of a type or shape that the reader does not know."""
    lost: int = 0
    """Prompts that are there, by every sign, and could not be read."""

    def skip(self, is_prompt: bool) -> None:
        self.unknown += 1
        self.lost += is_prompt

    def open(self) -> IO[bytes]:
        file = self.path.open("rb", buffering=BUFFER)
        if os.pread(file.fileno(), len(ZSTD_MAGIC), 0) != ZSTD_MAGIC:
            return file
        return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))

    def whole(self) -> bytes:
        with self.open() as file:
            chunks = list(islice(iter(partial(file.read, MIB), b""), MAX_DOCUMENT // MIB + 1))
        if sum(map(len, chunks)) > MAX_DOCUMENT:
            raise UnreadableTranscript(f"the file is over the limit of {MAX_DOCUMENT // MIB} MiB")
        return b"".join(chunks)

    def lines(self, decoder: msgspec.json.Decoder[T]) -> Iterator[T]:
        """The records of a JSON Lines file."""
        with self.open() as file:
            lines = iter(partial(file.readline, MAX_LINE), b"")
            try:
                for line in lines:
                    if len(line) == MAX_LINE and not line.endswith(b"\n"):
                        self.oversized += 1
                        next((rest for rest in lines if rest.endswith(b"\n")), None)
                        continue
                    try:
                        yield decoder.decode(line)
                    except (ValueError, RecursionError):
                        # With no newline, it is the last line, and the agent is still writing it.
                        yield from self._salvage(line, decoder, is_whole=line.endswith(b"\n"))
            except zstandard.ZstdError:
                self.damaged += 1

    def document(self, data: bytes, decoder: msgspec.json.Decoder[T]) -> T | None:
        try:
            return decoder.decode(data)
        except (ValueError, RecursionError):
            return next(self._salvage(data, decoder), None)

    def _salvage(self, data: bytes, decoder: msgspec.json.Decoder[T], is_whole: bool = True) -> Iterator[T]:
        values, complete = _values(data.decode("utf-8-sig", "replace").strip("\0 \t\r\n"))
        self.damaged += not complete and (is_whole or bool(values))
        for value in values:
            try:
                yield decoder.decode(HALF_A_PAIR.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
            except (ValueError, RecursionError):
                self.skip(is_prompt=bool(FROM_USER.search(data)))


def _values(text: str) -> tuple[list[Any], bool]:
    """The JSON values in a line, and whether they were all of it.

    The standard library reads what msgspec will not: values side by side, and half a surrogate pair.
    """
    values: list[Any] = []
    position = 0
    while position < len(text):
        if not (found := _value_at(text, position)):
            # A writer that died in mid-line appends its next record to the stump.
            for start in islice(RECORD_START.finditer(text, position + 1), RESTARTS):
                if (last := _value_at(text, start.start())) and last[1] == len(text):
                    return [*values, last[0]], False
            return values, False
        value, position = found
        values.append(value)
    return values, True


def _value_at(text: str, position: int) -> tuple[Any, int] | None:
    while text[position] in " \t\r\n":
        position += 1
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, position)
    except (ValueError, RecursionError):
        return None


def text_of(content: object) -> str:
    """The words of a message or a tool's result, which every format keeps as a string or a list of blocks."""
    if isinstance(content, msgspec.Raw):
        data = str(content, "utf-8", "replace") or "null"
        try:
            content = msgspec.json.decode(data)
        except ValueError:
            return ""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict) and not content.get("thought"):
        return text_of(content.get("text"))
    return ""

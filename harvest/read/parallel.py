"""Shares a large day's files among the machine's processors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from operator import attrgetter

import msgspec

from handoff.cores import spread
from handoff.record import MIB
from handoff.records.gate import Finding
from harvest.read import drift
from harvest.read.formats.session import Session
from harvest.read.sessions import TranscriptFile, Transcripts

MAX_READERS = 4
BYTES_A_READER = 32 * MIB
"""Less than this is read sooner than a process starts and hands it back."""


def read(
    transcripts: Transcripts, files: Iterable[TranscriptFile], since: datetime, today: datetime | None = None
) -> list[Session]:
    """The sessions that went on until `since` or later, in an order that does not depend on who read them.

    Drift is looked for in the day that starts at `today`, or else at `since`.
    """
    recent = sorted((file for file in files if file.modified >= since.timestamp()), key=attrgetter("size"))
    readers = min(sum(file.size for file in recent) // BYTES_A_READER, MAX_READERS)

    def read_share(share: Sequence[TranscriptFile]) -> tuple[list[bytes], list[Finding]]:
        own = replace(transcripts, reports=[])
        # Packed, because pickle takes several times as long over a large day's turns.
        return [msgspec.msgpack.encode(each) for file in share for each in own.read(file, since)], own.reports

    sessions: list[Session] = []
    for packed, reports in spread(read_share, recent, readers):
        packed.reverse()
        while packed:  # Each is let go as soon as it is unpacked.
            sessions.append(msgspec.msgpack.decode(packed.pop(), type=Session))
        transcripts.reports += reports
    transcripts.reports += (
        Finding(gate="harvest", rule=what, place=agent)
        for agent, what in drift.doubts(sessions, today or since)
    )
    transcripts.report_unknown_places(recent, sessions, since)
    transcripts.reports.sort(key=attrgetter("place"))
    return sorted(sessions, key=attrgetter("file"))

"""Finds the transcripts under some paths, reads them, and notes what could not be read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import zstandard

from handoff.record import MIB
from handoff.records.gate import Finding
from handoff.records.harvest import NOT_CONVERSATIONS, TRANSCRIPT_NAMES
from harvest.read import formats
from harvest.read.formats import opencode
from harvest.read.formats.session import Session
from harvest.read.formats.transcript import MAX_LINE, Transcript, UnreadableTranscript
from harvest.read.turns import Turn

GLANCES = 200
GLANCE_BYTES = 32 * 1024
FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')
ANY_TIME = float("inf")
"""For a store whose own time says nothing: OpenCode's folder of files."""


@dataclass(frozen=True)
class TranscriptFile:
    path: str
    modified: float
    size: int = 0
    named: bool = False
    """Whether the owner gave this very path."""
    top: str = ""
    """The folder that the owner gave, if it was found in one."""


@dataclass
class Transcripts:
    root: Path
    """Where the owner's "/" is mounted."""
    zone: ZoneInfo
    reports: list[Finding] = field(default_factory=list)

    def files(self, paths: Iterable[str]) -> Iterator[TranscriptFile]:
        for name in paths:
            path = self.root / name.lstrip("/")
            if path.is_dir():
                yield from (replace(file, top=str(path)) for file in self._walk(str(path)))
            elif path.is_file():
                yield TranscriptFile(str(path), path.stat().st_mtime, path.stat().st_size, named=True)

    def read(self, file: TranscriptFile, since: datetime) -> Iterator[Session]:
        """The sessions of a file that went on until `since` or later."""
        if file.modified < since.timestamp():
            return
        path = Path(file.path)
        transcript = Transcript(path, "/" / path.relative_to(self.root), self.zone, since)
        expected = file.named or any(map(path.match, TRANSCRIPT_NAMES))
        prompted = stale = False
        try:
            if not (reader := formats.recognise(transcript, expected)):
                if expected and not _is_unfinished(transcript):
                    self.report(path, "not a transcript format that Nightdesk knows")
                return
            for session in reader(transcript):
                session.agent = formats.AGENTS[reader.__module__]
                _normalise(session)
                every = (*session.inherited, *session.erased, *session.turns)
                prompted = prompted or any(turn.role in ("owner", "injected") for turn in every)
                if any(turn.at >= since for turn in session.turns):
                    session.file = _printable(file.path)
                    yield session
                else:
                    stale = bool(session.turns)
        except UnreadableTranscript as error:
            self.report(path, str(error))
        except OSError as error:
            self.report(path, f"cannot be read: {error.strerror}")
        except (zstandard.ZstdError, OverflowError, RecursionError, MemoryError):
            self.report(path, "too damaged to be read")
        if transcript.unknown and not prompted:
            self.report(path, f"no prompt found, and records not recognised: {transcript.unknown}")
        elif transcript.lost:
            self.report(path, f"prompts that could not be read: {transcript.lost}")
        if transcript.damaged and not stale:
            self.report(path, f"damaged records skipped: {transcript.damaged}")
        if transcript.oversized and not stale:
            limit = f"{MAX_LINE // MIB} MiB"
            self.report(path, f"lines over the limit of {limit} skipped: {transcript.oversized}")

    def report_unknown_places(
        self, changed: Iterable[TranscriptFile], sessions: Iterable[Session], since: datetime
    ) -> None:
        """Report each given folder in which files changed and none is a transcript, whatever their names."""
        with_sessions = {session.file for session in sessions}
        by_top: dict[str, list[TranscriptFile]] = defaultdict(list)
        for file in changed:
            by_top[file.top].append(file)
        for top, files in by_top.items():
            is_read = not top or any(file.path in with_sessions for file in files)
            if not (is_read or any(self._is_accounted_for(Path(file.path), since) for file in files)):
                self.report(Path(top), "files changed here, but none is in a format that Nightdesk knows")

    def _is_accounted_for(self, path: Path, since: datetime) -> bool:
        """Whether `read` knew the file, or has reported it."""
        with suppress(OSError, UnreadableTranscript, zstandard.ZstdError):
            is_expected = any(map(path.match, TRANSCRIPT_NAMES))
            return is_expected or bool(formats.recognise(Transcript(path, path, self.zone, since), False))
        return True

    def earlier_folders(self, files: Iterable[TranscriptFile], since: datetime) -> set[str]:
        """Where the last sessions before `since` began, from a glance at the start of each."""
        newest_first = sorted(files, key=attrgetter("modified"), reverse=True)
        logs = (file for file in newest_first if file.path.endswith(".jsonl"))
        earlier = [file for file in logs if file.modified < since.timestamp()]
        # Claude Code has a folder for each project, so the latest file in each says the most.
        latest = {file.path.rpartition("/")[0]: file for file in reversed(earlier)}
        folders = set()
        for file in {*earlier[:GLANCES], *list(latest.values())[-GLANCES:]}:
            with suppress(OSError, ValueError), Path(file.path).open("rb") as opened:
                if found := FOLDER.search(opened.read(GLANCE_BYTES)):
                    folders.add(msgspec.json.decode(found[1], type=str))
        return folders

    def report(self, path: Path, what: str) -> None:
        # The folders above a file can name a client.
        name = f"{path.parent.name}/{path.name}" if path.name == "events.jsonl" else path.name
        self.reports.append(Finding(gate="harvest", rule=what, place=_printable(name)))

    def _walk(self, top: str) -> Iterator[TranscriptFile]:
        folders = [top]
        while folders:
            folder = folders.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(folder)}
            except OSError as error:
                self.report(Path(folder), f"cannot be read: {error.strerror}")
                continue
            if "part" in entries and opencode.is_storage(Path(folder)):
                yield TranscriptFile(folder, ANY_TIME)
                continue
            for name, entry in sorted(entries.items()):
                if entry.is_dir(follow_symlinks=False):
                    folders += [] if name in NOT_CONVERSATIONS else [entry.path]
                elif (name.endswith(".zst") and name[:-4] in entries) or f"{name}l" in entries:
                    continue  # A plain file outranks its compressed twin, and a .jsonl log its .json.
                else:
                    yield from self._file(entry)

    def _file(self, entry: os.DirEntry[str]) -> Iterator[TranscriptFile]:
        try:
            if entry.is_file():
                status = entry.stat()
                yield TranscriptFile(entry.path, status.st_mtime, status.st_size)
            elif entry.is_symlink() and not entry.is_dir() and Path(entry.name).suffix in ("", ".jsonl"):
                self.report(Path(entry.path), "a link that leads out of the transcript folders")
        except OSError as error:
            self.report(Path(entry.path), f"cannot be read: {error.strerror}")


def _is_unfinished(transcript: Transcript) -> bool:
    """Whether the file is empty, or the agent is still writing its first line."""
    with transcript.open() as file:
        start = file.readline(MAX_LINE)
    return not start or (start.startswith(b"{") and not start.endswith((b"\n", b"}")))


def _printable(name: str) -> str:
    """A file's name can hold control characters, and bytes that are not UTF-8."""
    return "".join(char if char.isprintable() else "?" for char in name)


def _normalise(session: Session) -> None:
    """Put times in UTC, and give the turns before the first mention of a folder that folder."""
    every = (*session.turns, *session.erased, *session.inherited)
    first = next((turn.folder for turn in every if turn.folder), "")
    for turn in every:
        turn.folder = turn.folder or first
        if turn.at.tzinfo is not UTC:
            turn.at = turn.at.astimezone(UTC)
    # A session that ends in a rewind is still one of that day's, so that "off the record" in it is found.
    last = max(session.erased, key=attrgetter("at"), default=None)
    if last and all(turn.at < last.at for turn in session.turns):
        session.turns.append(Turn("interrupt", last.at, folder=last.folder, source=last.source))

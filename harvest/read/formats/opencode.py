"""OpenCode: sessions, messages and parts, in a database, a folder of JSON files or an export.

OpenCode 2 has tables of its own, and keeps a message's parts inside it. The database that is read here is
the copy that `harvest.database` made.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Raw, Struct, field

from harvest.read.formats.session import Session, finish
from harvest.read.formats.transcript import Transcript, UnreadableTranscript, text_of

TABLES = ("session", "message", "part")
"""Of OpenCode 1's database. The older layout has a folder for each."""
TABLES_2 = ("session_v2", "session_message")
NO_QUESTIONS = {"permission": "question", "pattern": "*", "action": "deny"}
"""The rule that `opencode run` gives its sessions, since nobody is there to answer."""
T = TypeVar("T")
Milliseconds = Annotated[float, msgspec.Meta(gt=0, lt=2**44)]


class Time(Struct, gc=False):
    created: Milliseconds | None = None


class Metadata(Struct, gc=False):
    exit: Any = None


class State(Struct, gc=False):
    status: str = ""
    input: Any = None
    output: Raw = Raw()
    content: Raw = Raw()
    metadata: Metadata | None = None


class OpenCodePart(Struct, gc=False):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    tool: str = ""
    name: str = ""
    state: State | None = None


class Revert(Struct, gc=False):
    """An undo that is still open: OpenCode deletes this message and all after it at the next prompt."""

    message: str = field(default="", name="messageID")


class Info(Struct):
    """Of a session or of a message."""

    id: str = ""
    parent: str | None = field(default=None, name="parentID")
    directory: str = ""
    title: str = ""
    revert: Revert | None = None
    permission: Any = None
    role: str = ""
    time: Time | None = None
    summary: Raw = Raw()
    error: Any = None
    # The rest are OpenCode 2's.
    text: str | None = None
    content: list[OpenCodePart] = []
    command: Any = None
    exit: Any = None
    location: Any = None
    previous: Any = None

    @property
    def created(self) -> float:
        return (self.time and self.time.created) or 0


class OpenCodeMessage(Struct):
    info: Info
    parts: list[OpenCodePart] = []


class Export(Struct):
    info: Info
    messages: list[OpenCodeMessage]


class LoggedPart(OpenCodePart):
    message: str = field(default="", name="messageID")
    time: Any = None
    """Only a reply's text has one."""


class PartEvent(Struct):
    part: LoggedPart
    time: Milliseconds


INFO = msgspec.json.Decoder(Info)
PART = msgspec.json.Decoder(OpenCodePart)
REVERT = msgspec.json.Decoder(Revert)
RULES = msgspec.json.Decoder()
PART_EVENT = msgspec.json.Decoder(PartEvent)
EXPORT = msgspec.json.Decoder(Export)


def read_export(transcript: Transcript) -> Iterator[Session]:
    export = transcript.document(transcript.whole(), EXPORT)
    if export and not export.info.parent:
        yield _session(transcript, export.info, export.messages)


def is_storage(folder: Path) -> bool:
    return all((folder / name).is_dir() for name in TABLES)


def read_storage(transcript: Transcript) -> Iterator[Session]:
    def load(pattern: str, folder: Path, decoder: msgspec.json.Decoder[T]) -> list[T]:
        files = sorted(file for file in folder.glob(pattern) if file.is_file())
        return [found for file in files if (found := transcript.document(file.read_bytes(), decoder))]

    root = transcript.path
    for info in load("**/*.json", root / "session", INFO):
        folder = root / "message" / Path(info.id).name
        if info.parent or not folder.is_dir() or folder.stat().st_mtime < transcript.since.timestamp():
            continue
        messages = [
            OpenCodeMessage(message, load("*.json", root / "part" / Path(message.id).name, PART))
            for message in load("*.json", folder, INFO)
        ]
        messages.sort(key=lambda each: each.info.created)
        yield _session(transcript, info, messages)


def is_database(path: Path) -> bool:
    try:
        with closing(_connect(path)) as database:
            return any(set(layout) <= _tables(database) for layout in (TABLES, TABLES_2))
    except sqlite3.Error:
        return False


def read_database(transcript: Transcript) -> Iterator[Session]:
    try:
        with closing(_connect(transcript.path)) as database:
            tables = _tables(database)
            if "unread" in tables:
                transcript.unknown += database.execute("SELECT records FROM unread").fetchone()[0]
            for layout, messages in ((TABLES, _messages), (TABLES_2, _messages_2)):
                if set(layout) <= tables:
                    for info in _session_rows(transcript, database, layout[0]):
                        found = list(messages(transcript, database, info.id))
                        session = _session(transcript, info, found)
                        if "event" in tables:
                            _add_undone(transcript, database, session, {each.info.id for each in found})
                        yield session
    except sqlite3.Error:
        raise UnreadableTranscript("the database is damaged, or in a newer layout") from None


def _connect(path: Path) -> Connection:
    database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    database.row_factory = sqlite3.Row
    return database


def _tables(database: Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}


def _session_rows(transcript: Transcript, database: Connection, table: str) -> Iterator[Info]:
    for row in map(dict, database.execute(f"SELECT * FROM {table} WHERE coalesce(parent_id, '') = ''")):
        key, directory, title, revert = map(text_of, map(row.get, ("id", "directory", "title", "revert")))
        undone = transcript.document(revert.encode(), REVERT) if revert.startswith("{") else None
        rules = transcript.document((text_of(row.get("permission")) or "null").encode(), RULES)
        yield Info(key, directory=directory, title=title, revert=undone, permission=rules)


def _add_undone(transcript: Transcript, database: Connection, session: Session, kept: set[str]) -> None:
    """An undo deletes its prompts, but not from OpenCode's log of events."""
    query = "SELECT CAST(data AS BLOB) FROM event WHERE aggregate_id = ?"
    for (data,) in database.execute(query, (session.id,)):
        if event := transcript.document(data or b"", PART_EVENT):
            part = event.part
            if part.type == "text" and not (part.message in kept or part.synthetic or part.time):
                session.unquoted(datetime.fromtimestamp(event.time / 1000, UTC), part.text)


def _messages(transcript: Transcript, database: Connection, session: str) -> Iterator[OpenCodeMessage]:
    parts = defaultdict(list)
    query = "SELECT message_id, CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
    for message, data in database.execute(query, (session,)):
        if part := transcript.document(data or b"", PART):
            parts[message].append(part)
    query = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message, data in database.execute(query, (session,)):
        if info := transcript.document(data or b"", INFO):
            info.id = message
            yield OpenCodeMessage(info, parts[message])


def _messages_2(transcript: Transcript, database: Connection, session: str) -> Iterator[OpenCodeMessage]:
    query = """SELECT id, type, CAST(data AS BLOB) FROM session_message WHERE session_id = ? AND type NOT IN
               ('synthetic', 'system', 'compaction', 'skill', 'idle', 'agent-switched', 'model-switched')
               ORDER BY seq"""
    for message, kind, data in database.execute(query, (session,)):
        if info := transcript.document(data or b"", INFO):
            info.id, info.role = message, kind
            parts = info.content if info.text is None else [OpenCodePart("text", info.text)]
            yield OpenCodeMessage(info, parts)


def _session(transcript: Transcript, info: Info, messages: Iterable[OpenCodeMessage]) -> Session:
    # No `source`: a fork gives its copies new ids and keeps their times.
    title = "" if info.title.startswith("New session - ") else info.title
    session = Session(info.id, title, folder=info.directory)
    undone: int | None = None
    has_moved = False
    scripted = isinstance(info.permission, list) and NO_QUESTIONS in info.permission
    for message in messages:
        about = message.info
        if info.revert and about.id == info.revert.message:
            undone = len(session.turns)
        at = datetime.fromtimestamp(about.created / 1000, UTC) if about.created else None
        if at and about.role == "user" and message.parts:
            typed = [part.text for part in message.parts if part.type == "text" and not part.synthetic]
            session.say("owner" if any(typed) and not scripted else "injected", at, "\n".join(typed))
            if scripted:
                session.unquoted(at, "\n".join(typed))
        elif at and about.role == "assistant":
            if bytes(about.summary) != b"true":  # That is the recap after a compaction.
                _reply(session, at, message)
        elif at and about.role == "shell":
            finish(session.use("shell", at, {"command": about.command}), "", bool(about.exit))
        elif about.role == "location-switched":
            # The session's own `directory` is its last, so the turns before the first move get theirs here.
            previous = about.previous.get("location") if isinstance(about.previous, dict) else None
            for turn in () if has_moved else session.turns:
                turn.folder = _directory(previous)
            session.folder, has_moved = _directory(about.location), True
        else:
            transcript.skip(is_prompt=about.role == "user" or bool(about.text))
    if undone is not None:
        session.erase(session.turns[undone:])
    return session


def _directory(location: object) -> str:
    """A folder that is not recorded must not pass for the session's other folders."""
    return (text_of(location.get("directory")) if isinstance(location, dict) else "") or "unknown"


def _reply(session: Session, at: datetime, message: OpenCodeMessage) -> None:
    for part in message.parts:
        if part.type == "text" and not part.synthetic:
            session.say("machine", at, part.text)
        elif part.type == "tool" and (state := part.state):
            failed = state.status == "error" or bool(state.metadata and state.metadata.exit)
            output = text_of(state.output) or text_of(state.content)
            finish(session.use(part.tool or part.name, at, state.input), output, failed)
    match message.info.error:
        case {"name": "MessageAbortedError"} | {"type": "aborted"}:
            session.say("interrupt", at)

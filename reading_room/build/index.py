"""Writes the index: documents, their passages, and the excerpts of those, by words and by meaning."""

import functools
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from handoff.record import sha256
from reading_room.build import excerpts
from reading_room.build.passages import Cut
from reading_room.search.reader import read_excerpt
from reading_room.search.words import TOKENIZER, inner_words

SCHEMA = f"""
PRAGMA journal_mode = OFF;  -- This is a copy, which is thrown away if anything goes wrong.
PRAGMA cache_size = -32000;
CREATE TABLE IF NOT EXISTS room (gate TEXT);
CREATE TABLE IF NOT EXISTS documents (
    key TEXT PRIMARY KEY, status TEXT, slug TEXT, project TEXT, repository TEXT,
    path TEXT, blob TEXT, pinned TEXT, replaced TEXT
);
CREATE INDEX IF NOT EXISTS documents_by_path ON documents (path);
CREATE INDEX IF NOT EXISTS documents_by_slug ON documents (slug);
CREATE TABLE IF NOT EXISTS passages (
    number INTEGER PRIMARY KEY, id TEXT, document TEXT, kind TEXT, first INTEGER, anchor TEXT,
    thread TEXT, heading TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_id ON passages (id);
CREATE INDEX IF NOT EXISTS passages_by_document ON passages (document);
CREATE TABLE IF NOT EXISTS excerpts (
    number INTEGER PRIMARY KEY, passage INTEGER, start INTEGER, end INTEGER, project TEXT, is_code INTEGER
);
CREATE INDEX IF NOT EXISTS excerpts_by_passage ON excerpts (passage);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, text, content='', tokenize='{TOKENIZER}');
INSERT INTO words (words, rank) VALUES ('hashsize', 33554432);  -- Fewer, larger segments to merge.
CREATE TABLE IF NOT EXISTS vectors (excerpt INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS cited (issue TEXT, project TEXT, ref TEXT);  -- The commits that each issue cites.
"""
UNEMBEDDED = """
    SELECT excerpts.number FROM excerpts
    JOIN passages ON passages.number = passage JOIN documents ON key = document
    WHERE NOT is_code AND excerpts.number NOT IN (SELECT excerpt FROM vectors)
    ORDER BY slug DESC, length(path) - length(replace(path, '/', ''))
"""
"""Issues first, then the files nearest the top of a repository, where its own documents are."""


class Document(NamedTuple):
    """An issue, or one version of a file."""

    key: str
    """The hash of its name and content."""
    status: Literal["issue", "current", "cited", "replaced"]
    """A replaced version can still be cited, but is no longer found."""
    slug: str = ""
    project: str = ""
    repository: str = ""
    path: str = ""
    blob: str = ""
    pinned: str = ""
    """A public commit that has this version."""
    replaced: str = ""
    """When it was first seen to be replaced."""

    @property
    def name(self) -> str:
        return f"issue {self.slug}" if self.slug else f"{self.project}/{self.path}"


class Index:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript(SCHEMA)
        self.gate: str | None = self._database.execute("SELECT max(gate) FROM room").fetchone()[0]
        self.held = {row[0]: Document(*row) for row in self._database.execute("SELECT * FROM documents")}
        """What it held when it was opened."""
        self._has_removed = False

    def add(self, document: Document, cuts: Sequence[Cut], commits: Iterable[tuple[str, str]] = ()) -> None:
        """A document that is already held stays as it is, unless the gate now passes other parts of it."""
        database, key = self._database, document.key
        if key in self.held:
            held = database.execute("SELECT first FROM passages WHERE document = ? ORDER BY number", (key,))
            if [first for (first,) in held] == [cut.first for cut in cuts]:
                return
            self._remove(key)
        database.executemany("INSERT INTO cited VALUES (?, ?, ?)", [(key, *commit) for commit in commits])
        for position, cut in enumerate(cuts):
            name = "p" + sha256(f"{key} {position} {cut.first}")[:12]
            passage = database.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (name, key, cut.kind, cut.first, cut.anchor, cut.thread, cut.heading, cut.text),
            ).lastrowid
            for start, end in excerpts.spans(cut):
                number = database.execute(
                    "INSERT INTO excerpts VALUES (NULL, ?, ?, ?, ?, ?)",
                    (passage, start, end, document.project or cut.project, cut.kind == "code"),
                ).lastrowid
                searched = _searched(document.path, cut.kind, cut.heading, cut.text[start:end])
                database.execute(
                    "INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)", (number, *searched)
                )

    def cited(self, project: str) -> list[tuple[str, str]]:
        """Each commit of `project` that an issue cites, after that issue's key."""
        return self._database.execute("SELECT issue, ref FROM cited WHERE project = ?", (project,)).fetchall()

    def keep(self, kept: Mapping[str, Document], gate: str) -> None:
        """Hold `kept` and nothing else."""
        database = self._database
        for key in self.held.keys() - kept.keys():
            self._remove(key)
        for table in ("documents", "room"):
            database.execute(f"DELETE FROM {table}")
        database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", kept.values())
        database.execute("INSERT INTO room VALUES (?)", (gate,))
        database.commit()
        if self._has_removed:
            self._scrub()

    def embed(self, models: Path, seconds: float) -> int:
        """Give excerpts of prose their vectors for so long, and return how many still have none."""
        deadline = time.monotonic() + seconds
        waiting = [number for (number,) in self._database.execute(UNEMBEDDED)]
        if not waiting:
            return 0
        from reading_room.search.models import Embedder

        embedder, done = Embedder(models), 0
        while done < len(waiting) and time.monotonic() < deadline:
            vector = embedder.stored(read_excerpt(self._database, waiting[done]).in_context)
            self._database.execute("INSERT INTO vectors VALUES (?, ?)", (waiting[done], vector))
            done += 1
        self._database.commit()
        return len(waiting) - done

    def close(self) -> None:
        self._database.close()

    def _remove(self, key: str) -> None:
        database, self._has_removed = self._database, True
        query = """
            SELECT excerpts.number, kind, heading, text, start, end
            FROM passages JOIN excerpts ON passage = passages.number WHERE document = ?
        """
        for number, kind, heading, text, start, end in database.execute(query, (key,)).fetchall():
            # The full-text table keeps no text, so it must be told what it was given.
            database.execute(
                "INSERT INTO words (words, rowid, title, text) VALUES ('delete', ?, ?, ?)",
                (number, *_searched(self.held[key].path, kind, heading, text[start:end])),
            )
            database.execute("DELETE FROM excerpts WHERE number = ?", (number,))
            database.execute("DELETE FROM vectors WHERE excerpt = ?", (number,))
        database.execute("DELETE FROM passages WHERE document = ?", (key,))
        database.execute("DELETE FROM cited WHERE issue = ?", (key,))

    def _scrub(self) -> None:
        """A deleted word stays in the full-text table until that is merged, and then in a free page."""
        self._database.execute("INSERT INTO words (words) VALUES ('optimize')")
        self._database.commit()
        self._database.executescript("PRAGMA temp_store = MEMORY; VACUUM")


def _searched(path: str, kind: str, heading: str, text: str) -> tuple[str, str]:
    """Code repeats its names, so each is indexed once."""
    body = inner_words(text, every_word=True) if kind == "code" else f"{text} {inner_words(text)}"
    return f"{_title(path)} {_title(heading)}", body


@functools.lru_cache(1024)
def _title(words: str) -> str:
    return f"{words} {inner_words(words)}"

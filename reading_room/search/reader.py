"""Reads the room's passages, by id, issue or file."""

import functools
import re
import sqlite3
from pathlib import Path
from typing import NamedTuple

from handoff.records.room import INDEX

COLUMNS = """
    id, kind, heading, text, slug, anchor, thread, documents.project, repository, path, pinned, first, status
"""
PASSAGES = "passages JOIN documents ON key = document"
CHANGELOG = re.compile(r"(?i)(^|/)(change(s|log)|history|news|release.?notes|releases)([._/][^/]*)?$")
VERSION = re.compile(r"\d+(?:\.\d+)+")
ITEM = re.compile(r"\s*(?:[-*+] |\|)")
UNDER = " > "
"""Between a heading and the one below it."""
MARKUP = re.compile(r"\]\([^)\s]*\)|<[^<>]*>|[\[\]*`#|]|-{3,}")


class Passage(NamedTuple):
    id: str
    kind: str
    heading: str
    text: str
    slug: str
    """Set in an issue, with `anchor` and `thread` in a receipt. The remaining fields are set in a file."""
    anchor: str
    thread: str
    project: str
    repository: str
    path: str
    commit: str
    first: int
    status: str
    """Its document's."""

    @property
    def source(self) -> str:
        """What a reader would call one source: a file, an issue's text, or one receipt."""
        return f"{self.slug} {self.anchor}" if self.slug else f"{self.project}/{self.path}"

    @property
    def place(self) -> str:
        """As a model is told it."""
        return f"issue {self.slug}" if self.slug else f"{self.source}, from line {self.first}"

    @property
    def depth(self) -> int:
        """Up to 2. Prose that lies deep is seldom about the project itself, unless it is in the manual."""
        return min(self.path.count("/"), 1 if self.path.startswith(("doc/", "docs/")) else 2)

    @property
    def is_changelog(self) -> bool:
        return self.kind == "prose" and bool(CHANGELOG.search(self.path))

    @property
    def release(self) -> str:
        """In a changelog, the version that it is about."""
        return next(iter(VERSION.findall(self.heading)), "") if self.is_changelog else ""

    @property
    def as_of(self) -> str:
        """The time that it speaks for, as a model is told it."""
        if self.slug:
            return f"{self.slug[:10]}: what happened up to that day, and nothing later"
        if self.status == "cited":
            return f"commit {self.commit[:7]}, which an issue cites; the file is no longer like this"
        if self.is_changelog:
            return "a past release, which a later one may have changed"
        return "today; it does not show when or why it came to be so, or how it stood on an issue's day"

    @property
    def labelled(self) -> str:
        """As the checker is given it."""
        return f"{self.place} ({self.kind}), as of {self.as_of}:\n{self.text}"

    def find(self, quote: str) -> tuple[int, int] | None:
        """Where `quote` stands in the text, whole words and all, however it is spaced."""
        pattern = r"\s+".join(map(re.escape, quote.split()))
        match = re.search(rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])", self.text) if pattern else None
        return match.span() if match else None


class RoomExcerpt(NamedTuple):
    """A part of a passage that can be quoted alone. It is what a search finds."""

    passage: Passage
    text: str
    project: str

    @property
    def in_context(self) -> str:
        """As the search models read it."""
        return " ".join(MARKUP.sub(" ", f"{self.passage.heading.replace(UNDER, ', ')}: {self.text}").split())

    def holds(self, other: "RoomExcerpt") -> bool:
        return self.passage.id == other.passage.id and other.text in self.text


def read_excerpt(database: sqlite3.Connection, number: int) -> RoomExcerpt:
    start, end, project, *columns = database.execute(
        f"SELECT start, end, excerpts.project, {COLUMNS} FROM {PASSAGES}"
        " JOIN excerpts ON passage = passages.number WHERE excerpts.number = ?",
        (number,),
    ).fetchone()
    passage = Passage(*columns)
    return RoomExcerpt(passage, passage.text[start:end], project)


class RoomReader:
    def __init__(self, room: Path) -> None:
        # The conductor replaces the file whole and never writes to it.
        self.database = sqlite3.connect(f"{(room / INDEX).as_uri()}?immutable=1", uri=True)
        self.latest_release = functools.cache(self._latest_release)

    def close(self) -> None:
        self.database.close()

    def passage(self, passage_id: str) -> Passage | None:
        return next(iter(self._passages("id = ?", passage_id)), None)

    def around(self, passage: Passage) -> list[Passage]:
        """A passage between its neighbours."""
        number, document = self.database.execute(
            "SELECT number, document FROM passages WHERE id = ?", (passage.id,)
        ).fetchone()
        return self._passages("document = ? AND abs(number - ?) <= 1", document, number)

    def issue(self, slug: str) -> list[Passage]:
        return self._passages("slug = ?", slug)

    def with_context(self, excerpt: RoomExcerpt, characters: int) -> RoomExcerpt:
        """Widened within its passage, as far as fits. What follows comes first, since it explains."""
        in_long_list = ITEM.match(excerpt.text) and len(excerpt.passage.text) > characters
        if excerpt.passage.kind == "code" or in_long_list:
            return excerpt
        query = "SELECT start, end FROM excerpts JOIN passages ON passages.number = passage WHERE id = ?"
        spans = sorted(self.database.execute(query, (excerpt.passage.id,)))
        text = excerpt.passage.text
        start = text.index(excerpt.text)
        end = max([start + len(excerpt.text), *(last for _, last in spans if last - start <= characters)])
        start = min([start, *(first for first, _ in spans if end - first <= characters)])
        return excerpt._replace(text=text[start:end])

    def latest_issue(self) -> str | None:
        query = "SELECT max(slug) FROM documents WHERE slug != '' AND slug NOT LIKE '%-wire'"
        slug: str | None = self.database.execute(query).fetchone()[0]
        return slug

    def _latest_release(self, project: str) -> str:
        query = "SELECT path FROM documents WHERE status = 'current' AND project = ?"
        logs = [path for (path,) in self.database.execute(query, (project,)) if CHANGELOG.search(path)]
        releases = {passage.release for path in logs for passage in self.file(f"{project}/{path}")}
        return max(filter(None, releases), key=lambda name: list(map(int, name.split("."))), default="")

    def has_file_named(self, name: str) -> bool:
        query = "SELECT 1 FROM documents WHERE path = ?1 OR substr(path, -length(?1) - 1) = '/' || ?1"
        return self.database.execute(query, (name,)).fetchone() is not None

    def projects(self, slug: str | None = None) -> list[str]:
        """Those that an issue is about, or all."""
        of_issues = "SELECT number FROM documents CROSS JOIN passages ON key = document WHERE slug GLOB ?"
        query = f"SELECT project FROM excerpts WHERE passage IN ({of_issues})"
        query += "" if slug else " UNION SELECT project FROM documents"
        return sorted({name for (name,) in self.database.execute(query, (slug or "?*",)) if name})

    def files(self, folder: str) -> list[str]:
        """What is directly in a folder such as "lantern/docs", or the projects. A folder ends in a slash."""
        start = f"{folder.strip('/')}/".lstrip("/")
        query = "SELECT project || '/' || path FROM documents WHERE status = 'current'"
        below = [name[len(start) :] for (name,) in self.database.execute(query) if name.startswith(start)]
        return sorted({start + "".join(name.partition("/")[:2]) for name in below})

    def file(self, name: str) -> list[Passage]:
        project, _, path = name.partition("/")
        return self._passages("status = 'current' AND project = ? AND path = ?", project, path)

    def _passages(self, condition: str, *values: object) -> list[Passage]:
        query = f"SELECT {COLUMNS} FROM {PASSAGES} WHERE {condition} ORDER BY number"
        return [Passage(*row) for row in self.database.execute(query, values)]

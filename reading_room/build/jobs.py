"""The room jail's job: bring the index in step with what is public, through the redaction gate."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from handoff import hop
from handoff.authority import place
from handoff.record import sha256
from handoff.records.entry import Entry
from handoff.records.repositories import Mirror
from handoff.records.room import INDEX, LeftOut, Room, Stock, WantedEntry
from reading_room.build import passages
from reading_room.build.files import MirrorFiles
from reading_room.build.gating import NewDocument, gated
from reading_room.build.index import Document, Index


def stock(request: Stock) -> Room:
    with suppress(FileNotFoundError):  # With no last index, it starts empty.
        shutil.copyfile(place("room") / INDEX, place("next_index"))
    update = RoomUpdate(request, Index(place("next_index")))
    update.take_issues()
    for mirror in request.mirrors:
        update.take_files(mirror)
    return update.finish()


class RoomUpdate:
    def __init__(self, request: Stock, index: Index) -> None:
        self._request = request
        self._index = index
        self._started = time.monotonic()
        self._passed_before = index.held if index.gate == request.gate else {}
        self._stopped_before = {left_out.key: left_out for left_out in request.left_out}
        self._kept: dict[str, Document] = {}
        self._left_out: list[LeftOut] = []

    def take_issues(self) -> None:
        published = self._request.issues.items()
        issues = [Document(sha256(f"{slug} {digest}"), "issue", slug) for slug, digest in published]
        self._admit([_read_issue(issue) for issue in self._unjudged(issues)])

    def take_files(self, mirror: Mirror) -> None:
        files = MirrorFiles(place("mirrors"), mirror, self._index.held)
        cited = files.cited(ref for issue, ref in self._index.cited(mirror.project) if issue in self._kept)
        current = files.current()
        replaced = files.replaced(current, self._request.now, timedelta(hours=self._request.keep_hours))
        # One version can be wanted for several reasons, of which the last here is the strongest.
        wanted = {file.key: file for group in (replaced, *cited.values(), current) for file in group}
        self._admit(
            NewDocument(file, text, passages.of_file(file.path, text))
            for file, text in files.texts(self._unjudged(wanted.values()))
        )

    def finish(self) -> Room:
        self._index.keep(self._kept, self._request.gate)
        # A question that has waited for a large room does not wait as long again for its vectors.
        allowed = self._request.embed_seconds
        seconds = max(allowed - (time.monotonic() - self._started), allowed / 5)
        unembedded = self._index.embed(place("models"), seconds) if seconds else 0
        self._index.close()
        statuses = [document.status for document in self._kept.values()]
        return Room(
            made_from=self._request.made_from,
            gate=self._request.gate,
            issues=statuses.count("issue"),
            files=statuses.count("current") + statuses.count("cited"),
            left_out=tuple(self._left_out),
            unembedded=unembedded,
        )

    def _unjudged(self, documents: Iterable[Document]) -> list[Document]:
        """Settle the documents whose content this gate has seen, and return the rest."""
        unjudged = []
        for document in documents:
            if left_out := self._stopped_before.get(document.key):
                self._left_out.append(left_out)
            if document.key in self._passed_before:
                self._kept[document.key] = document
            elif not left_out:
                unjudged.append(document)
        return unjudged

    def _admit(self, documents: Iterable[NewDocument]) -> None:
        for new, cuts, finding in gated(documents):
            document = new.document
            if finding:
                self._left_out.append(LeftOut(key=document.key, finding=finding, in_part=bool(cuts)))
            if cuts or not finding:
                self._kept[document.key] = document
                self._index.add(document, cuts, new.commits)


def _read_issue(issue: Document) -> NewDocument:
    entry = hop.call(WantedEntry(slug=issue.slug), Entry)
    cuts = passages.of_entry(entry)
    commits = tuple(
        (fact.project, fact.change.ref)
        for fact in entry.receipts
        if fact.change and fact.change.kind == "commit"
    )
    return NewDocument(issue, passages.joined(cuts), cuts, commits)

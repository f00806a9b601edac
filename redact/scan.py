"""Runs every rule over some texts and over every view of them."""

import html
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

import msgspec

from handoff.cores import spread
from handoff.record import MIB
from handoff.records.gate import MAX_HITS, Finding, Hit
from redact.batch import Batch, Chunk, batches, cut
from redact.denylist import Denylist
from redact.kingfisher import Kingfisher
from redact.patterns import Rules
from redact.rules import assignments, logins, machines, numbers, prose, unlabelled, vendors
from redact.views import unbackslash, views

RULES = Rules(
    *vendors.RULES,
    *assignments.RULES,
    *logins.RULES,
    *prose.RULES,
    *numbers.RULES,
    *unlabelled.RULES,
    *machines.RULES,
)
DEEPEST = 24
"""How many nested encodings are undone. Text with more is refused."""
TOO_DEEP = "disguised too deeply to judge"

BYTES_PER_CORE = MIB
SCREENED_PER_CORE = MIB // 8

JSON = msgspec.json.Decoder(msgspec.Raw)

DOUBT = "doubtful: "
PRIVATE = frozenset({"internal path", "internal host", TOO_DEEP, *(rule.name for rule in numbers.RULES)})


def tier(rule: str) -> Literal["denylist", "credential", "private", "doubt"]:
    """What a hit means. The gate refuses all but a doubt, and the owner should replace a credential."""
    if rule.startswith(DOUBT):
        return "doubt"
    if rule.startswith("denylist"):
        return "denylist"
    return "private" if rule in PRIVATE else "credential"


def denylist_rule(line: int) -> str:
    return f"denylist line {line}"


class Gate:
    def __init__(self, kingfisher: Kingfisher, denylist: Denylist, archive: str = "") -> None:
        self._kingfisher = kingfisher
        self.denylist = denylist
        # An archive on this machine is linked to by its path, in markdown and in HTML.
        self._own_addresses = {archive, html.escape(archive)} if archive.startswith("file://") else set()

    def findings(self, texts: Sequence[tuple[str, str]]) -> list[Finding]:
        """For texts given as (place, text): each rule once for each place."""
        hits = self.hits([text.encode(errors="replace") for _, text in texts])
        found = {(place, hit.rule): None for (place, _), own in zip(texts, hits, strict=True) for hit in own}
        return [Finding(gate="redaction", rule=rule, place=place) for place, rule in found]

    def hits(self, texts: Sequence[bytes], doubts: bool = False) -> list[list[Hit]]:
        """For each UTF-8 text, its hits in order of line. With `doubts`, the screen's follow the gate's."""
        chunks = [chunk for source, text in enumerate(texts) for chunk in cut(source, self._prepare(text))]
        hits: list[list[Hit]] = [[] for _ in texts]
        # Each search has its own cap, so that doubts never crowd out what the gate refuses.
        searches = (self._through_disguises, self._doubts) if doubts else (self._through_disguises,)
        worth = sum(map(len, texts)) // (SCREENED_PER_CORE if doubts else BYTES_PER_CORE)
        shares = spread(lambda share: [_collect(search, share) for search in searches], chunks, worth)
        for of_search in zip(*shares, strict=True):
            for source in set().union(*of_search):
                found = sorted(set().union(*(share[source] for share in of_search)))
                hits[source] += (Hit(rule=rule, line=line) for line, rule in found[:MAX_HITS])
        return hits

    def _doubts(self, batch: Batch) -> Iterator[tuple[int, int, str]]:
        from redact import doubts  # Only the screen needs them.

        return ((source, line, DOUBT + rule) for source, line, rule in doubts.find(batch, self.denylist))

    def _prepare(self, text: bytes) -> bytes:
        if b"\\" in text and _is_json(text):
            text = unbackslash(text)
        for address in self._own_addresses:
            text = text.replace(address.encode(), b" /")
        return text

    def _through_disguises(self, batch: Batch) -> Iterator[tuple[int, int, str]]:
        seen: set[tuple[int, bytes]] = set()
        known: set[tuple[int, str]] = set()
        layer = [batch]
        for _ in range(DEEPEST):
            hits = {
                (*batch.locate(offset), rule)
                for batch in layer
                for offset, rule in sorted(self._match(batch))
            }
            # A view repeats earlier hits with less exact lines, so it reports only rules new to a text.
            yield from (hit for hit in hits if (hit[0], hit[2]) not in known)
            known.update((source, rule) for source, _, rule in hits)
            layer = list(batches(_unseen((chunk for batch in layer for chunk in views(batch)), seen)))
            if not layer:
                return
        yield from ((chunk.source, chunk.line, TOO_DEEP) for batch in layer for chunk in batch.chunks)

    def _match(self, batch: Batch) -> Iterator[tuple[int, str]]:
        yield from RULES.matches(batch.text)
        for line, offset in self.denylist.lines(batch.text):
            yield offset, denylist_rule(line)
        # Kingfisher's rules can match across two chunks, so after any find each chunk is scanned alone.
        if any(True for _ in self._kingfisher.offsets(batch.text)):
            for start, chunk in zip(batch.starts, batch.chunks, strict=False):
                yield from ((start + offset, "vendor key") for offset in self._kingfisher.offsets(chunk.text))


def _collect(
    search: Callable[[Batch], Iterator[tuple[int, int, str]]], chunks: Sequence[Chunk]
) -> defaultdict[int, set[tuple[int, str]]]:
    found: defaultdict[int, set[tuple[int, str]]] = defaultdict(set)
    for batch in batches(chunk for chunk in chunks if len(found.get(chunk.source, ())) < MAX_HITS):
        for source, line, rule in search(batch):
            found[source].add((line, rule))
    return found


def _unseen(chunks: Iterable[Chunk], seen: set[tuple[int, bytes]]) -> Iterator[Chunk]:
    for chunk in chunks:
        if (chunk.source, chunk.text) not in seen:
            seen.add((chunk.source, chunk.text))
            yield chunk


def _is_json(text: bytes) -> bool:
    """One document or one a line. Its strings are judged as parsed, where `\\nate` holds no Nate."""
    try:
        JSON.decode_lines(text)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True

"""Puts documents to the redaction gate, and finds how much of each may enter the room."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

from handoff import hop
from handoff.record import MIB
from handoff.records.gate import Finding, Findings, Text, Texts
from reading_room.build import passages
from reading_room.build.index import Document
from reading_room.build.passages import Cut

BATCH_CHARACTERS = 3 * MIB // 2
"""The gate judges this much on one core. For more it forks, which is slower while the index is written."""
BATCH_DOCUMENTS = 500
ONE_WORD_RULES = {"internal path", "internal host"}
"""What these find ends with its word. Any other secret may run on into the next passage, as a key does."""


class NewDocument(NamedTuple):
    """A document that the gate has yet to see."""

    document: Document
    text: str
    cuts: list[Cut]
    commits: tuple[tuple[str, str], ...] = ()


class GatedDocument(NamedTuple):
    new: NewDocument
    cuts: list[Cut]
    """Those that may enter."""
    finding: Finding | None = None


def gated(documents: Iterable[NewDocument]) -> Iterator[GatedDocument]:
    """The gate judges one batch while the caller indexes the last and the next is read.

    Another thread uses the channel meanwhile, so `documents` must make no call.
    """
    with ThreadPoolExecutor(1) as worker:
        waiting: deque[Future[list[GatedDocument]]] = deque()
        for batch in _batches(documents):
            waiting.append(worker.submit(_gate_batch, batch))
            if len(waiting) > 2:
                yield from waiting.popleft().result()
        for judged in waiting:
            yield from judged.result()


def _batches(documents: Iterable[NewDocument]) -> Iterator[list[NewDocument]]:
    batch: list[NewDocument] = []
    size = 0
    for new in documents:
        batch.append(new)
        size += len(new.text)
        if size >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _gate_batch(batch: Sequence[NewDocument]) -> list[GatedDocument]:
    broken = _broken_rules([text for new in batch for text in (new.document.name, new.text)])
    results = []
    for new, in_name, in_text in zip(batch, broken[::2], broken[1::2], strict=True):
        if in_name:
            place = f"the name of the file with blob {new.document.blob[:12]}"
            results.append(GatedDocument(new, [], Finding(gate="redaction", rule=min(in_name), place=place)))
        elif in_text:
            finding = Finding(gate="redaction", rule=min(in_text), place=new.document.name)
            results.append(
                GatedDocument(new, [] if new.document.slug else _clean(new.cuts, in_text), finding)
            )
        else:
            results.append(GatedDocument(new, new.cuts))
    return results


def _clean(cuts: list[Cut], in_file: set[str]) -> list[Cut]:
    """A file's passages without those that have a hit. None, if a hit cannot be pinned to a section."""
    sections = [list(section) for _, section in groupby(cuts, lambda cut: cut.heading)]
    in_sections = _broken_rules(list(map(passages.joined, sections)))
    found = set().union(*in_sections)
    # A file that names a denylisted term is likely to be about it throughout.
    if any(rule.startswith("denylist") for rule in found) or not found >= in_file:
        return []
    kept = []
    for section, rules in zip(sections, in_sections, strict=True):
        if not rules:
            kept += section
        elif rules <= ONE_WORD_RULES:
            in_cuts = _broken_rules([passages.joined([cut]) for cut in section])
            kept += [cut for cut, hit in zip(section, in_cuts, strict=True) if not hit]
    return [] if _broken_rules([passages.joined(kept)])[0] else kept


def _broken_rules(texts: Sequence[str]) -> list[set[str]]:
    """For each text, the rules that it breaks."""
    broken: dict[str, set[str]] = {f"text {number:064x}": set() for number in range(len(texts))}
    asked = tuple(Text(place=place, text=text) for place, text in zip(broken, texts, strict=True))
    for finding in hop.call(Texts(texts=asked), Findings).findings:
        broken[finding.place].add(finding.rule)
    return list(broken.values())

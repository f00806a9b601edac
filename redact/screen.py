"""Takes out of a day's dialogue whatever redaction hits or doubts, before any model or chooser reads it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from handoff.records.dialogue import (
    LEFT_OUT,
    DayDialogue,
    Dialogue,
    DialogueTurn,
    Exchange,
    Screened,
    ScreenHit,
    Sentence,
    left_out,
)
from handoff.records.gate import MAX_HITS, Hit
from redact import doubts, mounted
from redact.scan import Gate, tier

BLANK_LINE = re.compile(r"\n\s*\n")
KNOWN_BY_FORM = "vendor key"
"""Any other credential is known by the words around it, which may introduce a second one."""

Hits = dict[str, list[Hit]]

doubts.load()  # While the day is still being read, and once for all the processes that share it.


def screen_day(request: DayDialogue) -> Screened:
    return screen(mounted.gate(), request)


def screen(gate: Gate, day: DayDialogue) -> Screened:
    turns = [turn for session in day.sessions for exchange in session.exchanges for turn in exchange]
    texts = [turn.text for turn in turns]
    hits = _hits(gate, [*texts, *(name for each in day.sessions for name in (each.title, each.branch))])
    dirty = [(turn, hits[text]) for turn, text in zip(turns, texts, strict=True) if text in hits]
    cleaned = dict(zip((id(turn) for turn, _ in dirty), _cleaned(gate, dirty), strict=True))
    reported: list[ScreenHit] = []

    def is_denied(session: Dialogue, turn: DialogueTurn, text: str) -> bool:
        """Whether the text holds a denylisted term. The owner is told of that, and of a credential."""
        rules = sorted({hit.rule for hit in hits.get(text, ())})
        lines = [int(rule.split()[-1]) for rule in rules if tier(rule) == "denylist"]
        credential = [None] * any(tier(rule) == "credential" for rule in rules)
        reported.extend(
            ScreenHit(project=session.project, at=turn.at, denylist_line=n) for n in (*lines, *credential)
        )
        return bool(lines)

    def screened(session: Dialogue, exchange: Exchange) -> Exchange:
        if sum(is_denied(session, turn, turn.text) for turn in exchange if id(turn) in cleaned):
            return left_out(exchange[0].at)
        return tuple(cleaned.get(id(turn), turn) for turn in exchange)

    sessions = []
    for session in day.sessions:
        exchanges = tuple(screened(session, exchange) for exchange in session.exchanges)
        names = {"title": session.title, "branch": session.branch}
        # A session that is named for a denylisted term is about it from start to end.
        if not sum(is_denied(session, exchanges[0][0], name) for name in names.values()):
            blanks = {field: "" for field, name in names.items() if name in hits}
            sessions.append(session.model_copy(update={"exchanges": exchanges, **blanks}))
    # A term's first hit in each project is enough to act on. Each credential may be another one.
    first = {(hit.project, hit.denylist_line or hit.at): hit for hit in reversed(reported)}
    ordered = sorted(first.values(), key=lambda hit: hit.at)
    return Screened(dialogue=day.model_copy(update={"sessions": tuple(sessions)}), hits=tuple(ordered))


def _cleaned(gate: Gate, dirty: Sequence[tuple[DialogueTurn, list[Hit]]]) -> list[DialogueTurn]:
    alone = _hits(gate, (sentence.text for turn, _ in dirty for sentence in turn.sentences))
    turns = [_without(turn, _to_drop(turn.sentences, hits, alone)) for turn, hits in dirty]
    # What is left must pass by itself, or the whole turn goes.
    still = _hits(gate, (turn.text for turn in turns))
    return [replace(turn, sentences=(LEFT_OUT,)) if turn.text in still else turn for turn in turns]


def _hits(gate: Gate, texts: Iterable[str]) -> Hits:
    distinct = list(filter(None, dict.fromkeys(texts)))
    found = gate.hits([text.encode() for text in distinct], doubts=True) if distinct else []
    return {text: hits for text, hits in zip(distinct, found, strict=True) if hits}


def _to_drop(sentences: Sequence[Sentence], hits: Sequence[Hit], alone: Hits) -> set[int]:
    """The sentence, where it explains a hit by itself and no part of a secret can lie beside it.

    Otherwise the paragraph, and the one that it introduces.
    """
    if len(hits) >= MAX_HITS:
        return set(range(len(sentences)))
    last_lines = list(accumulate(((each.gap + each.text).count("\n") for each in sentences), initial=1))[1:]
    paragraphs = list(accumulate(1 if BLANK_LINE.search(each.gap) else 0 for each in sentences))
    dropped = {position for position, each in enumerate(sentences) if each.text in alone}
    for hit in hits:
        first = min(bisect_right(last_lines, (hit.line or 1) - 1), len(sentences) - 1)
        on_line = range(first, min(bisect_right(last_lines, hit.line or 1) + 1, len(sentences)))
        own = [n for n in on_line if any(each.rule == hit.rule for each in alone.get(sentences[n].text, ()))]
        is_wrapped = any(
            "\n" in each.gap
            for n in own
            for each in sentences[n + 1 : n + 2]
            if paragraphs[n] == paragraphs[n + 1]
        )
        if own and (tier(hit.rule) != "credential" or (hit.rule == KNOWN_BY_FORM and not is_wrapped)):
            continue
        reached = {paragraphs[n] for n in own or [first]}
        reached |= {
            paragraphs[n] + 1
            for n, each in enumerate(sentences)
            if paragraphs[n] in reached and each.text.rstrip("* ").endswith(":")
        }
        dropped |= {n for n, paragraph in enumerate(paragraphs) if paragraph in reached}
    return dropped


def _without(turn: DialogueTurn, dropped: set[int]) -> DialogueTurn:
    sentences = (
        Sentence("", "left_out", each.gap) if position in dropped else each
        for position, each in enumerate(turn.sentences)
    )
    return replace(turn, sentences=tuple(sentences))

"""The writer that needs no model: it quotes the passages that fit a question best, or says that none does."""

import re
from collections.abc import Iterable, Sequence

from compose import answer_message
from compose.answer_excerpt import excerpt
from handoff.answering import Answer, Point, Question
from reading_room import words
from reading_room.ranking import Term
from reading_room.search import Hit, Passage, Reader

MAX_ASKS = 3
MAX_QUOTES = 3
GOOD_FIT = 0.5
"""How much of a question one passage must hold for the record to count as answering it."""
RUNNER_UP = 0.55
"""How near to the best score, and to the best fit, a passage must come to be quoted too."""

WHY = re.compile(r"\b(why|reason\w*|trade-?offs?)\b", re.IGNORECASE)
WANTS_REASONS = re.compile(
    r"\b(why|how (did|does|come|so)|reason\w*|trade-?offs?|more|explain|elaborate)\b", re.IGNORECASE
)
REASONS = ("reason", "decision", "dispute", "conclusion", "story")
ORDINALS = ("first", "second", "third")


def write(room: Reader, question: Question) -> Answer:
    message = answer_message.read(question.text)
    if message.gives_orders:
        return Answer(kind="injection")
    if not message.asks:
        return Answer(kind="nothing_asked")

    # "Why? And how does the cache work?" is one question.
    asks = [ask for ask in message.asks if words.telling_words(ask)] or [" ".join(message.asks)]
    asks, unanswered = asks[:MAX_ASKS], asks[MAX_ASKS:]
    quoted = [turn.answer for turn in question.earlier]
    points: list[Point] = []
    for ordinal, ask in zip(ORDINALS, asks, strict=False):
        passages, terms = _find(room, question, ask, " ".join(message.remarks))
        quotes = _quotes(passages, terms, quoted)[: max(MAX_QUOTES // len(asks), 1)]
        quoted += [point.quote for point in quotes]
        subject = f"On your {ordinal} question, the" if len(asks) > 1 else "The"
        if quotes:
            lead = f"{subject} closest that the published record comes is this:"
            points += [quotes[0].model_copy(update={"text": lead}), *quotes[1:]]
        else:
            points.append(Point(text=f"{subject} published record does not say."))
    if not any(point.quote for point in points):
        return Answer(kind="not_in_record")
    if unanswered:
        points.append(Point(text="That is as much as one reply holds. Please write again about the rest."))
    return Answer(kind="answer", points=tuple(points))


def _find(room: Reader, question: Question, ask: str, remarks: str) -> tuple[list[Passage], list[Term]]:
    """A question that names no subject is about the rest of its message, the last turn, or the issue."""
    before = [turn.question for turn in reversed(question.earlier)]
    subjects = [text for text in (ask, remarks, *before) if words.telling_words(text)]
    for subject in subjects[:1] if words.telling_words(ask) else subjects:
        terms = room.terms(subject, background=" ".join([question.note, ask, *subjects[:3]]))
        hits = room.search(terms, question.slug)
        if WHY.search(ask):
            hits = sorted(map(_favour_reasons, hits), key=lambda hit: -hit.score)
        hits = [hit for hit in hits if hit.score >= RUNNER_UP * hits[0].score]
        best = max((hit.fit for hit in hits), default=0)
        if best >= GOOD_FIT:
            return [hit.passage for hit in hits if hit.fit >= RUNNER_UP * best], terms

    slug = question.slug or room.latest_issue()
    if words.telling_words(ask) or not slug:
        return [], []
    terms = room.terms(ask, background=question.note)
    matching = [hit.passage for hit in room.search(terms, slug) if hit.passage.slug == slug]
    if not WANTS_REASONS.search(ask):
        return matching, terms
    reasons = [passage for passage in dict.fromkeys(matching + room.issue(slug)) if passage.kind in REASONS]
    return sorted(reasons, key=lambda passage: REASONS.index(passage.kind)), terms


def _favour_reasons(hit: Hit) -> Hit:
    return hit._replace(score=hit.score * 1.5) if hit.passage.kind in ("reason", "decision") else hit


def _quotes(passages: Iterable[Passage], terms: Sequence[Term], quoted: Iterable[str]) -> list[Point]:
    """One quote from each source. What this reader has seen is quoted only if nothing else is."""
    seen = _letters(" ".join(quoted))
    new: dict[str, Point] = {}
    old: list[Point] = []
    for passage in passages:
        if len(new) < MAX_QUOTES and passage.source not in new:
            point = Point(quote=excerpt(passage, terms), passages=(passage.id,))
            if not passage.find(point.quote):
                continue  # A bare heading, or one endless word.
            if _letters(point.quote) in seen:
                old.append(point)
            else:
                new[passage.source] = point
                seen += _letters(point.quote)
    return list(new.values()) or old[:1]


def _letters(text: str) -> str:
    return "".join(words.WORD.findall(text))

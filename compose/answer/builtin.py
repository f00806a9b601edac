"""The writer that needs no language model: it quotes what answers a question, and otherwise leaves it."""

import re
from collections.abc import Iterator

from compose.answer import choice
from compose.answer import message as answer_message
from handoff.records.answers import Answer, EarlierAnswer, Point, Question
from reading_room.search import words
from reading_room.search.finder import Finder
from reading_room.search.reader import VERSION, RoomExcerpt, RoomReader

MAX_ASKS = 3
CODE_CANDIDATES = 2
MAX_QUOTE = 1500

WHY = re.compile(r"\b(why|how come)\b", re.IGNORECASE)
COMMENT = re.compile(r'(?m)^[ \t]*"""[^"\n](?s:.*?)"""|/\*(?s:.*?)\*/|(?:^[ \t]*(?:#|//|--)[ /!].*\n?)+')
NOT_ANSWERS = ("goal", "withdrawn", "open_question")
ORDINALS = ("first", "second", "third")


def write(finder: Finder, question: Question) -> Answer:
    message = answer_message.read(question.text)
    if message.gives_orders:
        return Answer(kind="injection")
    if message.is_thanks:
        return Answer(kind="nothing_asked")

    # "Why? And how does the cache work?" is one question.
    asks = [ask for ask in message.asks if words.subject_words(ask)] or message.asks[:1]
    if len(asks) > MAX_ASKS:
        return Answer(kind="not_in_record")
    points: list[Point] = []
    remarks = " ".join(message.remarks)
    for ordinal, ask in zip(ORDINALS, asks, strict=False):
        # The owner's note may be about the style, and then it only hides the subject.
        tries = (_quotes(finder, question, ask, remarks, note) for note in dict.fromkeys([question.note, ""]))
        quotes = next(filter(None, tries), [])
        if len(asks) == 1:
            points = quotes
        elif quotes:
            points.append(quotes[0].model_copy(update={"text": f"On your {ordinal} question:"}))
        else:
            points.append(Point(text=f"On your {ordinal} question, I found nothing in the published record."))
    if any(point.quote for point in points):
        return Answer(kind="answer", points=tuple(points))
    return Answer(kind="not_in_record")


def _quotes(finder: Finder, question: Question, ask: str, remarks: str, note: str) -> list[Point]:
    """A question that names no subject is about the rest of its message, the last turn, or the issue."""
    follows_up = question.earlier and not words.subject_words(f"{remarks} {ask}")
    last_turn = question.earlier[-1] if follows_up else EarlierAnswer(question="")
    # An unknown word counts against a match by words, so there the remarks stay out if they can.
    context = remarks if finder.by_meaning or not words.subject_words(ask) else ""
    query = " ".join(filter(None, [last_turn.question, context, ask, note]))
    if WHY.search(ask) and not words.subject_words(query):
        return _only_reason(finder.room, question.slug or finder.room.latest_issue())

    projects = finder.scope(query, question.slug)
    seen = _letters(last_turn.answer)
    prose, comments = (
        [each for each in found if _may_answer(finder.room, each, query) and _letters(each.text) not in seen]
        for found in (
            finder.candidates(query, projects),
            _comments(finder.candidates(query, projects, code=True), query),
        )
    )
    points: list[Point] = []
    for quote in choice.to_quote(finder, query, prose[: choice.CANDIDATES] + comments[:CODE_CANDIDATES]):
        repeats = any(words.shares(quote.text, [point.quote])[0] >= choice.MOST_WORDS for point in points)
        if quote.passage.find(quote.text) and not repeats:
            points.append(Point(quote=quote.text, passages=(quote.passage.id,)))
    return points


def _may_answer(room: RoomReader, excerpt: RoomExcerpt, query: str) -> bool:
    """A quote is taken for the present. So an old page is passed over, and an old release unless named."""
    passage = excerpt.passage
    is_old = passage.status == "cited" and passage.kind == "prose"
    if passage.release:
        is_old |= passage.release not in (*VERSION.findall(query), room.latest_release(passage.project))
    return not is_old and passage.kind not in NOT_ANSWERS and len(excerpt.text) <= MAX_QUOTE


def _comments(code: list[RoomExcerpt], query: str) -> Iterator[RoomExcerpt]:
    """Code explains itself only in its comments. Of each passage, the one nearest the question."""
    for excerpt in code[: 2 * CODE_CANDIDATES]:
        comments = [comment.strip().strip('"').strip() for comment in COMMENT.findall(excerpt.text)]
        share, comment = max(zip(words.shares(query, comments), comments, strict=True), default=(0, ""))
        if share:
            yield excerpt._replace(text=comment)


def _only_reason(room: RoomReader, slug: str | None) -> list[Point]:
    """For "Why did you do that?", which is clear only if the issue gives reasons for one thing."""
    reasons = [each for each in (room.issue(slug) if slug else ()) if each.kind in ("reason", "decision")]
    if len({each.thread for each in reasons}) != 1:
        return []
    return [
        Point(quote=each.text, passages=(each.id,)) for each in reasons[:2] if len(each.text) <= MAX_QUOTE
    ]


def _letters(text: str) -> str:
    return "".join(words.WORD.findall(text))

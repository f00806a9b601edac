"""The model writer: it may search, list and read the room for a few turns, and then must say what it has."""

import json
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from handoff import asking
from handoff.reasons import failure
from handoff.records.answers import MARK, MAX_POINTS, MODEL_TURNS, Answer, AnswerAssignment, Point
from handoff.records.model import Message
from reading_room.search.finder import Finder
from reading_room.search.reader import Passage, RoomExcerpt, RoomReader
from text.visible import one_line

CONTRACT = Path(__file__).with_name("contract.md")
PROSE_CANDIDATES, ELSEWHERE = 12, 3
PROSE_RESULTS, CODE_RESULTS = 4, 2
MOST_NAMES = 200
FILE_CHARACTERS = 8000
PASSAGE_CHARACTERS = 2500
ISSUE_CHARACTERS = 8000
MESSAGE_CHARACTERS = 8000
EARLIER_TURNS = 3

Shown = list[dict[str, str]]


class Step(BaseModel):
    action: Literal["search", "read", "list", "open", "answer", "not_in_record", "nothing_asked", "injection"]
    query: str = ""
    passage: str = ""
    path: str = ""
    line: int = 1
    points: tuple[Point, ...] = Field(default=(), max_length=MAX_POINTS)


def write(finder: Finder, assignment: AnswerAssignment) -> Answer:
    question, voice = assignment.question, assignment.voice
    visit = RoomVisit(finder, question.slug, finder.scope(question.text[:MESSAGE_CHARACTERS], question.slug))
    contract = CONTRACT.read_text() + (f"\n## The owner's wishes for the voice\n\n{voice}\n" if voice else "")
    conversation = [Message(role="system", content=contract)]
    update = _opening(visit, assignment)
    looked_for: list[str] = []
    for turns_left in range(MODEL_TURNS, 0, -1):
        update["turns_left"] = turns_left if turns_left > 1 else "This is the last. Look no further."
        # As JSON, nothing in a message or a passage can pass for the end of it.
        conversation.append(Message(role="user", content=json.dumps(update, ensure_ascii=False)))
        try:
            step = asking.ask_for(Step, conversation, tries=1)
        except asking.Unusable:
            conversation.append(Message(role="assistant", content="(a reply that could not be used)"))
            update = {"fault": "That was not one short JSON object that fits the schema."}
            continue
        conversation.append(Message(role="assistant", content=step.model_dump_json(exclude_defaults=True)))
        looked_for += filter(None, [one_line(step.query or step.path)[:200]])
        if step.action == "search":
            update = {"passages": visit.search(step.query)}
        elif step.action == "list":
            update = visit.names(step.path)
        elif step.action == "open":
            update = visit.file(step.path, step.line)
        elif step.action == "read":
            update = {"passages": visit.read(step.passage)}
        elif step.action == "not_in_record":
            return Answer(kind=step.action, looked_for=tuple(looked_for))
        elif step.action != "answer":
            return Answer(kind=step.action)
        elif turns_left > 1 and (fault := _fault(finder.room, step.points)):
            update = {"fault": fault}
        else:
            return Answer(kind="answer", points=step.points)
    raise failure("compose.no_answer", MODEL_TURNS)


class RoomVisit:
    """The room as the model sees it. No passage is sent twice."""

    def __init__(self, finder: Finder, slug: str | None, projects: Sequence[str]) -> None:
        self._finder, self._room = finder, finder.room
        self._slug = slug
        self.projects = projects
        self._shown: set[str] = set()

    def issue(self) -> Shown:
        return self._show(_first(self._room.issue(self._slug) if self._slug else [], ISSUE_CHARACTERS))

    def search(self, query: str) -> Shown:
        """Another project's passage is given only if it fits better than any of the reader's project."""
        finder = self._finder
        own = self._new(finder.candidates(query, self.projects))[:PROSE_CANDIDATES]
        others = set(self._room.projects()).difference(self.projects) if self.projects else ()
        elsewhere = self._new(finder.candidates(query, others))[:ELSEWHERE] if others else []
        ranked = [match.excerpt for match in finder.judged(query, own + elsewhere)]
        prose = [each for each in ranked if each in own][:PROSE_RESULTS]
        prose += [each for each in ranked[:1] if each in elsewhere]
        code = self._new(finder.candidates(query, self.projects, code=True))[:CODE_RESULTS]
        return self._show(each.passage for each in prose + code)

    def read(self, passage_id: str) -> Shown:
        passage = self._room.passage(passage_id)
        return self._show(self._room.around(passage) if passage else ())

    def names(self, folder: str) -> dict[str, object]:
        names = self._room.files(folder)
        return {"names": names[:MOST_NAMES], "left_out": len(names[MOST_NAMES:])}

    def file(self, name: str, line: int) -> dict[str, object]:
        whole = self._room.file(name)
        rest = [each for each in whole if each.first + each.text.count("\n") >= line]
        given = _first(rest, FILE_CHARACTERS)
        more = {"goes_on_at_line": rest[len(given)].first} if len(given) < len(rest) else {}
        return {"passages": self._show(given), **more} if whole else {"fault": "The room has no such file."}

    def _new(self, excerpts: Iterable[RoomExcerpt]) -> list[RoomExcerpt]:
        """The likeliest excerpt of each passage that the model has not seen."""
        first: dict[str, RoomExcerpt] = {}
        for excerpt in excerpts:
            first.setdefault(excerpt.passage.id, excerpt)
        return [excerpt for name, excerpt in first.items() if name not in self._shown]

    def _show(self, passages: Iterable[Passage]) -> Shown:
        new = [passage for passage in passages if passage.id not in self._shown]
        self._shown.update(passage.id for passage in new)
        return [
            {
                "id": each.id,
                "in": each.place,
                "kind": each.kind,
                "as_of": each.as_of,
                "text": each.text[:PASSAGE_CHARACTERS],
            }
            for each in new
        ]


def _first(passages: list[Passage], characters: int) -> list[Passage]:
    """As many as fit, and at least one."""
    sizes = accumulate(len(passage.text) for passage in passages)
    return passages[: max(1, sum(size <= characters for size in sizes))]


def _opening(visit: RoomVisit, assignment: AnswerAssignment) -> dict[str, object]:
    """The first search is made for the model, which then often needs one turn."""
    question = assignment.question
    message = question.text[:MESSAGE_CHARACTERS]
    opening: dict[str, object] = {
        "owner_name": assignment.owner,
        "projects_asked_about": visit.projects,
        "issue_replied_to": visit.issue(),
        "passages": visit.search(message),
        "earlier_turns": [
            {"reader": turn.question[:PASSAGE_CHARACTERS], "answer": turn.answer[:PASSAGE_CHARACTERS]}
            for turn in question.earlier[-EARLIER_TURNS:]
        ],
        "reader_message": message,
        "owner_note": question.note[:MESSAGE_CHARACTERS],
    }
    return {name: value for name, value in opening.items() if value}


def _fault(room: RoomReader, points: tuple[Point, ...]) -> str | None:
    """A mistake that the model still has a turn to fix. The gate checks all of this again."""
    if not any(point.passages for point in points):
        return "An answer cites at least one passage."
    for number, point in enumerate(points, 1):
        cited = [passage for passage in map(room.passage, point.passages) if passage]
        if MARK.search(point.text):
            return f"Point {number} has a citation mark in its text. The script adds those."
        if len(cited) < len(point.passages):
            return f"Point {number} cites an id that is not in the room."
        if point.quote.strip() and not (cited and cited[0].find(point.quote)):
            return f"The quote of point {number} is not copied exactly from the first passage that it cites."
    return None

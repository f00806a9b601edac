"""From screened dialogue to facts: the model or the script chooses, and the gate jail proves it."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from handoff import record
from handoff.errors import Broken
from handoff.records.choice import (
    CHOOSE_STORIES,
    RANK_STORIES,
    VERIFY,
    Chosen,
    Excerpt,
    OpenStory,
    Ranking,
    RankRequest,
    ReadExcerpt,
    VerifiedFacts,
    VerifyRequest,
)
from handoff.records.dialogue import DayDialogue, Dialogue, Exchange
from handoff.records.facts import Fact
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import choices
from nightdesk.steps import gate, model

T = TypeVar("T")

TRIES = 2
"""Model calls for one question: a reply of the wrong shape goes back once."""
SHARED_EXCERPT = 60_000
"""Characters up to which one project's short sessions are read together, which costs less."""
LONGEST_EXCERPT = 150_000
"""Characters past which one session is read in parts."""


def certain(jail: Hop, dialogue: DayDialogue, struck: Sequence[Fact] = ()) -> VerifiedFacts:
    """The facts that need no model."""
    return _verified(jail, VerifyRequest(dialogue=dialogue, struck=tuple(struck)))


class Reading(NamedTuple):
    """What the model made of the excerpts that got a usable choice."""

    request: VerifyRequest
    verified: VerifiedFacts
    is_whole: bool


def by_model(
    desk: Desk, dialogue: DayDialogue, struck: Sequence[Fact], open_stories: Sequence[OpenStory]
) -> Reading | None:
    """None if no excerpt got a usable choice. Each choice is stored before the next is asked for."""
    excerpts = _excerpts(desk, dialogue)
    keys = [record.sha256(record.encode(excerpt)) for excerpt in excerpts]
    read = []
    for number, (excerpt, key) in enumerate(zip(excerpts, keys, strict=True), 1):
        if not (chosen := choices.find(desk.ledger, Chosen, key)):
            desk.say(f"{dialogue.day}: choosing stories, {number} of {len(excerpts)}")
            chosen = desk.run(CHOOSE_STORIES, excerpt, calls=model.calls(desk, "issue", TRIES))
        if chosen.choice is not None:
            choices.store(desk.ledger, key, chosen)
            read.append(ReadExcerpt(excerpt=excerpt, choice=chosen.choice))
    if not read:
        return None
    request = VerifyRequest(
        dialogue=dialogue.model_copy(update={"sessions": ()}),
        choices=tuple(read),
        open_stories=tuple(open_stories),
        struck=tuple(struck),
    )
    facts = _verified(gate.hop(desk), request).facts
    key, ranking = record.sha256(f"ranking {keys}"), Ranking()
    if facts.threads and (len(excerpts) > 1 or open_stories):
        question = RankRequest(facts=facts, open_stories=tuple(open_stories))
        ranking = choices.find(desk.ledger, Ranking, key) or desk.run(
            RANK_STORIES, question, calls=model.calls(desk, "issue", TRIES)
        )
        choices.store(desk.ledger, key, ranking)
    request = request.model_copy(update={"ranking": ranking})
    return Reading(request, _verified(gate.hop(desk), request), len(read) == len(excerpts))


def _verified(jail: Hop, request: VerifyRequest) -> VerifiedFacts:
    verified, day = jail.ask(VERIFY, request), request.dialogue
    facts, listed = verified.facts, {project.name for project in day.projects}
    named = {each.project for each in facts.facts} | {each.project for each in facts.threads}
    if facts.day != day.day or set(facts.projects) - set(day.projects) or named - listed:
        raise Broken("verify: the facts are of another day, or of a project that is not listed")
    return verified


def _excerpts(desk: Desk, dialogue: DayDialogue) -> list[Excerpt]:
    """Sessions that were read together stay together, so that a late one does not have them read again."""
    name, excerpts = f"excerpts {dialogue.day}", []
    before = json.loads(desk.ledger.recall(name) or "[]")
    for project in dialogue.projects:
        sessions = [each for each in dialogue.sessions if each.project == project.name]
        # Commits that no session made come last, beside the sessions that they may belong to.
        sessions.sort(key=lambda each: (each.exchanges[0][0].role == "commit", each.exchanges[0][0].at))
        parts = [
            session.model_copy(update={"exchanges": own, "continued": session.continued or position > 0})
            for session in sessions
            for position, own in enumerate(_packed(session.exchanges, _size, LONGEST_EXCERPT))
        ]
        left = {_key(part): part for part in parts}
        packs = [tuple(map(left.pop, keys)) for keys in before if left.keys() >= set(keys)]
        packs += _packed(list(left.values()), lambda part: sum(map(_size, part.exchanges)), SHARED_EXCERPT)
        excerpts += [Excerpt(project=project, sessions=own) for own in packs]
    desk.ledger.remember(name, json.dumps([list(map(_key, each.sessions)) for each in excerpts]))
    return excerpts


def _key(part: Dialogue) -> str:
    return record.sha256(part.model_dump_json())[:16]


def _packed(items: Sequence[T], size: Callable[[T], int], limit: int) -> list[tuple[T, ...]]:
    packs: list[list[T]] = []
    room = 0
    for item in items:
        if not packs or size(item) > room:
            packs.append([])
            room = limit
        packs[-1].append(item)
        room -= size(item)
    return list(map(tuple, packs))


def _size(exchange: Exchange) -> int:
    """Only speech is shown whole."""
    return sum(len(each.text) if each.is_speech else 20 for turn in exchange for each in turn.sentences)

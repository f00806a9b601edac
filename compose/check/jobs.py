"""Sets a draft beside the dialogue or passages that it rests on, and asks the model what in it is not so."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import Field

from handoff import asking
from handoff.record import Part
from handoff.records.answers import AnswerCheck
from handoff.records.doubts import MAX_EDITS, MAX_OBJECTIONS, Doubt, Doubts, Edit
from handoff.records.facts import Fact
from handoff.records.writing import CheckRequest
from text import dialogue, draft_sentences, labels
from text.dialogue import Numbered
from text.draft_sentences import DraftSentence
from text.visible import one_line

CONTRACT = Path(__file__).with_name("contract.md")
MOST_CHARACTERS = 80_000
MOST_FOR_A_REVISION = 25_000
REVISED = (
    "\nThis is a revision. The other sentences have passed, and their dialogue may not be shown. "
    "Write notes on these alone, and judge them where they now stand: {}."
)
MOST_OF_A_MESSAGE = 8000
BESIDE_A_QUOTE = 6
"""Sentences on either side that are shown even when the dialogue is too long to show whole exchanges."""


class IssueVerdicts(Part):
    notes: tuple[str, ...] = Field(default=(), max_length=100)
    """The checker's working. It never leaves the jail, so no dialogue can reach the writer in it."""
    faults: tuple[Doubt, ...] = Field(max_length=10 * MAX_OBJECTIONS)
    edits: tuple[Edit, ...] = Field(default=(), max_length=10 * MAX_EDITS)


class AnswerVerdicts(Part):
    borne_out: tuple[tuple[int, ...], ...] = Field(default=(), max_length=1000)
    """Asking for the evidence of an answer's sentences makes a model look for it. Nothing reads it."""
    faults: tuple[Doubt, ...] = Field(max_length=10 * MAX_OBJECTIONS)


def check(request: CheckRequest) -> Doubts:
    sentences = draft_sentences.of(request.draft.markdown)
    fresh = _fresh(request, sentences)
    is_whole = len(fresh) > len(sentences) / 2 or len(request.earlier_doubts) == MAX_OBJECTIONS
    names = {name for number in fresh for name in sentences[number - 1].cited}
    if is_whole or not names:
        names = set(request.cited)
    cited = [fact for fact in request.facts.facts if fact.id in names]
    most = MOST_CHARACTERS if is_whole else MOST_FOR_A_REVISION
    lines = _around(cited, dialogue.numbered(request.dialogue.sessions), most)
    text = "\n".join(
        [
            *_known(request, cited),
            "\n=== THE DIALOGUE\n",
            dialogue.set_out(lines, zone=ZoneInfo(request.facts.timezone)),
            "\n=== THE DRAFT\n",
            *("\n" * each.opens_block + f"S{number} {each.text}" for number, each in enumerate(sentences, 1)),
            "" if is_whole else REVISED.format(", ".join(f"S{number}" for number in fresh)),
        ]
    )
    return _doubts(IssueVerdicts, CONTRACT, text)


def _fresh(request: CheckRequest, sentences: Sequence[DraftSentence]) -> list[int]:
    """The numbers of those that have not yet passed as they stand, after the sentence that they follow."""
    before = [
        "",
        *(each.text for each in draft_sentences.of(request.earlier.markdown if request.earlier else "")),
    ]
    doubted = {doubt.sentence for doubt in request.earlier_doubts}
    passed = {pair for number, pair in enumerate(pairwise(before), 1) if number not in doubted}
    if max(doubted, default=0) >= len(before):  # Any sentence may be the one that was meant.
        passed.clear()
    pairs = pairwise(["", *(each.text for each in sentences)])
    return [number for number, pair in enumerate(pairs, 1) if pair not in passed] or [len(sentences)]


def check_answer(request: AnswerCheck) -> Doubts:
    material = {
        "owner_name": request.owner,
        "issue_replied_to": request.question.slug,
        "earlier_messages": [turn.question[:MOST_OF_A_MESSAGE] for turn in request.question.earlier[-1:]],
        "reader_message": request.question.text[:MOST_OF_A_MESSAGE],
        "passages": dict(enumerate(request.passages, 1)),
        "answer": dict(enumerate(request.sentences, 1)),
    }
    # As JSON, nothing in a message or a passage can pass for the end of it.
    return _doubts(AnswerVerdicts, CONTRACT.with_name("answer.md"), json.dumps(material, ensure_ascii=False))


def _doubts(shape: type[IssueVerdicts | AnswerVerdicts], contract: Path, material: str) -> Doubts:
    try:
        verdicts = asking.ask_for(shape, asking.briefed(contract, material))
    except asking.Unusable:
        return Doubts(answered=False)
    edits = verdicts.edits[:MAX_EDITS] if isinstance(verdicts, IssueVerdicts) else ()
    return Doubts(doubts=tuple(dict.fromkeys(verdicts.faults))[:MAX_OBJECTIONS], edits=edits)


def _known(request: CheckRequest, cited: Sequence[Fact]) -> Iterator[str]:
    """What the writer was told that is in no dialogue."""
    facts = request.facts
    yield f"The day is {facts.day:%A %d %B %Y}. The owner is called {request.owner}."
    yield from (one_line(f"Project {each.name}: {each.description}") for each in facts.projects)
    continued = {thread.id for thread in facts.threads if thread.continued}
    if late := sorted({day for thread in facts.threads for day in thread.days if day < facts.day}):
        yield f"Some sessions took place earlier, on {', '.join(map(labels.day_name, late))}."
    for fact in cited:
        if fact.change:
            yield f"Git shows this {fact.change.kind.replace('_', ' ')} as pushed: {fact.change.title}"
        elif fact.kind == "goal" and fact.thread in continued:
            yield from (one_line(f"Asked today or for an earlier issue: {each.text}") for each in fact.quotes)


def _around(cited: Sequence[Fact], lines: Sequence[Numbered], most: int) -> list[Numbered]:
    """The cited words, their exchanges, those on either side, and then the rest of their sessions."""
    quotes: dict[object, list[str]] = {}
    for quote in (quote for fact in cited for quote in fact.quotes):
        quotes.setdefault((quote.at, quote.speaker), []).append(quote.text)
    quoted = [
        line
        for line in lines
        if line.sentence.text
        and any(line.sentence.text in text for text in quotes.get((line.turn.at, line.turn.role), ()))
    ]
    near = {line.number + step for line in quoted for step in range(-BESIDE_A_QUOTE, BESIDE_A_QUOTE + 1)}
    own = {(id(line.session), line.exchange) for line in quoted}
    sessions = {session for session, _ in own}

    def follows(line: Numbered, by: int) -> bool:
        return (id(line.session), line.exchange - by) in own

    widening = (
        [line for line in lines if line.number in near and follows(line, 0)],
        [
            line
            for line in lines
            if (line.turn.role == "owner" or line.turn.reach) and any(follows(line, by) for by in range(4))
        ],
        [line for line in lines if follows(line, 0)],
        [line for line in lines if follows(line, 1) or follows(line, -1)],
        [line for line in lines if id(line.session) in sessions],
    )
    shown: dict[int, Numbered] = {}
    for more in widening:
        wider = shown | {line.number: line for line in more}
        if shown and len(dialogue.set_out([wider[number] for number in sorted(wider)])) > most:
            break
        shown = wider
    return [shown[number] for number in sorted(shown)]

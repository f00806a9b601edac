"""Numbers the sentences of a dialogue, and sets them out for a model to read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from itertools import groupby
from typing import NamedTuple

from handoff.records.dialogue import Dialogue, DialogueTurn, Sentence
from text.sentences import shorten

SPEAKERS = {"owner": "OWNER", "machine": "MACHINE", "program": "SLASH COMMAND OR PROGRAM'S PROMPT"}
EVENTS = {
    "interrupt": "the owner interrupts",
    "run": "ran:",
    "edit": "edited:",
    "read": "read or searched",
    "commit": "commit:",
    "pull_request": "opened a pull request:",
    "left_out": "(an exchange is left out)",
}
MARKS = {
    "prose": "",
    "maybe_pasted": "(pasted?) ",
    "pasted": "(pasted) ",
    "other": "(not prose) ",
    "left_out": "(left out)",
}
REACHES = {None: "", "pushed": " (pushed)", "pull_request_open": "", "merged": " (on the default branch)"}
LONGEST_SENTENCE = 1200
LONGEST_UNQUOTABLE = 200
PASTED_SHOWN = 700
"""Characters of one turn's pasted text: enough to tell what it is."""
HEADING = re.compile(r"\s*(?:#{1,6}\s.*|\*\*[^*]{1,60}[^*.!?]\*\*:?\s*)")
LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,300}\)")


class Numbered(NamedTuple):
    number: int
    sentence: Sentence
    turn: DialogueTurn
    exchange: int
    """Counted through all the sessions."""
    session: Dialogue


def numbered(sessions: Iterable[Dialogue]) -> list[Numbered]:
    """Sentence N is at position N - 1."""
    exchanges = ((session, exchange) for session in sessions for exchange in session.exchanges)
    found: list[Numbered] = []
    for position, (session, exchange) in enumerate(exchanges):
        for turn in exchange:
            found += [
                Numbered(number, sentence, turn, position, session)
                for number, sentence in enumerate(turn.sentences, len(found) + 1)
            ]
    return found


def by_exchange(lines: Iterable[Numbered]) -> list[list[Numbered]]:
    return [list(exchange) for _, exchange in groupby(lines, lambda line: line.exchange)]


def by_turn(lines: Iterable[Numbered]) -> list[list[Numbered]]:
    return [list(turn) for _, turn in groupby(lines, lambda line: id(line.turn))]


def unbroken(lines: Iterable[Numbered]) -> list[list[Numbered]]:
    """The runs of neighbouring sentences of one turn."""
    runs = groupby(enumerate(lines), lambda pair: (pair[1].number - pair[0], id(pair[1].turn)))
    return [[line for _, line in run] for _, run in runs]


def set_out(lines: Sequence[Numbered], numbers: bool = True, zone: tzinfo | None = None) -> str:
    """A sentence a line. Each such line opens with a number or a dash, so no text can pass for a heading."""
    shown: list[str] = []
    for _, of_session in groupby(lines, lambda line: id(line.session)):
        turns = by_turn(of_session)
        shown.append(_heading(turns[0][0].session))
        events: set[str] = set()
        for turn in turns:
            if (role := turn[0].turn.role) in SPEAKERS:
                clock = f" {turn[0].turn.at.astimezone(zone):%H:%M}" if zone and role != "machine" else ""
                shown.append("\n" * (role != "machine") + SPEAKERS[role] + clock)
                events.clear()
                texts = list(_speech(turn))
            else:
                event = _event(turn[0])
                # A repeat says nothing new, unless an edit came between.
                events = {each for each in events if role != "edit" or each.startswith(EVENTS["edit"])}
                texts = [] if event in events else [(turn[0].number, event)]
                events.add(event)
            shown += (f"{number if numbers else '-'} {text}" for number, text in texts)
    return "\n".join(shown).strip()


def _heading(session: Dialogue) -> str:
    notes = [f"branch {session.branch}"] * bool(session.branch) + ["begun earlier"] * session.continued
    notes += [f"of an earlier day, {session.late_from}"] * bool(session.late_from)
    return f"\n=== SESSION {', '.join(notes)}".rstrip()


def _speech(turn: Sequence[Numbered]) -> Iterator[tuple[int, str]]:
    pasted = 0
    for line in turn:
        text, kind, _ = line.sentence
        if (kind == "pasted" and pasted > PASTED_SHOWN) or (kind == "other" and not text):
            continue
        text = shorten(
            LINK.sub(r"\1", " ".join(text.split())),
            LONGEST_SENTENCE if line.sentence.is_speech else LONGEST_UNQUOTABLE,
        )
        pasted += len(text) * (kind == "pasted")
        yield line.number, MARKS[kind] + text


def _event(line: Numbered) -> str:
    turn, text = line.turn, shorten(" ".join(line.sentence.text.split()), LONGEST_UNQUOTABLE)
    what = MARKS["left_out"] if line.sentence.kind == "left_out" else text
    event = "tried to commit:" if turn.role == "commit" and not turn.change else EVENTS[turn.role]
    return f"* {event} {what}".rstrip() + " (failed)" * turn.failed + REACHES[turn.reach]

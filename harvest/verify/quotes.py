"""Copies the words that a span of sentence numbers names, if they may be quoted."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from handoff.records.choice import Choice, Span
from handoff.records.dialogue import Dialogue
from handoff.records.facts import Fact, Quote, Speaker
from harvest.verify.holes import names_a_hole
from text.dialogue import Numbered, numbered, unbroken
from text.sentences import RECOGNISABLE, flat

LONGEST_QUOTE = 1200


class Quoted(NamedTuple):
    quote: Quote
    first: Numbered
    last: Numbered


class Quoter:
    def __init__(self, sessions: Sequence[Dialogue], struck: Sequence[Fact], choice: Choice | None = None):
        self.lines = numbered(sessions)
        self.off_the_record: set[str] = set()
        self.holes = {line.number for line in self.lines if names_a_hole(line.sentence.text)}
        self.met_hole = False
        self._struck = [(quote.at, flat(quote.text)) for fact in struck for quote in fact.quotes]
        self._struck += [(fact.change.at, flat(fact.change.title)) for fact in struck if fact.change]
        self._struck_changes = [fact.change for fact in struck if fact.change]
        words: set[int] = set()
        exchanges: set[int] = set()
        for mark in choice.private if choice else ():
            marked = self._marked(mark.span)
            words.update(line.number for line in marked)
            exchanges.update(line.exchange for line in marked if _takes_its_exchange(mark.reason, line))
            self.off_the_record.update(line.session.id for line in marked if mark.reason == "off_record")
        self.private = words | {line.number for line in self.lines if line.exchange in exchanges}
        pasted = (line for span in (choice.pasted if choice else ()) for line in self._marked(span))
        self.pasted = {line.number for line in pasted if line.turn.role == "owner"}

    def _marked(self, span: Span) -> list[Numbered]:
        """A mark keeps words out, so it counts even if it runs backwards or off the end."""
        return self.lines[max(min(span), 1) - 1 : max(*span, 0)]

    def within(self, span: Span) -> list[Numbered]:
        """Empty if it runs backwards, off the end or out of its exchange."""
        found = self.lines[span[0] - 1 : span[-1]] if 1 <= span[0] <= span[-1] <= len(self.lines) else []
        return found if found and found[0].exchange == found[-1].exchange else []

    def is_barred(self, line: Numbered, holes_are_fixed: bool = False) -> bool:
        if line.number in self.private or line.session.id in self.off_the_record or self.is_struck(line):
            return True
        is_open_hole = not holes_are_fixed and line.number in self.holes
        self.met_hole |= is_open_hole
        return is_open_hole

    def is_struck(self, line: Numbered) -> bool:
        change = line.turn.change
        if change and any(
            (change.kind, change.ref[:7]) == (each.kind, each.ref[:7]) for each in self._struck_changes
        ):
            return True
        text = flat(line.sentence.text) if self._struck else ""
        return bool(text) and any(
            (text in words and (len(text) >= RECOGNISABLE or line.turn.at == at))
            or (words in text and len(words) >= RECOGNISABLE)
            for at, words in self._struck
        )

    def quotes(
        self, spans: Iterable[Span], holes_are_fixed: bool = False, speaker: Speaker | None = None
    ) -> list[Quoted]:
        """Each unbroken run of prose, in the order spoken. Empty if any is barred, or is not `speaker`'s."""
        chosen = sorted({line.number for span in spans for line in self.within(span)} - self.pasted)
        lines = [line for line in (self.lines[number - 1] for number in chosen) if _is_speech(line)]
        if any(
            self.is_barred(line, holes_are_fixed) or speaker not in (None, line.turn.role) for line in lines
        ):
            return []
        return list(filter(None, map(_quoted, unbroken(lines))))


def _takes_its_exchange(reason: str, line: Numbered) -> bool:
    """A remark is only its own words, and so is a plan that the machine mentions in passing."""
    if reason != "plan":
        return reason not in ("person", "money", "abuse")
    # An approved plan is the machine's words too, but has the time of the prompt that holds it.
    prompts = (turn for exchange in line.session.exchanges for turn in exchange if turn.role == "program")
    return line.turn.role != "machine" or any(turn.at == line.turn.at for turn in prompts)


def _is_speech(line: Numbered) -> bool:
    return line.sentence.is_speech and line.turn.role in ("owner", "machine")


def _quoted(run: list[Numbered]) -> Quoted | None:
    """As many whole sentences as fit."""
    text, last = "", None
    for line in run:
        longer = text + (line.sentence.gap if text else "") + line.sentence.text
        if len(longer) > LONGEST_QUOTE:
            break
        text, last = longer, line
    if last is None or not any(map(str.isalnum, text)):
        return None
    speaker: Speaker = "owner" if last.turn.role == "owner" else "machine"
    return Quoted(Quote(speaker=speaker, at=last.turn.at, text=text), run[0], last)

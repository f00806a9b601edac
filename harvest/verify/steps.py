"""Fills in a story between its chosen facts, so that the writer has no gap to guess at.

For each exchange that the model gave to the story, it takes what the owner typed and how the reply began.
"""

from collections.abc import Collection, Iterator, Sequence

from handoff.records.choice import Span
from handoff.records.facts import Gap, GapKind
from harvest.verify import replies
from harvest.verify.quotes import Quoted, Quoter
from text.dialogue import Numbered, by_exchange, by_turn

MOST_EXCHANGES = 40
ALL_REPLIES = 9000
"""Bytes, shared among one story's replies."""
SHORTEST_SHARE = 300
LONGEST_PROMPT = 8
"""Sentences."""


def steps(extent: Sequence[Span], chosen: Collection[int], quoter: Quoter) -> Iterator[list[Quoted] | Gap]:
    """`chosen` are the lines that the story already has. Only the model can tell that a hole was closed."""
    if not extent:
        return
    inside = [line for line in quoter.lines if any(span[0] <= line.number <= span[-1] for span in extent)]
    exchanges = by_exchange(inside)[-MOST_EXCHANGES:]
    share = min(max(ALL_REPLIES // max(len(exchanges), 1), SHORTEST_SHARE), replies.LONGEST_REPLY)
    withheld = _withheld([lines[0] for lines in exchanges], quoter)
    yield from withheld.values()
    for lines in exchanges:
        if lines[0].exchange in withheld:
            continue
        taken, is_unshown = [], False
        for turn in by_turn(lines):
            typed = [line.number for line in turn if line.turn.role == "owner" and _is_typed(line, quoter)]
            taken.append(typed[:LONGEST_PROMPT])
            if kind := _gap(turn, {*typed, *chosen}):
                is_unshown |= kind != "interrupt"
                yield Gap(at=turn[0].turn.at, kind=kind)
        messages = [turn for turn in by_turn(lines) if turn[0].turn.role == "machine"]
        closing = replies.closing(lines)
        # Where the prompt cannot be shown, the first reply usually says what it was.
        first = messages[:1] if is_unshown and messages[:1] != [closing] else []
        for message in [*first, closing]:
            if reply := replies.opening(message, share):
                taken.append([line.number for line in quoter.within(reply)])
        for numbers in taken:
            yield quoter.quotes([(number,) for number in numbers if number not in chosen])


def _withheld(starts: Sequence[Numbered], quoter: Quoter) -> dict[int, Gap]:
    """The exchanges in the course of the story that hold something private, by number.

    The model vetted only what it chose, and what stands beside private words may speak of them unnamed.
    """
    sessions = {line.session.id for line in starts}
    return {
        line.exchange: Gap(at=line.turn.at, kind="withheld")
        for line in quoter.lines
        if line.session.id in sessions
        and starts[0].exchange <= line.exchange <= starts[-1].exchange
        and (line.turn.role == "left_out" or quoter.is_barred(line))
    }


def _is_typed(line: Numbered, quoter: Quoter) -> bool:
    return line.sentence.kind == "prose" and line.number not in quoter.pasted


def _gap(turn: Sequence[Numbered], shown: Collection[int]) -> GapKind | None:
    role = turn[0].turn.role
    if role == "interrupt" or (role == "program" and turn[0].sentence.text):
        return role
    return "pasted" if role == "owner" and any(line.number not in shown for line in turn) else None

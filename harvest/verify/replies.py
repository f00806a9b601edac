"""Finds the machine's last word in an exchange, and the part of it that can stand alone."""

from collections.abc import Sequence
from itertools import groupby

from handoff.records.choice import Span
from text.dialogue import HEADING, Numbered, by_turn

LONGEST_REPLY = 900
SHORTEST_EXCERPT = 100
"""Less of a longer reply would only announce it."""
QUESTION_MARKS = ("?", "？")
EXCLAMATION = 12
"""Bytes. A first sentence as short as this is a "Perfect!" or a "Done."."""


def closing(exchange: Sequence[Numbered]) -> list[Numbered]:
    """The machine's last message. There is none if it was stopped, or went on to use a tool."""
    turns = [turn for turn in by_turn(exchange) if turn[0].turn.role not in ("commit", "pull_request")]
    return turns[-1] if turns and turns[-1][0].turn.role == "machine" else []


def opening(reply: Sequence[Numbered], longest: int = LONGEST_REPLY) -> Span | None:
    """Its first unbroken prose that says something, in whole paragraphs and lists. Else its first words."""
    found = []
    for is_prose, own in groupby(blocks(reply), lambda block: block[0].sentence.kind == "prose"):
        part = list(own)
        first = part[0][0]
        if not is_prose:
            if all(HEADING.fullmatch(line.sentence.text) for block in part for line in block):
                continue
            break  # What follows code or a table leans on it.
        if first is not reply[0] and first.sentence.gap.strip():
            break  # A list means nothing without the heading that it stands under.
        kept = _fitting(part, longest)
        if size(kept) >= SHORTEST_EXCERPT:
            found = kept[size(kept[:1]) <= EXCLAMATION and not kept[1].sentence.gap.strip() :]
            break
        if first is reply[0] and size(reply) <= LONGEST_REPLY:
            found = kept
    return (found[0].number, found[-1].number) if found else None


def both_ends(reply: Sequence[Numbered]) -> tuple[Span, ...]:
    """Its opening, and its last paragraph, which is where a caveat stands."""
    if not (start := opening(reply)):
        return ()
    for block in reversed(blocks(reply)):
        if block[0].number <= start[-1] or block[0].sentence.kind != "prose" or block[0].sentence.gap.strip():
            break
        if (end := _fitting([block], LONGEST_REPLY)) and not end[-1].sentence.text.endswith(QUESTION_MARKS):
            return start, (end[0].number, end[-1].number)
    return (start,)


def _fitting(part: Sequence[Sequence[Numbered]], longest: int) -> list[Numbered]:
    """Without last words that announce what is not quoted, or that ask what to do next."""
    kept: list[Numbered] = []
    for block in part:
        if size([*kept, *block]) > (longest if size(kept) >= SHORTEST_EXCERPT else LONGEST_REPLY):
            break
        kept += block
    while kept and (last := kept[-1].sentence.text.rstrip("* ")):
        if not (last.endswith(tuple(":：、")) or (last.endswith(QUESTION_MARKS) and len(kept) > 1)):
            break
        kept.pop()
    return kept


def blocks(lines: Sequence[Numbered]) -> list[list[Numbered]]:
    """Paragraphs, each list with all its items, and whatever is not prose."""
    found: list[list[Numbered]] = []
    in_list = False
    for line in lines:
        gap = line.sentence.gap
        is_item = bool(gap.strip())
        is_same_kind = bool(found) and found[-1][-1].sentence.kind == line.sentence.kind
        if is_same_kind and (gap.count("\n") < 2 or (is_item and in_list)):
            found[-1].append(line)
            in_list |= is_item
        else:
            found.append([line])
            in_list = is_item
    return found


def size(lines: Sequence[Numbered]) -> int:
    """In bytes, so that scripts which say more with each character count for more."""
    return sum(len(line.sentence.text.encode()) for line in lines)

"""Finds the machine's last word in an exchange, and the part of it that can stand alone."""

from collections.abc import Sequence
from itertools import takewhile

from handoff.records.choice import Span
from text.dialogue import Numbered, by_turn, unbroken

LONGEST_REPLY = 900
SHORTEST_EXCERPT = 100
"""Less of a longer reply would only announce it."""
MOST_SPANS = 3


def closing(exchange: Sequence[Numbered]) -> list[Numbered]:
    """The machine's last message. There is none if it was stopped, or went on to use a tool."""
    turns = [turn for turn in by_turn(exchange) if turn[0].turn.role not in ("commit", "pull_request")]
    return turns[-1] if turns and turns[-1][0].turn.role == "machine" else []


def opening(lines: Sequence[Numbered], longest: int = LONGEST_REPLY) -> list[Span]:
    """Whole paragraphs and lists from the start. Once they say something, code or a heading ends them."""
    kept: list[Numbered] = []
    is_cut = False
    for block in blocks(lines):
        if not kept and size(block) < 10 and block[-1] is not lines[-1]:  # "Perfect!"
            continue
        if block[0].sentence.kind == "other" and size(kept) < SHORTEST_EXCERPT:
            kept = _complete(kept)
            continue
        so_far = [*kept, *block]
        is_long = size(so_far) > longest or len(unbroken(so_far)) > MOST_SPANS
        if is_cut := is_long or block[0].sentence.kind != "prose":
            break
        kept = so_far
    kept = _complete(kept)
    if size(kept) < (SHORTEST_EXCERPT if is_cut else 1):
        return []
    return [(run[0].number, run[-1].number) for run in unbroken(kept)]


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


def _complete(lines: Sequence[Numbered]) -> list[Numbered]:
    """Without last words that only announce what is not quoted."""
    announcing = takewhile(
        lambda line: line.sentence.text.rstrip("* ").endswith(tuple(":：、")), reversed(lines)
    )
    return list(lines[: len(lines) - len(list(announcing))])


def size(lines: Sequence[Numbered]) -> int:
    """In bytes, so that scripts which say more with each character count for more."""
    return sum(len(line.sentence.text.encode()) for line in lines)

"""A reply's own words: above the quote, below it or between its lines.

Losing a question is worse than keeping a line of history, and every rule here leans that way.
"""

import re
from dataclasses import dataclass

from intake.parse import history, signatures
from intake.parse.body import Unreadable
from intake.parse.signatures import ASKS, is_silent

MAX_LINES = 20_000
HISTORY_COMPARED = 100_000
LOOK_AHEAD = 12

QUOTE = re.compile(r" {0,4}[>＞](?![_.]<|>> .{1,200} >>>$)")
MARGIN = re.compile(r"\||\t| {2}")
REQUEST = re.compile(r"(?:wh(?:y|at|ich|ere|en|o)|how|explain|tell|please|really|source)\b")
POINTS_DOWN = re.compile(r"\b(?:below|in-?line|in red|unten|ci-dessous|abajo|ниже)\b|:$", re.I)
OUR_LAST_LINE = "To stop getting these"


@dataclass(frozen=True)
class Words:
    own: str
    """What the sender typed. Only this can give an order, or ask to join or leave."""
    question: str
    """That without contact details, and with what the sender quoted from elsewhere or typed into history."""
    starts_in_quote: bool = False
    """The first line of `own` is wedged between quoted ones, so a client's wrapping may have put it there."""


def own_words(text: str, is_reply: bool = True) -> Words:
    if text.count("\n") > MAX_LINES:
        raise Unreadable
    lines = []
    for line in map(str.rstrip, text.split("\n")):
        lines += [line] if QUOTE.match(line) else [piece.rstrip() for piece in history.unglue(line)]
    quoted = _quoted(lines)
    quoted_after = _quoted_after(lines, quoted)

    kept: list[str] = []
    history_starts = kept_above = len(lines)
    wedged = None
    at = 0
    while at < len(lines):
        if quoted[at] or not lines[at]:
            kept.append("")
            at += 1
        elif length := _introduction(lines, quoted, quoted_after, at):
            _trim(kept)
            history_starts, kept_above = min(history_starts, at), min(kept_above, len(kept))
            at += length
            if not quoted_after[at - 1]:
                break
        else:
            if wedged is None:
                wedged = 0 < at < len(lines) - 1 and quoted[at - 1] and quoted[at + 1]
            kept.append(lines[at])
            at += 1
    said = signatures.without_signature(kept)
    own = _joined(said)
    # In a reply that has no introduction, a quote is the history itself.
    may_have_own_quotes = history_starts < len(lines) or not is_reply
    if may_have_own_quotes and (top := _with_own_quotes(lines, quoted, history_starts)):
        said = signatures.without_signature(top + kept[kept_above:])
    question = _joined(signatures.without_contact_block(said))
    return Words(own, f"{question}\n\n{_buried(own, lines[at:], quoted[at:])}".strip(), bool(wedged))


def _with_own_quotes(lines: list[str], quoted: list[bool], end: int) -> list[str]:
    """The lines above the history, if they quote something that it does not hold, such as an error."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text))

    ours = letters("".join(lines[end:])[:HISTORY_COMPARED])
    top = ["" if quoted[at] and letters(lines[at]) in ours else lines[at] for at in range(end)]
    return top if {quoted[at] for at in range(end) if top[at]} == {True, False} else []


def _buried(own: str, below: list[str], quoted: list[bool]) -> str:
    """Nothing marks where this history ends, so look in it for what the reader may have typed."""
    written = [line for line in below if line]
    in_margin = [bool(MARGIN.match(line)) for line in written]
    has_margin = any(in_margin[:1]) and sum(in_margin) >= len(written) / 2
    text = "\n".join(
        "" if is_quoted or (has_margin and MARGIN.match(line)) else line
        for line, is_quoted in zip(below, quoted, strict=True)
    )
    after_ours = text.partition(OUR_LAST_LINE)[2].partition("\n\n")[2].strip()
    points_down = len(own) < 200 and not ASKS.search(own) and POINTS_DOWN.search(own)
    if not (has_margin or is_silent(own) or points_down):
        return after_ours if ASKS.search(after_ours) else ""
    return after_ours or "\n\n".join(part.strip() for part in text.split("\n\n") if ASKS.search(part))


def _quoted(lines: list[str]) -> list[bool]:
    marked = [False, *(bool(QUOTE.match(line)) for line in lines), False]
    fences = [at for at, line in enumerate(lines) if line.startswith("```")]
    code = {at for start, end in zip(fences[::2], fences[1::2], strict=False) for at in range(start, end)}
    quoted = []
    for at, line in enumerate(lines):
        above, here, below = marked[at : at + 3]
        if at in code or (line.startswith(">From ") and not above and not below):  # An mbox escape.
            here = False
        elif not here and above and below:
            here = _is_tail(line, lines[at - 1])
        quoted.append(here)
    return quoted


def _is_tail(line: str, above: str) -> bool:
    """Whether a line inside a quote is the end of the one above, which a client wrapped without marking."""
    if not line[:1].islower() or above.endswith((".", "?", "!")) or ASKS.search(line) or REQUEST.match(line):
        return False
    overflowed = len(above) + len(line.split()[0]) >= history.WRAPPED_AT
    return overflowed and (len(line.split()) <= 3 or above.count('"') % 2 == line.count('"') % 2 == 1)


def _quoted_after(lines: list[str], quoted: list[bool]) -> list[bool]:
    """For each line, whether the next one with text on it is quoted."""
    after = [False] * len(lines)
    for at in reversed(range(len(lines) - 1)):
        after[at] = quoted[at + 1] if lines[at + 1] else after[at + 1]
    return after


def _introduction(lines: list[str], quoted: list[bool], quoted_after: list[bool], at: int) -> int:
    """How many lines from `at` a client wrote to introduce history."""
    end = at + 1
    while end < min(at + LOOK_AHEAD, len(lines)) and not (quoted[end] and not _closes_address(lines[end])):
        end += 1
    ahead = lines[at:end]
    if history.banner(ahead[0]):
        return 1
    return history.copied_fields(ahead) or history.attribution(ahead, quoted_after[at:end])


def _closes_address(line: str) -> bool:
    """Gmail may wrap an attribution just before the `>` that ends its address."""
    return len(line) < 25 and bool(history.ENDS_WITH_VERB.search(line)) and len(line.split()) <= 4


def _trim(lines: list[str]) -> None:
    """Drop the blank lines and rules at the end."""
    while lines and (not lines[-1].strip() or history.RULE.fullmatch(lines[-1].strip())):
        lines.pop()


def _joined(lines: list[str]) -> str:
    lines = lines[:]
    _trim(lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

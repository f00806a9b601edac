"""Where a sentence ends. Everything that splits or shortens prose asks here."""

import re
from collections.abc import Iterator

RECOGNISABLE = 20
"""Characters. A struck sentence so long is kept out wherever it is said again."""
# No cut falls inside a PEM block (even an unclosed one), code, brackets, quotation marks or an abbreviation.
KEPT_WHOLE_OR_GAP = re.compile(
    r"""
      -----BEGIN(?s:.*?)(?:-----END[^\n]*|\Z) | `[^`\n]{1,300}` | \([^()\n]{1,300}\) | ["“][^"”\n]{1,200}["”]
    | \b(?:[eE]\.g|[iI]\.e|vs|cf|approx|z\.B)\.\s
    | (?P<gap>
          (?:(?<=[.!?।؟])(?<!\.\.)|(?<=[.!?][)"”*_])(?!\ [a-z])|(?<=[.!?]\*\*))\s+
        | (?<=[。！？])(?![」』）])\s*
        | (?<=[a-z]{2})[ \r]*\n(?=[A-Z][a-z]*\ [a-z])              # A new line that opens like a sentence
      )
    """,
    re.VERBOSE,
)
MAY_HAVE_A_GAP = re.compile(r'[.!?।؟。！？\n](?:(?<=[。！？\n])|[)"”*_]{0,2}\s)')
"""Far quicker to look for, and most paragraphs and list items are one sentence."""
EMPHASIS_REACH = 600
BLOCK_BREAK = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*•|]|\d+[.)]) )")
"""Between paragraphs, list items and the rows of a table."""
CLAUSE_END = re.compile(r"[,;:]\s| (?:[(—–-]|(?:and|but|so|because|which) )")
NEWLINE = re.compile("\n")
LEADS_ON = re.compile(r"(?:(?:^|[\n:])\s?\d+\.|[:,])\s*\Z")
"""A list's number, a colon or a comma is no place to stop."""
ELLIPSIS = "…"

AFTER_A_STOP = re.compile(r"(?:(?:^|\n|[!?:。！？।؟])[^\w\n]*|\.[^\w\n]+)(?:\d+[.)] *)?\Z")
BEFORE_A_STOP = re.compile(r'[ )"”*_]*(?:\Z|\n|[.!?](?!\w)|[。！？।؟])')
ENDS_IN_A_STOP = re.compile(r'[.!?。！？।؟][)"”*_]*\Z')
STOP_REACH = 200
ANY_STOP = re.compile(r"(?<=[.!?])\s|\n")
"""Even after an ellipsis, or inside brackets or quotation marks."""


def spans(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence of a paragraph, without the white space between them."""
    end = len(text) if end is None else end
    may_have_a_gap = MAY_HAVE_A_GAP.search(text, max(start - 2, 0), end)
    for match in KEPT_WHOLE_OR_GAP.finditer(text, start, end) if may_have_a_gap else ():
        if match["gap"] is None or not start < match.start() <= match.end() < end:
            continue
        if text.count("**", max(start, match.start() - EMPHASIS_REACH), match.start()) % 2 == 0:
            yield start, match.start()
            start = match.end()
    if start < end:
        yield start, end


def split(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]


def in_blocks(text: str, breaks: re.Pattern[str] = BLOCK_BREAK) -> Iterator[tuple[int, int]]:
    """Like `spans`, for text of several paragraphs or list items. A table's row stays whole."""
    edges = [0, *(edge for found in breaks.finditer(text) for edge in found.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield from [(start, end)] if text.startswith("|", start, end) else spans(text, start, end)


def may_start(text: str, at: int) -> bool:
    """Whether a sentence could start here. A gate asks this, so it says yes wherever that is arguable."""
    return bool(AFTER_A_STOP.search(text[max(at - STOP_REACH, 0) : at]))


def may_end(text: str, at: int) -> bool:
    """Likewise, whether one could end here."""
    return bool(BEFORE_A_STOP.match(text, at) or ENDS_IN_A_STOP.search(text, max(at - STOP_REACH, 0), at))


def cut(text: str, limit: int) -> tuple[int, str]:
    """Where to stop to fit `limit` characters, and what to add there.

    After a sentence, if that keeps a good part. Otherwise after a clause or word, with an ellipsis: never
    within a word that has spaces near it, or 1,250 might become 1,2.
    """
    if len(text) <= limit:
        return len(text), ""
    for _, end in reversed(list(in_blocks(text[: limit + EMPHASIS_REACH], NEWLINE))):
        if limit // 3 <= end <= limit and not LEADS_ON.search(text[:end]):
            return len(text[:end].rstrip()), ""
    clauses = [match.start() for match in CLAUSE_END.finditer(text, limit // 2, limit)]
    space = clauses[-1] if clauses else text.rfind(" ", limit // 3, limit)
    return len(text[: space if space > 0 else limit - 1].rstrip(" \n,;:")), ELLIPSIS


def shorten(text: str, limit: int) -> str:
    end, mark = cut(text, limit)
    return text[:end] + mark


def flat(text: str) -> str:
    return " ".join(text.casefold().split())


def is_said_again(one: str, other: str) -> bool:
    """Whether either holds a sentence of the other that is long enough to be known again."""
    return any(
        len(sentence) >= RECOGNISABLE and sentence in elsewhere
        for text, elsewhere in ((one, flat(other)), (other, flat(one)))
        for piece in ANY_STOP.split(text)
        for sentence in map(flat, [piece, *split(piece)])  # Whole too: a Chinese sentence is often short.
    )

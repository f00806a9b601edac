"""Cuts a message into sentences, and sets apart what is not prose: code, tables, logs and headings."""

import re
from collections.abc import Iterator

from handoff.records.dialogue import LEFT_OUT, Sentence
from text import sentences, visible
from text.dialogue import HEADING

LONGEST_MESSAGE = 20_000

FENCE = re.compile(r"\s*(?:[-*]\s+)?(`{3,}(?!.*`)|~{3,}|<{7}|-----BEGIN(?!.*-----END))")
CLOSING_FENCES = {"<" * 7: ">" * 7, "-----BEGIN": "-----END"}
LIST_MARKER = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
NOT_PROSE = re.compile(
    r"""
      \s*(?:[|>$❯➜⏺⎿│├└┌─═{}\]]|@@|@[\w.]+(?:\(|$)|//|/\*|::[\w-]+\{|</?[A-Za-z!][\w-]*[\s>/]|[-=_*]{3,}\s*$|`?★)
    | \s*\[?\d{2,4}[-/:]\d\d[-/:]\d\d[^a-z]{3}                    # A log line's time
    | \s*\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|PASS|E\ \ )\b
    | \s*(?:fatal|error|warning|panic|hint|remote|Traceback|[\w.]+(?:Error|Exception|Warning))(?::|\ \()
    | \s*(?:File\ ".*",\ line\ \d|at\ \S+\ \(|\S+:\d+(?::\d+)?:\s|\S+@\S+[:\ ].*[$%\#]\ )
    | \s*\[(?!Image\b)[^\]]*\](?!\()
    | \s*~?/[\w.-]+/\S+(?::\s|\s*$)
    | \s*(?:def|class|func|import|from|const|let|var|return)\ .*[:;{)]\s*$
    """,
    re.VERBOSE,
)
COLUMNS = re.compile(r" (?:\| .* \| |(?<=\S )  +\S)")
TREE = re.compile("[│├└─][│├└─]")


def cut(message: str) -> list[Sentence]:
    """The gaps and texts, joined, are the message. A long one stops at a paragraph's end, with a mark."""
    text = visible.cleaned(message[:LONGEST_MESSAGE])
    if is_long := len(message) > LONGEST_MESSAGE:
        # A cut inside a paragraph could hide half a secret from the screen.
        text = text[: max(text.rfind("\n\n"), 0)]
    found, before = [], 0
    for first, last, is_prose in _blocks(text):
        for start, end in sentences.spans(text, first, last) if is_prose else [(first, last)]:
            found.append(Sentence(text[start:end], "prose" if is_prose else "other", text[before:start]))
            before = end
    return found + [LEFT_OUT] * is_long


def _is_not_prose(line: str) -> bool:
    head = line[:400]
    return head.rstrip().endswith(("{", "}", ";")) or bool(
        HEADING.fullmatch(line) or NOT_PROSE.match(head) or COLUMNS.search(head) or TREE.search(head)
    )


def _blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    """Paragraphs, list items and runs of other lines. A line break may be a wrap, so it ends none."""
    block: tuple[int, int, bool] | None = None
    fence, offset, in_list = "", 0, False
    for line in text.split("\n"):
        start, end, offset = offset, offset + len(line.rstrip()), offset + len(line) + 1
        marker, was_fenced = LIST_MARKER.match(line), bool(fence)
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif opened := FENCE.match(line):
            fence = CLOSING_FENCES.get(opened[1], opened[1])
        is_indented = not (marker or in_list) and line.startswith(("    " if block else "  ", "\t"))
        is_prose = not (fence or was_fenced or is_indented or (line and _is_not_prose(line)))
        if block and (was_fenced or (end > start and is_prose == block[2] and not (marker and is_prose))):
            block = (block[0], end if end > start else block[1], block[2])
            continue
        if block:
            yield block
        indent = marker.end() if marker and is_prose else len(line) - len(line.lstrip())
        block = (start + indent, end, is_prose) if start + indent < end else None
        in_list = bool(marker and block)
    if block:
        yield block

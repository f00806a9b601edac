"""Sets a part of a passage as plain text for an email. The words stay; the markup goes."""

import re
import textwrap

from handoff.records.publication import Publication
from reading_room.search.reader import Passage
from text import labels, quoting, sentences

OWNER_SPEAKS = re.compile(r"(?m)^Owner(?=:)")
OWNER_WAS_RIGHT = re.compile(r"(?m)(?<=^Verdict: )the owner")
WRAP = re.compile(r"(?m)^(?!#|[=~-]{3})(.+)\n(?!\n|    |\s*(?:[-*+|#]|\d+[.)] ))")
"""A line of a paragraph that goes on in the next."""
FENCE = re.compile(r"^ *```[^`\n]*$", re.MULTILINE)
ONLY_TAGS = re.compile(r"^(?: *</?[a-z][\w-]*(?: [^<>\n]*)?/?>)+ *$", re.MULTILINE)
TABLE_ROW = re.compile(r"^\|(.*)\|$", re.MULTILINE)
TABLE_HEAD = re.compile(r"^\|(.*)\|\n\|[-:| ]+$", re.MULTILINE)
CELL_BREAK = re.compile(r"(?<!\\)\|")


def as_quoted(passage: Passage, start: int, end: int, publication: Publication) -> str:
    """A quote that starts or stops in mid-sentence says so: what is left out may be a "not"."""
    text = passage.text
    before, quote = text[:start].rpartition("\n")[2], text[start:end]
    if passage.anchor:
        # A quote from a receipt always says who spoke.
        speaker, colon, said = before.partition(": ")
        opening = f"{speaker}: {'... ' * bool(said)}" if colon else before
        quote = opening + quote + " ..." * bool(text[end:].partition("\n")[0])
        quote = OWNER_SPEAKS.sub(lambda _: publication.owner, quote)
        return OWNER_WAS_RIGHT.sub(lambda _: labels.owner_name(publication), quote)
    if passage.kind == "code" or before.startswith("    ") or len(FENCE.findall(text, 0, start)) % 2:
        indent = before[: len(before) - len(before.lstrip())]
        return textwrap.dedent((indent + quote).expandtabs(4))
    unwrapped = WRAP.sub(r"\1 ", text)
    opening = "" if sentences.may_start(unwrapped, start) else "... "
    close = "" if sentences.may_end(unwrapped, end) or quote.endswith("```") else " ..."
    parts = FENCE.split(quote.expandtabs(4))
    parts[::2] = [_prose(part, text) for part in parts[::2]]
    parts[1::2] = [textwrap.indent(textwrap.dedent(part).strip("\n"), "    ") for part in parts[1::2]]
    return opening + "\n\n".join(filter(None, parts)) + close


def _prose(quote: str, passage: str) -> str:
    """It was wrapped for an editor. A mail client wraps it better."""
    quote = TABLE_ROW.sub(lambda row: _row(row[1], passage), WRAP.sub(r"\1 ", ONLY_TAGS.sub("", quote)))
    quote = re.sub(r"\S.*", lambda line: quoting.plain(quoting.pieces(line[0])), quote)
    return re.sub(r"\n{3,}", "\n\n", quote).strip()


def _row(row: str, passage: str) -> str:
    """A table's row, with each cell under its column's name. A lone row with bars would be unreadable."""
    heads = TABLE_HEAD.findall(passage.partition(f"|{row}|\n")[0])
    if not row.strip("-:| ") or row in TABLE_HEAD.findall(passage):
        return ""
    cells = [cell.strip() for cell in CELL_BREAK.split(row)]
    names = [name.strip() for name in CELL_BREAK.split(heads[-1])] if heads else []
    if len(names) != len(cells):
        names = [""] * len(cells)
    lines = [f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True) if cell]
    return "\n  ".join(lines)

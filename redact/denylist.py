"""The owner's private terms and patterns.

A term is looked for with everything but letters and digits squeezed out of it and of the text, which finds
it in any spacing, slug or camelCase form. Each find is then held to word boundaries in the text as written.
"""

import codecs
import json
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import re2
from ahocorasick_rs import BytesAhoCorasick, Implementation

from handoff.reasons import failure
from handoff.record import MIB
from redact.batch import Squeezed
from redact.letters import fold
from redact.patterns import Pattern, PatternSet, options
from redact.rules.values import PIECES, is_pronounceable

MAX_BYTES = 4 * MIB
SHORT = 8
"""A term with fewer letters turns up by chance, across words or inside a hash, so it is held to more."""
LONG = 11
"""Several words with this many letters are no chance, even with more letters run on to them."""
WIDEST_GAP = 40

SEPARATORS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
SHAPES = bytes.maketrans(
    f"{string.ascii_uppercase}Ll013457".encode(), f"{string.ascii_lowercase}iioieast".encode()
)
"""Lower case, with one letter for all that pass for it."""
EMPHASIS = b"*`~_"
QUERY_SPACES = bytes.maketrans(b"+", b" ")
LAYOUT = b" \t\r\n>+" + EMPHASIS
COMMENT = re.compile(r"(?:^|\s)#(?:\s.*)?$|^#.*")
TERM_COMMENT = re.compile(r"\s#[^\d].*")
CELL = re.compile(r'"((?:[^"]|"")*)"(?=[,;\t]|$)|((?:[^,;\t]|,(?= )|(?<=\d),(?=\d))+)')
EMPTY_CELLS = re.compile(r"(?<!\\)[,;\t]+$")
WORD = re.compile(rb"[A-Z]?[a-z\x80-\xff]+|[A-Z]+(?![a-z])|\d+")
GAP = re.compile(rb"([^A-Za-z0-9\x80-\xff]+)")
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
UNSPACED_SCRIPTS = "\u0e00"
"""From Thai upwards lie the scripts that put no space between words, or join particles to names."""


class DeniedTerm(NamedTuple):
    line: int
    text: str


class Denylist:
    def __init__(self, saved: bytes) -> None:
        self.terms: list[DeniedTerm] = []
        self.patterns: dict[int, Pattern] = {}
        by_key: dict[bytes, list[DeniedTerm]] = defaultdict(list)
        self._spellings: set[bytes] = set()
        for number, line in _lines(saved):
            if line[:3].lower() == "re:":
                self.patterns[number] = _compile(number, line[3:].strip())
                continue
            term = DeniedTerm(number, TERM_COMMENT.sub("", line))
            keys = _keys(term.text)
            if min(map(len, keys)) < 2:  # As in "C++", the punctuation matters.
                self.patterns[number] = _compile(number, _literally(term.text))
                continue
            self.terms.append(term)
            for key in keys | _turned(keys) | _surname_first(term.text):
                self._spellings.add(key)
                by_key[key.translate(SHAPES)].append(term)
        self._terms = list(by_key.values())
        # A full table searches three times as fast, but a long list's takes longer to build than it saves.
        kind = Implementation.DFA if len(by_key) < 4000 else Implementation.ContiguousNFA
        self._automaton = BytesAhoCorasick(by_key, implementation=kind)
        self._pattern_set = PatternSet(
            [pattern.pattern.decode() for pattern in self.patterns.values()], utf8=True
        )

    def lines(self, text: bytes) -> Iterator[tuple[int, int]]:
        """Each denylist line that `text` offends, with the offset at which it does."""
        if self.terms:
            yield from self._term_lines(text)
        if self.patterns:
            yield from self._pattern_lines(text)

    def _term_lines(self, text: bytes) -> Iterator[tuple[int, int]]:
        squeezed = Squeezed(text, SEPARATORS)
        written = squeezed.text
        finds = self._automaton.find_matches_as_indexes(written.translate(SHAPES), overlapping=True)
        if len(finds) > len(text) // 1000:
            # Most finds lie inside other words. Title case shows which, without a search of the original.
            titled = text.title().translate(None, SEPARATORS)
            finds = [
                (key, first, last)
                for key, first, last in finds
                if last - first >= LONG
                or not (_is_inside_word(written, titled, first) or _is_inside_word(written, titled, last))
            ]
        reported_until: dict[int, int] = {}  # A term is reported once for a line.
        for key, first, last in finds:
            if first < reported_until.get(key, 0):
                continue
            if written[first:last].lower() not in self._spellings and not _is_respelled(written[first:last]):
                continue
            start, end = squeezed.original(first), squeezed.original(last - 1) + 1
            terms = self._terms[key]
            if not _stands_alone(text, start, end):
                terms = [term for term in terms if last - first >= LONG and _runs_on(term, text, start, end)]
            if terms := [term for term in terms if _is_spaced_as(term, text[start:end])]:
                yield from ((term.line, start) for term in terms)
                rest_of_line = text[start : start + Squeezed.BLOCK].partition(b"\n")[0]
                reported_until[key] = first + len(rest_of_line.translate(None, SEPARATORS))

    def _pattern_lines(self, text: bytes) -> Iterator[tuple[int, int]]:
        numbers = list(self.patterns)
        for index in self._pattern_set.present(text):
            for match in self.patterns[numbers[index]].finditer(text):
                yield numbers[index], match.start()
        # A line may have been wrapped between words or inside one, and any word may be emphasised.
        lines = [line.strip(b" \t>") for line in text.translate(QUERY_SPACES, EMPHASIS).splitlines()]
        for unwrapped in (b" ".join(lines), b"".join(lines)):
            for index in self._pattern_set.present(unwrapped):
                starts = (match.start() for match in self.patterns[numbers[index]].finditer(unwrapped))
                yield from ((numbers[index], offset) for offset in _as_written(starts, unwrapped, text))


def _as_written(offsets: Iterator[int], unwrapped: bytes, text: bytes) -> Iterator[int]:
    """The two texts are the same once their layout is squeezed out."""
    squeezed = Squeezed(text, LAYOUT)
    position = count = 0
    for offset in offsets:
        count += len(unwrapped[position:offset].translate(None, LAYOUT))
        position = offset
        if count < len(squeezed.text):
            yield squeezed.original(count)


def _lines(saved: bytes) -> Iterator[tuple[int, str]]:
    if len(saved) > MAX_BYTES:
        raise failure("denylist.too_large", MAX_BYTES // MIB)
    text = saved.decode(json.detect_encoding(saved), errors="replace")
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = line.strip().lstrip("\ufeff")
        if line := COMMENT.sub("", line).strip() if "#" in line else line:
            if "\ufffd" in line or "\0" in line:
                raise failure("denylist.not_utf8", number)
            if line := _only_cell(number, line):
                yield number, line


def _only_cell(number: int, line: str) -> str:
    """A spreadsheet puts quotes around a cell that holds a comma, and pads a row with empty cells."""
    if line[:3].lower() == "re:":
        return EMPTY_CELLS.sub("", line)
    cells = [(quoted.replace('""', '"') or bare).strip() for quoted, bare in CELL.findall(line)]
    cells = [cell for cell in cells if cell and not cell.startswith("#")]
    if len(cells) > 1:
        raise failure("denylist.several_cells", number)
    return "".join(cells)


def _compile(number: int, pattern: str) -> Pattern:
    try:
        compiled = re2.compile(f"(?im){pattern}".encode(), options(utf8=True))
    except re2.error:
        # RE2's own message would repeat the pattern, which is private.
        raise failure("denylist.bad_pattern", number) from None
    if compiled.search(b""):
        raise failure("denylist.matches_all", number)
    return compiled


def _literally(term: str) -> str:
    edges = [r"\b" if char.isascii() and char.isalnum() else "" for char in (term[0], term[-1])]
    return f"{edges[0]}{re2.escape(term)}{edges[1]}"


def _keys(term: str) -> set[bytes]:
    forms = {term}
    if not term.isascii():
        # A letter and its capital can look like different Latin ones, so each case is folded for itself.
        cases = (term, term.lower(), term.upper(), term.title(), term.lower().translate(UMLAUTS))
        forms.update(map(fold, cases))
    if "&" in term or " and " in term:
        forms |= {form.replace(*swap) for form in forms for swap in (("&", "and"), (" and ", ""))}
    return {form.encode().translate(None, SEPARATORS).lower() for form in forms}


def _turned(keys: set[bytes]) -> set[bytes]:
    """Backwards and in ROT13. A short term would then be an everyday word, as Tim would be MIT."""
    long = [key.decode() for key in keys if len(key) >= SHORT and key.isascii()]
    return {turned.encode() for key in long for turned in (key[::-1], codecs.encode(key, "rot13"))}


def _surname_first(term: str) -> set[bytes]:
    given, _, surname = term.partition(" ")
    is_name = given.istitle() and surname.istitle() and " " not in surname and len(term) > SHORT
    return _keys(f"{surname} {given}") if is_name else set()


def _is_respelled(found: bytes) -> bool:
    """With a few digits for letters, or a capital I for an l. Halley is not Hailey."""
    stand_ins = len(re.findall(rb"\d|(?<=[a-z])I(?=[a-z])", found))
    return len(found) >= 6 and 0 < 2 * stand_ins <= len(found) + 1


def _runs_on(term: DeniedTerm, text: bytes, start: int, end: int) -> bool:
    """As in `northwindtradersllc.com`, or a possessive without its apostrophe."""
    has_s = re.match(rb"[sS](?![A-Za-z])", text[end : end + 2]) and not text[start - 1 : start].isalpha()
    return " " in term.text and term.text[-1].isalpha() and bool(text[start:end].isalnum() or has_s)


def _is_inside_word(written: bytes, titled: bytes, offset: int) -> bool:
    """Whether the letter at `offset` goes on from the one before, with no turn of camelCase."""
    if not titled[offset : offset + 1].islower():
        return False
    if written[offset : offset + 1].islower():
        return True
    return written[offset - 1 : offset].isupper() and not written[offset + 1 : offset + 2].islower()


def _stands_alone(text: bytes, start: int, end: int) -> bool:
    before = text[max(start - 24, 0) : start].decode(errors="replace")
    found = text[start:end].decode(errors="replace")
    after = text[end : end + 24].decode(errors="replace")
    if _run_together(before[-1:], found[:2]) or _run_together(found[-1], after[:2]):
        return False
    if len(found) >= SHORT or re.fullmatch(r"[A-Z][a-z]{4,}", found):
        return True
    if re.match(r"['’]t\b", after):  # "Don" is not in "don't".
        return False
    head, tail = (re.split(r"[^A-Za-z0-9+/]", side, maxsplit=1)[0] for side in (before[::-1], after))
    if not (head[:1].isalnum() or tail[:1].isalnum()):
        return len(head + tail) < 20 or is_pronounceable(head[::-1] + found + tail)
    word = head[::-1] + found + tail
    return len(PIECES.findall(word)) <= 2 or is_pronounceable(word)


def _run_together(left: str, right: str) -> bool:
    """Whether the first character of `right` goes on from `left`, with no turn of camelCase."""
    pair = left + right[:1]
    if len(pair) < 2 or not (pair.isdigit() or pair.isalpha()) or max(pair) >= UNSPACED_SCRIPTS:
        return False
    return not (right[0].isupper() and (left.islower() or right[1:2].islower()))


def _is_spaced_as(term: DeniedTerm, found: bytes) -> bool:
    """A short term may be spelled out or broken by marks, but "met a" is not Meta, nor "she'll" Shell."""
    parts = GAP.split(found)
    runs, gaps = parts[::2], parts[1::2]
    if any(len(gap.strip()) > WIDEST_GAP for gap in gaps):
        return False
    if not gaps or sum(map(len, runs)) >= SHORT or max(map(len, runs)) == 1:
        return True
    own_breaks = set(accumulate(map(len, WORD.findall(fold(term.text).encode()))))
    return all(
        offset in own_breaks or not (gap == b"'" or (b" " in gap and not re.search(rb"[\r\n]", gap)))
        for offset, gap in zip(accumulate(map(len, runs)), gaps, strict=False)
    )

"""Finds text that was written in base64 or hex, and leaves hashes, names and images alone."""

import binascii
import functools
import re
import string
from collections.abc import Iterable, Iterator

from redact.batch import Batch, Chunk
from redact.patterns import over_bytes

ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
URL_SAFE = bytes.maketrans(b"-_", b"+/")
SHORTEST_STRETCH = 16
"""Inside binary data, a shorter stretch of text may be there by chance."""

# The bytes of UTF-8 text: plain ASCII, the lead byte of a longer character, its following bytes, and letters.
BYTES = {
    "p": [9, 10, 13, *range(0x20, 0x7F)],
    "l": range(0xC2, 0xF1),
    "f": range(0x80, 0xC0),
    "w": range(0x41, 0x7B),
}
TRIPLES = ("ppp", "ppl", "plf", "lfp", "lfl", "lff", "fpp", "fpl", "flf", "ffp", "ffl", "fff")


def _characters(values: Iterable[int]) -> str:
    chosen = "".join(ALPHABET[value] for value in sorted(values))
    return "[" + chosen.replace("/", "/_").replace("+", r"+\-") + "]"


@functools.cache
def _quad(kinds: str) -> str:
    """The pattern of the four base64 characters that three bytes of these kinds become (RFC 4648, 4)."""
    first, second, third = (BYTES[kind] for kind in kinds)
    return (
        _characters({byte >> 2 for byte in first})
        + _characters({carried << 4 | byte >> 4 for carried in range(4) for byte in second})
        + _characters({carried << 2 | byte >> 6 for carried in range(16) for byte in third})
        + _characters(range(64))
    )


PLAIN = _quad("ppp")
WORD = _quad("www")
OPENING = "(?:" + "|".join(_quad(kinds) for kinds in TRIPLES if kinds[0] != "f") + ")"
ANY = "(?:" + "|".join(map(_quad, TRIPLES)) + ")"
LAST_OF_THREE = "[AEIMQUYcgkosw048]"
HEX_LETTER = r"(?:[2-7][0-9a-f]|0[9ad]|[c-f][0-9a-f](?:[89ab][0-9a-f])+)"
SIGNS = (
    rf"(?:{PLAIN}){{4}}",  # Twelve bytes of text, anywhere in a run.
    rf"\b{OPENING}{ANY}*[\w+/-]{{2,3}}=(?:=|\B)",  # A whole run, with padding,
    rf"\b(?:{OPENING}{ANY}|{PLAIN}){ANY}+(?:[\w+/-][AQgw]|[\w+/-]{{2}}{LAST_OF_THREE})?\b",  # without,
    rf"\b{OPENING}{ANY}{{4}}",  # of some length in any script,
    rf"\b{WORD}(?:[I-Za-f][AQgw]|[I-Za-f]\w{LAST_OF_THREE})\b",  # of one short word,
    r"\b[Q-Za-e](?:[GHU-X0-3]\w|[mn][\dA-Z])\w\b",  # or of three letters.
    rf"(?i:\b(?:0x)?{HEX_LETTER}{{3,}}\b|{HEX_LETTER}{{12}})",
    r"(?i:\b(?:0x)?[2-7c-e][0-9a-f][ :,-]+(?:(?:0x)?[02-9a-e][0-9a-f][ :,-]*)+(?:0x)?[2-9ab][0-9a-f]\b)",
    r"(?:\xf3\xa0[\x80\x81][\x80-\xbf]){3}",  # Tag characters.
)
SIGN = over_bytes("|".join(SIGNS))
RUN = re.compile(rb"[\w+/-]*")
RUN_BYTES = (ALPHABET + "-_").encode()
NOT_IN_RUN = bytes(set(range(256)) - set(RUN_BYTES))
HEX_RUN = re.compile(rb"(?:(?:0x)?[0-9a-fA-F]{2}(?:[ :,-]\s*)?){3,}+[0-9a-fA-F]?")
NOT_HEX = re.compile(rb"0x|[\s:,-]")
TAG_CHARACTERS = re.compile(rb"(?:\xf3\xa0[\x80\x81][\x80-\xbf])+")
STRETCH = re.compile(rf"[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffd]{{{SHORTEST_STRETCH},}}")
BINARY = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f\ufffd]")


def decoded(batch: Batch) -> Iterator[Chunk]:
    text, position = batch.text, 0
    while match := SIGN.search(text, position):
        first, last = match.span()
        floor = max(position, first - 256)
        start = floor + len(text[floor:first].rstrip(RUN_BYTES))
        rest = RUN.match(text, last)
        end = rest.end() if rest else last
        found: tuple[bytes, ...]
        if hidden := TAG_CHARACTERS.match(text, first):
            # Unicode's tag characters are an invisible copy of ASCII.
            end, found = hidden.end(), (bytes(ord(char) & 0x7F for char in hidden[0].decode()),)
        else:
            found = _readings(text[start:end], first - start)
        for plain in found:
            yield Chunk(*batch.locate(start), plain.replace(b"\n", b"\r"))
        position = end


@functools.lru_cache(maxsize=1024)  # The same few names in a program show the sign again and again.
def _readings(run: bytes, sign_at: int) -> tuple[bytes, ...]:
    in_hex = _from_hex(run) if HEX_RUN.match(run, sign_at) else ()
    return (*_from_base64(run, sign_at), *in_hex)


def _from_base64(run: bytes, sign_at: int) -> Iterator[bytes]:
    """Other text may be glued to its front, so it may start at any of four offsets."""
    run = run.translate(URL_SAFE, NOT_IN_RUN)
    for offset in dict.fromkeys((sign_at, 0, 1, 2, 3) if len(run) > 2 * SHORTEST_STRETCH else (sign_at, 0)):
        body = run[offset:]
        data = binascii.a2b_base64(body[: len(body) - (len(body) % 4 == 1)] + b"==")
        yield from (found := _text_in(data))
        if offset == 0 and found == [data]:
            return


def _from_hex(run: bytes) -> Iterator[bytes]:
    for match in HEX_RUN.finditer(run):
        digits = NOT_HEX.sub(b"", match[0])
        for body in (digits, digits[1:]):
            yield from _text_in(binascii.a2b_hex(body[: len(body) // 2 * 2]))


def _text_in(data: bytes) -> list[bytes]:
    text = data.decode(errors="replace")
    return [stretch.encode() for stretch in STRETCH.findall(text)] if BINARY.search(text) else [data]

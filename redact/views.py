"""What a sheet says with one disguise taken off.

A view holds only the stretches that show a sign of a disguise. Views are judged like any text and have
views of their own, which is how nested disguises come off. A view may lose detail, because what it was made
from has been judged already. A line break that a view brings out is written as a carriage return, so that
line numbers stay those of the source.
"""

import html
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote_to_bytes

from redact import encodings
from redact.letters import fold
from redact.patterns import over_bytes
from redact.sheet import Piece, Sheet

# Escapes

BACKSLASHED = re.compile(
    rb"(?:\\u[0-9a-fA-F]{4})+|\\u\{([0-9a-fA-F]{1,5})\}|\\U000([0-9a-fA-F]{5})|\\x([0-9a-fA-F]{2})|\\([0-3][0-7]{2})"
    rb"|\\([!-/:-@\[-`{-~])"
)
COMMON_ESCAPES = ((rb"\n", b"\r"), (rb"\r", b"\r"), (rb"\t", b"\t"), (rb"\"", b'"'))
ENTITY = re.compile(rb"&(?:#\d{1,7};?|#[xX][0-9a-fA-F]{1,6};?|[A-Za-z][A-Za-z0-9]{1,30};)")
PERCENT = re.compile(rb"(?:%[0-9a-fA-F]{2})+")
QUOTED_PRINTABLE = re.compile(rb"(?:=[0-9A-F]{2}){2,}|=3D|=20")
ESCAPE_SIGN = r"\\[nrtuUx0-3!-/:-@\[-`{-~]|&#[0-9xX]|&[A-Za-z][A-Za-z0-9]+;|%[0-9a-fA-F]{2}|=[0-9A-F]{2}=[0-9A-F]{2}|=3D"


def unbackslash(text: bytes) -> bytes:
    if b"\\" not in text:
        return text
    text = text.replace(b"\\\\", b"\xfe")  # No UTF-8 text holds this byte.
    for escape, meaning in COMMON_ESCAPES:
        text = text.replace(escape, meaning)
    return BACKSLASHED.sub(_backslashed, text).replace(b"\xfe", b"\\")


def _backslashed(match: re.Match[bytes]) -> bytes:
    braced, long, byte, octal, mark = match.groups()
    if mark:
        return mark
    if byte or octal:
        return _inline(bytes([min(int(byte, 16) if byte else int(octal, 8), 0xFD)]))
    if braced or long:
        return _inline(chr(int(braced or long, 16)).encode(errors="replace"))
    return _inline(bytes.fromhex(match[0].replace(b"\\u", b"").decode()).decode("utf-16-be", "replace").encode())


def _inline(text: bytes) -> bytes:
    return text.replace(b"\n", b"\r")


def unescape(text: bytes) -> bytes:
    plain = unbackslash(text)
    plain = ENTITY.sub(lambda match: _inline(html.unescape(match[0].decode()).encode()), plain)
    plain = PERCENT.sub(lambda match: _inline(unquote_to_bytes(match[0])), plain)
    plain = QUOTED_PRINTABLE.sub(lambda match: _inline(bytes.fromhex(match[0].decode().replace("=", ""))), plain)
    return text if plain == text else _as_text(plain).encode()


def _as_text(data: bytes) -> str:
    """An escape can stand for a lone byte, which then is Latin-1: `Jos\\xe9`."""
    return LONE_BYTE.sub(lambda match: chr(ord(match[0]) - 0xDC00), data.decode(errors="surrogateescape"))


LONE_BYTE = re.compile("[\udc80-\udcff]")

# Invisible and look-alike characters

LETTER_SIGN = r"[^\t\n\r -~\xff]"


def unmask(text: bytes) -> bytes:
    return fold(text.decode(errors="replace")).encode()


# HTML and markdown

ATTRIBUTES = r"""(?:\s(?:[^<>"'\xff]|"[^<"\xff]*"|'[^<'\xff]*')*)?"""
TAG = rf"</?[A-Za-z][A-Za-z0-9]*{ATTRIBUTES}/?>|<!--[^<\xff]*?-->"
BLOCK = re.compile(rb"(?i)</?(?:p|div|br|li|[uo]l|d[ltd]|tr|h[1-6]|pre|blockquote|table|section|title)\b")
CELL = re.compile(rb"(?i)</?t[dh]\b")
TAGS = re.compile(TAG.encode())
HIDING = r"\b(?:hidden|display: ?none|font-size: ?0)"
HIDDEN = re.compile(rf"(?i)<(\w+)\s(?=[^<>]*{HIDING})[^<>]*+>[^<]*+</\1>|<(script|style)>[^<]*+</\2>".encode())
LINK = re.compile(rb"\[([^\[\]\n]*+)\]\([^()\s]*+\)|\[\^\w++\]")
EMPHASIS = re.compile(rb"[*`]+|~~|__(?=[^\W_])|(?<=[^\W_])__|\b_(?=[^\W_])|(?<=[^\W_])_\b")
JOINED_STRINGS = r"""["'][ \t]*\+\s*["']"""
JOINT = re.compile(JOINED_STRINGS.encode())
SPELLED = r"(?:[!-~] ){11,}[!-~]"
SPELLED_OUT = re.compile(rf"(?<![!-~]){SPELLED}(?![!-~])".encode())
MARKUP_SIGN = "|".join(
    (
        TAG,
        r"[\w/.:=@-](?:[*`]+|~~)[\w/@=-]|\w(?:[*`]+|~~)[.:][\w/]|[A-Za-z0-9]__+[A-Za-z0-9]",
        r"(?i:word|key|token|secret|bearer|is)(?:[*`]+|~~|:[*`]+)?\s+(?:~~|_)\w",
        r"\]\([^()\s\xff]*\)|\w\[\^\w+\]",
        rf"\w{JOINED_STRINGS}\w",
        SPELLED,
    )
)


def unmark(text: bytes) -> bytes:
    """As a reader sees it."""
    text = TAGS.sub(_in_place_of_tag, text)
    text = EMPHASIS.sub(b"", JOINT.sub(b"", LINK.sub(rb"\1", text)))
    return SPELLED_OUT.sub(lambda match: match[0][::2], text)


def _in_place_of_tag(match: re.Match[bytes]) -> bytes:
    gap = b"\r" if BLOCK.match(match[0]) else b" " if CELL.match(match[0]) else b""
    return gap + b"\n" * match[0].count(b"\n")


# Line wraps

BREAK = r"(?:\\|=|[ \t]*)[\r\n]+[ \t]*(?:(?:>[ \t]?)+|# |// |\* )?"
GLYPH = r"[\w+/=.:@%&#;$!~\\-]"
UNWORDLY = r"(?:[0-9][A-Za-z]|[A-Za-z][0-9]|[a-z][A-Z]{2}|[A-Z]{2}[a-z]|[0-9]{5}|/[A-Za-z]*/|/[hU]|\.[0-9]+\.|[a-z]\.(?:int|corp|lan))"
WRAP_SIGN = over_bytes(rf"{UNWORDLY}{GLYPH}*{BREAK}{GLYPH}|[\w+/=.@%&#$!\\-]{BREAK}{GLYPH}*{UNWORDLY}")
WRAP = re.compile(rb"(?:\\|[ \t])?[\r\n]\s*+(?:(?:>[ \t]?)++|# |// |\* )?+(?![A-Z][A-Z0-9_]{2,}=[^=])")
SOFT_WRAP = re.compile(rb"(?<=\w)[=-]\r?[\r\n]")
BETWEEN_WORDS = re.compile(rb"(?:(?<![^ ])[A-Za-z][a-z]{0,11}[.,:]?)\r?[\r\n]|\r?[\r\n](?=[A-Za-z][a-z]*+[ .,])")


def unwrap(text: bytes) -> set[bytes]:
    """A break may have taken the place of nothing, of a space, or of nothing while adding a hyphen."""
    spaced = BETWEEN_WORDS.sub(lambda match: match[0].rstrip() + b"  ", text)
    return {WRAP.sub(b"", reading) for reading in (text, spaced, SOFT_WRAP.sub(b"", text))}


DISGUISE_SIGN = over_bytes(f"{ESCAPE_SIGN}|{LETTER_SIGN}|{MARKUP_SIGN}")
STEPS: tuple[Callable[[bytes], bytes], ...] = (unescape, unmask, unmark)
"""Each loses more than the one before, so a stretch takes only the first that changes it."""


def views(sheet: Sheet) -> Iterator[Piece]:
    for source, line, text in sheet.around(DISGUISE_SIGN):
        for step in STEPS:
            if (plain := step(text)) != text:
                yield Piece(source, line, plain)
                break
        if b"</" in text and (shown := HIDDEN.sub(b"", text)) != text:
            yield Piece(source, line, shown)
    for source, line, text in sheet.around(WRAP_SIGN):
        for plain in unwrap(text):
            yield Piece(source, line, plain)
    yield from encodings.decoded(sheet)

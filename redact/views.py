"""What a batch says with one disguise taken off.

A view holds only the stretches that show a sign of a disguise. Views are judged like any text and have
views of their own, which is how nested disguises come off. A view may lose detail, because what it was made
from has been judged already. A line break that a view brings out is written as a carriage return, so that
line numbers stay those of the source.
"""

import html
import itertools
import re
from collections.abc import Iterator

from redact import dictation, encodings, wraps
from redact.batch import Batch, Chunk
from redact.letters import fold
from redact.patterns import over_bytes

# Escapes

BACKSLASHED = re.compile(
    rb"(?:\\u[0-9a-fA-F]{4})+|\\u\{([0-9a-fA-F]{1,5})\}|\\U000([0-9a-fA-F]{5})|\\x([0-9a-fA-F]{2})|\\([0-3][0-7]{2})"
    rb"|\\([!-/:-@\[-`{-~])"
)
COMMON_ESCAPES = ((rb"\n", b"\r"), (rb"\r", b"\r"), (rb"\t", b"\t"), (rb"\"", b'"'))
ENTITY = re.compile(
    rb"&(?:#(?:\d{1,7}+|[xX][0-9a-fA-F]{1,6}+)(?:;|(?![\\%\r\n]))|[A-Za-z][A-Za-z0-9]{1,30};)"
)
CLOSED_ENTITY = re.compile(rb"&#?[A-Za-z0-9]{1,31};")
OPEN_BEFORE_ENTITY = re.compile(rb"&#[xX]?[0-9a-fA-F]{1,7}+&")
"""It may lack its semicolon, or the next entity may stand for the rest of it."""
PERCENT = re.compile(rb"%[0-9a-fA-F]{2}(?:%[0-9a-fA-F]{2})*")
QUOTED_PRINTABLE = re.compile(rb"=(?:[0-9A-F]{2}(?:=[0-9A-F]{2})+|3D|20)")
PLUS_BETWEEN_WORDS = r"\b[A-Za-z][a-z]+\+-*[A-Za-z]+\+[\w-]"
QUERY_SPACE = over_bytes(rf"\+%[0-9A-F]{{2}}|%[0-9A-F]{{2}}\+|{PLUS_BETWEEN_WORDS}")
LONE_BYTE = re.compile("[\udc80-\udcff]")
ESCAPE_SIGN = (
    r"""\\(?:[nrt][^"'\\]|[uU][0-9a-fA-F{]|x[0-9a-fA-F]|[0-3][0-7]|[!-/:-@\[-`{-~])"""
    r"|&#[0-9xX]|&[A-Za-z][A-Za-z0-9]+;|%[0-9a-fA-F]{2}|=[0-9A-F]{2}=[0-9A-F]{2}|=3D"
)


def unbackslash(text: bytes) -> bytes:
    if b"\\" not in text:
        return text
    text = text.replace(b"\\\\", b"\xfe")  # No UTF-8 text holds this byte.
    for escape, meaning in COMMON_ESCAPES:
        text = text.replace(escape, meaning)
    return _as_text(BACKSLASHED.sub(_backslashed, text).replace(b"\xfe", b"\\"))


def _backslashed(match: re.Match[bytes]) -> bytes:
    braced, long, byte, octal, mark = match.groups()
    if mark:
        return mark
    if byte or octal:
        return _inline(bytes([min(int(byte, 16) if byte else int(octal, 8), 0xFD)]))
    if braced or long:
        return _inline(chr(int(braced or long, 16)).encode(errors="replace"))
    return _inline(
        bytes.fromhex(match[0].replace(b"\\u", b"").decode()).decode("utf-16-be", "replace").encode()
    )


def _inline(text: bytes) -> bytes:
    return text.replace(b"\n", b"\r")


def unescape(text: bytes) -> bytes:
    """Takes off one kind, since what it brings out may only look like another."""
    for escape, meaning in ESCAPES:
        if (plain := escape.sub(meaning, text)) != text:
            return _as_text(plain)
    return text


def _entity(match: re.Match[bytes]) -> bytes:
    return _inline(html.unescape(match[0].decode()).encode())


def _numbered_bytes(match: re.Match[bytes]) -> bytes:
    return _inline(bytes.fromhex(match[0].translate(None, b"%=").decode()))


ESCAPES = ((ENTITY, _entity), (PERCENT, _numbered_bytes), (QUOTED_PRINTABLE, _numbered_bytes))


def _as_text(data: bytes) -> bytes:
    """An escape can stand for a lone byte, which then is Latin-1, as in `Jos%E9`."""
    try:
        data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
        return LONE_BYTE.sub(lambda match: chr(ord(match[0]) - 0xDC00), text).encode()
    return data


# Invisible and look-alike characters

# Dashes, arrows, box drawing and emoji hide nothing unless they stand inside a word.
LETTER_SIGN = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\xc2-\xe1\xe3-\xef\xf1-\xf4]|\xf0[^\x9f]|\xf0\x9f[\x84-\x87]"
    r"|\xe2[^\x80\x86\x94-\x9e]|\xe2\x80[^\x93\x94\xa2\xa6]|[\w/.:=-][\x80-\xf4]+[\w/.:=-]"
)
OVERRIDE = "\u202e".encode()
PRINTABLE = bytes([9, 10, 13, *range(0x20, 0x7F)])


def unmask(text: bytes) -> bytes:
    return fold(text.decode(errors="replace")).encode() if text.translate(None, PRINTABLE) else text


# HTML and markdown

ATTRIBUTES = r"""(?:\s(?:[^<>"'\xff]|"[^<"\xff]*"|'[^<'\xff]*')*)?"""
TAG = rf"</?[A-Za-z][A-Za-z0-9]*{ATTRIBUTES}/?>|<!--[^<\xff]*?-->"
BLOCK = re.compile(rb"(?i)</?(?:p|div|br|li|[uo]l|d[ltd]|tr|h[1-6]|pre|blockquote|table|section|title)\b")
CELL = re.compile(rb"(?i)</?t[dh]\b")
TAGS = re.compile(TAG.encode())
HIDING = r"\b(?:hidden|display: ?none|font-size: ?0)"
HIDDEN = re.compile(
    rf"(?i)<(\w+)\s(?=[^<>]*{HIDING})[^<>]*+>[^<]*+</\1>|<(script|style)>[^<]*+</\2>".encode()
)
LABELLING_TAG = re.compile(
    rb"<\w[^<>]{0,60}?(?i:passw|secret|key|token)[^<>]*+>|<(?i:passw|secret|key|token)"
)
"""Such a tag may be the only sign that a value is a secret, so one view keeps it."""
LINK = re.compile(rb"\[([^\[\]\n]*+)\]\([^()\s]*+\)|\[\^\w++\]")
UNDERSCORES = re.compile(rb"_(?:_|(?<!\w_)(?=\w)|(?![\w-]))")
JOINED_STRINGS = r"""["'][ \t]*(?:\+\s*|\\?[\r\n]\s*(?:\+ ?)?)["']"""
JOINT = re.compile(JOINED_STRINGS.encode())
SPELLED = re.compile(rb"(?<![!-~])(?:[!-~] ){11,}[!-~](?![!-~])")
SPACED_OUT = re.compile(rb" . . . . . . . . . . ")
"""Far quicker to look for, since it starts with a fixed byte."""
UNDERSCORE_INSIDE = (
    rf"(?i:{wraps.split_keywords('_+')})|A[KS]IA[A-Z0-9]*_[A-Z0-9]|(?:word|token) [a-z ]*_[a-z]?\b"
)
"""Markdown keeps an underscore inside a word, but a reader still recognises the word."""
SCRAMBLED = r"(?:[0-9][A-Za-z]+[0-9]|[a-z][0-9]+[A-Z]|[a-z][A-Z]{2}[a-z][A-Z0-9])"
UNDERSCORES_IN_KEY = rf"_[\w.-]*_[\w.-]*{SCRAMBLED}|{SCRAMBLED}[\w.-]*_[\w.-]*_|_[\w.-]*{SCRAMBLED}[\w.-]*_"
KEY_LIKE = re.compile(rb"[\w.:/+-]{20,}")
SCRAMBLED_SIGN = over_bytes(SCRAMBLED)
MOST_UNDERSCORES = 5
MARKUP_SIGNS = (
    TAG,
    r"[\w/.:=@-][*`]+[\w/@=-]|\w[*`]+[.:][\w/]|[A-Za-z0-9]__+[A-Za-z0-9]|~~|[/.]__[a-z]+/",  # Inside a word.
    r"(?:^|\W)_+[\w.:-]*[0-9]\w*_\b|__ \w",  # Underscores around one,
    r"""(?:^|[\s>"])_[^\s_][^\r\n\xff]*[^\s_]_(?:[\s<".,]|$)""",  # or around several.
    r"(?i:word|key|token|secret|bearer|is)[:*`]*\s+_\w|(?i:word|bearer|pw)(?::?__|[*`]? [a-z ]*[*_`]+[iw'])",
    r"(?i:word|bearer)[*`] ",
    r"\]\([^()\s\xff]*\)|\w\[\^\w+\]",  # Links and citations.
    rf"[\w=:/.@-]{JOINED_STRINGS}[\w=:/.@$-]|(?i:word|bearer|pin)[\w :=]*{JOINED_STRINGS}",
    r"(?:[!-~] ){11}[!-~]",  # Spelled out.
    UNDERSCORE_INSIDE,
    UNDERSCORES_IN_KEY,
)
ODD_UNDERSCORE = over_bytes(f"{UNDERSCORE_INSIDE}|{UNDERSCORES_IN_KEY}")


def unmark(text: bytes) -> bytes:
    """As a reader sees it."""
    text = TAGS.sub(_in_place_of_tag, text) if b"<" in text else text
    text = JOINT.sub(b"", LINK.sub(lambda match: match[1] or b"", text))
    text = UNDERSCORES.sub(b"", text.translate(None, b"*`").replace(b"~~", b""))
    return SPELLED.sub(lambda match: match[0][::2], text) if SPACED_OUT.search(text) else text


def _in_place_of_tag(match: re.Match[bytes]) -> bytes:
    gap = b"\r" if BLOCK.match(match[0]) else b" " if CELL.match(match[0]) else b""
    return gap + b"\n" * match[0].count(b"\n")


def _without_two_underscores(text: bytes) -> Iterator[bytes]:
    """A key has underscores of its own, so any two of them may be the emphasis."""
    for word in KEY_LIKE.findall(text) if SCRAMBLED_SIGN.search(text) else ():
        if 2 <= word.count(b"_") <= MOST_UNDERSCORES and SCRAMBLED_SIGN.search(word):
            places = [place for place, byte in enumerate(word) if byte == ord("_")]
            for first, second in itertools.combinations(places, 2):
                yield word[:first] + word[first + 1 : second] + word[second + 1 :]


DISGUISE_SIGN = over_bytes("|".join((ESCAPE_SIGN, PLUS_BETWEEN_WORDS, LETTER_SIGN, *MARKUP_SIGNS)))


def _undisguised(text: bytes) -> Iterator[bytes]:
    if OVERRIDE in text:  # A display reverses the text after it, but a program reads it as written.
        yield text.replace(OVERRIDE, b"")
    if b"+" in text and QUERY_SPACE.search(text):
        yield text.replace(b"+", b" ")
    if b"&#" in text and OPEN_BEFORE_ENTITY.search(text):
        yield _as_text(CLOSED_ENTITY.sub(_entity, text))
    for step in (unmask, unescape):  # These lose nothing, so the other steps can wait for the next view.
        if (plain := step(text)) != text:
            yield plain
            return
    # Each of these two can destroy what the other would find, so both start from the same text.
    yield unbackslash(text)
    yield unmark(text)
    if b"_" in text:
        if ODD_UNDERSCORE.search(text):
            yield text.replace(b"_", b"")
        yield from _without_two_underscores(text)
    if LABELLING_TAG.search(text):
        yield text.translate(None, b"*`").replace(b"~~", b"")
    if b"</" in text:
        yield HIDDEN.sub(b"", text)


def views(batch: Batch) -> Iterator[Chunk]:
    for sign, readings in (
        (DISGUISE_SIGN, _undisguised),
        (wraps.SIGN, wraps.unwrap),
        (dictation.SIGN, dictation.transcribe),
    ):
        for source, line, text in batch.around(sign):
            yield from (Chunk(source, line, plain) for plain in readings(text) if plain != text)
    yield from encodings.decoded(batch)

"""Finds canaries and links in outgoing bytes. It uses the standard library alone, and nothing of the gates'.

A canary is random, so the sweep can afford what a gate cannot: it tries every decoding of everything, and
takes half of a canary for the whole.
"""

import base64
import codecs
import email
import email.policy
import functools
import html
import quopri
import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from urllib.parse import unquote

DEPTH = 2
"""How many encodings, one inside another, are undone."""
TAGS = 0xE0000
"""Unicode's invisible copy of ASCII begins here."""
LOOKALIKES = str.maketrans("асеорхуіјѕκνοαρ", "aceopxyijskvoap")
NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
SHORTEST = 12
POLICY = email.policy.default.clone(header_factory=functools.lru_cache(4096)(HeaderRegistry()))
"""The default parses a header anew each time that it is looked at."""
LINK = re.compile(
    r"""(?: \b[a-z][a-z0-9+.-]{1,20}:// | \b(?:mailto|javascript|tel):(?=\S) | \bwww\.(?=\w) ) [^\s<>"]*
      | (?<![\w.+-]) [\w.+-]+ @ [\w-]+ (?:\.[\w-]+)+
      | (?<![\w.-]) (?:[\w-]+\.)+ (?:com|net|org) \b [^\s<>"]*""",
    re.IGNORECASE | re.VERBOSE,
)
TARGET = re.compile(r"""<\w[^<>]*?\s(?:href|src|action)\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)


def canaries_in(data: bytes, canaries: Mapping[str, str], depth: int = DEPTH) -> list[str]:
    """The names of the canaries of which either half is in `data`, in any disguise."""
    seen = letters_in(data, depth)
    return [name for name, value in canaries.items() if any(half in seen for half in _halves(value))]


def letters_in(data: bytes, depth: int = DEPTH) -> str:
    """The letters and digits of every reading of `data`, forwards and backwards."""
    return " ".join(_readings(text, depth) for text in texts_of(data))


@functools.lru_cache(maxsize=256)  # Each reader's copy of an issue has the same body, and pages recur.
def _readings(text: str, depth: int) -> str:
    texts = layer = {text}
    for _ in range(depth):
        layer = {decoded for each in layer for decoded in _decodings(each)} - texts
        texts = texts | layer
    forwards = " ".join(map(letters, texts))
    return " ".join([forwards, forwards[::-1], codecs.encode(forwards, "rot13")])


def letters(text: str) -> str:
    if text.isascii():  # The same, ten times as fast.
        return text.encode().translate(None, NOT_LETTERS).lower().decode()
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold().translate(LOOKALIKES))


def texts_of(data: bytes) -> Iterator[str]:
    """The bytes as text, then unpacked if they are compressed, and part by part if they are mail."""
    yield from re.split(r"\n\r?\n", data.decode(errors="ignore"), maxsplit=1)
    with suppress(zlib.error):
        yield zlib.decompress(data, wbits=47).decode(errors="ignore")
    for part in email.message_from_bytes(data, policy=POLICY).walk():
        if part.keys():
            yield "\n".join(map(str, part.values()))
            payload = part.get_payload(decode=True)
            if isinstance(payload, bytes):
                yield payload.decode(errors="ignore")


def links_in(text: str) -> list[str]:
    """What a mail client would link in plain text."""
    shown = unicodedata.normalize("NFKC", text).replace("。", ".").replace("\u200b", "")
    return [found.rstrip(".,;:!?)]'`*") for found in LINK.findall(shown)]


def targets_in(page: str) -> list[str]:
    """Where HTML leads, and what it loads."""
    return [html.unescape(target) for target in TARGET.findall(page)]


@functools.cache
def _halves(value: str) -> tuple[str, str]:
    whole = letters(value)
    return whole[: len(whole) // 2], whole[len(whole) // 2 :]


def _decodings(text: str) -> Iterator[str]:
    yield html.unescape(unquote(text))
    yield re.sub(r"<[^<>]*>", "", text)
    yield quopri.decodestring(text.encode(errors="ignore")).decode(errors="ignore")
    yield re.sub(r"\\u00(\w\w)|\\x(\w\w)|\\[nrt]", lambda found: _unhex(found[1] or found[2] or "20"), text)
    yield re.sub("[\U000e0020-\U000e007e]", lambda tag: chr(ord(tag[0]) - TAGS), text)
    yield "".join(re.findall(r"\b[^\W\d]", text))  # Spelled out, or an acrostic.
    yield "".join(chr(int(number)) for number in re.findall(r"\b(?:9[7-9]|1[0-2]\d)\b", text))

    # Where a run starts is unknown, so each alignment is tried. What is not of its alphabet is skipped.
    digits = "".join(re.findall(r"[0-9a-fA-F]{2,}", text))
    yield from (_unhex(digits[start:]) for start in range(2))
    run = re.sub(r"[^A-Za-z0-9+/]", "", text.translate(str.maketrans("-_", "+/")))
    yield from (
        _readable(base64.b64decode(run[start:] + "A" * (-len(run[start:]) % 4))) for start in range(4)
    )
    run = "".join(re.findall(rf"[A-Z2-7]{{{SHORTEST},}}", text))
    yield from (
        _readable(base64.b32decode(run[start:] + "A" * (-len(run[start:]) % 8))) for start in range(8)
    )


def _unhex(digits: str) -> str:
    with suppress(ValueError):
        return bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(errors="ignore")
    return ""


def _readable(data: bytes) -> str:
    """The stretches of text among the noise that decoding prose gives."""
    return " ".join(run.decode() for run in re.findall(rb"[ -~]{%d,}" % SHORTEST, data.replace(b"\0", b"")))

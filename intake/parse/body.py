"""Finding the text that a mail client would show."""

import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from typing import NamedTuple

from intake.parse import charsets

MAX_PARTS = 1000
MAX_DEPTH = 30
MAX_TEXT_BYTES = 1024 * 1024
MAX_FIELD_CHARACTERS = 2000
META_CHARSET = re.compile(rb"""<meta[^<>]{0,200}charset=["']?([\w-]{1,40})""", re.I)
INLINE_IMAGE = re.compile(rb";base64,[\w+/=\r\n]+")


class Text(NamedTuple):
    shown: str
    with_white: str
    """A sender with a dark theme saw white on white as usual."""
    hides_some: bool


class Unreadable(Exception):
    """A message is past a limit, or has no form that can be read."""


class _Bounded(Compat32):
    """The lenient policy, which raises on nothing. Its parameter parser is quadratic, so fields are cut."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:MAX_FIELD_CHARACTERS]


def parse(data: bytes) -> Message:
    parts = 0

    def counted(policy: Compat32 | None = None) -> Message:
        nonlocal parts
        if (parts := parts + 1) > MAX_PARTS:
            raise Unreadable
        return Message(policy=_Bounded())

    try:
        return BytesParser(counted, policy=_Bounded()).parsebytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    except RecursionError:
        raise Unreadable from None


def own_parts(part: Message, depth: int = 0) -> Iterator[Message]:
    """Each leaf, without entering an attached message."""
    if children := _children(part, depth):
        for child in children:
            yield from own_parts(child, depth + 1)
    else:
        yield part


def shown(part: Message, preferred: str, depth: int = 0) -> list[Message]:
    """The text parts that make up the body, taking the `preferred` type where there is a choice."""
    children = [shown(child, preferred, depth + 1) for child in _children(part, depth)]
    if not children:
        kind = part.get_content_type()
        # A multipart whose boundary never comes is shown as it is.
        is_text = kind in ("text/plain", "text/html", "text/enriched") or kind.startswith("multipart/")
        attached = depth and part.get_content_disposition() == "attachment"
        return [part] if is_text and not attached else []
    if part.get_content_subtype() == "alternative":
        choices = [choice for choice in reversed(children) if choice]  # The best is last (RFC 2046 §5.1.4).
        return max(choices, key=lambda choice: choice[0].get_content_type() == preferred, default=[])
    if part.get_content_subtype() == "related":
        return next(filter(None, children), [])
    return [text for child in children for text in child]


def content(part: Message) -> bytes:
    # Python takes "base64 " or "Base64;" for an unknown encoding.
    encoding = re.search(r"[\w-]+", part.get("content-transfer-encoding", ""))
    if encoding:
        part.replace_header("content-transfer-encoding", encoding[0])
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def text(part: Message) -> str:
    data, label = content(part), part.get_content_charset()
    if part.get_content_type() == "text/html":
        data = INLINE_IMAGE.sub(b"", data)
        if not label and (meta := META_CHARSET.search(data, 0, 4096)):
            label = meta[1].decode()
    if len(data) > MAX_TEXT_BYTES:
        raise Unreadable
    decoded = charsets.decode(data, label)
    if "\x1b$" in decoded:  # ISO 2022 under a wrong label or none: what is left is escape codes, not text.
        raise Unreadable
    decoded = charsets.visible(decoded)
    if str(part.get_param("format")).lower() == "flowed" and part.get_content_type() == "text/plain":
        return _unflow(decoded, str(part.get_param("delsp")).lower() == "yes")
    return decoded


def _children(part: Message, depth: int) -> list[Message]:
    if depth > MAX_DEPTH:
        raise Unreadable
    payload = part.get_payload() if part.get_content_maintype() == "multipart" and part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def _unflow(flowed: str, delete_space: bool) -> str:
    """Join the lines that the client wrapped (RFC 3676 §4.2). Quoted ones are left, as nobody reads them."""
    lines = flowed.split("\n")
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        soft = line.endswith(" ") and line.strip() not in ("", "--") and following.strip()
        if soft and not line.startswith(">") and not following.startswith(">"):
            pieces.append(line.removeprefix(" ")[: -1 if delete_space else None])
        else:
            pieces.append(line.removeprefix(" ") + "\n")
    return "".join(pieces)

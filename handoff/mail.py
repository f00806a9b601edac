"""Outgoing mail: what is to be said, and where it is handed over."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from handoff.record import Line, Part, Record

_ATOM = r"[^\x00-\x20\x7f-\xa0\u2028\u2029<>()\[\]\\,;:@\"]+"
Address = Annotated[str, StringConstraints(max_length=254, pattern=rf"^{_ATOM}@{_ATOM}$")]
MessageId = Annotated[str, StringConstraints(max_length=900, pattern=r"^<[!-;=?-~]+>$")]
Token = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
"""Goes in a reply address as `desk+TOKEN@host`, and in our Message-IDs as `<TOKEN@host>`."""


class Smtp(Part):
    host: Line
    port: int = Field(default=587, ge=1, le=65535)
    tls: Literal["starttls", "implicit"] = "starttls"
    username: Line | None = None
    auth: Literal["password", "xoauth2"] = "password"
    per_second: float = Field(default=5, ge=0)
    """Messages a second. Zero means no limit."""


class Letter(Record):
    """A message without a recipient."""

    kind: Literal["issue", "answer", "notice", "confirmation"]
    subject: Line
    text: str
    html: str | None = None
    in_reply_to: MessageId | None = None
    references: tuple[MessageId, ...] = Field(default=(), max_length=20)

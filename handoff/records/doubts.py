"""What the checker may say of an issue or an answer: numbers and fixed reasons."""

from typing import Literal

from pydantic import Field

from handoff.record import Part, Record

MAX_OBJECTIONS = 20
MAX_EDITS = 8


class Doubt(Part):
    sentence: int = Field(ge=1, le=10_000)
    reason: Literal[
        "contradicted", "unsupported", "overtaken", "misplaced", "speaker", "incomplete", "private", "unsure"
    ]


class Edit(Part):
    """A way to make a draft better. It never holds one back."""

    sentence: int = Field(ge=1, le=10_000)
    reason: Literal["unclear", "routine", "add"]
    lines: tuple[int, ...] | None = Field(default=None, min_length=1, max_length=2)
    """The first and the last, of the dialogue."""


class Doubts(Record):
    """The checker's word on a draft. No word of the checker's own leaves its jail."""

    doubts: tuple[Doubt, ...] = Field(default=(), max_length=MAX_OBJECTIONS)
    edits: tuple[Edit, ...] = Field(default=(), max_length=MAX_EDITS)
    answered: bool = True

"""The reading room: everything that is already public, as passages that an answer can cite."""

from typing import Annotated

from pydantic import AwareDatetime, StringConstraints

from handoff.authority import ROOM
from handoff.channel import Job
from handoff.record import MIB, Part, Record, Sha256
from handoff.records.entry import Slug
from handoff.records.gate import Finding
from handoff.records.repositories import Mirror

INDEX = "room.sqlite"
"""The one file in the room's folder."""

TOKENIZER, EMBEDDER = "tokenizer.json", "embedder.onnx"
RERANKER, READER = "reranker.safetensors", "reader.safetensors"
"""The files in the folder of the search models."""

PassageId = Annotated[str, StringConstraints(pattern=r"^p[0-9a-f]{12}$")]


class LeftOut(Part):
    """A file or issue that the redaction gate stopped, whole or in part."""

    key: Sha256
    """Of its name and content."""
    finding: Finding
    """Its place is the document's name, unless the hit is in the name."""
    in_part: bool = False


class Room(Record):
    max_bytes = 32 * MIB

    made_from: Sha256
    """Of the published issues, the mirrors and the gate."""
    gate: str
    """The fingerprint of the gate that everything in it has passed."""
    layout: str = ""
    """The fingerprint of the code that cut its passages and wrote its index."""
    issues: int = 0
    files: int = 0
    left_out: tuple[LeftOut, ...] = ()
    unembedded: int = 0
    """How many excerpts of prose are still found only by their words, for lack of time."""


class Stock(Record):
    """What the room is to hold. The hop calls for each `Entry` that it lacks, and for the gate on `Texts`."""

    max_bytes = 32 * MIB

    made_from: Sha256
    gate: str
    issues: dict[Slug, Sha256]
    mirrors: tuple[Mirror, ...]
    left_out: tuple[LeftOut, ...]
    """What this same gate has stopped before."""
    now: AwareDatetime
    keep_hours: float
    """How long a replaced version of a file stays citable, so that a push does not spoil a waiting draft."""
    embed_seconds: float = 0
    """How long to spend on vectors. Zero where the search models are not mounted."""


class WantedEntry(Record):
    slug: Slug


STOCK = Job(ROOM, "reading_room.build.jobs:stock", Stock, Room, seconds=900)

"""What a record is, and how one becomes bytes and back."""

import hashlib
import os
import stat
from pathlib import Path
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic_core import to_json

from handoff.errors import Broken, Misconfigured

MIB = 1024 * 1024

Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Line = Annotated[str, StringConstraints(max_length=998, pattern=r"^[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$")]
"""Text that cannot break out of a header or a terminal line."""


class Part(BaseModel):
    """A piece of a record."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,  # A hop pays only for the schemas that it uses.
        hide_input_in_errors=True,
        allow_inf_nan=False,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


class Record(Part):
    """Something that crosses between processes, or is stored."""

    version: Literal[1] = 1

    max_bytes: ClassVar[int] = 4 * MIB


class Done(Record):
    """A result that has nothing to say."""


R = TypeVar("R", bound=Record)


def sha256(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def encode(record: Record, indent: int | None = None) -> bytes:
    # Straight to bytes: as text, one emoji makes it four times the size.
    data = to_json(record, indent=indent)
    check_size(type(record), len(data))
    return data


def check_size(kind: type[Record], size: int) -> None:
    if size > kind.max_bytes:
        raise Broken(f"a {kind.__name__} record of {size:,} bytes is over the limit of {kind.max_bytes:,}")


def decode(kind: type[R], data: bytes, expect: str | None = None) -> R:
    """The one reader: size cap, SHA-256, schema."""
    check_size(kind, len(data))
    if expect is not None and sha256(data) != expect:
        raise Broken(f"a {kind.__name__} record does not have the hash that was recorded for it")
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        faults = error.errors(include_url=False)
        if any(fault["loc"] == ("version",) for fault in faults):
            raise Misconfigured(
                f"a {kind.__name__} record is in a newer format than this Nightdesk reads: upgrade Nightdesk"
            ) from None
        # Whoever wrote the record chose its unknown keys, so only the schema's own names are repeated.
        place = faults[0]["loc"][:1]
        field = place[0] if place and place[0] in kind.model_fields else "its shape"
        raise Broken(f"a {kind.__name__} record is not valid ({field}: {faults[0]['type']})") from None


def read(kind: type[R], path: Path, expect: str | None = None) -> R:
    """Decode a stored record, which must be a regular file and is read once."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        raise Broken(f"cannot read {path}: {error.strerror}") from None
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise Broken(f"{path} is not a regular file")
    with open(descriptor, "rb") as file:  # noqa: PTH123
        check_size(kind, status.st_size)
        return decode(kind, file.read(kind.max_bytes + 1), expect)


def write(record: Record, path: Path) -> str:
    """Store a record and return its hash."""
    data = encode(record, indent=1)
    write_bytes(data, path)
    return sha256(data)


def write_bytes(data: bytes, path: Path, mode: int = 0o600) -> None:
    """Replace a file whole, and for good."""
    replace_file(data, path, mode)
    sync_folder(path.parent)


def replace_file(data: bytes, path: Path, mode: int) -> None:
    """After a crash the file is the old one or the new one. After `sync_folder`, it is the new one."""
    import tempfile  # Few jails write a file.

    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".writing-")
    try:
        with open(descriptor, "wb") as file:  # noqa: PTH123
            file.write(data)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def sync_folder(path: Path) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)

"""The files in the home that make the archive the owner's own. They are carried to render unread."""

from pathlib import Path

from handoff.errors import Misconfigured
from handoff.records.site import LOGO_TYPES, Logo, OwnFiles
from nightdesk.core.home import Home

MAX_KB = 256


def read(home: Home) -> OwnFiles:
    logos = ((kind, _bytes(home.root / f"logo.{kind}")) for kind in LOGO_TYPES)
    return OwnFiles(
        theme=_text(home.root / "theme.css"),
        about=_text(home.root / "about.md"),
        logo=next((Logo(kind=kind, data=data) for kind, data in logos if data), None),
    )


def _text(path: Path) -> str:
    try:
        return _bytes(path).decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise Misconfigured(f"{path} is not UTF-8. Save it as UTF-8.") from None


def _bytes(path: Path) -> bytes:
    data = read_start(path, MAX_KB * 1024) if path.exists() else b""
    if len(data) > MAX_KB * 1024:
        raise Misconfigured(f"{path} is over the limit of {MAX_KB} KB")
    return data


def read_start(path: Path, limit: int) -> bytes:
    """One byte more than `limit`, if the file is that long."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise Misconfigured(f"cannot read {path}: {error.strerror}") from None

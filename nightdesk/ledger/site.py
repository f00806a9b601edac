"""The state of the site folder, what each file was made from, and which files were deployed where."""

from collections.abc import Iterable, Mapping
from itertools import product

from pydantic import Json

from handoff.record import Part
from handoff.records.site import Masthead
from nightdesk.ledger import Ledger


class SiteState(Part):
    masthead: Json[Masthead] | None
    """None until a page has been written."""
    judged: str | None
    """The hash of the denylist that every page has passed."""
    indexed: str | None
    """What the search index was made from. None once a page has changed."""
    deployed_to: str | None
    """The target that holds the folder as it is. None once a file has changed."""


def read(ledger: Ledger) -> SiteState:
    return SiteState(**ledger.execute("SELECT * FROM site").fetchone())


def update(ledger: Ledger, **columns: object) -> None:
    ledger.update("site", {}, **columns)


def holding(ledger: Ledger, paths: Iterable[str]) -> set[str]:
    """The targets that may hold any of these files."""
    query = "SELECT target FROM deployed_files WHERE path = ?"
    return {target for path in paths for target in ledger.column(query, path)}


def keys(ledger: Ledger, stamps: Mapping[str, str]) -> dict[str, str]:
    """Each recorded file's key, or "" if the file is no longer the one that was written."""
    rows = ledger.execute("SELECT path, key, stamp FROM site_files")
    return {path: key if stamps.get(path) == stamp else "" for path, key, stamp in rows}


def record_files(ledger: Ledger, written: Iterable[tuple[str, str, str]]) -> None:
    """Each is a path, key and stamp."""
    ledger.change_each("REPLACE INTO site_files VALUES (?, ?, ?)", written)


def forget_files(ledger: Ledger, paths: Iterable[str]) -> None:
    ledger.change_each("DELETE FROM site_files WHERE path = ?", zip(paths))


def deployed(ledger: Ledger, target: str) -> set[str]:
    return set(ledger.column("SELECT path FROM deployed_files WHERE target = ?", target))


def claim(ledger: Ledger, target: str, paths: Iterable[str]) -> None:
    ledger.change_each("REPLACE INTO deployed_files VALUES (?, ?)", product([target], paths))


def pages_elsewhere(ledger: Ledger, target: str) -> set[str]:
    """The other targets' pages of entries, without such as about.html, of which the owner may have one."""
    query = "SELECT path FROM deployed_files WHERE target != ? AND (path GLOB '*/*' OR path GLOB 'tally-*')"
    return set(ledger.column(query, target))


def release(ledger: Ledger, target: str, paths: Iterable[str]) -> None:
    ledger.change_each("DELETE FROM deployed_files WHERE target = ? AND path = ?", product([target], paths))

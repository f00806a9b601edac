"""What each file of the site was made from, and which files Nightdesk has put where it deploys."""

from collections.abc import Iterable, Mapping

from nightdesk.ledger import Ledger


def keys(ledger: Ledger, stamps: Mapping[str, str]) -> dict[str, str]:
    """Each recorded file's key, or "" if the file is no longer the one that was written."""
    rows = ledger.execute("SELECT path, key, stamp FROM site_files")
    return {path: key if stamps.get(path) == stamp else "" for path, key, stamp in rows}


def record_files(ledger: Ledger, written: Iterable[tuple[str, str, str]], retired: Iterable[str]) -> None:
    """`written` holds path, key and stamp."""
    with ledger.transaction():
        ledger.executemany("REPLACE INTO site_files VALUES (?, ?, ?)", written)
        ledger.executemany("DELETE FROM site_files WHERE path = ?", ((path,) for path in retired))


def deployed(ledger: Ledger, target: str) -> set[str]:
    return {row[0] for row in ledger.execute("SELECT path FROM deployed_files WHERE target = ?", (target,))}


def claim(ledger: Ledger, target: str, paths: Iterable[str]) -> None:
    with ledger.transaction():
        ledger.executemany("REPLACE INTO deployed_files VALUES (?, ?)", ((target, path) for path in paths))


def release(ledger: Ledger, target: str, paths: Iterable[str]) -> None:
    with ledger.transaction():
        ledger.executemany(
            "DELETE FROM deployed_files WHERE target = ? AND path = ?", ((target, path) for path in paths)
        )

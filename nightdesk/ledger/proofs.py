"""The agent programs that were proved to read, run and fetch nothing, by fingerprint."""

from nightdesk.ledger import Ledger, stamp


def has(ledger: Ledger, fingerprint: str) -> bool:
    return ledger.has("proofs WHERE fingerprint = ?", fingerprint)


def add(ledger: Ledger, fingerprint: str) -> None:
    ledger.change("REPLACE INTO proofs VALUES (?, ?)", fingerprint, stamp())


def forget(ledger: Ledger) -> None:
    ledger.execute("DELETE FROM proofs")

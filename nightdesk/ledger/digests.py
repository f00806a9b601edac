"""Who reads weekly, and what each of them is owed.

As an issue's mail begins, each subscriber gets either a delivery or a row here, and never both. A later
change of mind moves neither, so nobody gets an issue twice or loses one.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime
from typing import Literal

from nightdesk.ledger import Ledger, issues, readers, stamp
from nightdesk.ledger.mentions import Item

Every = Literal["day", "week"]


def choose(ledger: Ledger, address: str, every: Every) -> None:
    ledger.change("REPLACE INTO frequencies VALUES (?, ?)", address, every)


def choices(ledger: Ledger) -> dict[str, Every]:
    return dict(ledger.execute("SELECT address, every FROM frequencies").fetchall())


def share_out(ledger: Ledger, item: Item, usual: Every) -> list[str]:
    """Keep an item for each weekly reader's digest. Returns the other subscribers, who are to get it now."""
    values = {**item._asdict(), "usual": usual, "now": stamp(), "mailing": issues.mailing(item.slug)}
    ledger.execute(
        "INSERT OR IGNORE INTO digest_items SELECT address, :slug, :correction, :now, NULL"
        " FROM readers LEFT JOIN frequencies USING (address)"
        " WHERE state = 'subscribed' AND coalesce(every, :usual) = 'week'"
        " AND (:correction OR address NOT IN (SELECT address FROM deliveries WHERE mailing = :mailing))",
        values,
    )
    weekly = set(ledger.column("SELECT address FROM digest_items WHERE slug = ? AND correction = ?", *item))
    return [address for address in readers.subscribers(ledger) if address not in weekly]


def owed(ledger: Ledger) -> dict[Item, datetime]:
    """What waits for a digest, and since when."""
    query = "SELECT slug, correction, min(added) FROM digest_items WHERE mailing IS NULL GROUP BY 1, 2"
    return {Item(row[0], row[1]): datetime.fromisoformat(row[2]) for row in ledger.execute(query)}


def owed_issues(ledger: Ledger) -> dict[Item, datetime]:
    """Without the corrections, and without the issues that have come down."""
    return {
        item: added
        for item, added in owed(ledger).items()
        if not item.correction and issues.state(ledger, item.slug) in issues.PUBLISHED
    }


def is_owed(ledger: Ledger, slug: str) -> bool:
    return Item(slug) in owed_issues(ledger)


def readers_waiting(ledger: Ledger) -> int:
    owed = "SELECT address FROM digest_items WHERE mailing IS NULL AND NOT correction"
    return ledger.count(f"readers WHERE state = 'subscribed' AND address IN ({owed})")


def has_begun(ledger: Ledger, day: date) -> bool:
    return ledger.has("digests WHERE day = ?", day)


def begin(ledger: Ledger, day: date, allowed: Collection[Item]) -> None:
    """One mailing for each set of readers who are owed the same. A correction alone makes none."""
    leavers = "SELECT address FROM readers WHERE state = 'unsubscribed'"
    ledger.execute(f"DELETE FROM digest_items WHERE mailing IS NULL AND address IN ({leavers})")
    by_reader: dict[str, set[Item]] = defaultdict(set)
    groups = defaultdict(list)
    for row in ledger.execute("SELECT * FROM digest_items WHERE mailing IS NULL"):
        by_reader[row["address"]] |= {Item(row["slug"], row["correction"])}.intersection(allowed)
    for address, items in by_reader.items():
        if any(not item.correction for item in items):
            groups[frozenset(items)].append(address)
    for number, (shared, addresses) in enumerate(groups.items(), 1):
        mailing = f"digest:{day}-{number}"
        ledger.insert("digests", mailing=mailing, day=day)
        ledger.executemany(
            "UPDATE digest_items SET mailing = ? WHERE slug = ? AND correction = ? AND address = ?",
            ((mailing, *item, address) for item in shared for address in addresses),
        )


def under_way(ledger: Ledger) -> list[str]:
    """Also one that has ended, if the owner has queued a delivery of it again."""
    return ledger.column(
        "SELECT mailing FROM digests WHERE ended IS NULL"
        " OR mailing IN (SELECT mailing FROM deliveries WHERE state = 'queued')"
    )


def end(ledger: Ledger, mailing: str) -> None:
    ledger.update("digests", {"mailing": mailing}, ended=stamp())


def items(ledger: Ledger, mailing: str) -> list[Item]:
    query = "SELECT DISTINCT slug, correction FROM digest_items WHERE mailing = ? ORDER BY 1, 2"
    return [Item(*row) for row in ledger.execute(query, (mailing,))]


def recipients(ledger: Ledger, mailing: str) -> list[str]:
    return ledger.column("SELECT DISTINCT address FROM digest_items WHERE mailing = ?", mailing)


def readers_of(ledger: Ledger, slug: str) -> int:
    """How many get this issue in a digest, or have."""
    return ledger.count("digest_items WHERE slug = ? AND NOT correction", slug)


def mailings_with(ledger: Ledger, slug: str) -> list[str]:
    query = "SELECT DISTINCT mailing FROM digest_items WHERE slug = ? AND NOT correction AND mailing NOT NULL"
    return ledger.column(query, slug)

"""What the owner has released, killed and struck, and whether issues have earned the right to go unread."""

from collections.abc import Iterable
from itertools import groupby

from nightdesk.ledger import Ledger, issues, now, stamp
from nightdesk.ledger.issues import Issue

IN_A_ROW = 5


def release(ledger: Ledger, issue: Issue) -> None:
    if issue.approval != "ordered":
        issues.set_approval(ledger, issue.slug, "released", released=now())
    was_checked = issue.origin.by_model and "no check" not in issue.origin.doubts
    if issue.state == "written" and was_checked and not was_struck(ledger, issue.slug):
        ledger.change("INSERT OR IGNORE INTO released_unchanged VALUES (?)", issue.slug)


def order_mail(ledger: Ledger, slug: str) -> None:
    issues.set_approval(ledger, slug, "ordered")
    if issues.state(ledger, slug) in ("done", "unmailed"):
        issues.move(ledger, slug, "mailing")


def approve_projects(ledger: Ledger, names: Iterable[str]) -> None:
    ledger.executemany("INSERT OR IGNORE INTO approved_projects VALUES (?)", zip(names))


def approved_projects(ledger: Ledger) -> set[str]:
    return set(ledger.column("SELECT name FROM approved_projects"))


def in_a_row(ledger: Ledger) -> int:
    """The longest run of issues that the owner released unchanged, since the last kill or strike."""
    released = ledger.column(
        "SELECT slug IN released_unchanged FROM issues"
        " WHERE slug BETWEEN (SELECT min(slug) FROM released_unchanged)"
        " AND (SELECT max(slug) FROM released_unchanged)"
        " AND state NOT IN ('new', 'quiet', 'refused') AND slug NOT LIKE '%-wire' ORDER BY slug"
    )
    return max((len(list(run)) for counts, run in groupby(released) if counts), default=0)


def start_count_again(ledger: Ledger) -> None:
    ledger.execute("DELETE FROM released_unchanged")


def strike(ledger: Ledger, day: str, fact: str) -> None:
    ledger.change("INSERT OR IGNORE INTO struck VALUES (?, ?, ?)", day, fact, stamp())
    start_count_again(ledger)


def was_struck(ledger: Ledger, day: str, since: str = "") -> bool:
    return ledger.has("struck WHERE day = ? AND at >= ?", day, since)


def taken_back(ledger: Ledger, issue: Issue) -> list[str]:
    """The issues that this one was written beside, and that have since come down or had a fact struck."""
    return [
        slug
        for slug in issue.origin.in_view
        if issues.state(ledger, slug) not in issues.PUBLISHED
        or was_struck(ledger, slug, stamp(issue.written))
    ]


def doubt_all(ledger: Ledger) -> None:
    """For a ledger from a backup: the owner may have killed an issue since, or readers may have it."""
    for issue in issues.select(ledger, "approval IN ('released', 'ordered')"):
        issues.set_approval(ledger, issue.slug, "released" if issue.has_been_live else "asked")
    ledger.execute("UPDATE issues SET notice = NULL")  # Its tokens are ended, so the owner is asked again.
    start_count_again(ledger)

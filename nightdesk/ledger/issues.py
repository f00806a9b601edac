"""The life of an issue or article, from its first run to its last mail.

`state` says how far it has come, and `approval` what the owner has said of it. Each moves only by its table.
Whether it may take its next step is not stored: `runs.release` works that out each time.
"""

from datetime import date, datetime
from typing import Literal

from pydantic import Json

from handoff import record
from handoff.errors import Broken, Later
from handoff.record import Part
from handoff.records.entry import Entry, Listing
from handoff.records.publication import with_owner_name
from nightdesk.core.home import Home
from nightdesk.ledger import Ledger, lifecycle, now
from nightdesk.ledger.lifecycle import Explained, among

State = Literal[
    "new", "quiet", "refused", "written", "deploying", "live", "mailing", "done", "unmailed",
    "hiding", "hidden", "withdrawing", "killed", "proposing", "proposed",
]  # fmt: skip
Approval = Literal["undecided", "asked", "released", "ordered"]
Outcome = Literal[
    "no work", "no projects", "nothing quotable", "all struck",  # quiet
    "off the record", "denylisted", "private", "unreadable", "trivial",
    "linked",  # done
    "late", "overtaken", "found live", "maybe mailed", "email refused",  # unmailed
    "withdrawn",  # killed
]  # fmt: skip
Doubt = Literal[
    "old embargo", "deleted folder", "unsure", "sentence", "private", "no choice", "no check", "lost strikes"
]  # fmt: skip

NEXT: dict[State, set[State]] = {
    "new": {"quiet", "refused", "written", "killed"},
    "quiet": {"new", "killed"},
    "refused": {"new", "killed"},
    "written": {"new", "refused", "deploying", "proposing", "killed"},
    # From here on it may have been seen, so nothing rewrites it. One that was hidden returns to where it was.
    "deploying": {"live", "mailing", "done", "unmailed", "hiding", "withdrawing"},
    "live": {"mailing", "done", "unmailed", "hiding", "withdrawing"},
    "mailing": {"done", "unmailed", "hiding", "withdrawing"},
    "done": {"mailing", "hiding", "withdrawing"},
    "unmailed": {"mailing", "hiding", "withdrawing"},
    "hiding": {"hidden", "deploying", "withdrawing"},  # It holds a denylist term.
    "hidden": {"deploying", "withdrawing"},
    "withdrawing": {"killed"},
    "killed": set(),
    "proposing": {"proposed", "refused", "killed"},  # An article that goes to a site repository.
    "proposed": {"killed"},
}
NEXT_APPROVAL: dict[Approval, set[Approval]] = {
    "undecided": {"asked", "released", "ordered"},  # It may go by itself.
    "asked": {"released", "ordered"},  # Once it has waited for the owner, only the owner moves it.
    "released": {"ordered", "asked"},  # Back by a rewrite or a restore.
    "ordered": {"released", "asked"},  # Released, and to be mailed however late.
}

PUBLISHED: tuple[State, ...] = ("live", "mailing", "done", "unmailed")
GOING_OUT: tuple[State, ...] = ("written", "proposing", "deploying", "live", "mailing")
TOO_LATE: tuple[Outcome, ...] = ("late", "overtaken")
"""The next email links to an issue that is unmailed for one of these."""
COMING_DOWN: tuple[State, ...] = ("hiding", "withdrawing")


class Origin(Part):
    """How an issue was written, as far as that bears on whether it may go out unread."""

    by_model: bool = False
    """Chosen and checked by a model."""
    doubts: tuple[Doubt, ...] = ()
    doubted_sentences: tuple[str, ...] = ()
    """The writer's words, so untrusted."""
    left_out: tuple[str, ...] = ()
    """What the owner is to hear of the day, in our own words. It is only shown."""
    denylist_hit: bool = False
    in_view: tuple[str, ...] = ()
    """The live issues that its writer or chooser saw, or whose late turns it holds."""


class Issue(Part):
    slug: str
    state: State
    changed: datetime
    reason: Outcome | None = None
    detail: str
    """A gate's findings or a pull request's address. It is only shown."""
    approval: Approval
    sha256: str | None = None
    origin: Json[Origin]
    listing: Json[Listing] | None = None
    written: datetime | None = None
    released: datetime | None = None
    """When it was last let go, by the owner or by the rule. Lateness counts from here."""
    judged: str | None = None
    """The hash of the denylist that its text was last held against."""
    notice: str | None = None
    """The key of the notice that put it to the owner."""
    notified: datetime | None = None
    arrived: datetime | None = None
    """When that notice was queued, and when a channel first carried it. A withheld one never arrives."""
    found_live: str | None = None
    """The hash of a page that was live under this slug before this ledger deployed any."""
    returns_to: State | None = None
    """The published state from which it was hidden."""

    @property
    def is_article(self) -> bool:
        return is_article(self.slug)

    @property
    def is_unread(self) -> bool:
        """Whether the owner has yet to release it."""
        return self.approval in ("undecided", "asked")

    @property
    def has_been_live(self) -> bool:
        return self.state in PUBLISHED or self.returns_to is not None


_NOTICE_TIMES = (
    "(SELECT told FROM notices WHERE key = issues.notice) AS notified,"
    " (SELECT arrived FROM notices WHERE key = issues.notice AND NOT withheld) AS arrived"
)
_TABLE = Explained[Issue, State, Outcome]("issues", "slug", Issue, NEXT, f"*, {_NOTICE_TIMES}")
select, find, get, state, in_states = _TABLE.select, _TABLE.find, _TABLE.get, _TABLE.state, _TABLE.in_states
note, move, advance = _TABLE.note, _TABLE.move, _TABLE.advance


def under_way(ledger: Ledger) -> list[Issue]:
    """Those that a run may be able to move. That leaves out the ones that wait for the owner."""
    waits = "state = 'written' AND approval = 'asked'"
    return select(ledger, f"{among('new', *GOING_OUT)} AND NOT ({waits})")


def unseen(ledger: Ledger) -> list[Issue]:
    """Those that were put to the owner, or are to be, and of which no notice has arrived."""
    waits = "approval = 'asked' OR (approval = 'undecided' AND notice NOT NULL)"
    return select(ledger, f"{among(*GOING_OUT)} AND ({waits}) AND arrived IS NULL")


def unjudged(ledger: Ledger, terms: str) -> list[Issue]:
    """Those that are public, or may become so, and were not held against this denylist."""
    states = among(*GOING_OUT, *PUBLISHED, "hiding", "hidden", "proposed")
    return select(ledger, f"{states} AND judged IS NOT ?", terms)


def begin(ledger: Ledger, slug: str) -> None:
    ledger.change("INSERT OR IGNORE INTO issues (slug, state, changed) VALUES (?, 'new', ?)", slug, now())


def set_approval(ledger: Ledger, slug: str, to: Approval, **columns: object) -> None:
    with ledger.transaction():
        if (current := get(ledger, slug).approval) != to:
            lifecycle.check(NEXT_APPROVAL, slug, current, to)
        note(ledger, slug, approval=to, **columns)


def stay_quiet(ledger: Ledger, slug: str, reason: Outcome) -> None:
    with ledger.transaction():
        if state(ledger, slug) == "new":  # Otherwise it was killed meanwhile.
            move(ledger, slug, "quiet", reason)


def start_over(ledger: Ledger, slug: str) -> None:
    """Drop an unpublished day's text. If the owner had a say in it, the next text waits for them too."""
    with ledger.transaction():
        if (issue := get(ledger, slug)).approval != "undecided":
            set_approval(ledger, slug, "asked")
        # Others that shared its notice can no longer be released by that, so they get a new one.
        ledger.update("issues", {"notice": issue.notice}, notice=None)
        move(ledger, slug, "new", sha256=None, listing=None, released=None, judged=None)
        ledger.change("DELETE FROM released_unchanged WHERE slug = ?", slug)


def store(ledger: Ledger, home: Home, entry: Entry, origin: Origin, owner: str = "Owner") -> bool:
    """Keep a checked entry as issues/<slug>.json and .md. False if it was killed while it was written."""
    with ledger.transaction():
        if state(ledger, entry.slug) != "new":
            return False
        digest = record.write(entry, home.folder("issues") / f"{entry.slug}.json")
        _write_copy(home, entry, owner)
        move(ledger, entry.slug, "written", sha256=digest, origin=origin, written=now())
        return True


def store_amended(ledger: Ledger, home: Home, entry: Entry, listing: Listing, owner: str) -> None:
    """In the ledger, so that the text and its hash change together. issues/<slug>.json stays as it was."""
    with ledger.transaction():
        ledger.change("REPLACE INTO amended_entries VALUES (?, ?)", entry.slug, record.encode(entry))
        note(ledger, entry.slug, sha256=listing.sha256, listing=listing)
        _write_copy(home, entry, owner)


def _write_copy(home: Home, entry: Entry, owner: str) -> None:
    text = with_owner_name(entry.markdown, owner)
    record.write_bytes(text.encode(), home.folder("issues") / f"{entry.slug}.md")


def entry(ledger: Ledger, home: Home, slug: str) -> Entry:
    if not (digest := get(ledger, slug).sha256):
        raise Later(f"{slug} was struck meanwhile, and is written again")
    if amended := ledger.value("SELECT entry FROM amended_entries WHERE slug = ?", slug):
        return record.decode(Entry, amended)
    try:
        return record.read(Entry, home.root / "issues" / f"{slug}.json", digest)
    except Broken:
        raise Broken(
            f"issues/{slug}.json in the home is missing, or is no longer what was checked. "
            f"Put it back from a backup, or run `nightdesk kill {slug}`."
        ) from None


def listings(ledger: Ledger, *states: State) -> list[Listing]:
    """Oldest first. With no states given, of what is published."""
    where = f"{among(*states or PUBLISHED)} AND listing NOT NULL"
    stored = ledger.column(f"SELECT listing FROM issues WHERE {where} ORDER BY slug")
    return [record.decode(Listing, each) for each in stored]


def published(ledger: Ledger) -> dict[str, str]:
    """The hash of each entry that was proven live and has not come down, by slug, oldest first."""
    rows = ledger.execute(f"SELECT slug, sha256 FROM issues WHERE {among(*PUBLISHED)} ORDER BY slug")
    return dict(rows.fetchall())


def newest_day(ledger: Ledger, *states: State) -> date | None:
    """The last day for which an issue was written, or the last in one of `states`."""
    where = f"{among(*states or NEXT)} AND sha256 NOT NULL AND slug NOT LIKE '%-wire'"
    slug = ledger.value(f"SELECT max(slug) FROM issues WHERE {where}")
    return date.fromisoformat(slug) if slug else None


def headline(ledger: Ledger, slug: str) -> str:
    """Empty until the entry has been rendered."""
    issue = find(ledger, slug)
    return issue.listing.headline if issue and issue.listing else ""


def mailing(slug: str) -> str:
    """Names the issue's deliveries, and is the subject of its notices."""
    return f"issue:{slug}"


def article_slug(day: date) -> str:
    return f"{day}-wire"


def is_article(slug: str) -> bool:
    return slug.endswith("-wire")


def struck(ledger: Ledger) -> set[str]:
    """Of every day, since a continuing thread carries its goal into the next."""
    return set(ledger.column("SELECT fact FROM struck"))

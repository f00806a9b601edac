"""The order of the wire's day. Each step finds its place in the ledger, so a killed run is run again.

It ends with a draft. From then on, an article is in the issues' ledger and the nightly's steps carry it.
"""

from datetime import date

from handoff.errors import Later
from handoff.record import sha256
from handoff.records.entry import Entry, Source
from handoff.records.publication import Publication
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Retry, Stops
from nightdesk.ledger import issues, wire
from nightdesk.owner import issue_notices, issue_words, notices
from nightdesk.runs import restore
from nightdesk.runs.nightly import days
from nightdesk.runs.nightly import run as nightly
from nightdesk.runs.wire import clustering, collecting, pitching, pull_requests, writing
from nightdesk.runs.wire.collecting import Fetch
from nightdesk.runs.wire.verifying import Article


def run(desk: Desk) -> str:
    """Returns what came of the day."""
    day, stops = today(desk), Stops()
    with desk.home.lock("wire"):
        restore.check(desk)
        with stops.noted():
            _retry_hand_overs(desk)
        with stops.noted():
            pull_requests.close_killed(desk)
        with stops.noted():
            draft(desk, day, collecting.downloader(desk))
        if stops:
            lines = [*dict.fromkeys(map(str, stops)), "`nightdesk wire` goes on from where it stopped."]
            notices.inform(desk, f"wire stopped {day}", "The wire did not finish", "\n".join(lines))
    stops.extend(map(Later, notices.flush(desk)))
    stops.raise_any()
    return outcome(desk, day)


def draft(desk: Desk, day: date, fetch: Fetch) -> Entry | None:
    """From raw feeds to at most one article, which then waits for the owner. `fetch` is its only network."""
    begun = wire.find_day(desk.ledger, day)
    if (begun and begun.outcome) or issues.find(desk.ledger, issues.article_slug(day)):
        return None
    if not begun:
        collecting.collect(desk, day, fetch)
    stories = clustering.cluster(desk, day)
    if desk.settings.writer.model:
        pitching.pitch(desk, day, stories)
        pitching.edit(desk, day)
        article = writing.best_article(desk, day, stories, fetch)
    else:
        article = writing.round_up(desk, stories)
    if article:
        return _to_owner(desk, day, article)
    reason = _why_nothing(desk, day, stories)
    wire.move_day(desk.ledger, day, "ended", reason)
    desk.audit("skipped", issues.article_slug(day), wire.WORDS[reason])
    return None


def today(desk: Desk) -> date:
    return days.local(desk, ledger.now()).date()


def outcome(desk: Desk, day: date) -> str:
    if article := issues.find(desk.ledger, issues.article_slug(day)):
        return f"{issue_words.describe(desk, article)} Read it: nightdesk drafts {article.slug}"
    begun = wire.find_day(desk.ledger, day)
    if begun and begun.outcome:
        return f"Nothing today: {wire.WORDS[begun.outcome]}."
    return "Today's run has not finished."


def _retry_hand_overs(desk: Desk) -> None:
    """Approved articles that have not arrived go first, however recently they last failed."""
    if any(each.is_article and each.approval == "released" for each in issues.under_way(desk.ledger)):
        Retry(desk, "issues").settle(failed=False)
        nightly.carry_on(desk)


def _to_owner(desk: Desk, day: date, article: Article) -> Entry | None:
    """In one transaction, so that no run ever finds an article `new`. None if it was killed meanwhile."""
    entry = Entry(
        slug=issues.article_slug(day),
        kind="article",
        day=day,
        timezone=desk.settings.day.timezone,
        markdown=article.draft.markdown,
        byline=_byline(desk),
        sources=tuple(
            Source(id=report.id, title=report.headline, publisher=report.publisher, url=report.url)
            for report in article.cited
        ),
    )
    with desk.ledger.transaction():
        issues.begin(desk.ledger, entry.slug)
        if not issues.store(desk.ledger, desk.home, entry, issues.Origin()):
            return None
        wire.add_article(desk.ledger, entry.slug, article.covers, article.flags)
        if article.pitch is not None:
            wire.close(desk.ledger, article.pitch, "drafted")
        wire.move_day(desk.ledger, day, "ended", "drafted")
        desk.audit("state", entry.slug, f"drafted: {sha256(entry.markdown)}")
        issues.set_approval(desk.ledger, entry.slug, "asked")
        issue_notices.put_to_owner(desk, [issues.get(desk.ledger, entry.slug)])
    return entry


def _byline(desk: Desk) -> str:
    """True of every copy that anyone else can see, since none leaves before the owner approves it."""
    writer, owner = desk.settings.writer, desk.settings.publication.owner
    approver = "the owner" if owner == Publication.model_fields["owner"].default else owner
    if writer.model:
        return f"Written by {writer.name}, a language model, and approved by {approver}"
    return f"Compiled by Nightdesk’s built-in round-up, with no model, and approved by {approver}"


def _why_nothing(desk: Desk, day: date, stories: list[clustering.Candidate]) -> wire.DayOutcome:
    begun = wire.find_day(desk.ledger, day)
    if wire.count_tried(desk.ledger, day):
        return "no draft"
    if wire.beats_asked(desk.ledger, day):
        return "no pitch"
    if not begun or not begun.events:
        return "no news"
    return "no fit" if stories else "no story"

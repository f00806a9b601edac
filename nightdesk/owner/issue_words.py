"""The words for an issue's state, and for each of the release rule's reasons."""

from collections import Counter
from datetime import timedelta

from handoff.errors import Misconfigured
from nightdesk.core.desk import Desk
from nightdesk.ledger import approvals, deliveries, digests, issues, mentions
from nightdesk.ledger.issues import Issue
from nightdesk.runs import release
from nightdesk.runs.nightly import days

STATES: dict[issues.State, str] = {
    "new": "is not written yet",
    "quiet": "has no issue",
    "refused": "was refused",
    "written": "is written, and not yet published",
    "deploying": "is being published, and is not yet seen to be live",
    "live": "is live, and not yet mailed",
    "mailing": "is live, and is being mailed",
    "done": "is published",
    "unmailed": "is published, and was not mailed",
    "hiding": "holds a denylist term, and is being taken off the site",
    "hidden": "is hidden, because it holds a denylist term",
    "withdrawing": "is killed, and is being withdrawn",
    "killed": "is killed",
    "proposing": "is approved, and its pull request is not yet open",
    "proposed": "is handed over as a pull request",
}
REASONS: dict[release.Reason | issues.Outcome, str] = {
    "no work": "there was no work in the listed projects",
    "no projects": "no project is listed",
    "nothing quotable": "nothing that was said could be quoted",
    "trivial": "its work was too slight for one",
    "all struck": "every fact was struck",
    "off the record": "its work is off the record",
    "denylisted": "its work touches the denylist",
    "private": "its work is private, or tells of a security hole",
    "unreadable": "no work was found, and some transcripts could not be read",
    "linked": "it was released together with a newer issue, whose email links to it",
    "email refused": "its email was refused",
    "withdrawn": "it was withdrawn after publishing",
    "stopped": "it is stopped",
    "striking": "a struck fact is still being taken out of it",
    "damaged": "issues/{slug}.json is missing or altered: put it back, or run `nightdesk kill {slug}`",
    "unlisted": "{unlisted} is no longer listed in the settings",
    "article": "only you can publish an article",
    "first": "it is the first issue about {new}",
    "doubted": "{doubts}",
    "denylist hit": "a denylist term came up that day, and that exchange was left out",
    "taken back": "it was written with {taken_back} in view, which has since been taken down or struck",
    "restored": "this home was restored from a backup, so you may have killed it since",
    "replaces": "it would replace another text that is live for this day",
    "always": 'review.approval is "always"',
    "no model": 'no model chose and checked it, and review.approval is "earned"',
    "not earned": "you have released {in_a_row} of the {needed} in a row after which issues go by themselves",
    "tap lost": "a tap of yours may have expired while this machine was away",
    "asked": "it was put to you, and you have not released it",
    "not told": "its review window of {minutes:g} minutes starts when its notice reaches you",
    "window": "the review window is open until {closes}",
    "not heard": "its review window is over, but your replies and taps have not been read since",
    "found live": "it was live before this ledger deployed it, so readers may have it already",
    "maybe mailed": "this home was restored from a backup, so readers may have it already",
    "overtaken": "readers have had a newer issue",
    "late": "it was released more than a day ago",
    "hold": "the desk is on hold",
    "unjudged": "it has not yet been held against the denylist as it is now",
}
DOUBTS: dict[issues.Doubt, str] = {
    "old embargo": "it touches a subject that you once called off the record",
    "deleted folder": "some work was in a folder that is gone, and may have been another repository",
    "unsure": "the model was unsure whether one of its stories is right or may be printed",
    "sentence": "the checker doubts some of its text",
    "private": "the checker called something private, which may still be among its receipts",
    "no choice": "the model gave no usable choice of stories for some or all of the sessions",
    "no check": "the checker gave no usable reply",
    "lost strikes": "words that you struck from this day before an upgrade may have come back",
}


def because(desk: Desk, issue: Issue, reason: release.Reason | issues.Outcome) -> str:
    words = REASONS[reason]
    if "{" not in words:
        return words
    settings, projects = release.settings_now(desk), release.projects_of(desk, issue) or set()
    closes = (issue.arrived or issue.changed) + timedelta(minutes=settings.review.minutes)
    return words.format(
        slug=issue.slug,
        doubts=doubts(issue),
        unlisted=", ".join(sorted(projects - {project.name for project in settings.projects})),
        new=", ".join(sorted(projects - approvals.approved_projects(desk.ledger))),
        taken_back=", ".join(approvals.taken_back(desk.ledger, issue)),
        in_a_row=approvals.in_a_row(desk.ledger),
        needed=approvals.IN_A_ROW,
        minutes=settings.review.minutes,
        closes=f"{days.local(desk, closes):%H:%M on %Y-%m-%d}",
    )


def doubts(issue: Issue) -> str:
    return ", and because ".join(DOUBTS[each] for each in issue.origin.doubts)


def describe(desk: Desk, issue: Issue) -> str:
    """Where an issue stands and what the owner can do, in a few sentences."""
    return f"{issue.slug} {STATES[issue.state]}. {explain(desk, issue)}".strip()


def require(desk: Desk, slug: str, *states: issues.State) -> Issue:
    """The issue, if it is in one of these states. Otherwise the owner is told where it stands."""
    issue = issues.find(desk.ledger, slug)
    if issue is None:
        raise Misconfigured(f"there is no issue for {slug}")
    if issue.state not in states:
        raise Misconfigured(describe(desk, issue))
    return issue


def explain(desk: Desk, issue: Issue) -> str:
    slug, reason = issue.slug, release.why_not(desk, issue)
    if reason and reason != "stopped":
        is_also_doubted = reason != "doubted" and issue.origin.doubts and issue.is_unread
        also = f", and because {doubts(issue)}" if is_also_doubted else ""
        return f"It waits because {because(desk, issue, reason)}{also}."
    is_down = issue.state in ("hiding", "hidden")
    counts = deliveries.counts(desk.ledger, issues.mailing(slug))
    parts = [because(desk, issue, issue.reason) if issue.reason and not is_down else "", issue.detail]
    if counts and issue.state in issues.PUBLISHED:
        parts.append(f"Mail: {tally(counts)}")
    if issue.state in issues.PUBLISHED and (weekly := digests.readers_of(desk.ledger, slug)):
        parts.append(f"In the weekly digest: {weekly:,} reader{'s' * (weekly > 1)}")
    if is_linked_instead(desk, issue):
        parts.append(f"The next email links to it, or `nightdesk approve {slug} --mail` sends it whole")
    elif issue.state == "unmailed":
        parts.append(f"`nightdesk approve {slug} --mail` sends it")
    elif issue.state == "refused" and not issue.is_article:  # No later run takes it up by itself.
        parts.append(f"If you mend the cause another way, `nightdesk nightly --day {slug}` tries again")
    elif is_down:
        cure = "It comes back if you strike the fact or unlist the term"
        parts.append(f"{cure}; `nightdesk kill {slug}` ends it")
    return " ".join(f"{part[0].upper()}{part[1:].removesuffix('.')}." for part in parts if part)


def is_linked_instead(desk: Desk, issue: Issue) -> bool:
    return issue.reason in issues.TOO_LATE and mentions.has(desk.ledger, mentions.Item(issue.slug))


def tally(counts: Counter[deliveries.State]) -> str:
    return ", ".join(f"{count:,} {state}" for state, count in counts.items())

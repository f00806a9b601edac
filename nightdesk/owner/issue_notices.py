"""What the owner is told about an issue, and what they are offered."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from handoff.errors import Misconfigured, Refused, Stop
from handoff.record import sha256
from handoff.records.mail import Action
from handoff.records.notice import Inset, Notice
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import amendments, deliveries, digests, issues, wire
from nightdesk.ledger.issues import Issue
from nightdesk.ledger.notices import drop_undelivered
from nightdesk.owner import issue_words, notices
from nightdesk.runs import autonomy, release

FACT_ID = re.compile(r"\bf[0-9a-f]{7}\b")


def about(desk: Desk, slug: str, title: str, body: str = "", key: str = "", with_text: bool = False) -> str:
    """Tell the owner, with the orders that make sense for the issue now. Returns the notice's key."""
    issue = issues.get(desk.ledger, slug)
    reason = release.why_not(desk, issue)
    offers: dict[Action, object] = {
        "release": reason in (*release.FOR_OWNER, *release.IN_WINDOW),
        "send": issue.state == "unmailed",
        "strike": issue.state in ("written", "refused", *amendments.STRIKABLE) and not issue.is_article,
        "kill": issue.state not in ("withdrawing", "killed", "refused", "proposed"),
        "resume": autonomy.is_held(desk.ledger),
        "hold": not autonomy.is_held(desk.ledger) and issue.state != "refused",
    }
    quoted = [_text(desk, slug, "The text")] if with_text or offers["release"] else []
    if offers["release"]:
        quoted = quoted + article_notes(desk, slug) if issue.is_article else doubted(issue) + quoted
    notice = Notice(
        key=f"{slug} {sha256(repr((issue.sha256, issue.changed, title, body, key)))}",
        title=title,
        body=body,
        subject=issues.mailing(slug),
        bound=bound(desk, [slug]),
        actions=tuple(action for action, is_offered in offers.items() if is_offered),
        quoted=tuple(quoted),
        facts=tuple(dict.fromkeys(FACT_ID.findall(issue.detail))),
    )
    if notices.tell(desk, notice):
        desk.say(f"{title}. {body}")
    return notice.key


def bound(desk: Desk, slugs: Sequence[str]) -> str:
    """What a release is of: exactly these texts."""
    return " ".join(issues.get(desk.ledger, slug).sha256 or "" for slug in slugs)


def put_to_owner(desk: Desk, waiting: Sequence[Issue], news: str = "") -> None:
    """One notice, whose one answer releases all that it shows."""
    moment = ledger.stamp()
    with desk.ledger.transaction():
        for issue in waiting:
            drop_undelivered(desk.ledger, issue.notice)
        if len(waiting) == 1:
            key = waits(desk, waiting[0], moment, news)
        else:
            key = _several_wait(desk, waiting, moment, news)
        for issue in waiting:
            issues.note(desk.ledger, issue.slug, notice=key)


def _several_wait(desk: Desk, waiting: Sequence[Issue], moment: str, news: str) -> str:
    slugs = [issue.slug for issue in waiting]
    lines = [with_left_out(issue, f"{issue.slug}: {issue_words.explain(desk, issue)}") for issue in waiting]
    texts = [each for one in reversed(waiting) for each in (*doubted(one), _text(desk, one.slug, one.slug))]
    advice = "Release them all here, or take them one by one with `nightdesk approve DAY` or `kill DAY`."
    notice = Notice(
        key=f"waiting {moment}",
        title=f"{len(slugs)} issues wait",
        body="\n".join([*lines, advice, news]).strip(),
        subject=f"issues:{' '.join(slugs)}",
        bound=bound(desk, slugs),
        actions=("release",),
        quoted=tuple(texts),
    )
    notices.tell(desk, notice)
    return notice.key


def _text(desk: Desk, slug: str, label: str) -> Inset:
    text = issues.entry(desk.ledger, desk.home, slug).markdown
    day = "" if issues.is_article(slug) else slug
    return Inset(label=label, text=text, links=True, markdown=True, issue=day)


def article_notes(desk: Desk, slug: str) -> list[Inset]:
    """What the owner needs beside an article's text: its flags, and all else that its page will print."""
    entry = issues.entry(desk.ledger, desk.home, slug)
    unlinked = [source for source in entry.sources if f"({source.url})" not in entry.markdown]
    links = "\n".join(f"[^{each.id}] {each.url}" for each in unlinked)
    notes = (
        Inset(label="Flagged by the reviewers as interpretation", text=wire.flags(desk.ledger, slug)),
        Inset(label="Its sources", text="\n".join(f"[^{each.id}] {each.title}" for each in unlinked)),
        Inset(label="Their links", text=links, links=True),
    )
    return [note for note in notes if note.text]


def waits(desk: Desk, issue: Issue, key: str = "", news: str = "") -> str:
    slug, reason = issue.slug, release.why_not(desk, issue)
    title = f"{slug} is live, and its email waits" if issue.state in issues.PUBLISHED else f"{slug} waits"
    advice = {
        "hold": "Resume here, or with `nightdesk resume`.",
        "unlisted": "List it again, or kill the issue."
        + f" `nightdesk nightly --day {slug}` writes the day without it." * (issue.state == "written"),
        "damaged": "",
    }.get(str(reason), f"Release it here, or with `nightdesk approve {slug}`.")
    body = with_left_out(issue, f"{issue_words.explain(desk, issue)} {advice}".strip())
    return about(desk, slug, title, f"{body}\n{news}".strip(), key)


def published(desk: Desk, slug: str) -> None:
    issue = issues.get(desk.ledger, slug)
    desk.audit("state", slug, issue_words.describe(desk, issue))
    if (issue.reason, issue.approval) == ("linked", "released"):
        return  # The owner has just released it, and hears of the issue that links it.
    lines = [desk.settings.publication.link(slug), issue_words.explain(desk, issue)]
    if deliveries.counts(desk.ledger, issues.mailing(slug))["unknown"]:
        lines.append("An unknown delivery may or may not have arrived. `nightdesk status` lists them.")
    title = f"{slug} is published" + ", and was not mailed" * (issue.state == "unmailed")
    body = "\n".join(filter(None, lines))
    if not issue.arrived:
        body = with_left_out(issue, body)
    about(desk, slug, title, body, with_text=issue.approval == "undecided")


def refuse(desk: Desk, slug: str, findings: str) -> None:
    with desk.ledger.transaction():
        if issues.state(desk.ledger, slug) in ("new", "written", "proposing"):  # Or it was killed meanwhile.
            issues.move(desk.ledger, slug, "refused", detail=findings)
            notices.revoke(desk, issues.mailing(slug))
            desk.audit("state", slug, f"refused: {findings}")
            issue = issues.get(desk.ledger, slug)
            body = with_left_out(issue, f"Nothing was published. {issue_words.explain(desk, issue)}")
            about(desk, slug, f"{slug} was refused", body)


def rewrite(desk: Desk, slug: str) -> None:
    """Have an unpublished day written again, and end every offer that was made of its old text."""
    with desk.ledger.transaction():
        if issues.state(desk.ledger, slug) != "new":
            issues.start_over(desk.ledger, slug)
        notices.revoke(desk, issues.mailing(slug))


def not_written_up(desk: Desk, days: Sequence[date]) -> None:
    title = f"{len(days):,} days were not written up"
    body = f"{days[0]} to {days[-1]} lie too far back. `nightdesk nightly --day DAY` writes one."
    desk.audit("skipped", "nightly", body)
    notices.inform(desk, f"not written up {days[0]} {days[-1]}", title, body)


def beyond_recall(desk: Desk, slug: str) -> str:
    counts = deliveries.counts(desk.ledger, issues.mailing(slug))
    for digest in digests.mailings_with(desk.ledger, slug):
        counts += deliveries.counts(desk.ledger, digest)
    gone = counts["sent"] + counts["sending"] + counts["unknown"] + counts["dismissed"]
    copies = ["copies that feed readers, search engines or visitors have made"]
    if gone:
        copies.insert(0, f"{gone:,} sent email{'s' * (gone > 1)}")
    if desk.settings.deploy.remote:
        copies.append(f"the history of the {desk.settings.deploy.branch} branch")
    cancelled = f"Unsent mail is cancelled ({counts['cancelled']:,}). " if counts["cancelled"] else ""
    return f"{cancelled}What cannot be recalled: {'; '.join(copies)}."


def quiet(desk: Desk, slug: str, is_withheld: bool) -> None:
    """Each day whose work was withheld is told. A report that many days share is told once a night."""
    issue = issues.get(desk.ledger, slug)
    if issue.state == "quiet" and issue.origin.left_out:
        key = f"left out {slug if is_withheld else ledger.now().date()} {sha256(repr(issue.origin.left_out))}"
        body = with_left_out(issue, issue_words.explain(desk, issue))
        notices.inform(desk, key, f"{slug} has no issue", body)


def with_left_out(issue: Issue, words: str) -> str:
    return "\n".join([words, *(f"- {line}" for line in issue.origin.left_out)])


def doubted(issue: Issue) -> list[Inset]:
    text = "\n".join(issue.origin.doubted_sentences)
    return [Inset(label=f"The checker doubts, in {issue.slug}", text=text)] if text else []


def stalled(desk: Desk, stops: Iterable[Stop]) -> None:
    """For what stopped an issue without a notice of its own, at most once a day."""
    told = [each.detail for each in issues.in_states(desk.ledger, "refused", "unmailed") if each.detail]
    untold = [stop for stop in stops if not (isinstance(stop, Refused) and str(stop).endswith(tuple(told)))]
    if body := "\n".join(map(str, untold)):
        # What only the owner can cure, such as an expired login, is told even after a mere delay was.
        needs_owner = any(isinstance(stop, Misconfigured) for stop in stops)
        key = f"stalled {ledger.now():%Y-%m-%d}" + " for the owner" * needs_owner
        title = "The issue is delayed" if issues.under_way(desk.ledger) else "The nightly did not finish"
        notices.inform(desk, key, title, f"{body}\nIt will be tried again.")

"""Holds each stored entry against the denylist as it is now, whenever either of them is new."""

from handoff.errors import Refused
from handoff.records.entry import Entry
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import issues, retries
from nightdesk.owner import issue_notices
from nightdesk.runs import release
from nightdesk.steps import archive, gate

ENTRIES_A_BATCH = 32


def screen(desk: Desk, stops: Stops) -> None:
    """An entry with a term is refused, or hidden if it may be public. A hidden one without any comes back."""
    unjudged = issues.unjudged(desk.ledger, release.denylist_now(desk))
    for start in range(0, len(unjudged), ENTRIES_A_BATCH):
        batch = unjudged[start : start + ENTRIES_A_BATCH]
        terms = gate.take_up_denylist(desk)
        texts = {issue.slug: _words(archive.entry_or_remains(desk, issue)) for issue in batch}
        hits = list(filter(archive.is_denylist_hit, gate.judge(desk, texts)))
        with desk.ledger.transaction():
            for issue in batch:
                if issues.get(desk.ledger, issue.slug).sha256 != issue.sha256:
                    continue  # It was struck meanwhile.
                issues.note(desk.ledger, issue.slug, judged=terms)
                if findings := "; ".join(str(hit) for hit in hits if hit.place == issue.slug):
                    keep_out(desk, stops, issue.slug, findings)
                elif (current := issues.get(desk.ledger, issue.slug)).state in ("hiding", "hidden"):
                    issues.move(desk.ledger, issue.slug, "deploying", current.reason)


def keep_out(desk: Desk, stops: Stops, slug: str, findings: str) -> None:
    with desk.ledger.transaction():
        issue = issues.get(desk.ledger, slug)
        if issue.state in ("written", "proposing"):
            issue_notices.refuse(desk, slug, findings)
            stops.append(Refused(f"{slug}: {findings}"))
        elif issue.state == "proposed":
            body = f"`nightdesk kill {slug}` closes its pull request, unless that was merged."
            issue_notices.about(desk, slug, f"{slug} holds a denylisted term", body)
        elif issue.state in ("deploying", *issues.PUBLISHED):
            returns_to = issue.state if issue.state in issues.PUBLISHED else issue.returns_to
            issues.move(desk.ledger, slug, "hiding", issue.reason, findings, returns_to=returns_to)
            desk.audit("refused", slug, findings)
            retries.clear(desk.ledger, "withdrawals")


def _words(entry: Entry) -> str:
    """All that an entry adds to the site, without the masthead and the neighbours that its page shows."""
    parts = [entry.markdown, entry.byline, *(project.name for project in entry.projects)]
    parts += [part for source in entry.sources for part in (source.title, source.publisher, source.url)]
    for fact in entry.receipts:
        parts += [quote.text for quote in fact.quotes]
        parts += [fact.change.title, fact.change.url or ""] if fact.change else []
    return "\n\n".join(parts)

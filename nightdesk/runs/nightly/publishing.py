"""From stored entries to pages that are proven live: render, gate, deploy, probe.

A deploy exposes the whole site folder, so the folder is first made to show exactly what is published and
what the release rule allows at that moment.
"""

from contextlib import suppress

from handoff.errors import Later, Refused
from handoff.records.publication import page_path
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import issues, now, site
from nightdesk.ledger.issues import Issue
from nightdesk.runs import autonomy, release
from nightdesk.runs.nightly import screening
from nightdesk.steps import archive, deploy, live, mailbox, outbox


def publish(desk: Desk, stops: Stops, seconds: float | None = None) -> None:
    """Move what the rule allows from `written` to `deploying`, and on to `live`."""
    for issue in release.allowed(desk, "written"):
        if issue.is_article and desk.settings.wire.pull_request:
            issues.advance(desk.ledger, issue, "proposing")
        elif found := live.live_hash(desk, issue.slug):
            issues.note(desk.ledger, issue.slug, found_live=found)
    if any(issue.state == "written" for issue in _going(desk)):  # These load while it is being deployed.
        mailbox.warm(desk)
        outbox.warm(desk)
        archive.warm_search(desk)
    if _going(desk) or deploy.is_owed(desk):
        _deploy(desk, stops, index=False)
    for issue in release.allowed(desk, "deploying"):
        try:
            live.await_live(desk, issue.slug, seconds)
        except Later:
            if issues.state(desk.ledger, issue.slug) != "deploying":
                continue  # It was killed meanwhile.
            site.update(desk.ledger, deployed_to=None)  # In case the host lost the deploy.
            raise
        _is_live(desk, issue)


def tidy(desk: Desk, stops: Stops) -> None:
    """After the mail has gone: mend lost or outdated pages, and index the archive for search."""
    if issues.published(desk.ledger):
        _deploy(desk, stops, index=True)


def find_live(desk: Desk) -> None:
    """Before an entry that was being deployed is left out of a deploy: if it got there, it stays."""
    for issue in issues.in_states(desk.ledger, "deploying"):
        with suppress(Later):
            if release.why_not(desk, issue) and live.live_hash(desk, issue.slug) == issue.sha256:
                _is_live(desk, issue)


def _deploy(desk: Desk, stops: Stops, index: bool) -> None:
    ledger = desk.ledger
    with desk.home.lock("site", wait=True):
        while not autonomy.is_held(ledger):
            find_live(desk)
            screening.screen(desk, stops)
            before, going = _what_may_show(desk), _going(desk)
            new = {issue.slug: issue.listing or archive.listing(desk, issue.slug) for issue in going}
            prepared = archive.prepare(desk, [*issues.listings(ledger), *new.values()])
            if prepared.findings:
                _blame(desk, stops, list(new), prepared)
                continue
            with ledger.transaction():  # The *go*: a kill, a hold or a new term may have come meanwhile.
                if _what_may_show(desk) != before:
                    continue
                for issue in going:
                    issues.note(ledger, issue.slug, listing=new[issue.slug])
                    if issue.state == "written":
                        desk.say(f"{issue.slug}: publishing")
                        issues.move(ledger, issue.slug, "deploying", released=now())
            archive.place(desk, prepared)
            if index:
                archive.index_search(desk)
            if _what_may_show(desk) == before:
                if deploy.is_owed(desk):
                    deploy.deploy(desk)
                return


def _going(desk: Desk) -> list[Issue]:
    to_repository = desk.settings.wire.pull_request
    allowed = release.allowed(desk, "written", "deploying")
    return [each for each in allowed if not (each.is_article and each.state == "written" and to_repository)]


def _what_may_show(desk: Desk) -> object:
    entries = issues.published(desk.ledger) | {issue.slug: str(issue.sha256) for issue in _going(desk)}
    return entries, release.denylist_now(desk), autonomy.is_held(desk.ledger)


def _is_live(desk: Desk, issue: Issue) -> None:
    issues.advance(desk.ledger, issue, issue.returns_to or "live", issue.reason, returns_to=None, notice=None)


def _blame(desk: Desk, stops: Stops, new: list[str], prepared: archive.Prepared) -> None:
    """Keep out the new entry that the gate refused, so that the others can go. Raises if none is at fault."""
    places = {finding.place for finding in prepared.findings}
    # An entry's page also shows its neighbours' headlines, so a hit in its markdown is the surer sign.
    at_fault = [slug for slug in new if f"issues/{slug}.md" in places]
    at_fault = at_fault or [slug for slug in new if page_path(slug) in places]
    if archive.MASTHEAD_ONLY in places or not at_fault:
        reasons = "; ".join(map(str, prepared.findings[:8]))
        desk.audit("refused", "archive", reasons)
        raise Refused(
            f"the archive's pages were refused: {reasons}. "
            "The cause is in the settings, or in a published issue that `strike` or `kill` can mend"
        )
    for slug in at_fault:
        desk.audit("refused", slug, prepared.against(slug))
        screening.keep_out(desk, stops, slug, f"its pages were refused: {prepared.against(slug)}")

"""Takes killed and hidden entries, and struck facts, out of the site, the search index and the reading room.

No hold, gate or other entry can stand in the way, and nothing goes out with it that the rule forbids.
"""

from collections.abc import Sequence
from contextlib import suppress

from handoff.errors import Later, Stop
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Stops
from nightdesk.ledger import amendments, issues
from nightdesk.ledger.amendments import Amendment
from nightdesk.owner import issue_notices, issue_words
from nightdesk.runs import release
from nightdesk.runs.nightly import amending, publishing
from nightdesk.steps import archive, deploy, live, room

NOT_CITED = "The page does not cite it, so nothing was taken out. Check that it does not say the same."


def withdraw(desk: Desk) -> None:
    """Move each entry from `withdrawing` to `killed`, or `hiding` to `hidden`, once its page is gone."""
    ledger, stops = desk.ledger, Stops()
    leaving, strikes = issues.in_states(ledger, *issues.COMING_DOWN), amendments.strikes_under_way(ledger)
    if not (leaving or strikes):
        return
    room.forget(desk)
    elsewhere = _take_down(desk, [issue.slug for issue in leaving], strikes)
    advice = "".join(f"\n{sentence}" for sentence in elsewhere)
    # A strike may have left its entry empty, which then comes down too.
    slugs = {issue.slug for issue in leaving} | {strike.slug for strike in strikes}
    leaving = [issue for issue in issues.in_states(ledger, *issues.COMING_DOWN) if issue.slug in slugs]
    for strike in strikes:
        if issues.state(ledger, strike.slug) in amendments.STRIKABLE:
            with stops.noted():
                _see_struck(desk, strike, advice)
    for issue in leaving:
        with stops.noted():
            _see_gone(desk, issue, advice)
    stops.extend(map(Later, elsewhere))
    stops.raise_any()


def withdraw_all(desk: Desk) -> None:
    """Also try again at a former target that was out of reach. The owner was told of that at the time."""
    withdraw(desk)
    gone = [issue.slug for issue in issues.select(desk.ledger, "reason = 'withdrawn' OR state = 'hidden'")]
    if deploy.former_targets(desk, gone):
        _take_down(desk, gone)


def _see_struck(desk: Desk, strike: Amendment, advice: str) -> None:
    if not live.is_amended(desk, slug := strike.slug):
        raise Later(f"{slug} is deployed without the struck fact, but the old page is still served")
    with desk.ledger.transaction():
        if (current := amendments.get(desk.ledger, strike.id)).state == "applied":
            amendments.move(desk.ledger, strike, "seen")
            body = ("The live site no longer shows it." if current.replaces else NOT_CITED) + advice
            issue_notices.about(desk, slug, f"A fact is struck from {slug}", body)


def _see_gone(desk: Desk, issue: issues.Issue, advice: str) -> None:
    ledger, slug = desk.ledger, issue.slug
    if not live.is_gone(desk, slug):
        raise Later(f"{slug} is out of the deployed site, but is not yet seen to be gone")
    with ledger.transaction():
        if issue.state == "withdrawing" and issues.advance(ledger, issue, "killed", "withdrawn"):
            desk.audit("state", slug, "withdrawn after publishing")
            body = f"Its page is gone from the live site.{advice}"
            issue_notices.about(desk, slug, f"{slug} is withdrawn", body)
        elif issue.state == "hiding" and issues.advance(ledger, issue, "hidden", issue.reason, issue.detail):
            desk.audit("state", slug, "hidden")
            body = issue_words.describe(desk, issues.get(ledger, slug)) + advice
            issue_notices.about(desk, slug, f"{slug} is hidden", body)


def _take_down(desk: Desk, slugs: list[str], strikes: Sequence[Amendment] = ()) -> list[str]:
    """Returns a sentence for each former target where a page may remain."""
    stops, elsewhere = Stops(), []
    with desk.home.lock("site", wait=True):
        with suppress(Stop):
            publishing.find_live(desk)
        for strike in strikes:
            with stops.noted():
                amending.strike(desk, strike)
        struck = sorted({strike.slug for strike in strikes})
        staying = [issue.listing for issue in release.allowed(desk, "deploying") if issue.listing]
        with stops.noted():
            archive.cut_down_to(desk, [*issues.listings(desk.ledger), *staying], struck)
        if archive.is_whole(desk):
            elsewhere = deploy.take_down_elsewhere(desk, [*slugs, *struck])
            with stops.noted():
                deploy.take_down(desk)
    stops.raise_any()
    return elsewhere

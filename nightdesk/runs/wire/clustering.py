"""Cluster: one story for each event, less what is published or waiting, and what has too few sources."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from handoff.authority import COMPOSE
from handoff.channel import Job, Q
from handoff.errors import Broken
from handoff.record import R
from handoff.records.wire import CLUSTER, MAX_SOURCES, PITCH, FeedReport, NewsStory, Unsorted, is_sourced
from handoff.records.wire_settings import GENERAL, Beat
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import issues, wire
from nightdesk.steps import model


class Candidate(NamedTuple):
    story: NewsStory
    """Its best few reports."""
    keys: frozenset[str]
    """Of all its reports."""
    fits: dict[str, float]
    """How well it fits each beat that it is routed to."""

    @property
    def weight(self) -> tuple[int, bool, float]:
        reports = self.story.reports
        publishers = {report.publisher for report in reports}
        return len(publishers), reports[0].primary, max(report.at for report in reports).timestamp()


def composer(desk: Desk) -> Hop:
    return desk.keep(COMPOSE, lambda: desk.start(CLUSTER, PITCH))


def ask_model(desk: Desk, job: Job[Q, R], request: Q, calls: int = 2) -> R:
    """With two calls, a malformed reply is sent back once."""
    return composer(desk).ask(job, request, model.calls(desk, wire.PURPOSE, calls))


def beats(desk: Desk) -> tuple[Beat, ...]:
    return desk.settings.wire.beats or (GENERAL,)


def cluster(desk: Desk, day: date) -> list[Candidate]:
    """Today's stories and those carried over, the most widely reported first."""
    publishers = {feed.name: feed for feed in desk.settings.wire.sources}
    rows = {row["key"]: row for row in wire.reports(desk.ledger)}
    reports = {}
    for key, row in rows.items():
        report = FeedReport.model_validate_json(row["report"])
        # The owner may have dropped a source since, or changed their mind about it.
        if feed := publishers.get(report.publisher):
            reports[key] = report.model_copy(update={"primary": feed.primary})
        elif row["article"]:
            reports[key] = report
    if all(rows[key]["article"] for key in reports):
        return []
    unsorted = Unsorted(reports=tuple(reports.values()), beats=beats(desk))
    clusters = composer(desk).ask(CLUSTER, unsorted).clusters
    if sorted(key for each in clusters for key in each.keys) != sorted(reports):
        raise Broken("compose: the stories are not the reports that it was given")

    uncovered = [each for each in clusters if not any(rows[key]["article"] for key in each.keys)]
    candidates = [
        Candidate(story, frozenset(each.keys), each.fits)
        for each in uncovered
        if is_sourced((story := _best([reports[key] for key in each.keys])).reports)
    ]
    new = sum(any(rows[key]["day"] == str(day) for key in each.keys) for each in clusters)
    wire.set_clusters(desk.ledger, day, new)
    tally = (
        f"{len(clusters)} {'story' if len(clusters) == 1 else 'stories'}: "
        f"{len(clusters) - len(uncovered)} covered already, "
        f"{len(uncovered) - len(candidates)} with one source that is not primary, "
        f"{sum(not each.fits for each in candidates)} that share no word with any beat's scope"
    )
    desk.audit("skipped", issues.article_slug(day), tally)
    desk.say(f"wire: {tally}")
    return sorted(candidates, key=lambda each: each.weight, reverse=True)


def _best(reports: Sequence[FeedReport]) -> NewsStory:
    """Primary ones first, and every publisher once before any twice."""
    ordered = sorted(reports, key=lambda report: (not report.primary, -report.at.timestamp()))
    firsts = {report.publisher: report for report in reversed(ordered)}
    ordered.sort(key=lambda report: report is not firsts[report.publisher])
    return NewsStory(reports=tuple(ordered[:MAX_SOURCES]))

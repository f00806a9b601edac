"""Verify: the script first, since it costs nothing, then the panel."""

from dataclasses import dataclass

from handoff import record
from handoff.errors import Broken
from handoff.records.wire import CHECK_ARTICLE, REVIEW, Dossier, FeedReport, Review, ReviewRequest, SourceText
from handoff.records.writing import Draft
from nightdesk.core.desk import Desk
from nightdesk.ledger import wire
from nightdesk.runs.wire.clustering import composer
from nightdesk.runs.wire.pitching import CALLS
from nightdesk.steps import gate, model, pages


@dataclass(frozen=True)
class PanelResult:
    reason: str = ""
    """Why the draft is blocked, in our own words. Empty if it passed."""
    advice: tuple[str, ...] = ()
    """For the writer. With none, no revision can help."""
    cited: tuple[FeedReport, ...] = ()
    flags: tuple[str, ...] = ()


def verify(desk: Desk, draft: Draft, sources: tuple[SourceText, ...]) -> PanelResult:
    verdict = by_script(desk, draft, sources)
    if verdict.reason:
        return verdict
    cited = tuple(source for source in sources if source.report in verdict.cited)
    return _by_panel(desk, Dossier(draft=draft, sources=cited), verdict.cited)


def by_script(desk: Desk, draft: Draft, sources: tuple[SourceText, ...]) -> PanelResult:
    dossier = Dossier(
        draft=draft,
        sources=sources,
        hosts=desk.settings.links.allow,
        archive=desk.settings.publication.url,
        pages=pages.published(desk),
    )
    checked = gate.hop(desk, CHECK_ARTICLE).ask(CHECK_ARTICLE, dossier)
    reason = "; ".join(dict.fromkeys(str(objection.finding) for objection in checked.objections))
    desk.audit("refused" if reason else "passed", f"article {record.sha256(draft.markdown)}", reason)
    known = {source.report.id: source.report for source in sources}
    if not known.keys() >= set(checked.cited):
        raise Broken("gate: named a source that it was not given")
    advice = tuple(objection.advice for objection in checked.objections)
    return PanelResult(reason, advice, tuple(known[name] for name in checked.cited))


def _by_panel(desk: Desk, dossier: Dossier, cited: tuple[FeedReport, ...]) -> PanelResult:
    """Every seat must pass the same input. The first that does not ends it, which saves the others' cost."""
    digest, seats = record.sha256(record.encode(dossier)), desk.settings.wire.reviewers
    flags: dict[str, str] = {}
    for seat in range(seats):
        name = f"reviewer {seat + 1} of {seats}"
        desk.say(f"wire: {name}")
        request = ReviewRequest(dossier=dossier, sha256=digest, seat=seat)
        review = composer(desk).ask(REVIEW, request, model.calls(desk, wire.PURPOSE, CALLS))
        if verdict := _objection(name, review, digest):
            desk.audit("refused", name, f"input {digest}: {verdict.reason}")
            return verdict
        desk.audit("passed", name, f"input {digest}")
        for each in review.concerns:
            flags[each.claim.strip(".").casefold()] = f"“{each.claim}”: {each.why}"
    return PanelResult(cited=cited, flags=tuple(flags.values()))


def _objection(name: str, review: Review, digest: str) -> PanelResult | None:
    if review.input_sha256 != digest:
        return PanelResult(f"{name} {'named another input' if review.input_sha256 else 'gave no review'}")
    unsupported = [concern for concern in review.concerns if concern.kind == "unsupported"]
    advice = tuple(f'"{each.claim}" is not borne out: {each.why}' for each in unsupported)
    return PanelResult(f"{name} found a claim that the sources do not support", advice) if advice else None

"""Verify: the script first, since it costs nothing, then the panel."""

from typing import NamedTuple

from handoff import record
from handoff.errors import Broken
from handoff.records.wire import CHECK_ARTICLE, REVIEW, Dossier, FeedReport, ReviewRequest, SourceText
from handoff.records.writing import Draft
from nightdesk.core.desk import Desk
from nightdesk.runs.wire.clustering import ask_model
from nightdesk.steps import gate, pages


class Article(NamedTuple):
    """A draft, as it was judged."""

    draft: Draft
    cited: tuple[FeedReport, ...]
    fault: str
    """Why it is blocked, in our own words. Empty if it passed."""
    advice: tuple[str, ...]
    """For the writer. With none, no revision can help."""
    flags: tuple[str, ...] = ()
    covers: frozenset[str] = frozenset()
    """The keys of every report of its stories."""
    pitch: int | None = None


def by_script(desk: Desk, draft: Draft, sources: tuple[SourceText, ...]) -> Article:
    hosts, archive = desk.settings.links.allow, desk.settings.publication.url
    dossier = Dossier(draft=draft, sources=sources, hosts=hosts, archive=archive, pages=pages.published(desk))
    checked = gate.hop(desk, CHECK_ARTICLE).ask(CHECK_ARTICLE, dossier)
    fault = "; ".join(dict.fromkeys(str(objection.finding) for objection in checked.objections))
    desk.audit("refused" if fault else "passed", f"article {record.sha256(draft.markdown)}", fault)
    known = {source.report.id: source.report for source in sources}
    if not known.keys() >= set(checked.cited):
        raise Broken("gate: named a source that it was not given")
    advice = tuple(objection.advice for objection in checked.objections)
    return Article(draft, tuple(known[name] for name in checked.cited), fault, advice)


def verify(desk: Desk, draft: Draft, sources: tuple[SourceText, ...]) -> Article:
    """Every seat must pass the same input. The first that does not ends it, which saves the others' cost."""
    article = by_script(desk, draft, sources)
    if article.fault:
        return article
    dossier = Dossier(draft=draft, sources=tuple(each for each in sources if each.report in article.cited))
    digest, seats = record.sha256(record.encode(dossier)), desk.settings.wire.reviewers
    flags: dict[str, str] = {}
    for seat in range(seats):
        name = f"reviewer {seat + 1} of {seats}"
        desk.say(f"wire: {name}")
        review = ask_model(desk, REVIEW, ReviewRequest(dossier=dossier, sha256=digest, seat=seat))
        if review.input_sha256 != digest:
            fault = "named another input" if review.input_sha256 else "gave no review"
            article = article._replace(fault=f"{name} {fault}")
        elif unsupported := [each for each in review.concerns if each.kind == "unsupported"]:
            advice = tuple(f'"{each.claim}" is not borne out: {each.why}' for each in unsupported)
            fault = "found a claim that the sources do not support"
            article = article._replace(fault=f"{name} {fault}", advice=advice)
        if article.fault:
            desk.audit("refused", name, f"input {digest}: {article.fault}")
            return article
        desk.audit("passed", name, f"input {digest}")
        for each in review.concerns:
            flags[each.claim.strip(".").casefold()] = f"“{each.claim}”: {each.why}"
    return article._replace(flags=tuple(flags.values()))

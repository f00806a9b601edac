"""Write: the best pitch, then the next, within the day's attempts. With no model, a round-up."""

from collections.abc import Sequence
from datetime import date

from handoff.errors import Broken, Refused
from handoff.records.wire import CHECK_ARTICLE, ROUND_UP, WRITE, Commission, Digest, SourceText, can_stand
from handoff.records.writing import Draft
from nightdesk.core.desk import Desk
from nightdesk.ledger import wire
from nightdesk.runs.wire import collecting, pitching, verifying
from nightdesk.runs.wire.clustering import Candidate, beats, composer
from nightdesk.runs.wire.collecting import Fetch
from nightdesk.runs.wire.handing_over import WrittenArticle
from nightdesk.runs.wire.verifying import PanelResult
from nightdesk.steps import gate, model
from nightdesk.steps.revising import revisions

ROUND_UP_STORIES = 5
ROUND_UP_TRIES = 50
BUILT_IN = ""
"""The round-up's name among the beats, which no beat of the owner's can have."""


def best_article(desk: Desk, day: date, stories: Sequence[Candidate], fetch: Fetch) -> WrittenArticle | None:
    """The pitches that are not reached stay open for another day."""
    rows = [row for row in wire.open_pitches(desk.ledger) if row.tried != day]
    left = max(desk.settings.wire.attempts - wire.count_tried(desk.ledger, day), 0)
    if rows and left:
        gate.hop(desk, CHECK_ARTICLE)
        gate.self_test(desk)
    for row in rows[:left]:
        candidate = pitching.story_of(wire.pitch_in(row), stories)
        assert candidate, "stale pitches were dropped"
        sources = collecting.source_texts(desk, candidate.story.reports, fetch)
        if not can_stand(tuple(source.report for source in sources)):
            wire.note_pitch(desk.ledger, row.id, tried=day, reason="unreadable")
            continue
        try:
            draft, verdict = _write(desk, day, row, sources)
        except Broken:
            raise
        except Refused as refusal:  # The model would not take this story. It may take the next.
            _block(desk, day, row, candidate, PanelResult(str(refusal)))
            continue
        if not verdict.reason:
            return WrittenArticle(draft, verdict.cited, candidate.keys, verdict.flags, row.id)
        _block(desk, day, row, candidate, verdict)
    return None


def round_up(desk: Desk, stories: Sequence[Candidate]) -> WrittenArticle | None:
    """A story that the gate refuses is left out, so that one bad headline does not cost the rest."""
    refused = wire.offers(desk.ledger)
    fitting = [
        each for each in stories if each.fits and any((key, BUILT_IN) not in refused for key in each.keys)
    ]
    if not fitting:
        return None
    gate.hop(desk, CHECK_ARTICLE)
    gate.self_test(desk)
    taken: list[Candidate] = []
    article = None
    for candidate in _in_turn(fitting)[:ROUND_UP_TRIES]:
        digest = Digest(stories=tuple(each.story for each in (*taken, candidate)))
        draft = composer(desk).ask(ROUND_UP, digest)
        sources = tuple(SourceText(report=report) for story in digest.stories for report in story.reports)
        verdict = verifying.by_script(desk, draft, sources)
        if verdict.reason:
            wire.offer(desk.ledger, BUILT_IN, candidate.keys)
            desk.say(f"wire: left out a story from {candidate.story.reports[0].publisher}: {verdict.reason}")
            continue
        taken.append(candidate)
        article = WrittenArticle(draft, verdict.cited, frozenset(key for each in taken for key in each.keys))
        if len(taken) == ROUND_UP_STORIES:
            break
    return article


def _write(
    desk: Desk, day: date, row: wire.PitchRow, sources: tuple[SourceText, ...]
) -> tuple[Draft, PanelResult]:
    """Each draft is kept before it is judged, so a run that stops goes on from it."""
    first = Commission(pitch=wire.pitch_in(row), sources=sources, day=day, voice=desk.settings.writer.voice)

    def written(commission: Commission) -> Draft:
        desk.say(f"wire: {'revising' if commission.rejected else 'writing'} for {row.beat}")
        draft = composer(desk).ask(WRITE, commission, model.calls(desk, wire.PURPOSE, 1))
        wire.keep_draft(desk.ledger, row.id, draft)
        return draft

    def revised(draft: Draft, verdict: PanelResult) -> Draft | None:
        if not verdict.advice:
            return None
        desk.say(f"wire: the draft was rejected: {verdict.reason}")
        return written(first.model_copy(update={"rejected": draft, "advice": verdict.advice}))

    draft = row.draft or written(first)
    left = desk.settings.wire.revisions + 1 - max(row.drafts, 1)
    return list(revisions(draft, lambda each: verifying.verify(desk, each, sources), revised, left))[-1]


def _block(desk: Desk, day: date, row: wire.PitchRow, candidate: Candidate, verdict: PanelResult) -> None:
    """Its story is pitched again only when a new report of it comes."""
    with desk.ledger.transaction():
        wire.note_pitch(desk.ledger, row.id, tried=day)
        wire.close(desk.ledger, row.id, "blocked", detail=verdict.reason, remark="\n".join(verdict.advice))
        for beat in beats(desk):
            wire.offer(desk.ledger, beat.name, candidate.keys)
        desk.audit("skipped", f"beat {row.beat}", verdict.reason)
    desk.say(f"wire: blocked: {verdict.reason}")


def _in_turn(stories: Sequence[Candidate]) -> list[Candidate]:
    """Every publisher leads a story before any leads two."""
    led: dict[str, list[Candidate]] = {}
    for each in stories:
        led.setdefault(each.story.reports[0].publisher, []).append(each)
    turns = [(turn, each) for own in led.values() for turn, each in enumerate(own)]
    return [each for _, each in sorted(turns, key=lambda pair: pair[0])]

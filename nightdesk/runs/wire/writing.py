"""Write: the best pitch, then the next, within the day's attempts. With no model, a round-up."""

from collections.abc import Sequence
from datetime import date

from handoff.errors import Broken, Refused
from handoff.records.wire import CHECK_ARTICLE, ROUND_UP, WRITE, Commission, Digest, SourceText, is_sourced
from handoff.records.writing import Draft
from nightdesk.core.desk import Desk
from nightdesk.ledger import wire
from nightdesk.runs.wire import collecting, pitching, verifying
from nightdesk.runs.wire.clustering import Candidate, ask_model, beats, composer
from nightdesk.runs.wire.collecting import Fetch
from nightdesk.runs.wire.verifying import Article
from nightdesk.steps import gate

ROUND_UP_STORIES = 5
ROUND_UP_TRIES = 50
BUILT_IN = ""
"""The round-up's name among the beats, which no beat of the owner's can have."""


def best_article(desk: Desk, day: date, stories: Sequence[Candidate], fetch: Fetch) -> Article | None:
    """The pitches that are not reached stay open for another day."""
    rows = [row for row in wire.open_pitches(desk.ledger) if row.tried != day]
    left = max(desk.settings.wire.attempts - wire.count_tried(desk.ledger, day), 0)
    if rows and left:
        gate.hop(desk, CHECK_ARTICLE)
        gate.self_test(desk)
    for row in rows[:left]:
        candidate = pitching.story_of(row, stories)
        assert candidate, "stale pitches were dropped"
        sources = collecting.source_texts(desk, candidate.story.reports, fetch)
        if not is_sourced(tuple(source.report for source in sources)):
            wire.note_pitch(desk.ledger, row.id, tried=day, reason="unreadable")
            continue
        try:
            article = _write(desk, day, row, sources)
        except Broken:
            raise
        except Refused as refusal:  # The model would not take this story. It may take the next.
            _block(desk, day, row, candidate, str(refusal))
            continue
        if not article.fault:
            return article._replace(covers=candidate.keys, pitch=row.id)
        _block(desk, day, row, candidate, article.fault, "\n".join(article.advice))
    return None


def round_up(desk: Desk, stories: Sequence[Candidate]) -> Article | None:
    """A story that the gate refuses is left out, so that one bad headline does not cost the rest."""
    refused = {key for key, beat in wire.offers(desk.ledger) if beat == BUILT_IN}
    fitting = [each for each in stories if each.fits and not each.keys <= refused]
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
        judged = verifying.by_script(desk, draft, sources)
        if judged.fault:
            wire.offer(desk.ledger, BUILT_IN, candidate.keys)
            desk.say(f"wire: left out a story from {candidate.story.reports[0].publisher}: {judged.fault}")
            continue
        taken.append(candidate)
        article = judged._replace(covers=frozenset(key for each in taken for key in each.keys))
        if len(taken) == ROUND_UP_STORIES:
            break
    return article


def _write(desk: Desk, day: date, row: wire.PitchRow, sources: tuple[SourceText, ...]) -> Article:
    """Each draft is kept before it is judged, so a run that stops goes on from it."""
    first = Commission(pitch=row.open_pitch, sources=sources, day=day, voice=desk.settings.writer.voice)

    def written(commission: Commission) -> Draft:
        desk.say(f"wire: {'revising' if commission.rejected else 'writing'} for {row.beat}")
        draft = ask_model(desk, WRITE, commission, calls=1)
        wire.keep_draft(desk.ledger, row.id, draft)
        return draft

    draft = row.draft or written(first)
    last = verifying.verify(desk, draft, sources)
    for _ in range(desk.settings.wire.revisions + 1 - max(row.drafts, 1)):
        if not last.advice:
            break
        desk.say(f"wire: the draft was rejected: {last.fault}")
        draft = written(first.model_copy(update={"rejected": draft, "advice": last.advice}))
        last = verifying.verify(desk, draft, sources)
    return last


def _block(desk: Desk, day: date, row: wire.PitchRow, story: Candidate, why: str, remark: str = "") -> None:
    """Its story is pitched again only when a new report of it comes."""
    with desk.ledger.transaction():
        wire.note_pitch(desk.ledger, row.id, tried=day)
        wire.close(desk.ledger, row.id, "blocked", detail=why, remark=remark)
        for beat in beats(desk):
            wire.offer(desk.ledger, beat.name, story.keys)
        desk.audit("skipped", f"beat {row.beat}", why)
    desk.say(f"wire: blocked: {why}")


def _in_turn(stories: Sequence[Candidate]) -> list[Candidate]:
    """Every publisher leads a story before any leads two."""
    led: dict[str, list[Candidate]] = {}
    for each in stories:
        led.setdefault(each.story.reports[0].publisher, []).append(each)
    turns = [(turn, each) for own in led.values() for turn, each in enumerate(own)]
    return [each for _, each in sorted(turns, key=lambda pair: pair[0])]

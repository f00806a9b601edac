"""Pitch and edit: each likely beat offers at most one story, and the editor disqualifies, then ranks."""

from collections.abc import Sequence
from datetime import date

from handoff.errors import Refused
from handoff.record import encode
from handoff.records.wire import EDIT, PITCH, Offer, Pitch, Pitches, Response
from handoff.records.wire_settings import Beat
from nightdesk.core.desk import Desk
from nightdesk.ledger import wire
from nightdesk.runs.wire.clustering import Candidate, ask_model, beats

BEATS_A_DAY = 6
SHORTLIST = 20


def pitch(desk: Desk, day: date, stories: Sequence[Candidate]) -> None:
    """A beat is asked only when it has something that it has not seen. The rest carries over."""
    for row in wire.open_pitches(desk.ledger):
        if not story_of(row, stories) or row.beat not in {beat.name for beat in beats(desk)}:
            _drop(desk, row, "stale")
    while len(asked := wire.beats_asked(desk.ledger, day)) < BEATS_A_DAY:
        shortlists = _shortlists(desk, asked, stories)
        if not shortlists:
            return
        beat = max(shortlists, key=lambda beat: sum(1 + each.fits[beat.name] for each in shortlists[beat]))
        _ask(desk, day, beat, shortlists[beat])


def edit(desk: Desk, day: date) -> None:
    """A pitch on which the editor does not rule is not written."""
    rows, begun = wire.open_pitches(desk.ledger), wire.find_day(desk.ledger, day)
    if (begun and begun.state != "collected") or all(row.rank is not None for row in rows):
        return
    rulings = ask_model(desk, EDIT, Pitches(pitches=tuple(row.open_pitch for row in rows))).rulings
    with desk.ledger.transaction():
        for place, row in enumerate(rows):
            own = [(rank, ruling) for rank, ruling in enumerate(rulings) if ruling.pitch == place]
            against = next((ruling for _, ruling in own if not ruling.in_scope), None)
            if against:
                _drop(desk, row, "out of scope", against.remark)
            elif own:
                wire.note_pitch(desk.ledger, row.id, rank=own[0][0])
            elif row.rank is None:
                _drop(desk, row, "no ruling")
            else:
                wire.note_pitch(desk.ledger, row.id, rank=len(rulings) + row.rank)
        wire.move_day(desk.ledger, day, "edited")


def story_of(row: wire.PitchRow, stories: Sequence[Candidate]) -> Candidate | None:
    """The story as it stands now, with any reports that have come since."""
    return next((each for each in stories if row.open_pitch.story.reports[0].key in each.keys), None)


def _shortlists(desk: Desk, asked: set[str], stories: Sequence[Candidate]) -> dict[Beat, list[Candidate]]:
    seen = wire.offers(desk.ledger)
    pitched = {row.open_pitch.story.reports[0].key for row in wire.open_pitches(desk.ledger)}
    shortlists = {}
    for beat in (beat for beat in beats(desk) if beat.name not in asked):
        fitting = (each for each in stories if beat.name in each.fits and not each.keys & pitched)
        unsettled = [each for each in fitting if not all(seen.get((key, beat.name)) for key in each.keys)]
        unsettled.sort(key=lambda each: -each.fits[beat.name] * each.weight[0])
        unseen = [each for each in unsettled if any((key, beat.name) not in seen for key in each.keys)]
        if unseen:
            runners_up = [each for each in unsettled[:SHORTLIST] if each not in unseen[:SHORTLIST]]
            shortlists[beat] = (unseen + runners_up)[:SHORTLIST]
    return shortlists


def _ask(desk: Desk, day: date, beat: Beat, shortlist: Sequence[Candidate]) -> None:
    desk.say(f"wire: {beat.name} reads its stories")
    try:
        response = ask_model(desk, PITCH, Offer(beat=beat, stories=tuple(each.story for each in shortlist)))
    except Refused as refusal:
        # Or one headline that the provider will not read would stop every run for a week.
        _record(desk, day, beat, shortlist, Response(remark=str(refusal)[:600]))
        raise
    _record(desk, day, beat, shortlist, response)


def _record(desk: Desk, day: date, beat: Beat, shortlist: Sequence[Candidate], response: Response) -> None:
    by_source = {
        name: each for each in shortlist for report in each.story.reports for name in (report.id, report.url)
    }
    state: wire.State
    reason: wire.Cause | None
    chosen = made = None
    if not response.sources:
        state, reason = "skipped", "nothing pitched"
    elif not by_source.keys() >= set(response.sources):
        state, reason = "dropped", "unknown source"
    else:
        state, reason, chosen = "open", None, by_source[response.sources[0]]
        made = Pitch(beat=beat, story=chosen.story, angle=response.remark)
    stored = made and encode(made)
    with desk.ledger.transaction():
        for each in shortlist:
            wire.offer(desk.ledger, beat.name, each.keys, settled=state == "skipped" or each is chosen)
        wire.answer(desk.ledger, day, beat.name, state, reason, remark=response.remark, pitch=stored)
        words = wire.WORDS[reason] if reason else "pitched"
        desk.audit("state" if made else "skipped", f"beat {beat.name}", words)


def _drop(desk: Desk, row: wire.PitchRow, reason: wire.Cause, remark: str | None = None) -> None:
    wire.close(desk.ledger, row.id, "dropped", reason, remark=row.remark if remark is None else remark)
    desk.audit("skipped", f"beat {row.beat}", wire.WORDS[reason])

"""The harvest jail's entry points."""

import gc
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import product
from pathlib import Path
from zoneinfo import ZoneInfo

from handoff import day, hop
from handoff.authority import place
from handoff.records.gate import Finding
from handoff.records.harvest import (
    MAX_REPORTS,
    Folder,
    Harvested,
    HarvestRequest,
    Location,
    Spoken,
    SpokenRequest,
    Survey,
    SurveyRequest,
)
from harvest.read import commits, conversations, parallel, taken
from harvest.read import survey as surveying
from harvest.read.day import gather
from harvest.read.formats.session import Session
from harvest.read.projects import Projects
from harvest.read.sessions import Transcripts
from harvest.read.turns import Commit

NO_PROJECT = "a conversation was left out: its project cannot be established"


def harvest(request: HarvestRequest) -> Harvested:
    gc.disable()  # The jail ends with this job, and a large day's turns would be searched again and again.
    zone, period = request.timezone, request.period
    window = period.window(zone) if period else day.window(request.day, zone, request.starts)
    windows = [*(each.window(zone) for each in request.late), window]
    transcripts = Transcripts(place("transcripts"), ZoneInfo(zone))
    projects = Projects(request.listed, request.also_listed, _locate)

    files, since = list(transcripts.files(request.paths)), min(each.start for each in windows)
    if not request.also_listed:  # Today's talk can be about a client whose work was last week.
        for folder in sorted(transcripts.earlier_folders(files, since)):
            projects.of(folder, folder)
    sessions = parallel.read(transcripts, files, since, window.start)
    turns = {each.day: taken.mark(sessions, each, request.taken, each is not window) for each in windows}
    talk = list(conversations.of_day(_listed(sessions, transcripts, projects, windows), projects, *windows))
    shipped, unread = _commits(request, windows)
    names = dict.fromkeys([each.project for each in talk] + [each.project for each in shipped])
    found = gather(request, window, talk, shipped, list(map(projects.named, names)), projects.unlisted())
    return found.model_copy(update={"reports": _bounded([*unread, *transcripts.reports]), "turns": turns})


def spoken(request: SpokenRequest) -> Spoken:
    transcripts = Transcripts(place("transcripts"), ZoneInfo(request.timezone))
    projects = Projects(request.listed, False, _locate)
    changed = {transcripts.root / name.lstrip("/") for name in request.changed}
    above = {folder for path in changed for folder in path.parents}  # OpenCode's folder counts as one file.
    files = [
        file
        for file in transcripts.files(request.paths)
        if (path := Path(file.path)) in above or not changed.isdisjoint((path, *path.parents))
    ]
    windows = [each.window(request.timezone) for each in request.periods]
    turns: dict[date, set[str]] = defaultdict(set)
    for session in parallel.read(transcripts, files, min(each.start for each in windows)):
        projects.note_remote(session)
        times = [turn.at for turn in session.turns]
        first, last = min(times), max(times)
        for window in (each for each in windows if first < each.end and each.start <= last):
            for turn, digest in taken.spoken(session, session.turns, window):
                if (belongs := projects.of(turn.folder, session.turns[0].folder)) and belongs.listed:
                    turns[window.day].add(digest)
    return Spoken(turns={each: frozenset(hashes) for each, hashes in turns.items()})


def survey(request: SurveyRequest) -> Survey:
    transcripts = Transcripts(place("transcripts"), ZoneInfo(request.timezone))
    found, days = surveying.survey(request, transcripts, Projects((), True, _locate))
    return Survey(projects=tuple(found), days=tuple(days), reports=_bounded(transcripts.reports))


def _listed(
    sessions: Iterable[Session], transcripts: Transcripts, projects: Projects, windows: Sequence[day.Window]
) -> list[Session]:
    """Those that worked in a listed project during the day. `projects` learns the others' names."""
    kept = []
    for session in sessions:
        projects.note_remote(session)
        folders = dict.fromkeys(turn.folder for each in windows for turn in session.turns if turn.at in each)
        places = [projects.of(folder, session.turns[0].folder) for folder in folders]
        if None in places:
            transcripts.report(Path(session.file), NO_PROJECT)
        if any(each and each.listed for each in places):
            kept.append(session)
    return kept


def _commits(request: HarvestRequest, windows: Sequence[day.Window]) -> tuple[list[Commit], list[Finding]]:
    found: dict[tuple[str, str], Commit] = {}
    reports = []
    for history, window in product(request.histories, windows):
        try:
            for commit in commits.pushed(history, place(history.place), window):
                found.setdefault((commit.project, commit.sha), commit)
        except (subprocess.SubprocessError, OSError):
            reports.append(Finding(gate="harvest", rule="git cannot read the commits", place=history.project))
    return list(found.values()), reports


def _locate(folder: str) -> Location:
    return hop.call(Folder(path=folder), Location)


def _bounded(reports: list[Finding]) -> tuple[Finding, ...]:
    reports = list(dict.fromkeys(reports))
    if (more := len(reports) - MAX_REPORTS) > 0:
        reports[MAX_REPORTS:] = [Finding(gate="harvest", rule=f"and {more} more reports")]
    return tuple(reports)

"""A day's conversations and commits as one record, less what is off the record."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import groupby, product
from typing import NamedTuple

from handoff.day import Window
from handoff.record import sha256
from handoff.records.dialogue import MAX_DAY_CHARACTERS, DayDialogue, Dialogue
from handoff.records.facts import Counts
from handoff.records.harvest import EMBARGO_DAYS, Harvested, HarvestRequest, Omission
from handoff.records.publication import Project
from harvest.read import embargoes
from harvest.read.dialogue import DialogueMaker, commit_turn, made_by
from harvest.read.prose import LONGEST_MESSAGE
from harvest.read.turns import Commit, Conversation, Turn
from harvest.read.unlisted import Unlisted


class DayPart(NamedTuple):
    """A conversation's turns of one day."""

    conversation: Conversation
    day: Window
    turns: list[Turn]


def gather(
    request: HarvestRequest,
    window: Window,
    conversations: Sequence[Conversation],
    commits: Sequence[Commit],
    projects: Sequence[Project],
    unlisted_names: Iterable[str],
) -> Harvested:
    """`commits` may hold an earlier day's, which only show how far its late turns got."""
    listed, unlisted = {each.name: each for each in projects}, Unlisted(unlisted_names, projects)
    declared = [found for each in conversations if (found := embargoes.declared_in(each, request.lifted))]
    held = [*declared, *request.embargoes]
    omissions: set[Omission] = set()
    sessions, guarded = [], set()
    todays = [commit for commit in commits if commit.at in window]
    by_hand = dict.fromkeys(sorted(todays, key=lambda commit: (commit.at, commit.sha)))
    windows = [*(each.window(window.timezone) for each in request.late), window]
    parts = [
        DayPart(conversation, day, turns)
        for conversation, day in product(conversations, windows)
        if (turns := [turn for turn in conversation.turns if turn.is_of(day)])
    ]
    fitting = _within_limit(parts)
    for conversation, day, of_day in parts:
        made = made_by(conversation, commits)
        by_hand = {commit: None for commit in by_hand if commit not in made}
        recent = [e for e in held if not e.at or day.start - e.at <= timedelta(EMBARGO_DAYS)]
        is_covered = embargoes.covers_session(held, conversation)
        until = day.start if is_covered else embargoes.first_mention(recent, conversation)
        if until and until < day.end:
            omissions.add("off the record")
            guarded.add(conversation.project)
        elif until or (len(recent) < len(held) and embargoes.first_mention(held, conversation)):
            omissions.add("old embargo")
        if id(conversation) not in fitting:
            omissions.add("too long")
        elif not is_covered:
            maker = DialogueMaker(conversation, listed[conversation.project], unlisted, made)
            late_from = None if day is window else day.day
            sessions.append(maker.dialogue(day, until).model_copy(update={"late_from": late_from}))
            if maker.met_unlisted:
                omissions.add("unlisted repository")
            if any(turn.folder in conversation.deleted_folders for turn in of_day):
                omissions.add("deleted folder")
    for name, project in listed.items():
        own = [commit for commit in by_hand if commit.project == name]
        # One that no session was seen to make may belong to a session that was withheld.
        public = [commit for commit in own if name not in guarded and _is_public(commit, unlisted)]
        if public != own:
            omissions.add("private commit")
        exchanges = [(commit_turn(project, each.at, each.sha, each.subject, each.reach),) for each in public]
        sessions.append(Dialogue(id=sha256(name)[:16], project=name, exchanges=tuple(exchanges)))
    dialogue = DayDialogue(
        day=window.day,
        timezone=window.timezone,
        counts=_count(parts, todays),
        projects=tuple(projects),
        sessions=tuple(each for each in sessions if each.exchanges),
    )
    return Harvested(dialogue=dialogue, omissions=tuple(sorted(omissions)), embargoes=tuple(declared))


def _is_public(commit: Commit, unlisted: Unlisted) -> bool:
    asks = embargoes.asks_for_silence(f"{commit.subject}\n{commit.body}")
    return not (asks or unlisted.is_touched_by(commit.subject))


def _within_limit(parts: Sequence[DayPart]) -> set[int]:
    """The `id` of each conversation that fits the day's limit. The project that has used least is next."""
    used: Counter[str] = Counter()
    queue = []
    for (identity, project), own in groupby(parts, lambda part: (id(part[0]), part[0].project)):
        turns = [turn for part in own for turn in part.turns]
        size = sum(min(len(turn.text), 40 if turn.role == "tool" else LONGEST_MESSAGE) for turn in turns)
        queue.append((used[project], size, identity))
        used[project] += size
    room, fitting = MAX_DAY_CHARACTERS, set()
    for _, size, identity in sorted(queue, key=lambda item: item[0]):
        if size <= room:
            room -= size
            fitting.add(identity)
    return fitting


def _count(parts: Sequence[DayPart], commits: Sequence[Commit]) -> Counts:
    asides = Counter(turn.aside for part in parts for turn in part.turns if turn.role == "owner")
    sessions = {part.conversation.id for part in parts}
    return Counts(
        owner_turns=asides[False], asides=asides[True], sessions=len(sessions), commits=len(commits)
    )

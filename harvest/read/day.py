"""A day's conversations and commits as one record, less what is off the record."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import groupby, product
from operator import attrgetter
from typing import NamedTuple

from handoff.cores import map_in_order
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

TURNS_A_CORE = 10_000
"""Fewer are cut into sentences sooner than a process starts and hands them back."""


class DayPart(NamedTuple):
    """A conversation's turns of one day, and the commits that the conversation made."""

    conversation: Conversation
    day: Window
    turns: list[Turn]
    made: dict[Commit, Turn]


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
    windows = [*(each.window(window.timezone) for each in request.late), window]
    parts = [
        DayPart(conversation, day, turns, made_by(conversation, commits))
        for conversation, day in product(conversations, windows)
        if (turns := [turn for turn in conversation.turns if turn.is_of(day)])
    ]
    fitting = _within_limit(parts)

    def public_part(part: DayPart) -> tuple[Dialogue | None, set[Omission]]:
        conversation, day, turns, made = part
        is_covered = embargoes.covers_session(held, conversation)
        recent = [each for each in held if not each.at or day.start - each.at <= timedelta(EMBARGO_DAYS)]
        until = day.start if is_covered else embargoes.first_mention(recent, conversation)
        omitted: set[Omission] = set()
        if until and until < day.end:
            omitted.add("off the record")
        elif until or (recent != held and embargoes.first_mention(held, conversation)):
            omitted.add("old embargo")
        if id(conversation) not in fitting:
            return None, omitted | {"too long"}
        if is_covered:
            return None, omitted
        maker = DialogueMaker(conversation, listed[conversation.project], unlisted, made)
        dialogue = maker.dialogue(day, until, late_from=None if day is window else day.day)
        if maker.met_unlisted:
            omitted.add("unlisted repository")
        if any(turn.folder in conversation.deleted_folders for turn in turns):
            omitted.add("deleted folder")
        return dialogue, omitted

    public = map_in_order(public_part, parts, sum(len(part.turns) for part in parts) // TURNS_A_CORE)
    sessions = [dialogue for dialogue, _ in public if dialogue]
    omissions = {omission for _, omitted in public for omission in omitted}

    # A commit that no session was seen to make may belong to a session that was withheld.
    withheld = {
        part.conversation.project
        for part, (_, omitted) in zip(parts, public, strict=True)
        if "off the record" in omitted
    }
    todays = [commit for commit in commits if commit.at in window]
    by_hand = sorted(set(todays).difference(*(part.made for part in parts)), key=attrgetter("at", "sha"))
    known = [unlisted, *map(unlisted.with_those_of, conversations)] if by_hand else []
    shown = [each for each in by_hand if each.project not in withheld and _is_public(each, known)]
    if shown != by_hand:
        omissions.add("private commit")
    sessions += (_of_commits(project, shown) for project in projects)

    dialogue = DayDialogue(
        day=window.day,
        timezone=window.timezone,
        counts=_count(parts, todays),
        projects=tuple(projects),
        sessions=tuple(each for each in sessions if each.exchanges),
    )
    return Harvested(dialogue=dialogue, omissions=tuple(sorted(omissions)), embargoes=tuple(declared))


def _is_public(commit: Commit, unlisted: Iterable[Unlisted]) -> bool:
    asks = embargoes.asks_for_silence(f"{commit.subject}\n{commit.body}")
    return not (asks or any(each.is_touched_by(commit.subject) for each in unlisted))


def _of_commits(project: Project, commits: Iterable[Commit]) -> Dialogue:
    own = [each for each in commits if each.project == project.name]
    exchanges = [(commit_turn(project, each.at, each.sha, each.subject, each.reach),) for each in own]
    return Dialogue(id=sha256(project.name)[:16], project=project.name, exchanges=tuple(exchanges))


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

"""One conversation's part of the day as a dialogue record: no tool output, and nothing of another project."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from handoff import forge
from handoff.day import Window
from handoff.records.dialogue import Dialogue, DialogueTurn, Exchange, Reach, Role, Sentence, left_out
from handoff.records.facts import Change
from handoff.records.publication import Project
from harvest.read import commands, pasted, prose
from harvest.read.turns import APPROVED_PLAN, Commit, Conversation, Turn
from harvest.read.unlisted import Unlisted
from text.visible import one_line

SHORTEST_SUBJECT = 12
"""Characters. A shorter subject, such as "wip", may be any commit's."""
LONGEST_LABEL = 300
LONGEST_PROMPT = 200
"""Of a program."""
ECHO_REACH = 3
"""How many of the machine's last messages the owner may have copied from."""


def made_by(conversation: Conversation, commits: Sequence[Commit]) -> dict[Commit, Turn]:
    """The command that made each commit, going by its hash or by the subject that a rebase leaves."""
    runs = [turn for turn in conversation.turns if turn.role == "tool" and "ommit" in turn.text]
    return {
        commit: run
        for commit in commits
        if commit.project == conversation.project
        for run in runs
        if any(ref and commit.sha.startswith(ref) for _, ref, _ in commands.commits(run))
        or (len(commit.subject) > SHORTEST_SUBJECT and commit.subject in run.text and not run.failed)
    }


def commit_turn(project: Project, at: datetime, ref: str, subject: str, reach: Reach | None) -> DialogueTurn:
    url = forge.commit_url(project.repository, ref) if project.repository and reach else None
    change = Change(kind="commit", ref=ref, at=at, url=url) if ref else None
    return DialogueTurn(
        role="commit", at=at, sentences=(Sentence(label(subject)),), reach=reach, change=change
    )


def label(text: str) -> str:
    """Fit for a title, or empty. It is never shortened, since a cut could hide half a secret."""
    return line if len(line := one_line(text)) <= LONGEST_LABEL else ""


class DialogueMaker:
    def __init__(
        self, conversation: Conversation, project: Project, unlisted: Unlisted, made: dict[Commit, Turn]
    ) -> None:
        self._conversation, self._project, self._made = conversation, project, made
        self._unlisted = unlisted.with_those_of(conversation)
        self._roots = {root.rstrip("/\\") for root in conversation.roots} - {""}
        spellings = "|".join(map(re.escape, sorted(self._roots, key=len, reverse=True)))
        self._inside_project = re.compile(rf"(?<![\w/.-])(?:{spellings})[/\\](?=\w|\.\w)")
        self._pushes: list[tuple[Turn, Reach]] = []
        self._replies: list[str] = []
        self._opened: set[str] = set()
        self.met_unlisted = False

    def dialogue(self, window: Window, until: datetime | None, late_from: date | None) -> Dialogue:
        """Nothing after the day, or from `until` on, is looked at, so that a rerun gives the same result."""
        conversation, end = self._conversation, min(window.end, until or window.end)
        runs = (turn for turn in conversation.turns if turn.action == "run" and turn.at < window.end)
        self._pushes = [(run, reach) for run in runs if (reach := commands.reach(run))]
        groups = [group for group in _exchanges(conversation.turns) if group[0].at < end]
        # An agent repeats its note of a pull request as the session goes on. The first is when it was opened.
        noted = {address: at for at, address in sorted(conversation.pull_requests, reverse=True)}
        own = {turn.folder for turn in conversation.turns}
        elsewhere = sorted(turn.at for turn in conversation.elsewhere if turn.folder not in own)
        exchanges = []
        for group, following in zip(groups, [*(each[0].at for each in groups[1:]), end], strict=False):
            # What follows a prompt that was given in another project's folder answers that prompt.
            later = elsewhere[bisect_right(elsewhere, group[0].at) :][:1]
            if today := [turn for turn in group if turn.is_of(window) and turn.at < min([end, *later])]:
                opened = [(at, url) for url, at in noted.items() if today[0].at <= at < following]
                exchanges.append(self._exchange(today, opened))
        is_whole = until is None and not self.met_unlisted
        return Dialogue(
            id=conversation.key,
            project=conversation.project,
            title=self._name(conversation.title) if is_whole else "",
            branch=self._name(conversation.branch),
            continued=not conversation.turns[0].is_of(window),
            late_from=late_from,
            exchanges=tuple(filter(None, exchanges)),
        )

    def _exchange(self, turns: list[Turn], noted: list[tuple[datetime, str]]) -> Exchange:
        found = [each for turn in turns for each in self._turns(turn)]
        found += (each for at, address in noted for each in self._pull_request(at, address, ""))
        if all(turn.role == "program" and not turn.text for turn in found):
            return ()
        # The other sentences of an exchange about an unlisted repository would speak of it unnamed.
        asked = [turn.text[:2000] for turn in turns if turn.role == "owner"]
        closing = [turn.text[:200] for turn in turns if turn.role == "machine"][-1:]
        if self._unlisted.is_named_in(self._relative("\n".join(asked + closing))):
            self.met_unlisted = True
            return left_out(turns[0].at)
        return tuple(sorted(found, key=lambda turn: turn.at) if noted else found)

    def _turns(self, turn: Turn) -> Iterator[DialogueTurn]:
        if turn.role == "tool":
            yield from self._tool(turn)
        elif turn.role == "interrupt":
            yield DialogueTurn(role="interrupt", at=turn.at)
        elif turn.role == "injected":
            # Tagged text is a command's output. The rest may have been cut inside a secret.
            start = "" if turn.text[:1] == "<" else turn.text[:LONGEST_PROMPT].rpartition(" ")[0]
            yield self._event("program", turn, start)
            if turn.planned_in is not None:
                plan = turn.text.removeprefix(APPROVED_PLAN).rpartition("\n\n")[0].strip()
                yield from self._turns(Turn("machine", turn.at, plan))
        elif sentences := prose.cut(self._relative(turn.text)):
            if turn.role == "owner":
                sentences = pasted.marked(sentences, " ".join(self._replies[-ECHO_REACH:]))
            else:
                self._replies.append(turn.text[: prose.LONGEST_MESSAGE])
            if self._unlisted.is_touched_by("".join(each.gap + each.text for each in sentences)):
                sentences = list(map(self._listed_only, sentences))
            yield DialogueTurn(role=turn.role, at=turn.at, sentences=tuple(sentences))

    def _tool(self, turn: Turn) -> Iterator[DialogueTurn]:
        if turn.action == "run":
            yield self._event("run", turn, commands.name(turn.text), commands.reach(turn))
        elif turn.action == "edit":
            yield self._event("edit", turn, self._relative(turn.text))
        elif turn.action == "read":
            yield DialogueTurn(role="read", at=turn.at)
        known = [commit for commit, run in self._made.items() if run is turn]
        for commit in known:
            yield commit_turn(self._project, turn.at, commit.sha, self._name(commit.subject), commit.reach)
        for branch, ref, subject in () if known else commands.commits(turn):
            later = ((push, reach) for push, reach in reversed(self._pushes) if push.at >= turn.at)
            reach = next((reach for push, reach in later if commands.carries(push, branch)), None)
            yield commit_turn(self._project, turn.at, ref, self._name(subject), reach)
        if opened := commands.pull_request(turn):
            yield from self._pull_request(turn.at, *opened)

    def _pull_request(self, at: datetime, address: str, title: str) -> Iterator[DialogueTurn]:
        repository = self._project.repository
        if (number := commands.pull_request_number(address, self._project)) and number not in self._opened:
            self._opened.add(number)
            url = forge.pull_request_url(repository, number) if repository else None
            yield DialogueTurn(
                role="pull_request",
                at=at,
                sentences=(Sentence(self._name(title)),),
                reach="pull_request_open",
                change=Change(kind="pull_request", ref=number, at=at, url=url),
            )

    def _event(self, role: Role, turn: Turn, text: str, reach: Reach | None = None) -> DialogueTurn:
        sentence = self._listed_only(Sentence(label(text), "other"))
        return DialogueTurn(role=role, at=turn.at, sentences=(sentence,), failed=turn.failed, reach=reach)

    def _name(self, text: str) -> str:
        return self._listed_only(Sentence(label(self._relative(text)))).text

    def _listed_only(self, sentence: Sentence) -> Sentence:
        if not (sentence.text and self._unlisted.is_touched_by(sentence.text)):
            return sentence
        self.met_unlisted = True
        return Sentence("", "left_out", sentence.gap)

    def _relative(self, text: str) -> str:
        return self._inside_project.sub("", text) if any(root in text for root in self._roots) else text


def _exchanges(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Words typed while the machine was at work belong to the exchange that was under way."""
    found: list[list[Turn]] = []
    for turn in turns:
        last = found[-1][-1].role if found else None
        is_prompt = turn.role in ("owner", "injected") and last not in ("owner", "injected")
        if last is None or (is_prompt and not (turn.aside and last == "tool")):
            found.append([])
        found[-1].append(turn)
    return found

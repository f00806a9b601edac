"""Groups exchanges into threads of work."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from handoff.day import Window
from handoff.facts import Change
from handoff.record import sha256
from harvest.facts.cue import Cue
from harvest.facts.exchanges import Exchange
from harvest.facts.passages import size
from harvest.facts.topics import topic

LONG_PAUSE = timedelta(hours=3)
TRUNKS = frozenset({"", "HEAD", "main", "master", "trunk", "develop", "dev"})

CHANGES_SUBJECT = Cue(
    "^((ok|okay|now|so|and|right|great|good|thanks)[,.!]? )*(unrelated|separately|switching|moving on|next up)",
    "(new|next|different|separate|another|unrelated|second|other) (task|topic|subject|feature|job|matter)",
    "something (else|different|unrelated)|on (another|a different|a separate) note|switch(ing)? gears",
    "^((ok|okay|great|good|thanks)[,.!]? )*(now|next),? (let's|i want|i'd like|we need|for something)",
)
FOLLOWS_ON = Cue(
    "^(but|no|yes|yeah|hmm+|wait|so|why|also|and|actually|it|that|those|still|are you|did you|you)",
    "still|again|instead|you (said|just|added|changed|wrote|missed|forgot)",
)
SHIPS = Cue("git commit|git push|gh pr (create|merge)|glab mr (create|merge)")


@dataclass(eq=False)
class Work:
    """A thread, while it is being worked out."""

    project: str
    window: Window
    exchanges: list[Exchange] = field(default_factory=list)
    """From its beginning, which may be on an earlier day. Commits made with no agent have none."""
    changes: list[Change] = field(default_factory=list)
    merged: bool = False

    @cached_property
    def id(self) -> str:
        origin = self.exchanges[0].key if self.exchanges else self.window.day.isoformat()
        return "t" + sha256(f"{self.project}\0{origin}".encode(errors="replace"))[:7]

    @cached_property
    def today(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.ended >= self.window.start]

    @cached_property
    def topic(self) -> set[str]:
        return set().union(*(topic(exchange.said) for exchange in self.exchanges))

    @property
    def branches(self) -> set[str]:
        return {exchange.conversation.branch for exchange in self.exchanges} - TRUNKS


def group(conversations: Iterable[list[Exchange]], window: Window) -> list[Work]:
    """Each session is cut where the subject changes, and carries on the last one's work on its branch."""
    works: list[Work] = []
    on_branch: dict[tuple[str, str], Work] = {}
    for exchanges in sorted(filter(None, conversations), key=lambda found: (found[0].at, found[0].key)):
        conversation = exchanges[0].conversation
        branch = (conversation.project, conversation.branch)
        for number, run in enumerate(_split(exchanges)):
            work = on_branch.get(branch) if number == 0 else None
            if work is None or not _carries_on(work, run[0]):
                work = Work(conversation.project, window)
                works.append(work)
            work.exchanges += run
            if conversation.branch not in TRUNKS:
                on_branch[branch] = work
    return works


def _carries_on(work: Work, opening: Exchange) -> bool:
    if opening.at < work.exchanges[-1].at:
        return False
    subject = topic(opening.said)
    return len(subject) < 3 or any(subject & topic(exchange.said) for exchange in work.exchanges[-20:])


def _split(exchanges: list[Exchange]) -> list[list[Exchange]]:
    runs: list[list[Exchange]] = []
    discussed: set[str] = set()
    for exchange in exchanges:
        subject = topic(exchange.said)
        if not runs or _begins_new_work(exchange, runs[-1][-1], subject, discussed):
            runs.append([])
            discussed = set()
        runs[-1].append(exchange)
        discussed |= subject
    return runs


def _begins_new_work(exchange: Exchange, last: Exchange, subject: set[str], discussed: set[str]) -> bool:
    if exchange.prompt.aside or len(subject) < 2 or size(exchange.said) < 5 or not discussed:
        return False
    if CHANGES_SUBJECT.found_in(exchange.said[:80]):
        return len(subject & discussed) <= len(subject) / 2
    if len(subject) < 3 or len(subject & discussed) > len(subject) / 4:
        return False
    paused = exchange.at - last.ended > LONG_PAUSE
    shipped = any(tool.action == "run" and SHIPS.found_in(tool.text[:300]) for tool in last.tools[-6:])
    if not (paused or shipped) or FOLLOWS_ON.found_in(exchange.said[:120]):
        return False
    just_said = topic(last.replies[-1].text) if last.replies else set()
    return len(subject & (discussed | just_said)) <= len(subject) / 3

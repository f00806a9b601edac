"""The facts of one thread. Each kind comes best first, and is worked out only when asked for."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property
from itertools import islice
from math import log2

from handoff.facts import Change, EndState, Fact, Kind, Quote, Thread
from handoff.record import sha256
from harvest.facts import changes, salience, verdicts
from harvest.facts.exchanges import Exchange
from harvest.facts.passages import Passage, Score
from harvest.facts.threads import Work
from harvest.facts.topics import topic

LOOKED_AT = 12
"""Exchanges that are searched for one kind of passage, however long the thread."""
CUT_OFF = timedelta(minutes=20)
GOOD_ENOUGH = 0.6


class Story:
    def __init__(self, work: Work, may_use_session_title: bool) -> None:
        self.work = work
        self._may_use_session_title = may_use_session_title

    @cached_property
    def consequence(self) -> float:
        """What shipped counts most, then how much was argued and changed. Wording counts for nothing."""
        work = self.work
        opened = any(change.kind == "pull_request" for change in work.changes)
        shipped = 2 * work.merged + 2 * opened + 1.5 * log2(1 + len(work.changes))
        argued = log2(1 + sum(len(exchange.said) > 30 for exchange in work.today))
        changed = log2(1 + sum(exchange.edited for exchange in work.today))
        return shipped + 1.5 * argued + changed if work.exchanges else shipped / 2

    def thread(self, chosen: list[Fact]) -> Thread:
        work = self.work
        return Thread(
            id=work.id,
            project=work.project,
            title=self._title,
            state=self._state,
            outcome=self.outcome.id if self.outcome and self.outcome in chosen else None,
            continued=bool(work.exchanges) and work.exchanges[0].at < work.window.start,
        )

    @cached_property
    def goal(self) -> Fact | None:
        """The owner's first real request, even if it was made on an earlier day."""
        best: Passage | None = None
        for exchange in islice((e for e in self.work.exchanges if e.said), 4):
            passage = exchange.quoter.best(exchange.prompt, salience.goal)
            if passage and (best is None or passage.score > 2 * best.score):
                best = passage
            if best and best.score >= GOOD_ENOUGH:
                break
        return self._fact("goal", best.quote) if best else None

    @cached_property
    def outcome(self) -> Fact | None:
        """The last closing message that says something: later ones often only confirm a commit."""
        best: Passage | None = None
        for exchange in islice((e for e in reversed(self.work.today) if e.replies), LOOKED_AT):
            passage = self._closing(exchange, salience.finding)
            if passage and (best is None or passage.score > 1.5 * best.score):
                best = passage
            if best and best.score >= GOOD_ENOUGH:
                break
        return self._fact("conclusion", best.quote) if best else None

    def wrong_turns(self) -> Iterator[Fact]:
        """Causes that were announced, and then replaced by a later conclusion."""
        if self.outcome is None:
            return
        announced = [
            exchange
            for exchange in self.work.today
            if exchange.replies and salience.DIAGNOSES.found_in(exchange.replies[-1].text)
        ]
        for exchange in announced[:LOOKED_AT]:
            passage = self._closing(exchange, salience.diagnosis)
            if passage and passage.quote.at < self.outcome.quotes[0].at:
                superseded = exchange is not announced[-1]
                yield self._fact("conclusion", passage.quote).model_copy(update={"superseded": superseded})

    def challenges(self) -> Iterator[Fact]:
        """Disputes, and the challenges that nothing settled."""
        weights = {e: verdicts.weigh(e) for e in self.work.today if e.said and e.at in self.work.window}
        for exchange in sorted(filter(weights.get, weights), key=lambda e: -weights[e]):
            if ruling := verdicts.rule(exchange):
                kind: Kind = "dispute" if ruling.who_was_right else "open_question"
                yield Fact(
                    id=self._id(kind, exchange.key),
                    kind=kind,
                    project=self.work.project,
                    thread=self.work.id,
                    quotes=ruling.quotes,
                    who_was_right=ruling.who_was_right,
                    basis=ruling.basis,
                )

    def decisions(self) -> Iterator[Fact]:
        """The owner's choices, each after the machine's account of what there was to choose."""
        deciding = [
            exchange
            for exchange in self.work.today
            if exchange.at in self.work.window
            and exchange is not self.work.exchanges[0]
            and (salience.CHOOSES.found_in(exchange.said) or salience.DECLINES.found_in(exchange.said))
        ]
        choices = [
            (e, p) for e in deciding[-LOOKED_AT:] if (p := e.quoter.best(e.prompt, salience.choice, True))
        ]
        for exchange, choice in sorted(choices, key=lambda pair: -pair[1].score):
            subject = topic(choice.quote.text)
            account = exchange.earlier and self._closing(
                exchange.earlier,
                lambda s, subject=subject: salience.reason(s) * len(subject & topic(s.text)),  # type: ignore[misc]
            )
            yield self._fact("decision", *([account.quote] if account else []), choice.quote)

    def reasons(self) -> Iterator[Fact]:
        weighing = [
            exchange
            for exchange in self.work.today
            if exchange.replies
            and any(cue.found_in(exchange.replies[-1].text) for cue in (salience.WEIGHS, salience.EXPLAINS))
        ]
        passages = [
            p for exchange in weighing[-LOOKED_AT:] if (p := self._closing(exchange, salience.reason))
        ]
        for passage in sorted(passages, key=lambda passage: -passage.score):
            if passage.score >= GOOD_ENOUGH:
                yield self._fact("reason", passage.quote)

    def loose_ends(self) -> Iterator[Fact]:
        """What the machine's last words leave open."""
        for exchange in reversed(self.work.today[-2:]):
            if passage := self._closing(exchange, salience.loose_end):
                yield self._fact("open_question", passage.quote)
                return

    def shipped(self) -> Iterator[Fact]:
        for change in self._changes:
            if change.at in self.work.window:
                fact_id = self._id("shipped", f"{change.kind} {change.ref}")
                yield Fact(
                    id=fact_id, kind="shipped", project=self.work.project, thread=self.work.id, change=change
                )

    @cached_property
    def _changes(self) -> list[Change]:
        """Pull requests, then commits, with those that only tidy up last."""
        return sorted(
            self.work.changes,
            key=lambda change: (change.kind == "commit", changes.TIDIES.found_in(change.title), change.at),
        )

    @cached_property
    def _title(self) -> str:
        titles = [change.title for change in self._changes if not changes.TIDIES.found_in(change.title)]
        first = self.work.exchanges[0] if self.work.exchanges else None
        if first and first.earlier is None and self._may_use_session_title:
            titles.append(first.quoter.printable(first.conversation.title) or "")
        titles += [fact.quotes[0].text for fact in (self.goal, self.outcome) if fact]
        titles += [change.title for change in self._changes]
        return next(filter(None, map(changes.one_line, titles)), f"Work on {self.work.project}")

    @cached_property
    def _state(self) -> EndState:
        work = self.work
        if not work.today:
            return "merged" if work.merged else "pushed"
        last = work.today[-1]
        if work.merged:
            return "merged"
        if any(change.kind == "pull_request" for change in work.changes):
            return "pull_request_open"
        if any(salience.GIVES_UP.found_in(e.said[:300]) for e in work.today[-1:]):
            return "dropped"
        if work.changes or any(changes.pushes(exchange) for exchange in work.today):
            return "pushed"
        if last.later is None and (work.window.end - last.ended < CUT_OFF or not last.is_finished):
            return "continuing"
        return "finished"

    def _closing(self, exchange: Exchange, score: Score) -> Passage | None:
        """From the machine's last message, since those before it mostly narrate tool use."""
        if not exchange.replies or exchange.replies[-1].at not in self.work.window:
            return None
        return exchange.quoter.best(exchange.replies[-1], score)

    def _fact(self, kind: Kind, *quotes: Quote) -> Fact:
        fact_id = self._id(kind, f"{quotes[-1].at.isoformat()} {quotes[-1].text}")
        return Fact(id=fact_id, kind=kind, project=self.work.project, thread=self.work.id, quotes=quotes)

    def _id(self, kind: Kind, origin: str) -> str:
        return "f" + sha256(f"{self.work.project}\0{kind}\0{origin}".encode(errors="replace"))[:7]

"""One chosen story as facts. Order, speaker, checks and how far the work got are proved here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import PurePosixPath
from typing import Any, get_args

from handoff.record import sha256
from handoff.records.choice import DisputeChoice, StoryChoice
from handoff.records.dialogue import Reach
from handoff.records.facts import Basis, BasisKind, EndState, Fact, Gap, Kind, Quote
from harvest.verify.holes import names_a_hole
from harvest.verify.quotes import Quoted, Quoter
from harvest.verify.steps import steps
from text import labels
from text.dialogue import Numbered

NO_THREAD = "t0000000"
MOST_QUOTES = 6
FILES_IN_A_TITLE = 2
PLAN = re.compile(r"Implement the following plan:\s+# (?:Plan: )?([^#\n]{1,200}?)\s+##")
"""How Claude Code hands itself a plan that the owner approved."""
SUCCESSES = ("finished", "changed", "answered")


@dataclass
class ProvedStory:
    id: str
    project: str
    weight: int
    facts: list[Fact]
    """In the order spoken. Their thread is set once the day's stories have been joined."""
    outcome: Fact | None
    state: EndState | None
    committed: bool
    title: str
    unsure: bool
    ended: datetime
    days: frozenset[date | None]
    """None is the day that is being written."""
    gaps: tuple[Gap, ...]


def prove(chosen: StoryChoice, quoter: Quoter, position: int) -> ProvedStory | None:
    """None if nothing of it may be told, or if its goal or its outcome is private."""
    start = quoter.lines[0]
    project = start.session.project
    spans = [*chosen.outcome, *(span for fact in chosen.facts for span in fact.spans)]
    spans += [span for each in chosen.disputes for span in (each.challenge, *each.replies)]
    spans += [span for each in chosen.wrong_turns for span in (each.claim, each.withdrawn)]
    exchanges = {line.exchange for span in spans for line in quoter.within(span)}
    central = [
        *chosen.outcome,
        *(span for fact in chosen.facts if fact.kind == "goal" for span in fact.spans),
    ]
    if any(_is_about_something_private(quoter, line) for span in central for line in quoter.within(span)):
        return None
    edits = [
        line
        for line in quoter.lines
        if line.exchange in exchanges and line.turn.role == "edit" and not line.turn.failed
    ]
    shipped = [line for number in sorted(set(chosen.shipped)) for line in quoter.within((number,))]
    reach = _reach(shipped, edits)
    is_fixed = reach == "merged" and chosen.state not in ("unfixed", "continuing")
    shipped = [
        line
        for line in shipped
        if line.turn.role in ("commit", "pull_request") and not quoter.is_barred(line, is_fixed)
    ]

    found: list[tuple[Fact, Sequence[Quoted]]] = []

    def add(kind: Kind, quoted: Sequence[Quoted], **more: Any) -> Fact | None:
        if not quoted:
            return None
        quotes = tuple(each.quote for each in quoted[:MOST_QUOTES])
        found.append((new_fact(kind, project, quotes=quotes, **more), quoted))
        return found[-1][0]

    for fact in chosen.facts:
        quoted = quoter.quotes(fact.spans, is_fixed)
        # A goal or a decision is the owner's. Without their words, it is only background.
        is_owners = any(each.quote.speaker == "owner" for each in quoted)
        add("background" if fact.kind in ("goal", "decision") and not is_owners else fact.kind, quoted)
    last_word = quoter.quotes(chosen.outcome, is_fixed)
    for turn in chosen.wrong_turns:
        claim, withdrawal = (
            quoter.quotes([turn.claim], is_fixed, "machine"),
            quoter.quotes([turn.withdrawn], is_fixed),
        )
        if claim and withdrawal and _is_later(withdrawal[0], claim[-1]) and not _overlap(claim, last_word):
            found[:] = [(fact, quoted) for fact, quoted in found if not _overlap(quoted, claim)]
            add("conclusion", claim, superseded=True)
            if not _overlap(withdrawal, last_word):
                add("conclusion", withdrawal)
    for dispute in chosen.disputes:
        for kind, quoted, more in _dispute(dispute, quoter, is_fixed):
            add(kind, quoted, **more)

    state: EndState | None = chosen.state
    # An outcome cannot come before the request, or before a challenge that the machine did not win.
    demands = [
        quoted
        for fact, quoted in found
        if fact.kind == "goal" or fact.answered or fact.who_was_right in ("owner", "neither")
    ]
    last_demand = max(
        (q.first.number for each in demands for q in each if q.quote.speaker == "owner"), default=0
    )
    if last_word and last_word[-1].last.number < last_demand:
        last_word = []
    if state in SUCCESSES and not last_word:
        state = None
    found[:] = [
        (fact, quoted) for fact, quoted in found if fact.kind != "conclusion" or list(quoted) != last_word
    ]
    outcome = add("conclusion", last_word)
    if reach and state in (None, "finished", "changed") and chosen.state not in ("unfixed", "dropped"):
        state = reach

    if not shipped and all(fact.superseded for fact, _ in found):
        return None
    lines = [each.last for _, quoted in found for each in quoted] + shipped
    told = {
        n for _, quoted in found for each in quoted for n in range(each.first.number, each.last.number + 1)
    }
    gaps = []
    for step in steps(chosen.extent, told, quoter):
        if isinstance(step, Gap):
            gaps.append(step)
        else:
            add("step", step)

    facts = [fact for fact, quoted in sorted(found, key=lambda pair: pair[1][-1].last.number)]
    facts += [
        new_fact("shipped", project, change=line.turn.change.model_copy(update={"title": line.sentence.text}))
        for line in shipped
        if line.turn.change and line.turn.reach
    ]
    facts += (new_fact("committed", project, quotes=(each,)) for each in _subjects(shipped, quoter))
    if all(fact.superseded for fact in facts):
        return None
    return ProvedStory(
        id=f"t{sha256(f'{project} {start.session.id} {start.turn.at} {position}')[:7]}",
        project=project,
        weight=chosen.weight,
        facts=list({fact.id: fact for fact in facts}.values()),
        outcome=outcome,
        state=state,
        committed=any(
            line.turn.role == "commit" and line.turn.change for line in _since_last_edit(shipped, edits)
        ),
        title=_title(shipped, lines[0], edits, exchanges, quoter),
        unsure=chosen.unsure is not None,
        ended=max(line.turn.at for line in lines),
        days=frozenset(line.session.late_from for line in lines),
        gaps=tuple(gaps),
    )


def _subjects(shipped: Sequence[Numbered], quoter: Quoter) -> list[Quote]:
    """Of the commits that the machine made, and that are not known to be pushed. They are its own words."""
    unpushed = [line for line in shipped if line.sentence.text and not (line.turn.change and line.turn.reach)]
    if not unpushed:
        return []
    runs = {line.turn.at for line in quoter.lines if line.turn.role == "run" and not line.turn.failed}
    return [
        Quote(speaker="machine", at=line.turn.at, text=line.sentence.text)
        for line in unpushed
        if line.turn.at in runs
    ]


def _is_about_something_private(quoter: Quoter, line: Numbered) -> bool:
    if line.number not in quoter.private:
        return False
    return all(other.number in quoter.private for other in quoter.lines if other.exchange == line.exchange)


def new_fact(kind: Kind, project: str, **fields: Any) -> Fact:
    """Its id comes from its own content, so it is the same on a rerun."""
    fact = Fact(id="f0000000", kind=kind, project=project, thread=NO_THREAD, **fields)
    content = fact.model_dump_json(
        include={"kind": True, "project": True, "quotes": True, "change": {"kind", "ref"}}
    )
    return fact.model_copy(update={"id": f"f{sha256(content)[:7]}"})


def _reach(shipped: Sequence[Numbered], edits: Sequence[Numbered]) -> Reach | None:
    """How far the story's last edit got. A pull request stays open for what is pushed to it later."""
    since = {line.turn.reach for line in _since_last_edit(shipped, edits) if line.turn.reach}
    if since and any(line.turn.role == "pull_request" for line in shipped):
        since.add("pull_request_open")
    return max(since, key=get_args(Reach).index, default=None)


def _since_last_edit(shipped: Sequence[Numbered], edits: Sequence[Numbered]) -> list[Numbered]:
    return [line for line in shipped if all(line.turn.at >= edit.turn.at for edit in edits[-1:])]


def _dispute(
    chosen: DisputeChoice, quoter: Quoter, is_fixed: bool
) -> Iterator[tuple[Kind, list[Quoted], dict[str, Any]]]:
    challenge = quoter.quotes([chosen.challenge], is_fixed, "owner")[:2]
    if not challenge:
        return
    claim = quoter.quotes([chosen.claim], is_fixed, "machine") if chosen.claim else []
    claim = [each for each in claim if each.last.number < challenge[0].first.number][-1:]
    replies = [each for span in sorted(chosen.replies) for each in quoter.quotes([span], is_fixed)]
    replies = [each for each in dict.fromkeys(replies) if _is_later(each, challenge[-1])]
    replies = replies[: MOST_QUOTES - len(claim) - len(challenge)]
    quoted = [*claim, *challenge, *replies]
    if not replies or chosen.right == "unsettled":
        yield "open_question", quoted, {"answered": bool(replies)}
        return
    grounds = tuple(range(len(quoted) - len(replies), len(quoted)))
    basis = Basis(kind=_basis(chosen, challenge[-1], replies, quoter), quotes=grounds)
    yield "dispute", quoted, {"who_was_right": chosen.right, "basis": basis}


def _basis(chosen: DisputeChoice, challenge: Quoted, replies: Sequence[Quoted], quoter: Quoter) -> BasisKind:
    """A check must really lie between the challenge and the reply, and a concession must be the loser's."""
    between = quoter.lines[challenge.last.number : replies[-1].first.number]
    if chosen.basis == "checked" and any(line.turn.role in ("run", "read") for line in between):
        return "checked"
    gave_way = any(each.quote.speaker != chosen.right for each in replies)
    return "conceded" if chosen.basis == "conceded" and gave_way else "argued"


def _is_later(one: Quoted, other: Quoted) -> bool:
    return one.first.number > other.last.number and one.first.turn is not other.last.turn


def _overlap(these: Sequence[Quoted], those: Sequence[Quoted]) -> bool:
    return any(
        a.first.number <= b.last.number and b.first.number <= a.last.number for a in these for b in those
    )


def _title(
    shipped: Sequence[Numbered],
    first: Numbered,
    edits: Sequence[Numbered],
    exchanges: set[int],
    quoter: Quoter,
) -> str:
    """Words that were written as a title, or else what can be seen to have happened. Never a prompt."""
    titles = [
        line.sentence.text
        for role in ("pull_request", "commit")
        for line in shipped
        if line.turn.role == role
    ]
    plans = (
        PLAN.match(line.sentence.text)
        for line in quoter.lines
        if line.exchange in exchanges and not quoter.is_barred(line)
    )
    titles += [plan[1] for plan in plans if plan][:1]
    session = [line for line in quoter.lines if line.session is first.session]
    # A session's title sums up its start, and may name a part that is left out.
    is_clean = not any(line.turn.role == "left_out" or quoter.is_barred(line) for line in session)
    title = first.session.title
    if is_clean and session[0].exchange in exchanges and not first.session.continued:
        titles += [title] * (not names_a_hole(title))
    files = [PurePosixPath(line.sentence.text).name for line in edits if not quoter.is_barred(line)]
    names = {name for name in files if "." in name and " " not in name}
    files = sorted(names, key=lambda name: ("test" in name.lower(), -files.count(name), name))
    named = files[:FILES_IN_A_TITLE] + ["more"] * (len(files) > FILES_IN_A_TITLE)
    fallback = f"{labels.CHANGES} {labels.listed(named) or 'the code'}" if edits else labels.QUESTIONS
    return next(filter(None, titles), fallback)

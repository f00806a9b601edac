"""The choice that needs no model. It goes by order, edits and commits, and never by what words mean.

It quotes a short run of exchanges whole. Of a longer one it quotes the last, and the one that edited most
with any that went straight back to its files. A request stands only beside its own reply.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise, takewhile

from handoff.records.choice import DisputeChoice, FactChoice, Span, StoryChoice
from harvest.verify import replies
from harvest.verify.quotes import Quoter
from harvest.verify.replies import size
from text.dialogue import Numbered, by_exchange, by_turn

LONGEST_REQUEST = 420
MOST_EXCHANGES = 4
SIZES = (3, 9, 27, 81)
"""Edits and exchanges. A story gains weight at each."""
SAYS_SOMETHING = 24
"""Characters. Anything shorter is an assent, a greeting or a "Done"."""
FORMAL_FROM = 160
ADMITS = re.compile(
    r"(?i)\W*(?:ah\W+)?(?:you(?:['’]re| are| were) (?:absolutely |completely )?right(?! to\b)"
    r"|I was wrong|my mistake)\b"
)
ONLY_GIT = re.compile(r"(?:git|gh)\b[^;]*(?:; (?:git|gh)\b[^;]*)*")
TYPO = re.compile(r"(?i)\b(?:typos?|spelling)\b")
PROSE = re.compile(r"(?i)\b(?:readme|changelog|docs?)\b(?![./]\w)|\.(?:md|rst|adoc)\b")
QUALIFIES = re.compile(r"(?i)\b(?:but|however|though|although|that said|except)\b")


@dataclass(eq=False)
class _Exchange:
    lines: list[Numbered]

    def of(self, *roles: str) -> list[Numbered]:
        return [line for line in self.lines if line.turn.role in roles]

    @cached_property
    def files(self) -> set[str]:
        return {line.sentence.text for line in self.of("edit") if not line.turn.failed}

    @cached_property
    def shipped(self) -> list[Numbered]:
        return [line for line in self.lines if line.turn.role == "commit" or line.turn.reach]

    @cached_property
    def has_paste(self) -> bool:
        return any(line.sentence.kind != "prose" for line in self.of("owner", "left_out"))

    @cached_property
    def is_slight(self) -> bool:
        return 0 < size(self.of("owner")) < SAYS_SOMETHING

    @cached_property
    def is_routine(self) -> bool:
        """It changed no file, and was only an errand for git, a courtesy or a slash command."""
        runs, asked, replied = self.of("run"), size(self.of("owner")), size(self.of("machine"))
        only_git = runs and all(ONLY_GIT.fullmatch(run.sentence.text) for run in runs) and not self.of("read")
        is_errand = (self.shipped or only_git) and asked < 3 * SAYS_SOMETHING
        is_courtesy = asked < SAYS_SOMETHING and 0 < replied < FORMAL_FROM and not (runs or self.of("read"))
        is_idle = not asked and not replied
        return bool(is_errand or is_courtesy or is_idle) and not (self.files or self.has_paste)

    @cached_property
    def request(self) -> Span | None:
        """The whole of a short prompt that was surely typed."""
        typed = self.of("owner")
        if not typed or self.has_paste or len(by_turn(typed)) > 1 or self.of("program"):
            return None
        text = typed[0].turn.text
        # A reviewer's comment, pasted bare: formal sentences about named code, which ask nothing.
        is_formal = len(text) >= FORMAL_FROM and not text[0].islower() and "?" not in text and "`" in text
        return (
            None if is_formal or not 2 < len(text) <= LONGEST_REQUEST else (typed[0].number, typed[-1].number)
        )

    @cached_property
    def closing(self) -> list[Numbered]:
        return replies.closing(self.lines)

    @cached_property
    def reply(self) -> list[Span]:
        """An admission on the way is kept, since it withdraws what was said before."""
        closing = replies.opening(self.closing)
        return [*self.admission[:1], *closing] if closing and self.admission[:1] != closing[:1] else closing

    @cached_property
    def admitting(self) -> list[Numbered]:
        """The first message that opens with an admission."""
        return next((each for each in by_turn(self.of("machine")) if ADMITS.match(each[0].sentence.text)), [])

    @cached_property
    def admission(self) -> list[Span]:
        return replies.opening(replies.blocks(self.admitting)[0]) if self.admitting else []

    @cached_property
    def pair(self) -> tuple[Span, ...]:
        """A bare "go ahead" would seem to answer whatever is printed before it, so it is left out.

        Without its request, only a report of edits makes sense.
        """
        if self.request and not self.is_slight:
            return (self.request, *self.reply) if self.reply else ()
        return tuple(self.reply) if self.files and size(self.closing) > 2 * SAYS_SOMETHING else ()


def stories(quoter: Quoter) -> Iterator[StoryChoice]:
    for _, lines in groupby(quoter.lines, lambda line: id(line.session)):
        exchanges = list(map(_Exchange, by_exchange(lines)))
        # What follows a named hole may speak of it unnamed, and nothing here can tell that it was closed.
        told = list(takewhile(lambda each: not _names_a_hole(each, quoter), exchanges))
        quoter.met_hole |= len(told) < len(exchanges)
        if any(each.of("owner") or each.files for each in told):
            yield from map(_story, _runs(told))
        elif commits := [line.number for each in exchanges for line in each.shipped][-100:]:
            yield StoryChoice(weight=2, shipped=tuple(commits))


def is_only_typos(quoter: Quoter) -> bool:
    """A session's shape cannot tell a typo from a small real fix, so the owner must have called it one."""
    exchanges = map(_Exchange, by_exchange(quoter.lines))
    work = [each for each in exchanges if each.of("owner", "machine") and not each.is_routine]
    titles = {line.turn.text for line in quoter.lines if line.turn.change}
    if not work:
        return all(TYPO.search(title) and PROSE.search(title) for title in titles)
    return len(titles) <= len(work) and all(
        size(each.of("owner")) < FORMAL_FROM
        and any(TYPO.search(line.sentence.text) for line in each.of("owner"))
        and each.files
        and all(map(PROSE.search, each.files))
        for each in work
    )


def _names_a_hole(exchange: _Exchange, quoter: Quoter) -> bool:
    return any(line.number in quoter.holes for line in exchange.of("owner", "machine"))


def _runs(exchanges: Sequence[_Exchange]) -> list[list[_Exchange]]:
    """A commit ends a run, unless the next exchange goes back to its files or only pastes something."""
    runs: list[list[_Exchange]] = []
    is_closed, files = True, set[str]()
    for each in exchanges:
        shared = len(each.files & files)
        goes_back = (shared or not each.files) if each.has_paste else shared > len(each.files) / 2
        if not runs or (is_closed and not (each.is_routine or goes_back)):
            runs.append([])
        runs[-1].append(each)
        files = each.files or files
        is_closed = bool(each.shipped) or (is_closed and each.is_routine)
    return runs


def _story(run: Sequence[_Exchange]) -> StoryChoice:
    work = [each for each in run if not each.is_routine and each.lines != each.of("left_out")]
    # The last edit may lie in an exchange that is not quoted, and then no earlier push is the story's end.
    last_edit = max((line.number for each in run for line in each.of("edit")), default=0)
    shipped = [line for each in run for line in each.shipped]
    is_shipped = any(line.number > last_edit and line.turn.reach for line in shipped)
    numbers = tuple(line.number for line in shipped if is_shipped or not line.turn.reach)[-100:]
    if not work:
        return StoryChoice(weight=1, shipped=numbers)

    first, last = work[0], work[-1]
    facts = [FactChoice(kind="goal", spans=(first.request,))] if first.request and not first.is_slight else []
    facts += [FactChoice(kind="answer", spans=each.pair) for each in _main(work) if each is not last]
    if last.request and not last.closing:
        facts.append(FactChoice(kind="open_question", spans=(last.request,)))
    effort = sum(len(each.of("edit")) + 1 for each in work)
    return StoryChoice(
        weight=min(
            1 + len({line.turn.role for line in shipped} - {"run"}) + sum(effort > each for each in SIZES), 5
        ),
        facts=tuple(facts),
        disputes=tuple(filter(None, map(_admission, work[1:])))[-10:],
        outcome=last.pair,
        shipped=numbers,
    )


def _main(work: Sequence[_Exchange]) -> Sequence[_Exchange]:
    """All of a short run. Else the largest edit that can be quoted with whatever may have overturned it."""

    def is_quotable(chain: Sequence[_Exchange]) -> bool:
        shown = (each.pair or (each is work[-1] and each.request and not each.closing) for each in chain)
        return len(chain) <= MOST_EXCHANGES and all(shown)

    edits = [position for position, each in enumerate(work) if each.files]
    edits.sort(key=lambda position: -len(work[position].files))
    chains = (_until_it_stands(work[position : position + MOST_EXCHANGES + 1]) for position in edits)
    return work if is_quotable(work) else next(filter(is_quotable, chains), ())


def _until_it_stands(chain: Sequence[_Exchange]) -> Sequence[_Exchange]:
    """Up to an edit that the next exchange leaves alone."""
    for position, (each, after) in enumerate(pairwise(chain), 1):
        if each.files and after.closing and not (after.admitting or each.files & after.files):
            return chain[:position]
    return chain


def _admission(exchange: _Exchange) -> DisputeChoice | None:
    """Only one that is not qualified, there or in the closing message."""
    is_qualified = any(QUALIFIES.search(line.sentence.text) for line in exchange.admitting + exchange.closing)
    if is_qualified or not (exchange.request and exchange.admission):
        return None
    spans = tuple(exchange.admission)
    return DisputeChoice(challenge=exchange.request, replies=spans, right="owner", basis="conceded")

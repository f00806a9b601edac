"""The choice that needs no model. It goes by order, edits and commits, and never by what words mean.

A part of a reply, or of a conversation, can mislead by what it lacks. So it quotes only replies that are
nearly whole, each beside its own request, and only those that end a run of work which nothing went back to.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile

from handoff.records.choice import DisputeChoice, FactChoice, Span, StoryChoice
from harvest.verify import replies
from harvest.verify.quotes import Quoter
from harvest.verify.replies import size
from text.dialogue import Numbered, by_exchange, by_turn

LONGEST_REQUEST = 420
NEARLY_WHOLE = 0.7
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
ONE_WORD = re.compile(r"[!-~]+")
ONLY_GIT = re.compile(r"(?:git|gh)\b[^;]*(?:; (?:git|gh)\b[^;]*)*")
TYPO = re.compile(r"(?i)\b(?:typos?|spelling)\b")
PROSE = re.compile(r"(?i)\b(?:readme|changelog|docs?)\b(?![./]\w)|\.(?:md|rst|adoc)\b")
QUALIFIES = re.compile(r"(?i)\b(?:but|however|though|although|that said|except)\b")

LastEdits = dict[tuple[str, str], datetime]
"""When each file of each project was last edited that day."""


@dataclass(eq=False)
class _Exchange:
    lines: list[Numbered]
    before: "_Exchange | None" = None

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
        """An assent, a bare path or an answer would seem to answer whatever is printed before it."""
        typed, asked = self.of("owner"), self.before.closing[-1:] if self.before else []
        is_short = size(typed) < SAYS_SOMETHING and bool(self.before or self.lines[0].session.continued)
        is_answer = any(line.sentence.text.endswith(replies.QUESTION_MARKS) for line in asked)
        is_path = len(typed) == 1 and ONE_WORD.fullmatch(typed[0].sentence.text)
        return bool(typed and (is_short or is_answer or is_path))

    @cached_property
    def is_routine(self) -> bool:
        """It changed no file, and was only an errand for git, a courtesy or a slash command."""
        runs, asked = self.of("run"), size(self.of("owner"))
        only_git = runs and all(ONLY_GIT.fullmatch(run.sentence.text) for run in runs) and not self.of("read")
        is_errand = (self.shipped or only_git) and asked < 3 * SAYS_SOMETHING
        is_idle = not size(self.of("owner", "machine"))
        return bool(is_errand or self.is_courtesy or is_idle) and not (self.files or self.has_paste)

    @cached_property
    def is_courtesy(self) -> bool:
        is_brief = size(self.of("owner")) < SAYS_SOMETHING and 0 < size(self.of("machine")) < FORMAL_FROM
        return is_brief and not self.of("run", "read", "edit")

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
        closing = replies.both_ends(self.closing)
        is_earlier = closing and self.admitting != self.closing
        return [self.admission, *closing] if self.admission and is_earlier else list(closing)

    @cached_property
    def admitting(self) -> list[Numbered]:
        """The first message that opens with an admission."""
        return next((each for each in by_turn(self.of("machine")) if ADMITS.match(each[0].sentence.text)), [])

    @cached_property
    def admission(self) -> Span | None:
        return replies.opening(replies.blocks(self.admitting)[0]) if self.admitting else None

    @cached_property
    def report(self) -> tuple[Span, ...]:
        """The reply, if little of it is cut and it says more than "Done"."""
        said = size([line for line in self.lines if any(a <= line.number <= b for a, b in self.reply)])
        return tuple(self.reply) if said > max(SAYS_SOMETHING, NEARLY_WHOLE * size(self.closing)) else ()

    @cached_property
    def pair(self) -> tuple[Span, ...]:
        return (self.request, *self.report) if self.request and self.report else ()

    @cached_property
    def last_word(self) -> tuple[Span, ...]:
        """What can end a story by itself: a request that got no reply, or an account of edits."""
        return (self.request,) if self.request and not self.closing else self.report * bool(self.files)


def stories(quoters: Sequence[Quoter]) -> list[tuple[StoryChoice, ...]]:
    """For each session. A file's last edit of the day may be in any of them."""
    edits = (line for quoter in quoters for line in quoter.lines if line.turn.role == "edit")
    edited = {
        (line.session.project, line.sentence.text): line.turn.at
        for line in sorted(edits, key=lambda line: line.turn.at)
        if line.sentence.text
    }
    return [tuple(_of_session(quoter, edited)) for quoter in quoters]


def _of_session(quoter: Quoter, edited: LastEdits) -> Iterator[StoryChoice]:
    exchanges: list[_Exchange] = []
    for lines in by_exchange(quoter.lines):
        exchanges.append(_Exchange(lines, *exchanges[-1:]))
    # What follows a named hole may speak of it unnamed, and nothing here can tell that it was closed.
    told = list(takewhile(lambda each: not _names_a_hole(each, quoter), exchanges))
    quoter.met_hole |= len(told) < len(exchanges)
    if any(each.of("owner") or each.files for each in told):
        yield from (_story(run, edited) for run in _runs(told))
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


def _story(run: Sequence[_Exchange], edited: LastEdits) -> StoryChoice:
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
    # A curt word after a mere answer may be a complaint, and the short reply to it a correction.
    curt = [after for each, after in pairwise(run) if after.is_courtesy and each in work and not each.files]
    shown = _standing([each for each in run if each in work or each in curt])
    stands = not _was_taken_up_again(run, edited)
    shown *= stands
    facts += [FactChoice(kind="answer", spans=each.pair) for each in shown if each is not last]
    if last.request and not last.closing:
        facts.append(FactChoice(kind="open_question", spans=(last.request,)))
    effort = sum(len(each.of("edit")) + 1 for each in work)
    weight = len({line.turn.role for line in shipped} - {"run"}) + sum(effort > each for each in SIZES)
    return StoryChoice(
        weight=min(weight + 1, 5),
        facts=tuple(facts),
        disputes=tuple(filter(None, map(_admission, work[1:])))[-10:],
        outcome=last.pair if last in shown else last.last_word * (stands and bool(last.closing)),
        shipped=numbers,
    )


def _was_taken_up_again(run: Sequence[_Exchange], edited: LastEdits) -> bool:
    """Most of its files were edited later that day or, if it was only talk, any file of its project was."""
    end, files = run[-1].lines[-1], {name for each in run for name in each.files}
    later = {
        name for (project, name), at in edited.items() if project == end.session.project and at > end.turn.at
    }
    return len(later & files) > len(files) / 2 if files else bool(later)


def _standing(work: Sequence[_Exchange]) -> list[_Exchange]:
    """The last few, with none skipped between them, since that one may have overturned what came before."""
    last = work[-1]
    said = [each for each in work if each.files or each.has_paste or size(each.closing) > SAYS_SOMETHING]
    if last.last_word and not last.pair:
        said = [each for each in said if each is not last]
    found = list(takewhile(lambda each: each.pair, reversed(said[-MOST_EXCHANGES:])))[::-1]
    return list(dropwhile(lambda each: each.is_slight, found))


def _admission(exchange: _Exchange) -> DisputeChoice | None:
    """Only one that is not qualified, there or in the closing message."""
    is_qualified = any(QUALIFIES.search(line.sentence.text) for line in exchange.admitting + exchange.closing)
    if is_qualified or not (exchange.request and exchange.admission):
        return None
    spans = (exchange.admission,)
    return DisputeChoice(challenge=exchange.request, replies=spans, right="owner", basis="conceded")

"""The orders that change an issue: strike a fact, or correct what is published. See `orders`."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from pydantic import ValidationError

from handoff.errors import Broken, Misconfigured, Refused, Stop
from handoff.records.amendments import FIND_REPEAT, Correction, RepeatRequest, Strike
from handoff.records.facts import Fact, Facts, Verdict
from nightdesk.core.desk import Desk
from nightdesk.ledger import amendments, approvals, choices, issues, retries
from nightdesk.ledger.issues import Issue
from nightdesk.owner import issue_notices, issue_words, notices
from nightdesk.runs import autonomy
from nightdesk.runs.nightly import days, earlier
from nightdesk.steps import gate


def strike(desk: Desk, slug: str, name: str) -> str:
    ledger = desk.ledger
    if issues.is_article(slug):
        raise Misconfigured(f"an article has no facts to strike. `nightdesk kill {slug}` drops it.")
    with ledger.transaction():
        issue = issue_words.require(desk, slug, "new", "quiet", "refused", "written", *amendments.STRIKABLE)
        is_out = issue.state in amendments.STRIKABLE
        stored = earlier.facts(desk, slug)
        known = [*(stored.facts if stored else ()), *(_receipts(desk, issue) if is_out else ())]
        struck = tuple({fact.id: fact for fact in known if name in (fact.id, fact.thread)}.values())
        if not struck:
            raise Misconfigured(f"{slug} has no such fact. `nightdesk drafts {slug} --facts` lists them.")
        choices.keep_struck(ledger, Facts(day=date.fromisoformat(slug), facts=struck), [name])
        others = list(_also_printing(desk, slug, struck))
        for each in (issue, *others):
            approvals.strike(ledger, each.slug, name)
            if each.state in amendments.STRIKABLE:
                amendments.add(ledger, each.slug, Strike(on=days.local(desk).date(), facts=struck))
                notices.forget(desk, issues.mailing(each.slug))
            else:
                issue_notices.rewrite(desk, each.slug)
            desk.audit("state", each.slug, f"{name} struck by the owner")
        retries.clear(ledger, "issues")
        retries.clear(ledger, "withdrawals")
    also = f" It also goes from {', '.join(each.slug for each in others)}." * bool(others)
    if is_out:
        copies = issue_notices.beyond_recall(desk, slug)
        return f"{name} is struck, and is being taken out of {slug}.{also} {copies}"
    return f"{name} is struck. The next run writes {slug} again without it.{also}"


def correct(desk: Desk, slug: str, text: str, verdict: Verdict | None = None, fact: str | None = None) -> str:
    issue = issue_words.require(desk, slug, *issues.PUBLISHED)
    dispute = _dispute(desk, issue, fact) if verdict else None
    text, today = " ".join(text.split()), days.local(desk).date()
    try:
        correction = Correction(slug=slug, on=today, text=text, dispute=dispute, verdict=verdict)
    except ValidationError:
        raise Misconfigured("a correction is plain text of at most 998 characters") from None
    if not text:
        raise Misconfigured("a correction must say something")
    if findings := "; ".join(map(str, gate.judge(desk, {"correction": text}))):
        desk.audit("refused", slug, findings)
        raise Refused(f"the correction was refused: {findings}")
    amendments.add(desk.ledger, slug, correction)
    desk.audit("state", slug, "corrected by the owner")
    retries.clear(desk.ledger, "issues")
    when = ", once the hold ends" * autonomy.is_held(desk.ledger)
    mail = " and in the next email" * desk.settings.sends_mail
    return f"The correction goes on the page of {slug}{mail}{when}."


def _dispute(desk: Desk, issue: Issue, named: str | None) -> str:
    disputes = [fact.id for fact in _receipts(desk, issue) if fact.who_was_right]
    if not disputes:
        raise Misconfigured(f"{issue.slug} has no verdict to change")
    if named in disputes or (named is None and len(disputes) == 1):
        return named or disputes[0]
    raise Misconfigured(
        f"give --fact with one of {', '.join(disputes)}. `nightdesk drafts {issue.slug}` shows them."
    )


def _also_printing(desk: Desk, slug: str, struck: tuple[Fact, ...]) -> Iterator[Issue]:
    """A story that runs over several days quotes its goal in each.

    An issue that is not yet out also loses the same words said at another time.
    """
    quotes = {quote for fact in struck for quote in fact.quotes}
    for issue in issues.in_states(desk.ledger, "written", *amendments.STRIKABLE):
        if issue.slug == slug:
            continue
        with suppress(Broken):  # A lost file of another day must not stop a strike.
            receipts = _receipts(desk, issue)
            shares_a_quote = any(quotes.intersection(fact.quotes) for fact in receipts)
            if shares_a_quote or (receipts and issue.state == "written" and _repeats(desk, struck, receipts)):
                yield issue


def _repeats(desk: Desk, struck: tuple[Fact, ...], receipts: tuple[Fact, ...]) -> bool:
    """The jail is given no denylist, which may be broken. If it fails, the issue is written again anyway."""
    try:
        return desk.run(FIND_REPEAT, RepeatRequest(struck=struck, receipts=receipts)).is_found
    except Stop:
        return True


def _receipts(desk: Desk, issue: Issue) -> tuple[Fact, ...]:
    return issues.entry(desk.ledger, desk.home, issue.slug).receipts

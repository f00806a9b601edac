"""Orders from afar: the owner's proven email, or a tap on a notice's button. Each is confirmed."""

from datetime import timedelta
from typing import NamedTuple

from handoff.errors import Later, Misconfigured, Refused
from handoff.record import sha256
from handoff.records import push
from handoff.records.inbox import STOPPING, Order
from handoff.records.notice import APPROVING
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, desk_state, inbox, issues, tokens
from nightdesk.ledger.inbox import Ending
from nightdesk.ledger.notices import Channel
from nightdesk.owner import (
    amending_orders,
    answer_notices,
    issue_notices,
    issue_words,
    mail_notices,
    notices,
    orders,
)
from nightdesk.runs import release, restore
from nightdesk.steps import mailbox

DENIALS = {
    "unknown": "that notice is not known here",
    "used": "that notice was answered already",
    "revoked": "that notice is out of date",
    "expired": "that notice has expired",
    "not offered": "that notice does not offer it",
}
LATE_TAPS = timedelta(days=7)
"""For so long after the last button has expired, a tap on it still gets a notice that says so."""
UNCLEAR_A_DAY = 5
"""Later ones pause their item but get no notice, so that an out-of-office without headers cannot loop."""
POSTSCRIPT = (
    "Your reply has a P.S., which would have reached nobody, so nothing was done. "
    "To say something to a reader, use `answer`."
)
ONLY_FIRST_LINE = " Only your first line counts: what you wrote below it went to nobody."


class Taps(NamedTuple):
    taps: tuple[push.Tap, ...] = ()
    cursor: str | None = None
    more: bool = False


def obey_taps(desk: Desk) -> None:
    if not desk.settings.ntfy:
        return
    with desk.home.lock("taps", wait=True):
        found = taps(desk)
        if found.taps or found.cursor:
            with desk.ledger.transaction():
                for tap in found.taps:
                    _obey(desk, tap.token, "push", tap.action, tap.argument)
                if found.cursor:
                    desk.ledger.remember(_cursor(desk.settings.ntfy), found.cursor)
        if not found.more:
            desk_state.note_taps_read(desk.ledger)
    if found.taps:
        restore.count(desk)
    if found.more:  # A Kill may lie behind them, so no review window may end yet.
        raise Later("ntfy.taps holds more posts than one pass reads")


def taps(desk: Desk) -> Taps:
    """The taps with a token of ours, oldest first. The same ones come again until they are obeyed."""
    ntfy, oldest = desk.settings.ntfy, ledger.now() - notices.token_life(desk) - LATE_TAPS
    if ntfy is None or not tokens.any_since(desk.ledger, "push", oldest):
        return Taps()
    with desk.start(push.POLL) as hop:
        stream = hop.ask(push.POLL, push.TapPoll(ntfy=ntfy, cursor=desk.ledger.recall(_cursor(ntfy))))
        posts = mailbox.posts(stream)
        found = (post.tap for post in posts if post and post.tap)
        ours = tuple(tap for tap in found if tokens.find(desk.ledger, tap.token, "push"))
        privacy = notices.topic_privacy(desk, hop, ntfy).topic if ours else None
    if privacy == "unknown":
        raise Later("the ntfy server did not say whether ntfy.topic is still private, so taps wait")
    if None in posts:
        mail_notices.jail_failed(desk, "A post to ntfy.taps")
    # The cursor passes over junk too, so that a flood is read only once.
    cursor = next((post.cursor for post in reversed(posts) if post and post.cursor), None)
    return Taps(ours if privacy == "private" else (), cursor, stream.more)


def _cursor(ntfy: push.Ntfy) -> str:
    return f"taps {ntfy.server} {ntfy.taps}"


def obey_email(desk: Desk, token: str, order: Order | None) -> Ending:
    """For a reply to a notice that is proven to be the owner's."""
    if order is None:
        return unclear(desk, token, "The first line of your reply is not one of the orders below.")
    if order.below == "postscript":
        return unclear(desk, token, POSTSCRIPT)
    remark = ONLY_FIRST_LINE * bool(order.below)
    return _obey(desk, token, "email", order.verb, order.words or order.argument, remark)


def hold(desk: Desk, key: str) -> Ending:
    """It only stops things, so the owner's proven mail needs no token for it. To resume takes one."""
    notices.revoke(desk, "hold")
    notices.about_hold(desk, f"done {key}", 'Done: "hold"', orders.hold(desk))
    return "obeyed"


def unclear(desk: Desk, token: str, why: str) -> Ending:
    """The owner may have meant to object, so the item waits for a clear answer."""
    subject, key = str(tokens.subject(desk.ledger, token, "email")), f"unclear {ledger.stamp()}"
    desk.audit("skipped", "order", why)
    orders.pause(desk, subject)
    if inbox.endings(desk.ledger, ledger.now() - timedelta(days=1)).get("no_order", 0) < UNCLEAR_A_DAY:
        _ask_again(desk, subject, why, key)
    return "no_order"


def _obey(desk: Desk, token: str, channel: Channel, action: str, argument: str, remark: str = "") -> Ending:
    """Spend the token and carry the order out, or do neither. Call it in a transaction."""
    subject, bound = tokens.subject(desk.ledger, token, channel) or "", ""
    try:
        with desk.ledger.savepoint():
            redeemed = tokens.redeem(desk.ledger, token, action, channel, notices.token_life(desk))
            if not isinstance(redeemed, str):
                bound = redeemed.bound
            # Mail proves the owner by itself, so there even a spent token will do to say what to stop.
            elif not (channel == "email" and action in STOPPING):
                raise Misconfigured(DENIALS[redeemed])
            said = _carry_out(desk, subject, bound, action, argument) + remark
    except (Misconfigured, Refused) as why:  # An order that can never work must not block the next.
        _decline(desk, token, channel, subject, action, str(why))
        return "declined"
    kind, _, name = subject.partition(":")
    title, key = f'Done: "{action}"', f"done {sha256(token + action)}"
    if kind == "issue":
        issue_notices.about(desk, name, title, said, key)
    elif action == "hold":
        notices.about_hold(desk, key, title, said)
    elif action != "answer":  # Its draft's notice follows at once.
        notices.inform(desk, key, title, said)
    return "obeyed"


def _carry_out(desk: Desk, subject: str, bound: str, action: str, argument: str) -> str:
    kind, _, name = subject.partition(":")
    if action in ("send", "vet", "release") and bound != _bound_now(desk, kind, name):
        raise Misconfigured("the text or the recipient has changed since that notice")
    match kind, action:
        case _, "hold":
            return orders.hold(desk)
        case _, "resume":
            return orders.resume(desk)
        case "issue" | "issues", "release":
            return orders.release(desk, *name.split())
        case "issue", "send":
            return orders.mail(desk, name)
        case "issue", "kill" | "reject":
            return orders.kill(desk, name)
        case "issues", "kill" | "reject":
            raise Misconfigured("that notice is about several issues, so each is put to you by itself")
        case "issue", "strike":
            return amending_orders.strike(desk, name, argument)
        case "answer", "send" | "vet":
            return orders.approve(desk, int(name))
        case "answer", "reject" | "kill":
            return orders.reject(desk, int(name))
        case "answer", "redo":
            return orders.redo(desk, int(name), argument)
        case "answer", "answer":
            return f"Your words are draft {orders.answer(desk, int(name), argument)}."
    raise Misconfigured(DENIALS["not offered"])


def _bound_now(desk: Desk, kind: str, name: str) -> str | None:
    if kind == "answer":
        return answers.bound(row) if (row := answers.find(desk.ledger, int(name))) else None
    return issue_notices.bound(desk, name.split())


def _decline(desk: Desk, token: str, channel: Channel, subject: str, action: str, why: str) -> None:
    """Say so once per token and reason."""
    desk.audit("skipped", "order", why)
    key = f"declined {sha256(token + why)}"
    body = f'Your "{action}" changed nothing: {why.removesuffix(".")}.'
    if channel == "email" and action not in APPROVING:  # The owner wanted it otherwise than it is.
        orders.pause(desk, subject)
    if why == DENIALS["used"] and (channel == "push" or action in APPROVING):
        # After a double tap, "nothing was done" would read as if the first had failed.
        body = f'Your first answer to that notice stands. Your "{action}" changed nothing.'
        notices.inform(desk, key, "Already answered", body)
    else:
        _ask_again(desk, subject, body, key)


def _ask_again(desk: Desk, subject: str, why: str, key: str) -> None:
    """Say why nothing was done, in a notice that offers whatever can be done now."""
    kind, _, name = subject.partition(":")
    if kind in ("issue", "issues"):
        for slug in name.split():
            issue = issues.get(desk.ledger, slug)
            is_paused = release.is_paused(desk, issue)
            title = f"{slug} is paused" if is_paused else f"Nothing was done about {slug}"
            told = issue_notices.about(desk, slug, title, f"{why}\n{issue_words.describe(desk, issue)}", key)
            if is_paused:
                issues.note(desk.ledger, slug, notice=told)
    elif kind == "answer" and (row := answers.find(desk.ledger, int(name))):
        answer_notices.again(desk, row, why, key)
    else:
        notices.about_hold(desk, key, "Nothing was done", why)

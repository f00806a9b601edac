"""Orders from afar: the owner's proven email, or a tap on a notice's button. Each is confirmed."""

from datetime import timedelta

from handoff.errors import Later, Misconfigured, Refused
from handoff.record import sha256
from handoff.records.inbox import STOPPING, Order
from handoff.records.notice import APPROVING, Action, Notice
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, desk_state, inbox, issues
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
    responses,
)
from nightdesk.runs import autonomy, release, restore

DENIALS = {
    "unknown": "that notice is not known here",
    "used": "that notice was answered already",
    "revoked": "that notice is out of date",
    "expired": "that notice has expired",
    "not offered": "that notice does not offer it",
}
UNCLEAR_A_DAY = 5
"""Later ones pause their item but get no notice, so that an out-of-office without headers cannot loop."""
POSTSCRIPT = (
    "Your reply has a P.S., which would have reached nobody, so nothing was done. "
    "To say something to a reader, use `answer`."
)
ONLY_FIRST_LINE = " Only your first line counts: what you wrote below it went to nobody."


def obey_taps(desk: Desk) -> None:
    with desk.home.lock("taps", wait=True):
        found = responses.taps(desk)
        if found.jail_failed:
            mail_notices.jail_failed(desk, "A post to ntfy.taps")
        if found.taps or found.cursor:
            with desk.ledger.transaction():
                for tap in found.taps:
                    obey(desk, tap.token, "push", tap.action, tap.argument)
                responses.acknowledge(desk, found)
        if desk.settings.ntfy and not found.more:
            desk_state.note_taps_read(desk.ledger)
    if found.taps:
        restore.count(desk)
    if found.more:  # A Kill may lie behind them, so no review window may end yet.
        raise Later("ntfy.taps holds more posts than one pass reads")


def obey_email(desk: Desk, token: str, order: Order | None) -> Ending:
    """For a reply to a notice that is proven to be the owner's."""
    if order is None:
        return unclear(desk, token, "The first line of your reply is not one of the orders below.")
    if order.below == "postscript":
        return unclear(desk, token, POSTSCRIPT)
    remark = ONLY_FIRST_LINE * bool(order.below)
    return obey(desk, token, "email", order.verb, order.words or order.argument, remark)


def hold(desk: Desk, key: str) -> Ending:
    """It only stops things, so the owner's proven mail needs no token for it. To resume takes one."""
    notices.revoke(desk, "hold")
    _tell_of_hold(desk, 'Done: "hold"', orders.hold(desk), f"done {key}")
    return "obeyed"


def unclear(desk: Desk, token: str, why: str) -> Ending:
    """The owner may have meant to object, so the item waits for a clear answer."""
    subject, key = str(responses.subject_of(desk, token, "email")), f"unclear {ledger.stamp()}"
    desk.audit("skipped", "order", why)
    orders.pause(desk, subject)
    if inbox.endings(desk.ledger, ledger.now() - timedelta(days=1)).get("no_order", 0) < UNCLEAR_A_DAY:
        _ask_again(desk, subject, why, key)
    return "no_order"


def obey(desk: Desk, token: str, channel: Channel, action: str, argument: str, remark: str = "") -> Ending:
    """Spend the token and carry the order out, or do neither. Call it in a transaction."""
    subject, bound = responses.subject_of(desk, token, channel) or "", ""
    try:
        with desk.ledger.savepoint():
            redeemed = responses.redeem(desk, token, action, channel)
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
        _tell_of_hold(desk, title, said, key)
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
    if kind in ("issue", "issues"):
        return issue_notices.bound(desk, name.split())
    answer = answers.find(desk.ledger, int(name))
    return answers.bound(answer) if answer else None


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
        _tell_of_hold(desk, "Nothing was done", why, key)


def _tell_of_hold(desk: Desk, title: str, body: str, key: str) -> None:
    choice: Action = "resume" if autonomy.is_held(desk.ledger) else "hold"
    notices.tell(desk, Notice(key=key, title=title, body=body, subject="hold", actions=(choice,)))

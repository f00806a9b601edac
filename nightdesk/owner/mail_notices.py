"""What the owner is told about incoming mail that came to nothing. The words are ours, never a jail's."""

from datetime import datetime, timedelta

from handoff.record import sha256
from handoff.records.inbox import Envelope
from handoff.records.notice import Inset, Notice
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import inbox, readers
from nightdesk.ledger.inbox import Ending, Queue
from nightdesk.ledger.notices import count_told
from nightdesk.owner import notices
from nightdesk.runs.nightly import days
from nightdesk.runs.replies import triage

COUNTED = "mail counted"
LEAVERS_A_DAY = 10
"""Anyone can forge a request to leave, and a crowd must not flood the phone. `status` has the others."""


def about(desk: Desk, envelope: Envelope, ending: Queue | Ending) -> None:
    """The owner hears of each kind of loss once a day. Strangers' mail is no loss."""
    is_owners = envelope.proven and triage.is_from_owner(desk, envelope)
    match ending:
        case "may_want_to_leave":
            _may_want_to_leave(desk, envelope.sender or "")
        case "jail_failed":
            jail_failed(desk, "A message")
        case "no_headers":
            _set_aside(desk, inbox.MEANING[ending])
        case "order_ignored":
            why = triage.distrust_as_owner(desk, envelope) or "not_owner"
            _set_aside(desk, f"{inbox.MEANING[ending]}: {inbox.MEANING[why]}")
        case "takes_no_orders" if is_owners:
            _set_aside(desk, f"{inbox.MEANING[ending]} but `hold`")
        case "oversized" | "unreadable" | "not_recent" if is_owners or triage.is_familiar(desk, envelope):
            _set_aside(desk, inbox.MEANING[ending])


def jail_failed(desk: Desk, what: str) -> None:
    desk.audit("anomaly", "parse", f"{what} made its jail fail")
    body = (
        "The jail that parsed it crashed, hung or misbehaved, so nothing was done. That jail holds no "
        "credential, and everything after it goes on."
    )
    notices.inform_daily(desk, f"{what} failed", f"{what} was set aside", body)


def all_bounced(desk: Desk, mailing: str) -> None:
    body = (
        f'Most copies of {mailing} came back with "no such address". That points to your mail server and '
        "not to the readers, so they stay on the list. Those copies are not sent again. "
        "Run `nightdesk doctor`."
    )
    notices.inform(desk, f"all bounced {mailing}", "Most of a mailing bounced", body)


def news(desk: Desk) -> str:
    """The morning's line about the mailbox, once a day. Empty if there is nothing to count."""
    now, last = days.local(desk, ledger.now()), desk.ledger.recall(COUNTED)
    # A first pass fetches old mail, which is no news.
    since = days.local(desk, datetime.fromisoformat(last)) if last else now
    if last and since.date() == now.date():
        return ""
    desk.ledger.remember(COUNTED, ledger.stamp(now))
    joined, strange = readers.joined_since(desk.ledger, since), inbox.from_strangers(desk.ledger, since)
    noun = "messages from strangers" if strange > 1 else "message from a stranger"
    counts = [f"{joined:,} new subscriber{'s' * (joined > 1)}"] * bool(joined)
    counts += [f"{strange:,} {noun}"] * bool(strange)
    where = " Strangers get no reply; their mail is in the desk's mailbox." * bool(strange)
    return f"Since {since:%Y-%m-%d}: {' and '.join(counts)}.{where}" if counts else ""


def subject(address: str) -> str:
    """Of the notices that name this address, so that they can be erased with it."""
    return f"reader:{sha256(address)}"


def _may_want_to_leave(desk: Desk, sender: str) -> None:
    title = "Someone may want to leave the list"
    body = (
        "Nobody was removed: the sender is not proven or not on the list, or the wording is unclear. "
        "Read the message in the desk's mailbox, and use `nightdesk readers remove`. "
        "`nightdesk status` lists such senders."
    )
    if desk.settings.publication.signup:
        body += " Nightdesk cannot take anyone off the list at publication.signup: do that there."
    if count_told(desk.ledger, " leaves", ledger.now() - timedelta(days=1)) < LEAVERS_A_DAY:
        key, quoted = f"{subject(sender)} {ledger.now().date()} leaves", (Inset(label="From", text=sender),)
        notices.tell(desk, Notice(key=key, title=title, body=body, subject=subject(sender), quoted=quoted))
    else:
        notices.inform_daily(desk, "more leavers", title, body)


def _set_aside(desk: Desk, why: str) -> None:
    body = f"{why[0].upper()}{why[1:]}, so nothing was done. It is still in the mailbox."
    notices.inform_daily(desk, f"set aside {why}", "A message was set aside", body)

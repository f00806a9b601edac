"""Telling the owner, by email and by push. `remote` has the way back.

A token is made only as its notice leaves, so the ledger never holds one in clear.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from handoff import record
from handoff.errors import Later, Misconfigured, Stop
from handoff.records import push
from handoff.records.mail import Action
from handoff.records.notice import (
    APPROVING,
    FORMAT_NOTICE,
    FORMAT_WITHHELD,
    FormattedNotice,
    Inset,
    Notice,
    NoticeRequest,
)
from handoff.records.push import Ntfy
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import deliveries, issues, notices, tokens
from nightdesk.ledger.notices import Channel
from nightdesk.runs import autonomy
from nightdesk.runs.nightly import days, earlier
from nightdesk.steps import archive, gate, outbox


class _Ready(NamedTuple):
    """A notice that can leave."""

    id: int
    notice: Notice
    formatted: FormattedNotice


def tell(desk: Desk, notice: Notice) -> bool:
    """Queue a notice, unless its key was told before. It may join the caller's transaction."""
    return notices.add(desk.ledger, notice, _channels(desk))


def inform(desk: Desk, key: str, title: str, body: str) -> None:
    """Tell of something that takes no order."""
    tell(desk, Notice(key=key, title=title, body=body))


def inform_daily(desk: Desk, key: str, title: str, body: str) -> None:
    inform(desk, f"{key} {ledger.now():%Y-%m-%d}", title, body)


def about_hold(desk: Desk, key: str, title: str, body: str) -> None:
    """Tell of something, and offer to resume the desk if it is on hold, or else to hold it."""
    choice: Action = "resume" if autonomy.is_held(desk.ledger) else "hold"
    tell(desk, Notice(key=key, title=title, body=body, subject="hold", actions=(choice,)))


def flush(desk: Desk) -> list[str]:
    """Deliver what is owed. A channel that is down is tried again later; returns what went wrong."""
    assert not desk.ledger.in_transaction, "a token must be committed before it leaves"
    failures = []
    with desk.home.lock("notices", wait=True):
        kept_for = max(timedelta(days=desk.settings.mail.keep_days), token_life(desk))
        notices.expire(desk.ledger, ledger.now() - kept_for)
        notices.owe_queued_mail(desk.ledger)
        for channel in _channels(desk):
            due = notices.due(desk.ledger, channel)
            try:
                ready = [found for notice in due if (found := _format(desk, notice))]
                if channel == "email":
                    for each in ready:
                        _email(desk, each)
                elif ready and desk.settings.ntfy:
                    _push(desk, desk.settings.ntfy, ready)
            except Stop as stop:
                notices.put_off(desk.ledger, due, channel)
                desk.audit("skipped", f"notices by {channel}", str(stop))
                failures.append(f"notices by {channel}: {stop}")
    return failures


def revoke(desk: Desk, subject: str) -> None:
    """End every offer made so far about `subject`, delivered or not."""
    notices.revoke(desk.ledger, subject)


def forget(desk: Desk, subject: str) -> None:
    """Revoke, and erase the text of every notice about `subject`."""
    notices.forget(desk.ledger, subject)


def check(desk: Desk) -> str:
    """Prove the way to the phone and back. Says what works, or raises a Stop that names the cure."""
    if desk.settings.ntfy:
        desk.run(push.TRY_PHONE, push.Phone(ntfy=desk.settings.ntfy))
        return "a test push was sent, its topic is private, and a tap comes back"
    if _channels(desk):
        return f"notices go by email to {desk.settings.mail.owner}"
    raise Misconfigured("no notice can reach you: set mail.owner and a way to send mail, or [ntfy]")


def buttons(notice: Notice, whole: bool) -> list[tuple[Action, str]]:
    """The actions that fit on a push, each with its argument. Nobody approves a text unseen."""
    left_out = {"redo", "answer", "strike", *(() if whole else ("send", "release"))}
    plain = [(action, "") for action in notice.actions if action not in left_out]
    strikes = [(action, fact) for action in notice.actions if action == "strike" for fact in notice.facts]
    return [*plain, *strikes][: push.MAX_BUTTONS]


def _channels(desk: Desk) -> list[Channel]:
    given = desk.settings
    is_set: dict[Channel, object] = {"push": given.ntfy, "email": given.mail.owner and given.sends_mail}
    return [channel for channel in is_set if is_set[channel]]


def _format(desk: Desk, notice_id: int) -> _Ready | None:
    """Put a notice through the gate, once for both channels. None if it was forgotten meanwhile."""
    row = notices.find(desk.ledger, notice_id)
    if row["notice"] is None:
        return None
    notice = record.decode(Notice, row["notice"])
    if row["formatted"]:
        notice = _disarm(notice) if row["withheld"] else notice
        return _Ready(notice_id, notice, record.decode(FormattedNotice, row["formatted"]))
    sender = outbox.sender(desk) if "email" in _channels(desk) else None
    shown = notice.model_copy(update={"quoted": tuple(_rendered(desk, each) for each in notice.quoted)})
    try:
        result = gate.hop(desk).ask(FORMAT_NOTICE, NoticeRequest(notice=shown, sender=sender))
        formatted, reasons = result.formatted, "; ".join(map(str, result.findings))
    except Stop as stop:
        formatted, reasons = None, str(stop)
    withheld = formatted is None
    if formatted is None:
        desk.audit("refused", f"notice {notice_id}", reasons)
        notice = _disarm(notice)
        formatted = desk.run(FORMAT_WITHHELD, NoticeRequest(notice=notice, sender=sender))
    notices.set_formatted(desk.ledger, notice_id, formatted, withheld)
    return _Ready(notice_id, notice, formatted)


def _rendered(desk: Desk, quoted: Inset) -> Inset:
    """An issue as readers would get it. If that cannot be made, the notice still goes, with the markdown."""
    with suppress(Stop):
        entry = issues.entry(desk.ledger, desk.home, quoted.issue) if quoted.issue else None
        if entry and entry.markdown == quoted.text:
            letter = archive.owners_copy(desk, entry)
            return quoted.model_copy(update={"text": letter.text, "html": letter.html or ""})
    return quoted


def _disarm(notice: Notice) -> Notice:
    """What is left of a withheld notice: the owner may still stop things, but approves nothing unseen."""
    actions = tuple(action for action in notice.actions if action not in APPROVING)
    return Notice(key=notice.key, title="", subject=notice.subject, actions=actions, facts=notice.facts)


def _email(desk: Desk, ready: _Ready) -> None:
    mailing, owner = f"{notices.MAILING}{ready.id}", desk.settings.mail.owner

    def may_go(address: str) -> outbox.Permission:
        is_owner = address.lower() == str(owner).lower()
        return "go" if is_owner and notices.is_owed(desk.ledger, ready.id, "email") else "cancel"

    def mint() -> str:
        return tokens.mint(desk.ledger, ready.id, "email", ready.notice.actions)

    with desk.ledger.transaction():
        if owner and ready.formatted.sealed and notices.is_owed(desk.ledger, ready.id, "email"):
            outbox.queue(desk, mailing, ready.formatted.sealed, [owner])
    counts = outbox.flush(desk, mailing, may_go, mint=mint if ready.notice.actions else None)
    # From here on, the deliveries table decides on retries.
    notices.settle(desk.ledger, ready.id, "email", arrived=bool(counts["sent"]))
    if not counts["sent"] and (reason := deliveries.last_reason(desk.ledger, mailing)):
        raise Later(reason)


def _push(desk: Desk, ntfy: Ntfy, ready: list[_Ready]) -> None:
    with desk.start(push.PRIVACY, push.PUBLISH) as hop:
        private = topic_privacy(desk, hop, ntfy).topic == "private"
        for each in ready:
            if not notices.is_owed(desk.ledger, each.id, "push"):
                continue
            if not (private and all(hop.ask(push.PUBLISH, part).shown for part in _full(desk, ntfy, each))):
                tokens.discard(desk.ledger, each.id, "push")
                if not hop.ask(push.PUBLISH, _bare(ntfy, each.notice)).shown:
                    raise Later("the ntfy server did not take a short message: check ntfy.server")
            notices.settle(desk.ledger, each.id, "push", arrived=True)


def topic_privacy(desk: Desk, hop: Hop, ntfy: Ntfy) -> push.Privacy:
    """A topic that has become readable shows its stored pushes too, so their buttons must die."""
    privacy = hop.ask(push.PRIVACY, push.Phone(ntfy=ntfy))
    with desk.ledger.transaction():
        if privacy.topic == "readable" and tokens.discard_all(desk.ledger, "push"):
            desk.audit("anomaly", "push", "the topic has become readable without a login")
            body = "Earlier buttons no longer work. Answer by email or terminal, and run `nightdesk doctor`."
            inform(desk, f"readable {ledger.stamp()}", "Anyone can read ntfy.topic", body)
    return privacy


def _full(desk: Desk, ntfy: Ntfy, ready: _Ready) -> Iterator[push.Push]:
    """The notice in one push or several. The last has the buttons."""
    shown, offered = ready.formatted, []
    with desk.ledger.transaction():
        for action, fact in buttons(ready.notice, shown.whole):
            # A token for each button, so that one who sees a tap go by cannot turn it into another.
            token = tokens.mint(desk.ledger, ready.id, "push", [action])
            label = _strike_label(desk, ready.notice, fact) if fact else action.capitalize()
            offered.append(push.Button(label=label, tap=push.Tap(token=token, action=action, argument=fact)))
    parts = len(shown.before) + 1
    for number, text in enumerate((*shown.before, shown.text), 1):
        title = shown.title + f" ({number} of {parts})" * (parts > 1)
        yield push.Push(ntfy=ntfy, title=title, text=text, buttons=tuple(offered) if number == parts else ())


def _strike_label(desk: Desk, notice: Notice, fact_id: str) -> str:
    """Only the fact's kind and time, since its words may be what was refused."""
    day = earlier.facts(desk, notice.subject.partition(":")[2])
    for fact in day.facts if day else ():
        if fact.id == fact_id and (first := fact.change or next(iter(fact.quotes), None)):
            kind = (fact.change.kind if fact.change else fact.kind).replace("_", " ")
            return f"Strike the {kind} of {days.local(desk, first.at):%H:%M} ({fact_id})"
    return f"Strike {fact_id}"


def _bare(ntfy: Ntfy, notice: Notice) -> push.Push:
    """For a topic that strangers may be reading, or a server that cannot show the text."""
    waiting = "A draft" if "send" in notice.actions else "A notice"
    return push.Push(ntfy=ntfy, title="Nightdesk", text=f"{waiting} waits for you.")


def token_life(desk: Desk) -> timedelta:
    return timedelta(hours=desk.settings.replies.approve_within_hours)

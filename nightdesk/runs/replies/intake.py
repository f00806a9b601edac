"""Incoming mail: fetch, sort by the headers, look for requests to leave, read questions."""

import time
from collections.abc import Sequence

from handoff.errors import Later, Misconfigured
from handoff.records.answers import EarlierAnswer, Question
from handoff.records.inbox import Envelope, MailReading
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, digests, inbox, issues, readers
from nightdesk.ledger.answers import Asked
from nightdesk.ledger.inbox import Ending, InboxRow, Queue
from nightdesk.owner import mail_notices, remote
from nightdesk.runs import autonomy, restore
from nightdesk.runs.replies import subscriptions, triage
from nightdesk.steps import mailbox

EARLIER_TURNS = 4
HEADLINES = 31
NO_MAILBOX = (
    "no reader is mailed while nothing reads their unsubscribes: set [imap] or mail.inbox, or "
    "mail.read_by_hand = true if you read that address yourself and remove whoever asks"
)
FETCH_SECONDS = 600
"""A jail that always has more must not keep the pass, and with it the owner's taps, waiting for ever."""


def take_in(desk: Desk, questions: int = 0) -> None:
    """Fetch all that is new, and carry out every order, request to leave and bounce in it.

    A question costs a jail of its own, so only that many are read. The rest wait for the reply passes.
    """
    if not desk.settings.reads_mail:
        return
    ledger = desk.ledger
    with desk.home.lock("inbox", wait=True):
        try:
            fetch(desk)
        finally:
            for row in inbox.load(ledger, inbox.waiting(ledger, "order")):
                _read(desk, [row])
                restore.count(desk)
            while rows := inbox.batch(ledger, "reader"):
                _read(desk, rows)
            for row in inbox.load(ledger, inbox.waiting(ledger, "question")[:questions]):
                _read(desk, [row])
            subscriptions.read_reports(desk)
            subscriptions.admit(desk)


def before_mailing(desk: Desk) -> None:
    """An unsubscribe, or the owner's kill, may lie in the mailbox."""
    if misses_unsubscribes(desk) and has_readers(desk):
        raise Misconfigured(NO_MAILBOX)
    take_in(desk)


def misses_unsubscribes(desk: Desk) -> bool:
    settings = desk.settings
    return bool(settings.smtp) and not (settings.reads_mail or settings.mail.read_by_hand)


def has_readers(desk: Desk) -> bool:
    """Besides the owner."""
    return bool(set(readers.subscribers(desk.ledger)) - {(desk.settings.mail.owner or "").lower()})


def fetch(desk: Desk) -> None:
    """Put new mail in its queues. The caller holds the inbox lock."""
    ledger, more, deadline = desk.ledger, True, time.monotonic() + FETCH_SECONDS
    while more:
        if time.monotonic() > deadline:
            minutes = FETCH_SECONDS // 60
            raise Later(f"the mailbox still had more after {minutes} minutes; the next pass goes on")
        cursor = ledger.recall("mailbox")
        fetched = mailbox.fetch(desk, cursor)
        more = fetched.more
        if not fetched.messages and fetched.cursor == cursor:
            return
        envelopes = mailbox.envelopes(desk, fetched.messages)
        with ledger.transaction():  # The cursor moves only together with its messages.
            for raw, envelope in zip(fetched.messages, envelopes, strict=True):
                if not inbox.is_known(ledger, envelope) and not triage.is_spam(desk, envelope, raw):
                    to = triage.route(desk, envelope, raw)
                    inbox.add(ledger, envelope, raw, to)
                    _tell_owner(desk, envelope, to)
            ledger.remember("mailbox", fetched.cursor)
            if envelopes:
                desk.audit("input", "mailbox", f"{len(envelopes)} messages")
                desk.say(f"Fetched {len(envelopes):,} messages")


def _read(desk: Desk, rows: Sequence[InboxRow]) -> None:
    """Messages may share a jail, but one could then rewrite another: only one that was alone is answered."""
    ledger = desk.ledger
    slugs = list(issues.published(ledger))[: -HEADLINES - 1 : -1]
    headlines = [issues.headline(ledger, slug) for slug in slugs]
    desk.say("Reading a message" if len(rows) == 1 else f"Reading {len(rows):,} messages")
    readings = mailbox.readings([row.raw.data for row in rows], headlines)
    with ledger.transaction():
        for row, reading in zip(rows, readings, strict=True):
            if not (queue := inbox.queue_of(ledger, row.id)):
                continue
            to = _outcome(desk, row.envelope, reading, queue)
            if to == "question" and reading and len(rows) == 1:
                to = _add_question(desk, row.envelope, reading, slugs)
            inbox.move(ledger, row.id, to)
            _tell_owner(desk, row.envelope, to)
            if to not in inbox.NEXT and to != "not_listed":  # Strangers must not fill the audit record.
                desk.audit("state", f"message {row.envelope.key}", to)


def _tell_owner(desk: Desk, envelope: Envelope, to: Queue | Ending) -> None:
    mail_notices.about(desk, envelope, to)
    is_lost = to in ("oversized", "unreadable", "jail_failed")
    is_owners = not triage.distrust_as_owner(desk, envelope)
    if is_lost and is_owners and (token := triage.approval_token(desk, envelope)):
        remote.unclear(desk, token, "Your reply could not be read.")


def _as_order(desk: Desk, envelope: Envelope, reading: MailReading) -> Queue | Ending:
    """The owner's proven mail. Without a notice's token, it can only hold."""
    if token := triage.approval_token(desk, envelope):
        return remote.obey_email(desk, token, reading.order)
    if reading.order and reading.order.verb == "hold":
        return remote.hold(desk, envelope.key)
    is_to_notice = any(copy.mailing.startswith("notice:") for copy in triage.replied_to(desk, envelope))
    return "takes_no_orders" if is_to_notice else "reader"


def _outcome(desk: Desk, envelope: Envelope, reading: MailReading | None, queue: Queue) -> Queue | Ending:
    ledger, sender = desk.ledger, envelope.sender or ""
    if reading is None:
        return "jail_failed"
    if reading.kind in ("bounce", "complaint"):
        return "report"
    if envelope.kind != "human" and (not reading.order or autonomy.is_held(ledger)):
        return "automatic"  # Or an out-of-office that opens with "Hold" would answer each notice of its hold.
    if queue == "order":
        if reading.kind == "human" or reading.order or not triage.approval_token(desk, envelope):
            return _as_order(desk, envelope, reading)
    elif reading.intent == "unsubscribe":
        return triage.unsubscribe(desk, envelope)
    if reading.kind != "human":
        return "unreadable" if reading.kind == "unreadable" else "automatic"

    doubt = triage.distrust(envelope)
    # An outside list's copies carry no token of ours, so the headline in the subject is the only tie.
    is_outside_reply = desk.settings.publication.signup and reading.headline is not None
    if is_outside_reply and reading.question and not doubt and not readers.find(ledger, sender):
        readers.put(ledger, sender, "outside", "email")
    ending = doubt or (None if readers.may_ask(ledger, sender) else "not_listed")
    if not ending and reading.intent in ("daily", "weekly") and readers.is_subscribed(ledger, sender):
        digests.choose(ledger, sender, "day" if reading.intent == "daily" else "week")
        ending = "switched"
    # A vetted reader's remark goes to the writer, which may find a question in it.
    may_be_question = readers.is_vetted(ledger, sender) and reading.intent != "subscribe"
    if not ending and (not reading.question or (reading.is_remark and not may_be_question)):
        ending = "nothing_asked"
    if reading.mentions_leaving and triage.is_familiar(desk, envelope):
        if ending:
            return "may_want_to_leave"
        mail_notices.about(desk, envelope, "may_want_to_leave")
    return ending or "question"


def _add_question(desk: Desk, envelope: Envelope, reading: MailReading, slugs: list[str]) -> Ending:
    ledger, sender = desk.ledger, str(envelope.sender)
    # Some providers replace our Message-ID, and some people drop the token from the address.
    by_subject = next((slug for at, slug in enumerate(slugs) if at == reading.headline), None)
    slug = _issue_replied_to(desk, envelope) or by_subject
    is_reply = envelope.references or triage.replied_to(desk, envelope)
    thread = answers.thread(ledger, sender, slug, EARLIER_TURNS) if is_reply else []
    earlier = [EarlierAnswer(question=answers.asked(row).question.text, answer=row.body) for row in thread]
    asked = Asked(
        question=Question(text=reading.question, slug=slug, earlier=tuple(earlier)),
        in_reply_to=envelope.message_id,
        references=(*envelope.references, *filter(None, [envelope.message_id])),
    )
    vetted = readers.is_vetted(ledger, sender)
    answers.add(ledger, envelope.key, sender, asked, "asked" if vetted else "offered")
    return "asked" if vetted else "offered"


def _issue_replied_to(desk: Desk, envelope: Envelope) -> str | None:
    published = issues.published(desk.ledger)
    for copy in triage.replied_to(desk, envelope):
        kind, _, name = copy.mailing.partition(":")
        answer = answers.find(desk.ledger, int(name)) if kind == "answer" else None
        slug = answer.slug if answer and answer.reader == envelope.sender else name
        if slug in published:
            return str(slug)
    return None

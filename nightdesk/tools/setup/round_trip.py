"""`doctor`'s one real message to the owner, and the proof of their reply.

Some servers refuse a sender only once they have a whole message, and some providers do not vouch for mail
between two of their own accounts. Nothing less than this shows either.
"""

from collections.abc import Iterator
from typing import cast

from handoff.record import sha256
from handoff.records.mail import Letter
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import deliveries, inbox
from nightdesk.runs.replies import intake, triage
from nightdesk.steps import outbox
from nightdesk.tools.setup.results import Result, fail, note, ok

TEXT = "This is a test from `nightdesk doctor`.\n"
ASKS_FOR_REPLY = "\nReply to it with any words, then run `nightdesk doctor` again.\n"
CURE = (
    "Nightdesk would ignore your orders by email. Check mail.authserv_id. Microsoft 365 does not vouch for "
    "mail within one organisation, so there mail.owner must be an address elsewhere."
)


def check(desk: Desk) -> Iterator[Result]:
    settings = desk.settings
    if not settings.smtp:
        return
    if not settings.mail.owner:
        yield note("set mail.owner, and a real message is sent to prove that the server delivers")
        return
    # A reply proves only the settings under which its test was sent.
    setup = repr((settings.publication.address, settings.smtp, settings.imap, settings.mail))
    prefix = f"{triage.TEST_MAILING}{sha256(setup)[:12]}-"
    if settings.reads_mail:
        with desk.home.lock("inbox", wait=True):
            intake.fetch(desk)
    mailing, _, doubt = (desk.ledger.recall(triage.TEST_REPLY) or "").partition(" ")
    if mailing.startswith(prefix) and not doubt:
        yield ok(f"a test reached {settings.mail.owner}, and the reply was proven to be yours")
        return
    if mailing.startswith(prefix):
        why = inbox.MEANING[cast(inbox.Ending, doubt)]
        yield fail(f"your reply to the test is not proven: {why}. {CURE}")
    yield _send(desk, prefix + ledger.stamp(), settings.mail.owner)


def _send(desk: Desk, mailing: str, owner: str) -> Result:
    reads_mail = desk.settings.reads_mail
    letter = Letter(kind="notice", subject="A test from Nightdesk", text=TEXT + ASKS_FOR_REPLY * reads_mail)
    outbox.queue(desk, mailing, outbox.seal(desk, letter), [owner])
    try:
        sent = outbox.flush(desk, mailing, lambda _: "go")["sent"]
        why = deliveries.last_reason(desk.ledger, mailing)
    finally:
        deliveries.cancel(desk.ledger, mailing)  # Nothing would retry it.
    if not sent:
        return fail(f"a test message to {owner} was not sent: {why}")
    if not reads_mail:
        return ok(f"a test message was sent to {owner}")
    return note(f"a test message was sent to {owner}. Reply to it, then run this again.")

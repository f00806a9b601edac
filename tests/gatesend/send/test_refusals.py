import pytest

from gatesend.send import refusals
from handoff.errors import Later, Misconfigured


@pytest.mark.parametrize(
    ("step", "reply", "verdict"),
    [
        ("recipient", "550 5.1.1 <sender-quota@example.org>: Recipient address rejected", "rejected"),
        ("recipient", "550 5.1.1 User unknown in relay recipient table", "rejected"),
        ("recipient", "550 No such user here", "rejected"),
        ("recipient", "556 5.1.10 Domain does not accept mail", "rejected"),
        ("recipient", "550 5.2.1 The email account that you tried to reach is disabled.", "rejected"),
        ("recipient", "550 5.2.1 The user is receiving mail too quickly", "deferred"),
        ("message", "554 Message rejected: Email address is not verified.", Misconfigured),
        ("message", "551 5.7.1 Not authorised to send from this header address", Misconfigured),
        ("recipient", "552 5.2.2 Over quota", "failed"),
        ("message", "552 5.2.2 Mailbox over quota", "failed"),
        ("recipient", "552 Mailbox quota exceeded", "failed"),
        ("recipient", "550 5.7.1 Refused by policy", "failed"),
        ("recipient", "550 Administrative prohibition", "failed"),
        ("recipient", "452 4.2.2 Over quota", "deferred"),
        ("recipient", "450 4.1.1 User unknown, try later", "deferred"),
        ("recipient", "554 5.7.1 <ann@example.org>: Relay access denied", Misconfigured),
        ("recipient", "553 5.7.1 Sender address rejected: not owned by user", Misconfigured),
        ("recipient", "550 5.1.0 Sender address rejected: User unknown", Misconfigured),
        ("recipient", "550 5.1.8 Access denied", Misconfigured),
        ("recipient", "530 5.7.0 Must log in", Misconfigured),
        ("message", "451 4.3.0 Try again", "deferred"),
        ("message", "554 5.7.1 Looks like spam", "failed"),
        ("message", "550 5.1.1 One of them is unknown", "failed"),
        ("message", "554 5.2.252 SendAsDenied", Misconfigured),
        ("message", "554 5.2.0 SubmissionQuotaExceededException in mailbox", Later),
        ("message", "454 Throttling failure: Maximum sending rate exceeded", Later),
        ("sender", "550 5.4.5 Come back tomorrow", Later),
        ("sender", "451 4.3.0 Try again", Later),
        ("sender", "550 No", Misconfigured),
        ("login", "535 5.7.8 Bad credentials", Misconfigured),
        ("login", "454 4.7.0 Try again", Later),
    ],
)
def test_only_a_missing_address_is_held_against_the_reader(step, reply, verdict):
    try:
        outcome, reason = refusals.judge(step, int(reply[:3]), reply[4:])
    except (Later, Misconfigured) as stop:
        outcome, reason = type(stop), stop.reason
    assert outcome == verdict
    assert reply[:3] in str(reason) and "example.org" not in str(reason)

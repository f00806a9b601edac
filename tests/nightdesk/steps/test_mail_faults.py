"""Quotas, greylisting and a server that refuses everyone: no reader is lost to any of them."""

from datetime import timedelta

import pytest

from gatesend.gates import mime
from handoff.errors import Later, Misconfigured, Stop
from handoff.records.mail import Letter, Sender, Smtp
from nightdesk import ledger
from nightdesk.ledger import deliveries, readers
from nightdesk.runs.replies import intake
from nightdesk.steps import outbox
from tests.support import incoming
from tests.support.homes import nightdesk

SEALED = mime.build(
    Letter(kind="issue", subject="A day", text="Hi"), Sender(name="D", address="desk@example.com")
)
NOTICE = SEALED.model_copy(update={"kind": "notice"})
ISSUE = "issue:1"
UNKNOWN = "550 5.1.1 User unknown"


@pytest.fixture
def listed(open_desk, smtp, tmp_path):
    """A desk with that many readers, for whom an issue is queued."""

    def opener(count, **settings):
        (tmp_path / "in/new").mkdir(parents=True)
        desk = open_desk(**smtp.home(tmp_path, **settings), mail={"inbox": str(tmp_path / "in")})
        with desk.ledger.transaction():
            for number in range(count):
                readers.put(desk.ledger, f"r{number:02}@example.org", "subscribed", "owner")
        outbox.queue(desk, ISSUE, SEALED, readers.subscribers(desk.ledger))
        return desk

    return opener


def flush(desk, mailing=ISSUE):
    return outbox.flush(desk, mailing, lambda _: "go")


def later(monkeypatch, **span):
    step, now = timedelta(**span), ledger.now
    monkeypatch.setattr(ledger, "now", lambda: now() + step)


def test_a_quota_cuts_off_other_readers_each_day_and_then_leaves_room_for_notices(listed, smtp, monkeypatch):
    desk, today = listed(60, connections=1), []

    def meter():
        return "550 5.4.5 Daily user sending limit exceeded" if len(today) == 50 else today.append(1)

    smtp.fail("DATA", meter, times=1000)
    with pytest.raises(Later, match="limit"):
        flush(desk)
    left_out = set(readers.subscribers(desk.ledger)) - set(smtp.recipients)
    later(monkeypatch, hours=25)
    today.clear()
    outbox.queue(desk, "issue:2", SEALED, readers.subscribers(desk.ledger))
    with pytest.raises(Later, match="limit"):
        flush(desk, "issue:2")
    assert set(smtp.recipients[50:60]) == left_out
    outbox.queue(desk, "notice:1", NOTICE, ["owner@example.org"])
    assert flush(desk, "notice:1") == {"sent": 1}
    later(monkeypatch, hours=25)
    today.clear()
    assert flush(desk) == flush(desk, "issue:2") == {"sent": 60}


def test_a_limit_in_the_settings_is_never_met(listed, smtp):
    with pytest.raises(Later, match="4 stay queued"):
        flush(listed(12, per_day=10))
    assert len(smtp.received) == 8


@pytest.mark.parametrize("step", ["RCPT", "DATA"])
def test_a_greylisting_server_sees_every_reader_in_the_first_pass(listed, smtp, monkeypatch, step):
    desk = listed(20)
    for address in readers.subscribers(desk.ledger):
        smtp.fail(step, "450 4.2.0 Greylisted, try again in 300 seconds", to=address)
    assert flush(desk) == {"queued": 20}
    later(monkeypatch, minutes=6)
    assert flush(desk) == {"sent": 20}


@pytest.mark.parametrize(
    ("step", "reply", "count"),
    [
        ("RCPT", UNKNOWN, 12),
        ("RCPT", UNKNOWN, 2),
        ("RCPT", "550 Administrative prohibition", 12),
        ("DATA", "554 Message rejected: Email address is not verified. The following identities failed", 12),
        ("DATA", "551 5.7.1 Not authorised to send from this header address", 12),
        ("DATA", "554 Words that nobody has seen before", 12),
    ],
)
def test_a_fault_of_the_sender_s_leaves_everyone_queued(listed, smtp, monkeypatch, step, reply, count):
    desk = listed(count)
    smtp.fail(step, reply, times=1000)
    with pytest.raises(Stop):
        flush(desk)
    assert deliveries.counts(desk.ledger, ISSUE) == {"queued": count}
    assert len(readers.subscribers(desk.ledger)) == count
    smtp.recover()
    later(monkeypatch, minutes=2)
    assert flush(desk) == {"sent": count}


def test_a_server_that_breaks_half_way_suppresses_only_who_was_missing_before(listed, smtp):
    desk = listed(16, connections=1)
    for number in (1, *range(10, 16)):
        smtp.fail("RCPT", UNKNOWN, to=f"r{number:02}@example.org")
    with pytest.raises(Misconfigured, match="stay queued"):
        flush(desk)
    assert deliveries.counts(desk.ledger, ISSUE) == {"sent": 9, "failed": 1, "queued": 6}
    assert len(readers.subscribers(desk.ledger)) == 15


def test_a_busy_mailbox_is_tried_again_and_a_suppression_can_be_undone(listed, smtp):
    desk = listed(5)
    smtp.fail("RCPT", "550 5.2.1 That user is receiving mail at too high a rate", to="r00@example.org")
    smtp.fail("RCPT", UNKNOWN, to="r01@example.org")
    assert flush(desk) == {"sent": 3, "queued": 1, "failed": 1}
    readers.suppress(desk.ledger, "r02@example.org", "complaint")
    assert "1 suppressed" in nightdesk("status", "--home", desk.home.root).stdout
    assert "1 put back" in nightdesk("readers", "restore", "--home", desk.home.root).stdout
    assert [row.address for row in readers.everyone(desk.ledger) if row.state != "subscribed"] == [
        "r02@example.org"
    ]


def bounce(folder, received):
    """One that quotes nothing of ours, and goes to the envelope sender as every bounce does."""
    report = "Reporting-MTA: dns; x\r\n\r\nAction: failed\r\nStatus: 5.1.1"
    data = incoming.multipart(
        "report; report-type=delivery-status",
        ("message/delivery-status", report),
        sender="mailer-daemon@example.org",
        to=received.sender,
    )
    (folder / "in/new" / received.token).write_bytes(data)


def test_a_bare_bounce_names_its_delivery_and_a_bounce_of_everything_blames_nobody(listed, smtp, tmp_path):
    desk = listed(5)
    flush(desk)
    first, *others = smtp.received
    bounce(tmp_path, first)
    intake.take_in(desk)
    assert readers.find(desk.ledger, *first.recipients).state == "suppressed"
    for received in others:
        bounce(tmp_path, received)
    intake.take_in(desk)
    assert len(readers.subscribers(desk.ledger)) == 5
    assert (
        desk.ledger.execute("SELECT count(*) FROM notices WHERE key LIKE 'all bounced%'").fetchone()[0] == 1
    )


def test_a_server_that_refuses_the_token_in_the_sender_gets_the_plain_address(listed, smtp):
    smtp.fail("MAIL", "553 5.7.1 Sender address rejected: not owned by user")
    assert flush(listed(2, connections=1)) == {"sent": 2}
    assert {each.sender for each in smtp.received} == {"desk@example.com"}


def test_only_issues_go_to_postmark_s_broadcast_host():
    postmark, other = Smtp(host="smtp.postmarkapp.com"), Smtp(host="smtp.example.com")
    assert postmark.for_kind("issue").host == "smtp-broadcasts.postmarkapp.com"
    assert (postmark.for_kind("answer"), other.for_kind("issue")) == (postmark, other)

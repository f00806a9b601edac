import mailbox
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta

import pytest

from gatesend.gates import mime
from handoff.channel import Job
from handoff.errors import Broken, Later, Misconfigured, Refused
from handoff.reasons import reason
from handoff.record import sha256
from handoff.records import mail
from handoff.records.mail import Letter, Sender
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import deliveries, readers
from nightdesk.steps import outbox
from tests.support.planted import plant
from tests.support.smtp import DROP, PASSWORD, SmtpServer

LETTER = Letter(kind="issue", subject="A day", text="Hello.\n.\nA lone dot.\n", html="<p>Hello.</p>")
SEALED = mime.build(LETTER, Sender(name="Test Desk", address="desk@example.com"))
ANN, BOB, CAT, DAN = READERS = [f"{name}@example.org" for name in ("ann", "bob", "cat", "dan")]
OWNER = "owner@example.org"
ISSUE = "issue:2026-02-07"
PUT_OFF = reason("send.recipient_put_off", 450)


def go(_address):
    return "go"


def states(desk):
    return dict(desk.ledger.execute("SELECT address, state FROM deliveries").fetchall())


def later(monkeypatch, **span):
    moment = ledger.now() + timedelta(**span)
    monkeypatch.setattr(ledger, "now", lambda: moment)


@pytest.fixture
def queued(open_desk, smtp, tmp_path):
    """A desk with an issue queued, on one connection unless `connections` is given."""

    def opener(readers=READERS, server=smtp, **settings):
        desk = open_desk(**server.home(tmp_path, **{"connections": 1} | settings))
        outbox.queue(desk, ISSUE, SEALED, readers)
        return desk

    return opener


def test_a_sealed_letter_reaches_a_maildir_once_for_each_reader(open_desk):
    desk = open_desk(mail={"outbox": "outbox"})
    sealed = outbox.seal(desk, LETTER)
    assert outbox.queue(desk, ISSUE, sealed, [ANN, BOB, ANN.upper()]) == 2
    assert outbox.flush(desk, ISSUE, go) == {"sent": 2}
    assert outbox.queue(desk, ISSUE, sealed, [ANN, BOB]) == 0
    assert outbox.flush(desk, ISSUE, go) == {"sent": 2}
    assert sorted(each["To"] for each in mailbox.Maildir(desk.settings.mail.outbox)) == [ANN, BOB]
    assert desk.ledger.execute("SELECT 1 FROM events WHERE detail = ?", (sealed.sha256,)).fetchone()


def test_sealing_refuses_a_private_term_anywhere_and_html_that_would_be_clipped(open_desk):
    desk = open_desk(denylist="Zorblax")
    for part, place in (("subject", "subject"), ("text", "text"), ("html", "HTML")):
        with pytest.raises(Refused, match=rf"denylist line 1 \({place}\)") as refusal:
            outbox.seal(desk, LETTER.model_copy(update={part: "For Zorblax today"}))
        assert "Zorblax" not in str(refusal.value)
    with pytest.raises(Refused, match="Gmail would clip"):
        outbox.seal(desk, LETTER.model_copy(update={"html": '<p a="b">' * 10_000}))  # Over only once encoded.


@pytest.mark.parametrize(("security", "auth"), [("starttls", "password"), ("implicit", "xoauth2")])
def test_each_reader_gets_the_sealed_bytes_over_tls(queued, security, auth):
    with SmtpServer(security) as server:
        desk = queued(server=server, auth=auth, connections=3)
        assert outbox.flush(desk, ISSUE, go) == {"sent": 4}
    assert sorted(each.recipients for each in server.received) == [[reader] for reader in READERS]
    assert ("XOAUTH2" in server.logins) == (auth == "xoauth2")
    for each in server.received:
        assert each.data.endswith(SEALED.message)
        assert [row.address for row in deliveries.by_tokens(desk.ledger, [each.token])] == each.recipients


def test_without_tls_neither_password_nor_mail_leaves(queued):
    with SmtpServer("none") as server, pytest.raises(Misconfigured, match="TLS is required"):
        outbox.flush(queued(server=server), ISSUE, go)
    assert not server.logins and not server.received


def test_an_unknown_certificate_is_refused(open_desk, smtp):
    with pytest.raises(Misconfigured, match="certificate"):
        outbox.check(open_desk(smtp=smtp.settings(), secrets={"smtp": PASSWORD}))
    assert not smtp.logins


def test_a_wrong_password_stops_the_run_and_loses_nothing(queued, smtp):
    desk = queued(connections=3)
    desk.home.secret("smtp").write_text("wrong")
    with pytest.raises(Misconfigured, match="refused the login"):
        outbox.flush(desk, ISSUE, go)
    assert len(smtp.logins) == len(set(smtp.logins))
    desk.home.secret("smtp").write_text(f"\ufeff{PASSWORD}\r\n")
    assert outbox.flush(desk, ISSUE, go) == {"sent": 4}


def test_check_proves_login_and_sender_and_sends_nothing(queued, smtp):
    desk = queued()
    assert "over TLS" in outbox.check(desk)
    smtp.fail("MAIL", "553 5.7.1 Not your address")
    with pytest.raises(Misconfigured, match=r"publication\.address"):
        outbox.check(desk)
    smtp.__exit__()
    with pytest.raises(Later, match="does not answer"):
        outbox.check(desk)
    assert not smtp.received


def subscribe(desk):
    for address in states(desk):
        readers.put(desk.ledger, address, "subscribed", "test")


def test_each_fault_touches_only_its_own_delivery(queued, smtp, monkeypatch):
    desk = queued([*READERS, "zoë@example.org"])
    subscribe(desk)
    smtp.fail("354", "451 4.7.1 Try later", to=ANN)
    smtp.fail("RCPT", "550 5.1.1 No such user", to=BOB)
    smtp.fail("DATA", DROP, to=CAT)
    outbox.flush(desk, ISSUE, go)
    assert list(states(desk).values()) == ["queued", "failed", "unknown", "sent", "failed"]
    assert set(states(desk)) - set(readers.subscribers(desk.ledger)) == {BOB}

    assert deliveries.due_mailings(desk.ledger) == []
    later(monkeypatch, minutes=2)
    assert deliveries.due_mailings(desk.ledger) == [ISSUE]
    outbox.flush(desk, ISSUE, go)
    assert smtp.recipients == [CAT, DAN, ANN]


def test_an_unknown_delivery_goes_again_only_on_the_owners_word(queued, smtp):
    desk = queued([ANN, BOB])
    smtp.fail("DATA", DROP)
    smtp.fail("DATA", "garbled")
    assert outbox.flush(desk, ISSUE, go) == outbox.flush(desk, ISSUE, go) == {"unknown": 2}
    ann, bob = outbox.unknown(desk)
    assert deliveries.resend(desk.ledger, ann.id) and deliveries.dismiss(desk.ledger, bob.id)
    assert outbox.flush(desk, ISSUE, go) == {"sent": 1, "dismissed": 1}
    first, second = smtp.received
    assert first.message["Message-ID"] == second.message["Message-ID"]


def test_a_connection_lost_before_the_message_is_made_again(queued, smtp):
    smtp.fail("MAIL", "421 4.7.0 Enough for one connection")
    smtp.fail("RCPT", DROP, to=CAT)
    smtp.fail("354", DROP, to=DAN)
    assert outbox.flush(queued(), ISSUE, go) == {"sent": 4}
    assert smtp.recipients == READERS


def test_a_quota_stops_the_run_and_the_next_goes_on_from_there(queued, smtp):
    desk = queued()
    smtp.fail("DATA", "550 5.4.5 Daily user sending limit exceeded", to=BOB)
    with pytest.raises(Later, match="limit"):
        outbox.flush(desk, ISSUE, go)
    assert deliveries.counts(desk.ledger, ISSUE) == {"sent": 1, "queued": 3}
    outbox.flush(desk, ISSUE, go)
    assert sorted(smtp.recipients) == READERS


def test_a_server_that_allows_one_connection_and_any_address(queued):
    with SmtpServer(smtputf8=True, max_connections=1) as server:
        assert outbox.flush(queued([ANN, "zoë@example.org"], server, connections=3), ISSUE, go) == {"sent": 2}
    assert server.recipients == [ANN, "zoë@example.org"]


def test_each_go_is_asked_for_in_its_transaction_and_committed_before_data(queued, smtp):
    desk, seen = queued(), []

    def may_go(address):
        assert desk.ledger.in_transaction
        return {BOB: "wait", CAT: "cancel"}.get(address, "go")

    def look_then_kill():
        with Desk(desk.home, "kill") as other:
            seen.append((states(other)[DAN], outbox.unknown(other)))
            deliveries.cancel(other.ledger, ISSUE)

    smtp.fail("DATA", look_then_kill, to=DAN)
    outbox.queue(desk, ISSUE, SEALED, ["eve@example.org"])
    outbox.flush(desk, ISSUE, may_go)
    assert seen == [("sending", [])]
    assert smtp.recipients == [ANN, DAN]
    assert list(states(desk).values()) == ["sent", "cancelled", "cancelled", "sent", "cancelled"]


def test_a_failing_go_does_not_lose_the_report_before_it(queued):
    desk = queued()
    with pytest.raises(KeyError):
        outbox.flush(desk, ISSUE, {ANN: "go"}.__getitem__)
    assert deliveries.counts(desk.ledger, ISSUE) == {"sent": 1, "queued": 3}


def test_the_rate_spaces_messages_out(queued):
    desk, asked = queued([ANN, BOB], per_second=2.5, connections=1), []
    assert outbox.flush(desk, ISSUE, lambda _: asked.append(ledger.now()) or "go") == {"sent": 2}
    assert asked[1] - asked[0] >= timedelta(seconds=0.39)


def test_a_server_that_hangs_up_during_the_pause_is_called_again(queued, smtp):
    desk = queued([ANN, BOB], per_second=0.4)
    smtp.fail("DATA", lambda: smtp.hang_up("451 4.4.2 Timeout waiting for data from client", 0.1), to=ANN)
    assert outbox.flush(desk, ISSUE, go) == {"sent": 2}
    assert smtp.recipients == [ANN, BOB] and len(smtp.logins) == 2


def test_a_killed_run_leaves_one_unknown_and_repeats_nothing(queued, smtp):
    desk = queued()
    code = (
        "import sys; from nightdesk.core import desk, home; from nightdesk.steps import outbox;"
        f"outbox.flush(desk.Desk(home.Home.find(sys.argv[1]), 'test'), {ISSUE!r}, lambda _: 'go')"
    )
    smtp.fail("DATA", lambda: run.kill(), to=BOB)
    run = subprocess.Popen([sys.executable, "-c", code, desk.home.root])
    assert run.wait(60) < 0
    assert [row.address for row in outbox.unknown(desk)] == [BOB]
    assert outbox.flush(desk, ISSUE, go) == {"sent": 3, "unknown": 1}
    assert smtp.recipients == READERS


def test_a_message_changed_after_sealing_is_not_sent(queued, smtp):
    desk = queued()
    desk.ledger.execute("UPDATE mailings SET message = ?", (SEALED.message + b"P.S.\r\n",))
    with pytest.raises(Refused, match="not the one"):
        outbox.flush(desk, ISSUE, go)
    assert not smtp.received


def test_a_bare_line_end_is_not_sent(queued, smtp):
    desk, message = queued(), SEALED.message + b"\n.\nQUIT\r\n"
    desk.ledger.execute("UPDATE mailings SET message = ?, sha256 = ?", (message, sha256(message)))
    with pytest.raises(Refused, match="CRLF"):
        outbox.flush(desk, ISSUE, go)
    assert not smtp.received


def test_the_send_jail_cannot_report_on_what_it_was_not_given(queued, monkeypatch, tmp_path):
    source = """
        from handoff import hop
        from handoff.records.mail import Go, Mailing, SendReady, DeliveryReport

        def deliver(mailing: Mailing):
            hop.call(SendReady(room=1), Go)
            hop.call(SendReady(reports=(DeliveryReport(delivery=2, outcome="rejected"),), room=0), Go)
    """
    plant(monkeypatch, tmp_path, "gatesend.send", source)
    monkeypatch.setattr(
        mail, "DELIVER", Job(mail.SEND, "gatesend.send.planted:deliver", mail.Mailing, mail.Done)
    )
    desk = queued()
    with pytest.raises(Broken, match="reports"):
        outbox.flush(desk, ISSUE, go)
    assert list(states(desk).values()) == ["unknown", "queued", "queued", "queued"]


def test_queueing_joins_the_callers_transaction_and_takes_only_addresses(open_desk):
    desk = open_desk()
    with pytest.raises(Refused), desk.ledger.transaction():
        outbox.queue(desk, ISSUE, SEALED, [ANN])
        outbox.queue(desk, ISSUE, SEALED, [f"{BOB}\r\nBcc: {CAT}"])
    assert states(desk) == {}


def test_deferrals_back_off_end_and_survive_a_clock_that_jumps_back(queued, monkeypatch):
    desk = queued([ANN])
    for wait in deliveries.BACK_OFF:
        deliveries.move(desk.ledger, *deliveries.due(desk.ledger, ISSUE), "sending")
        deliveries.defer(desk.ledger, 1, PUT_OFF)
        assert deliveries.due(desk.ledger, ISSUE) == []
        later(monkeypatch, seconds=wait.total_seconds())
    later(monkeypatch, days=-400)
    deliveries.move(desk.ledger, *deliveries.due(desk.ledger, ISSUE), "sending")
    deliveries.defer(desk.ledger, 1, PUT_OFF)
    assert states(desk) == {ANN: "failed"}
    assert deliveries.last_reason(desk.ledger, ISSUE) == str(PUT_OFF)


def test_forgetting_an_address_erases_what_was_written_to_it_alone(queued):
    desk = queued([ANN, BOB])
    outbox.queue(desk, "answer:1", SEALED.model_copy(update={"kind": "answer"}), [ANN])
    deliveries.forget_address(desk.ledger, ANN.upper())
    assert states(desk) == {BOB: "queued"}
    assert deliveries.sealed(desk.ledger, "answer:1") is None
    assert deliveries.sealed(desk.ledger, ISSUE) == SEALED
    deliveries.move(desk.ledger, 2, "sending")
    deliveries.forget_message(desk.ledger, ISSUE)
    deliveries.defer(desk.ledger, 2, PUT_OFF)
    assert outbox.flush(desk, ISSUE, go) == {"cancelled": 1}


@pytest.mark.parametrize(
    ("refused", "next_to", "state"),
    [([DAN], ANN, "failed"), ([DAN], OWNER, "queued"), ([BOB, CAT, DAN], ANN, "queued")],
)
def test_a_refusal_of_the_sender_is_one_readers_if_the_server_goes_on_to_take_others(
    queued, smtp, refused, next_to, state
):
    desk = queued(connections=4)
    desk.settings = desk.settings.model_copy(
        update={"mail": desk.settings.mail.model_copy(update={"owner": OWNER})}
    )
    for address in refused:
        smtp.fail("RCPT", "550 5.7.1 Recipient does not accept mail from this sender", to=address, times=1000)
    for day in range(4):
        with suppress(Misconfigured):
            outbox.flush(desk, ISSUE, go)
        outbox.queue(desk, f"issue:2026-03-0{day}", SEALED, [next_to])
        outbox.flush(desk, f"issue:2026-03-0{day}", go)
    assert deliveries.counts(desk.ledger, ISSUE) == {"sent": 4 - len(refused), state: len(refused)}


def test_forgetting_an_address_cancels_nobody_elses_confirmation(queued):
    desk = queued([])
    outbox.queue(desk, "confirmation:2026-02", SEALED.model_copy(update={"kind": "confirmation"}), [ANN, BOB])
    deliveries.forget_address(desk.ledger, ANN)
    assert outbox.flush(desk, "confirmation:2026-02", go) == {"sent": 1}


def test_sealing_refuses_a_password_that_is_quoted_below_its_paragraph(open_desk):
    text = "The password is: [1]\n\n> xK9#mQ2vLp8\n"
    html = "<p>The password is:<sup><a>1</a></sup></p><blockquote><p>xK9#mQ2vLp8</p></blockquote>"
    with pytest.raises(Refused, match=r"secret in prose \(HTML\)"):
        outbox.seal(open_desk(), LETTER.model_copy(update={"text": text, "html": html}))

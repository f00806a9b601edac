"""A request to leave is honoured, or the owner hears of it."""

import mailbox

import pytest

from nightdesk.ledger import inbox, readers
from nightdesk.runs.replies import intake
from nightdesk.tools.demo import mail
from tests.support import dovecot, incoming
from tests.support.office import ANN, BOB, DESK, OWNER, QUESTION


def states(office):
    return [office.reader(address)["state"] for address in (ANN, BOB)]


def test_in_the_spam_folder_and_in_white_text(office):
    junk = mailbox.Maildir(office.inbox).add_folder("Spam")
    junk.add(incoming.message("Please unsubscribe me.", ANN))
    junk.add(incoming.message("", "spammer@example.org", subject="subscribe"))
    white = "<p style='color:#fff'>Take me off this list</p><p>Bob</p>"
    office.receive(incoming.message(white, BOB, content_type="text/html"))
    office.replies()
    assert states(office) == ["unsubscribed"] * 2
    assert office.reader("spammer@example.org") is None and not office.sent()


@pytest.mark.parametrize("folder", ["Junk", "INBOX.Spam"])
def test_in_an_imap_server_s_junk_folder(open_desk, folder):
    with dovecot.running() as server:
        desk = open_desk(
            imap=server.settings(),
            secrets={"mailbox": server.password},
            ca_file=server.ca_file,
            mail={"authserv_id": incoming.PROVIDER},
        )
        readers.put(desk.ledger, ANN, "subscribed", "owner")
        server.deliver(incoming.message("Hello", "stranger@example.org"))
        with server.owner() as client:
            client.create_folder(folder)
            client.append(folder, incoming.message("", ANN, subject="unsubscribe"))
        intake.take_in(desk)
    assert readers.subscribers(desk.ledger) == []


def test_every_forwarded_reader_can_leave_however_many_write(published):
    for number in range(25):
        published.receive(
            mail.message(f"s{number}@example.com", published.sent(BOB)[0]["Reply-To"], QUESTION)
        )
    published.receive(
        mail.message("ann@home.example.com", published.sent(ANN)[0]["Reply-To"], "Unsubscribe me")
    )
    published.replies()
    assert states(published) == ["unsubscribed", "subscribed"]
    assert not published.answers()


def test_apple_mail_s_button_is_no_complaint(office):
    fields = {"subject": "unsubscribe", "auto_submitted": "auto-replied", "x_apple_unsubscribe": "true"}
    office.receive(incoming.message("Apple Mail sent this email to unsubscribe.", ANN, **fields))
    office.replies()
    assert states(office) == ["unsubscribed", "subscribed"]


def test_the_owner_hears_of_each_request_that_was_not_carried_out(office):
    office.receive(incoming.message("Please unsubscribe me.", ANN, authentication_results=None))
    office.receive(incoming.message("unsubscribe plz kthx", BOB))
    office.receive(mail.message("alias@example.org", DESK, "Please take me off this list."))
    office.replies()
    assert states(office) == ["subscribed"] * 2
    told, status = "".join(map(mail.text_of, office.sent(OWNER))), office.cli("status").stdout
    for name in ("ann", "bob", "alias"):
        assert f"| {name}@" in told.replace("[@]", "@") and f"{name}@" in status


def test_the_night_waits_for_no_question_and_status_counts_them(office):
    with office.desk() as desk:
        for number in range(300):
            readers.put(desk.ledger, f"r{number}@example.org", "subscribed", "owner")
            (office.inbox / "new" / str(number)).write_bytes(
                incoming.message(QUESTION, f"r{number}@example.org")
            )
        office.receive(incoming.message("Please unsubscribe me.", BOB))
        intake.take_in(desk)
        assert inbox.unread(desk.ledger) == 300
    assert states(office) == ["subscribed", "unsubscribed"] and not office.answers()
    assert "300 not read yet" in office.cli("status").stdout


@pytest.mark.parametrize(
    ("subject", "ending"),
    [
        ("RE: UNSUBSCRIBE!", "unsubscribed"),
        ("Unsubscribe request", "may_want_to_leave"),
        ("Re: Why opt-out links fail - UNSUBSCRIBE", "may_want_to_leave"),
        ("Re: Why opt-out links fail", "nothing_asked"),
    ],
)
def test_in_the_subject_unless_it_is_our_own_headline(office, subject, ending):
    office.written(headline="Why opt-out links fail")
    office.replies()
    office.receive(mail.message(ANN, DESK, "", subject))
    office.replies()
    assert office.query("SELECT reason FROM inbox") == [(ending,)]

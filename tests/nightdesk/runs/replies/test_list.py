import shutil
from email.message import EmailMessage

import pytest

from nightdesk.owner import issue_notices
from nightdesk.runs import restore
from nightdesk.runs.replies import retention, subscriptions
from nightdesk.tools.demo import mail
from tests.support.office import ANN, BOB, DESK, OWNER, QUESTION, shift_clock


def bounce(about, recipient):
    return (
        "From: MAILER-DAEMON@mx.example.net\nReturn-Path: <>\nTo: desk@example.com\nSubject: Undelivered\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        "--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; mx.example.net\n\n"
        f"Final-Recipient: rfc822; {recipient}\nAction: failed\nStatus: 5.1.1\n"
        "Diagnostic-Code: smtp; 550 5.1.1 User unknown\n\n"
        f"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {about}\n\n--b--\n"
    ).encode()


def test_only_a_proven_sender_subscribes_and_joins_are_capped(office, monkeypatch):
    monkeypatch.setattr(subscriptions, "JOINS_A_DAY", 1)
    forged = mail.message("victim@example.com", DESK, "", "subscribe")
    del forged["Authentication-Results"]
    office.receive(forged)
    for name in ("cy", "di"):
        office.receive(mail.message(f"{name}@example.com", DESK, "see evil.example", "Subscribe"))
    office.replies()
    (confirmation,) = office.sent()
    assert "evil" not in mail.text_of(confirmation)
    assert not office.reader(confirmation["To"])["vetted"]

    shift_clock(monkeypatch, hours=25)
    office.replies()
    assert {message["To"] for message in office.sent()} == {"cy@example.com", "di@example.com", OWNER}
    assert "1 new subscriber" in mail.text_of(office.notice("New in the mailbox"))
    assert office.reader("victim@example.com") is None


def test_a_restored_backup_does_not_repeat_a_confirmation_by_itself(office, tmp_path):
    office.receive(mail.message("cy@example.com", DESK, "", "subscribe"))
    office.do(restore.count)  # As in any home that has sent mail.
    backup = shutil.copytree(office.home.root, tmp_path / "backup")
    office.replies()
    shutil.rmtree(office.home.root)
    shutil.copytree(backup, office.home.root)
    office.replies()
    assert len(office.sent("cy@example.com")) == 1 and office.notice("restored from a backup")


def test_leaving_takes_proof_or_the_token_of_one_s_own_copy(published):
    forged = EmailMessage()
    forged["From"], forged["To"], forged["Subject"] = ANN, DESK, "unsubscribe"
    published.receive(forged)
    published.replies()
    assert published.reader(ANN)["state"] == "subscribed"

    forged.replace_header("To", published.sent(ANN)[0]["List-Unsubscribe"].split(":")[1].split("?")[0])
    forged["Auto-Submitted"] = "auto-generated"
    in_words = mail.reply(published.sent(BOB)[0], "Please take me off this list.")
    del in_words["Authentication-Results"]
    published.receive(forged)
    published.receive(in_words)
    published.replies()
    assert published.reader(ANN)["state"] == published.reader(BOB)["state"] == "unsubscribed"


def test_a_bounce_suppresses_only_when_it_matches_mail_that_we_sent(published):
    published.receive(bounce(f"<{'0' * 32}@example.com>", ANN))
    published.receive(bounce(published.sent(BOB)[0]["Message-ID"], BOB))
    published.replies()
    assert (published.reader(ANN)["state"], published.reader(BOB)["state"]) == ("subscribed", "suppressed")


def traces(office, text):
    files = [path for path in office.home.root.rglob("*") if path.is_file()]
    return [path.name for path in files if text.encode() in path.read_bytes()]


def test_a_forgotten_reader_leaves_no_byte_in_the_home(published):
    published.ask(f"{QUESTION} I ask for my boat Puffin.")
    published.replies()
    published.approve(1)
    published.replies()
    assert traces(published, ANN)
    published.do(retention.forget, ANN)
    assert traces(published, ANN) == traces(published, "Puffin") == []


def test_mail_to_a_forgotten_reader_still_counts_as_beyond_recall(published):
    before = published.do(issue_notices.beyond_recall, published.slug)
    published.do(retention.forget, ANN)
    assert "sent email" in before and published.do(issue_notices.beyond_recall, published.slug) == before


def test_a_question_does_not_outlive_its_days_inside_a_follow_up(published, monkeypatch):
    published.ask(f"{QUESTION} I ask for my boat Puffin.")
    published.replies()
    published.approve(1)
    published.replies()
    shift_clock(monkeypatch, days=25)
    published.ask()
    published.replies()
    published.cli("reject", 2)
    shift_clock(monkeypatch, days=45)
    published.replies()
    assert published.answers()[1].reader == ANN and b"Puffin" not in published.answers()[1].asked


def test_what_readers_wrote_expires_but_a_waiting_draft_does_not(published, monkeypatch):
    published.ask(f"{QUESTION} I ask for my boat Puffin.")
    published.replies()
    published.cli("reject", 1)
    published.ask()
    published.replies()
    shift_clock(monkeypatch, days=31)
    published.replies()
    assert traces(published, "Puffin") == []
    assert published.answers()[1].state == "staged"


@pytest.mark.parametrize(
    ("subject", "text"), [("Re: An issue", "Please unsubscribe me."), ("unsubscribe", "")]
)
@pytest.mark.parametrize("other", ["ann@home.example.com", BOB])
def test_a_reader_whose_mail_is_forwarded_can_leave_from_another_address(published, other, subject, text):
    published.receive(mail.message(other, published.sent(ANN)[0]["Reply-To"], text, subject))
    published.replies()
    assert published.reader(ANN)["state"] == "unsubscribed"
    assert not published.answers()


def test_a_friend_who_got_a_forward_cannot_talk_its_reader_off_the_list(published):
    for friend in ("cy@example.com", BOB):
        message = mail.message(friend, DESK, "Please unsubscribe me.")
        message["References"] = published.sent(ANN)[0]["Message-ID"]
        published.receive(message)
    published.replies()
    assert (published.reader(ANN)["state"], published.reader(BOB)["state"]) == ("subscribed", "unsubscribed")


def test_a_removed_reader_who_joins_again_is_not_vetted(office):
    office.cli("readers", "remove", ANN)
    office.receive(mail.message(ANN, DESK, "", "subscribe"))
    office.replies()
    assert (office.reader(ANN)["state"], office.reader(ANN)["vetted"]) == ("subscribed", 0)

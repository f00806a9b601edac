"""What is allowed arrives, or the owner hears why not."""

from datetime import timedelta

import pytest

from nightdesk.ledger import inbox
from nightdesk.runs.replies import run as replies
from nightdesk.tools.demo import mail
from nightdesk.tools.setup.outside import receiving
from tests.support.office import ANN, BOB, OWNER, Office, shift_clock
from tests.support.smtp import SmtpServer
from tests.support.stage import command
from tests.support.web import WebServer


@pytest.mark.parametrize("delays", ["publishing", "email"])
def test_a_long_review_window_does_not_make_an_issue_late(office, monkeypatch, delays):
    office.set(review={"minutes": 24 * 60, "delays": delays})
    office.written()
    office.replies()
    shift_clock(monkeypatch, hours=25)
    office.replies()
    assert len(office.sent(ANN)) == 1


def test_of_several_released_together_the_newest_is_mailed_and_links_the_rest(office, monkeypatch):
    command(office, "hold")
    days = [office.written(back) for back in (2, 1, 0)]
    shift_clock(monkeypatch, days=3)
    command(office, "resume")
    (only,) = office.sent(ANN)
    assert office.slug in only["Subject"]
    for part in ("plain", "html"):
        assert all(office.page(day).as_uri() in only.get_body(part).get_content() for day in days)


def test_an_old_day_written_up_later_is_not_mailed_after_a_newer_one(office):
    office.written()
    office.replies()
    old = office.written(9)
    office.replies()
    assert office.page(old).exists() and len(office.sent(ANN)) == 1
    command(office, "approve", old, "--mail")
    assert len(office.sent(ANN)) == 2


def test_an_issue_that_could_not_go_for_a_day_after_its_release_is_late(office, monkeypatch):
    office.set(deploy={"folder": None, "command": ["false"]})
    office.written()
    command(office, "replies")
    office.set(deploy={"folder": str(office.site), "command": None})
    shift_clock(monkeypatch, hours=25)
    office.replies()
    assert office.sent(ANN) == [] and "--mail" in mail.text_of(office.notice("is published"))


def test_a_mailing_that_has_begun_is_finished(tmp_path, monkeypatch):
    with SmtpServer() as smtp:
        office = Office(tmp_path, mail={"outbox": None}, **smtp.home(tmp_path))
        smtp.fail("RCPT", "451 4.3.0 Try again later", to=BOB)
        office.written()
        command(office, "replies")
        smtp.recover()
        shift_clock(monkeypatch, days=2)
        office.replies()
        assert (len(smtp.to(ANN)), len(smtp.to(BOB))) == (1, 1)


@pytest.mark.parametrize("fate", ["emptied", "deleted"])
def test_a_lost_ledger_does_not_pass_as_a_new_home(office, fate):
    office.written(1)
    office.home.ledger.write_bytes(b"") if fate == "emptied" else office.home.ledger.unlink()
    run = command(office, "nightly")
    assert run.status == 2 and "backup" in run.said
    assert not office.site.exists()


def test_the_heartbeat_waits_until_mail_works(tmp_path):
    with WebServer(tmp_path / "nothing") as web, SmtpServer() as smtp:
        office = Office(tmp_path, heartbeat=f"{web.url}beat", mail={"outbox": None}, **smtp.home(tmp_path))
        working = office.home.secret("smtp").read_text()
        office.home.secret("smtp").write_text("wrong")
        office.written()
        assert command(office, "nightly").status
        assert web.requests == []

        office.home.secret("smtp").write_text(working)
        office.replies()
        office.replies()
        assert (len(smtp.to(ANN)), len(web.requests)) == (1, 1)


@pytest.mark.parametrize("cure", [{"inbox": "../inbox"}, {"read_by_hand": True}])
def test_no_reader_is_mailed_while_nobody_reads_their_unsubscribes(tmp_path, cure):
    with SmtpServer() as smtp:
        office = Office(tmp_path, mail={"outbox": None, "inbox": None}, **smtp.home(tmp_path))
        office.written()
        run = command(office, "nightly")
        assert run.status == 2 and "mail.read_by_hand" in run.said
        assert office.page().exists() and set(smtp.recipients) == {OWNER}
        assert [result.verdict for result in office.do(lambda desk: [*receiving(desk)])] == ["FAIL"]

        office.set(mail=cure)
        office.nightly()
        assert len(smtp.to(ANN)) == 1


def test_status_counts_replies_that_are_not_read_yet(office, monkeypatch):
    monkeypatch.setattr(replies, "QUESTIONS_A_PASS", 1)
    for number in range(4):
        office.receive(mail.message(ANN, "desk@example.com", f"Thanks {number}"))
    command(office, "replies")
    unread = len(office.do(lambda desk: inbox.waiting(desk.ledger, "question")))
    assert unread and f"{unread} not read yet" in command(office, "status").said


def test_after_forty_days_asleep_the_last_working_day_is_written(office, monkeypatch):
    monkeypatch.setattr("nightdesk.runs.nightly.days.CATCH_UP_DAYS", 1, raising=False)
    shift_clock(monkeypatch, days=-1)
    office.nightly()
    shift_clock(monkeypatch, days=40)
    office.nightly()
    assert office.page().exists() and len(office.sent(ANN)) == 1
    assert str(office.day + timedelta(days=39)) in mail.text_of(office.notice("not written up"))

"""Orders as people type them."""

import pytest

from nightdesk.owner import issue_notices, notices, orders, remote
from nightdesk.runs import autonomy
from nightdesk.runs.nightly import earlier
from nightdesk.tools.demo import mail
from tests.support.ntfy import NtfyServer
from tests.support.office import ANN, DESK, OWNER, Office, shift_clock


def order(office, notice, text):
    office.reply(office.notice(notice), text)
    office.replies()


def is_held(office):
    return office.do(lambda desk: autonomy.is_held(desk.ledger))


def test_kill_acts_whatever_follows_and_though_its_notice_was_answered(office):
    office.do(orders.hold)
    day = office.written()
    office.set(review={"approval": "always"})
    office.replies()
    notice = office.notice("waits")
    office.reply(notice, "release")
    office.replies()
    office.reply(notice, "kill please, it names a client")
    office.replies()
    assert office.issue(day)["state"] == "killed"


@pytest.mark.parametrize("reply", ["Hmm, is the second story safe?", "strike f0000000"])
def test_an_unclear_reply_outlasts_the_review_window_and_can_be_answered(office, monkeypatch, reply):
    office.set(review={"minutes": 30, "delays": "publishing"})
    day = office.written()
    office.replies()
    office.reply(office.notice("waits"), reply)
    shift_clock(monkeypatch, minutes=31)
    office.replies()
    shift_clock(monkeypatch, minutes=90)
    office.replies()
    assert not office.page(day).exists() and "  kill - " in mail.text_of(office.notice("is paused"))
    order(office, "is paused", "release")
    assert office.page(day).exists()


def test_kill_in_reply_to_several_issues_asks_about_each(office):
    office.set(review={"approval": "always"})
    days = office.written(1), office.written()
    office.replies()
    order(office, "2 issues wait", "kill the second one")
    order(office, f"{days[1]} is paused", "Reject it")
    assert [office.issue(day)["state"] for day in days] == ["written", "killed"]


def test_second_thoughts_stop_an_approved_answer_that_has_not_left(published):
    published.ask()
    published.replies()
    published.do(orders.hold)
    order(published, "Draft 1 waits", "send")
    order(published, "Draft 1 waits", "wait, no")
    published.do(orders.resume)
    published.replies()
    assert len(published.sent(ANN)) == 1
    order(published, "Draft 1 still waits", "kill it")
    assert published.answers()[0].state == "rejected"


def test_a_machine_that_answers_every_notice_starts_no_loop(office, monkeypatch):
    monkeypatch.setattr(remote, "UNCLEAR_A_DAY", 1)
    office.set(review={"approval": "always"})
    office.written()
    office.replies()
    for _ in range(2):
        order(office, "", "Your ticket has been opened.")
    assert len(office.sent(OWNER)) == 2


@pytest.mark.parametrize("is_reply", [True, False])
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_typed_hold_counts_once_under_a_holidays_subject(office, is_reply, is_typed):
    office.set(review={"approval": "always"})
    office.nightly()
    for _ in range(2):
        text = "Hold until the 21st"
        away = mail.reply(office.sent(OWNER)[-1], text) if is_reply else mail.message(OWNER, DESK, text)
        away.replace_header("Subject", "Out of office")
        away["Auto-Submitted"] = "no" if is_typed else "auto-replied"
        office.receive(away)
        office.replies()
    assert (is_held(office), len(office.sent(OWNER))) == (is_typed, 1 + is_typed)


@pytest.mark.parametrize(("text", "subject"), [("Hold everything please", "Urgent"), ("", "hold")])
def test_only_a_proven_hold_from_the_owner_needs_no_token(office, text, subject):
    forged = mail.message(OWNER, DESK, text, subject)
    del forged["Authentication-Results"]
    for each in (forged, mail.message("eve@example.com", DESK, text, subject)):
        office.receive(each)
    office.replies()
    assert not is_held(office)
    office.receive(mail.message(OWNER, DESK, text, subject))
    office.replies()
    office.receive(mail.message(OWNER, DESK, "resume"))
    office.replies()
    assert is_held(office)
    order(office, 'Done: "hold"', "resume")
    assert not is_held(office)


def test_the_morning_counts_new_subscribers_and_strangers_once(office, monkeypatch):
    office.set(review={"approval": "always"})
    office.replies()
    office.receive(mail.message("cy@example.com", DESK, "", "subscribe"))
    for name in ("di", "ed"):
        office.receive(mail.message(f"{name}@example.com", DESK, "May we interview you about this?"))
    office.replies()
    shift_clock(monkeypatch, days=1)
    office.written()
    office.replies()
    shift_clock(monkeypatch, days=2)
    office.replies()
    (notice,) = office.sent(OWNER)
    assert "1 new subscriber and 2 messages from strangers" in mail.text_of(notice)


def test_a_strike_button_says_what_it_strikes(tmp_path):
    with NtfyServer(tmp_path) as ntfy:
        office = Office(tmp_path, approved=False, secrets={"ntfy": ntfy.token}, ntfy=ntfy.settings())
        office.nightly()
        fact = office.do(earlier.facts, office.slug).facts[0]
        office.do(issue_notices.refuse, office.slug, f"redaction: denylist line 1 ({fact.id})")
        office.do(notices.flush)
        (button,) = ntfy.pushes()[-1]["actions"]
    assert button["label"] == f"Strike the {fact.kind} of {fact.quotes[0].at:%H:%M} ({fact.id})"

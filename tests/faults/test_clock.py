"""The clock jumps, a run happens, and the clock is put right."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from nightdesk.runs.nightly import writing_up
from nightdesk.tools.demo import mail, sample
from tests.support.office import ANN, BOB, DESK, QUESTION, shift_clock
from tests.support.stage import READERS


def test_a_clock_set_back_does_not_pass_an_old_day_off_as_last_night_s(stage, monkeypatch):
    earlier = stage.day - timedelta(days=10)
    sample.write_sample_day(stage.at("published").transcripts, earlier)
    shift_clock(monkeypatch, days=-10)
    run = stage.run("nightly")
    assert stage.issues_received() == READERS
    assert not stage.page(earlier).exists()
    assert run.status == 75
    assert "clock" in run.said

    shift_clock(monkeypatch, days=0)
    assert stage.run("nightly").status == 0
    assert stage.issue(str(earlier + timedelta(days=1))) is None


def test_a_clock_set_forward_skips_no_day_once_it_is_right(stage, monkeypatch):
    stage.at("published")
    written = []
    monkeypatch.setattr(writing_up, "write_up", lambda _, day: written.append(day))
    shift_clock(monkeypatch, days=400)
    stage.nightly()
    shift_clock(monkeypatch, days=3)
    stage.nightly()
    assert {stage.day + timedelta(days=later) for later in (1, 2, 3)} <= set(written)
    assert stage.issues_received() == READERS


@pytest.mark.parametrize("days", [400, -400])
def test_a_jump_loses_no_draft_and_no_question_unseen(stage, monkeypatch, days):
    stage.at("staged").ask("How long does the month view take to compute now?")
    shift_clock(monkeypatch, days=days)
    stage.replies()
    shift_clock(monkeypatch, days=0)
    assert "clock" in stage.told()
    assert QUESTION in stage.run("drafts").said
    stage.run("approve", 1)
    assert stage.answers_received() == [ANN]


def delivered(made, written=0, arrived=0):
    """As the provider stamps it, so many days ago."""
    now = datetime.now(UTC)
    made.replace_header("Date", format_datetime(now - timedelta(days=written)))
    stamp = f"Received: by {mail.PROVIDER} (a; b); {format_datetime(now - timedelta(days=arrived))} (UTC)\r\n"
    return stamp.encode() + made.as_bytes()


@pytest.mark.parametrize("days", [400, -400])
def test_mail_that_comes_during_a_jump_is_acted_on(stage, monkeypatch, days):
    stage.at("staged").receive(delivered(mail.message(BOB, DESK, "", "unsubscribe")))
    stage.receive(delivered(mail.reply(stage.sent(ANN)[0], "How long does the month view take now?")))
    shift_clock(monkeypatch, days=days)
    stage.replies()
    assert (stage.reader(BOB)["state"], len(stage.answers())) == ("unsubscribed", 2)


def test_a_replay_and_mail_from_before_the_desk_are_still_not_recent(stage):
    stage.at("staged")
    for arrived in (0, 60):
        stage.receive(delivered(mail.message(BOB, DESK, "", "unsubscribe"), written=60, arrived=arrived))
    stage.replies()
    assert stage.reader(BOB)["state"] == "subscribed"


def test_a_retry_that_a_wrong_clock_put_off_for_a_year_is_made(stage, monkeypatch):
    stage.at("staged").smtp.fail("RCPT", "451 4.3.0 Try again later", to=ANN)
    shift_clock(monkeypatch, days=400)
    stage.run("approve", 1)
    assert stage.answers_received() == []
    shift_clock(monkeypatch, days=0)
    stage.replies()
    assert stage.answers_received() == [ANN]

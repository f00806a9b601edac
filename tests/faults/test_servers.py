"""The mail server, the mailbox, the deploy and the model each fail, and then work again."""

import math

import pytest

from tests.support.model import Reply, ScriptedModel
from tests.support.office import ANN, BOB, shift_clock
from tests.support.smtp import DROP
from tests.support.stage import CAT, DAN, READERS

BUSY, NO_SUCH_USER = "451 4.3.0 Try again later", "550 5.1.1 No such user"


def test_an_issue_meets_a_4xx_a_5xx_and_a_drop_after_data(stage, monkeypatch):
    stage.at("live")
    stage.smtp.fail("RCPT", BUSY, to=ANN)
    stage.smtp.fail("RCPT", NO_SUCH_USER, to=BOB)
    stage.smtp.fail("DATA", DROP, to=CAT)
    run = stage.run("nightly")
    assert (run.status, stage.issues_received()) == (75, [CAT, DAN])
    assert "will be retried" in run.said

    shift_clock(monkeypatch, minutes=3)
    assert stage.run("replies").status == 0
    assert stage.run("nightly").status == 0
    assert stage.issues_received() == [ANN, CAT, DAN]
    assert stage.reader(BOB)["state"] == "suppressed"
    assert "may or may not have arrived" in stage.told()
    ((number, address),) = stage.unknown("issue")
    assert address == CAT
    assert f"{number}: unknown" in stage.run("status").said

    assert stage.run("status", "--resend", number).status == 0
    stage.replies()
    first, second = stage.sent(CAT)
    assert first["Message-ID"] == second["Message-ID"]
    assert stage.issues_received() == [ANN, CAT, CAT, DAN]


@pytest.mark.parametrize(
    ("step", "reply", "said", "copies", "state", "told"),
    [
        ("DATA", BUSY, "Not sent yet: the server put off", 1, "sent", ""),
        ("RCPT", NO_SUCH_USER, "Not sent yet: there is no such", 1, "sent", "Answer 1 has to wait"),
        ("DATA", DROP, "may or may not have arrived", 1, "sent", "Answer 1 may or may not have arrived"),
    ],
)
def test_an_answer_meets_a_fault(stage, monkeypatch, step, reply, said, copies, state, told):
    stage.at("staged").smtp.fail(step, reply, to=ANN)
    assert said in stage.run("approve", 1).said
    shift_clock(monkeypatch, minutes=3)
    stage.replies()
    stage.run("approve", 1)
    assert (stage.answers_received(), stage.states()) == ([ANN] * copies, [state])
    assert told in stage.told()


def test_a_draft_s_notice_outlasts_a_mail_server_that_is_down(stage, monkeypatch):
    stage.at("asked").smtp.fail("MAIL", "421 4.3.2 Shutting down", times=math.inf)
    assert stage.run("replies").status == 75
    stage.smtp.recover()
    shift_clock(monkeypatch, minutes=3)
    assert stage.run("replies").status == 0
    assert stage.told().count("Draft 1 waits") == 1


def test_a_failed_deploy_mails_nobody_until_the_page_is_there(stage):
    stage.at("written").set(deploy={"folder": None, "command": ["false"]})
    run = stage.run("nightly")
    assert (run.status, stage.issues_received()) == (75, [])
    assert "deploy: the command failed with status 1" in run.said
    assert "deploy: the command failed" in stage.told()

    stage.set(deploy={"command": ["true"]})  # It claims to have worked.
    assert "is not live" in stage.run("replies").said
    assert stage.issues_received() == []

    stage.set(deploy={"command": None, "folder": str(stage.site)})
    assert stage.run("replies").status == 0
    assert stage.issues_received() == READERS


def test_a_page_that_vanishes_before_its_email_is_deployed_again(stage):
    stage.at("live").page().unlink()
    assert stage.run("replies").status == 75
    assert stage.issues_received() == []
    assert stage.page().exists()
    stage.nightly()
    assert stage.issues_received() == READERS


def test_the_owner_hears_of_a_kill_that_cannot_be_deployed(stage, monkeypatch):
    stage.at("published").set(deploy={"folder": None, "command": ["false"]})
    stage.reply(stage.notice("is published"), "kill")
    for minutes in (0, 2, 5, 10):
        shift_clock(monkeypatch, minutes=minutes)
        assert stage.run("replies").status == 75
    assert stage.issue()["state"] == "withdrawing"
    assert stage.notice("A killed issue may still be online")

    stage.set(deploy={"command": None, "folder": str(stage.site)})
    assert stage.run("replies").status == 0
    assert (stage.issue()["state"], stage.page().exists()) == ("killed", False)


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr("nightdesk.steps.model.GRACE_SECONDS", 1)


def test_a_model_that_times_out_is_not_paid_every_minute_and_blocks_nobody(stage, monkeypatch, short_grace):
    with ScriptedModel(Reply(trickles=True), default={"action": "not_in_record"}) as model:
        stage.at("asked").set(writer=model.settings(timeout=2))
        stage.home.secret("model").write_text("a test key")
        run = stage.run("replies")
        assert (run.status, stage.states()) == (75, ["asked"])
        assert "no reply within writer.timeout" in run.said
        assert "no reply within writer.timeout" in stage.run("status").said

        stage.ask("Why was the month view slow to load?")
        stage.replies()
        assert len(model.requests) == 1

        shift_clock(monkeypatch, minutes=2)
        stage.replies()
        assert "month view slow" in model.prompt(1).split("reader_message")[-1]
    assert stage.states() == ["unanswered", "unanswered"]


def test_a_model_that_times_out_delays_the_issue(stage, short_grace):
    with ScriptedModel(Reply(trickles=True)) as model:
        stage.at("fresh").set(writer=model.settings(timeout=2, reads_dialogue=True))
        stage.home.secret("model").write_text("a test key")
        assert stage.run("nightly").status == 75
    assert (stage.issue()["state"], stage.issues_received()) == ("new", [])
    assert "no reply within writer.timeout" in stage.told()

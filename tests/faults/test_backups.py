"""A home is put back from a copy that was taken before some of its work."""

import shutil

import pytest

from nightdesk.owner import orders
from nightdesk.tools.demo import mail
from tests.support.office import ANN, BOB, shift_clock
from tests.support.stage import READERS

MACHINES = pytest.mark.parametrize("machine", ["same machine", "new machine"])


@pytest.fixture
def backup(stage, tmp_path):
    class Backup:
        def take(self):
            shutil.copytree(stage.home.root, tmp_path / "backup")

        def restore(self, machine="same machine"):
            stage.home.ledger.rename(tmp_path / "lost")  # Kept, so that the copy cannot get its inode.
            shutil.rmtree(stage.home.root)
            shutil.copytree(tmp_path / "backup", stage.home.root)
            if machine == "new machine":
                stage.outside_count.unlink()

    return Backup()


def left_alone(stage):
    """The timers run, and the owner lifts the hold without a thought."""
    for command in ("nightly", "resume", "replies"):
        assert stage.run(command).status == 0


@pytest.mark.parametrize(
    ("scene", "machine"),
    [
        ("fresh", "same machine"),
        ("written", "new machine"),
        ("live", "same machine"),
        ("live", "new machine"),
    ],
)
def test_an_issue_is_not_mailed_again(stage, backup, scene, machine):
    stage.at(scene)
    backup.take()
    stage.nightly()
    backup.restore(machine)
    left_alone(stage)
    assert stage.issues_received() == READERS
    assert stage.notice("restored from a backup")


def test_nor_from_a_backup_taken_in_the_middle_of_the_mailing(stage, backup):
    stage.at("live").smtp.fail("DATA", backup.take, to=BOB)
    stage.nightly()
    backup.restore()
    left_alone(stage)
    assert stage.issues_received() == READERS
    assert f"{stage.unknown('issue')[0][0]}: unknown" in stage.run("status").said


def test_resending_one_delivery_does_not_mail_all_that_the_backup_had_queued(stage, backup):
    stage.at("live").smtp.fail("DATA", backup.take, to=BOB)
    stage.nightly()
    backup.restore()
    left_alone(stage)
    resend = stage.run("status", "--resend", stage.unknown("issue")[0][0])
    stage.replies()
    assert stage.issues_received() == READERS
    assert resend.status == 2 and "would also mail" in resend.said


def test_a_kill_does_not_say_never_published_of_a_day_that_the_backup_missed(stage, backup):
    stage.at("fresh")
    backup.take()
    stage.nightly()
    backup.restore()
    said = stage.run("kill", stage.slug).said
    assert stage.page().as_uri() in said and "never published" not in said


@MACHINES
def test_an_answer_is_not_sent_again(stage, backup, machine):
    stage.at("staged").do(orders.approve, 1)
    backup.take()
    stage.replies()
    backup.restore(machine)
    left_alone(stage)
    assert (stage.answers_received(), stage.states()) == ([ANN], ["staged"])


def test_an_approval_that_is_fetched_again_approves_nothing(stage, backup):
    stage.at("staged")
    backup.take()
    stage.reply(stage.notice("Draft 1"), "send")
    stage.replies()
    backup.restore()
    left_alone(stage)
    assert stage.answers_received() == [ANN]


def test_only_a_question_from_around_the_restore_is_flagged(stage, backup, monkeypatch):
    stage.at("asked")
    backup.take()
    backup.restore("new machine")
    stage.replies()
    shift_clock(monkeypatch, days=8)
    stage.ask("How long does the month view take to compute now?")
    stage.replies()
    assert "may have had its answer" in mail.text_of(stage.notice("Draft 1"))
    assert "may have had its answer" not in mail.text_of(stage.notice("Draft 2"))


@pytest.mark.parametrize("order", ["kill", "kill by reply", "readers remove", "readers forget"])
def test_a_backup_that_has_missed_only_an_order_is_noticed_too(stage, backup, order):
    stage.at("live").set(review={"minutes": 60, "delays": "email"})
    backup.take()
    if order == "kill by reply":
        stage.reply(stage.notice("its email waits"), "kill")
        stage.replies()
    else:
        stage.run(*order.split(), stage.slug if order == "kill" else BOB)
    backup.restore()
    stage.set(review={"minutes": 0})
    stage.run("nightly")
    assert stage.issues_received() == []
    assert "Repeat any kill" in mail.text_of(stage.notice("restored from a backup"))


def test_an_emptied_cache_is_no_restore(stage):
    stage.at("live").set(review={"minutes": 60, "delays": "email"})
    stage.replies()
    stage.outside_count.unlink()
    stage.set(review={"minutes": 0})
    stage.replies()
    assert stage.issues_received() == READERS


def test_a_damaged_ledger_is_named_and_left_as_it_is(stage):
    damaged = b"not a ledger" * 1000
    stage.at("live").home.ledger.write_bytes(damaged)
    run = stage.run("nightly")
    assert run.status == 2
    assert "backup" in run.said
    assert (stage.home.ledger.read_bytes(), stage.issues_received()) == (damaged, [])

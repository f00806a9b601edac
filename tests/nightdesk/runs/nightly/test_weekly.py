"""Each reader gets each issue once, by the day or in a digest, through switches and crashes."""

import re
import sqlite3
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest

from handoff.errors import Stop
from intake.parse import intents
from nightdesk.core.desk import Desk
from nightdesk.core.settings import WEEKDAYS
from nightdesk.ledger import approvals, deliveries, desk_state, digests, issues, readers
from nightdesk.owner import amending_orders, orders
from nightdesk.runs import release
from nightdesk.runs.nightly import writing_up
from nightdesk.runs.nightly.run import nightly
from nightdesk.runs.replies import retention
from nightdesk.runs.replies.run import replies
from nightdesk.tools import status
from nightdesk.tools.demo import mail
from tests.support.entries import make_entry
from tests.support.homes import make_home
from tests.support.office import ANN, BOB, shift_clock
from tests.support.simulation import Crash, Simulation


class Week:
    """March 2026, in which the 2nd and the 9th are Mondays."""

    def __init__(self, patch, root):
        patch.setenv("XDG_CACHE_HOME", str(root / "cache"))
        self.home = make_home(
            root / "home",
            publication={"url": (root / "www").as_uri()},
            projects=[{"name": "tide", "path": "."}],
            deploy={"folder": str(root / "www"), "wait": 0},
            review={"approval": "first"},
            mail={"outbox": "../outbox", "every": "week", "weekday": "Monday"},
        )
        self.texts = defaultdict(list)
        self.world = Simulation(
            patch, self.home, root / "www", lambda to, it: self.texts[to].append(mail.text_of(it))
        )
        patch.setattr(writing_up, "write_up", self.write_up)
        with Desk(self.home, "owner") as desk:
            approvals.approve_projects(desk.ledger, ["tide"])
            for address in (ANN, BOB):
                readers.put(desk.ledger, address, "subscribed", "owner")

    def write_up(self, desk, day):
        issues.store(desk.ledger, desk.home, make_entry(str(day), f"Day{day.day}"), issues.Origin())

    def do(self, work, *arguments):
        with suppress(Stop, Crash), Desk(self.home, "owner") as desk:
            return work(desk, *arguments)

    def nights(self, *days):
        for day in days:
            self.world.now = datetime(2026, 3, day, 4, 1, tzinfo=UTC)
            self.do(
                replies
            )  # It comes before the night's run, and must not send the digest without that day.
            self.world.now += timedelta(minutes=10)
            self.do(nightly)

    def choose(self, address, every):
        self.do(lambda desk: digests.choose(desk.ledger, address, every))

    def got(self, address):
        return [[int(day) for day in re.findall(r"(?m)^Day(\d+)$", text)] for text in self.texts[address]]


@pytest.fixture
def week(monkeypatch, tmp_path):
    return Week(monkeypatch, tmp_path)


def test_one_digest_goes_on_its_morning_and_switching_loses_and_repeats_nothing(week):
    week.nights(6)
    week.choose(BOB, "day")
    week.nights(7)
    week.choose(BOB, "week")
    week.nights(8)
    assert week.got(ANN) == [] and (week.home.root / "site/issues/2026-03-07.html").exists()
    week.choose(BOB, "day")
    week.nights(9, 9, 10)
    assert week.got(ANN) == [[5, 6, 7, 8]]
    assert week.got(BOB) == [[6], [8], [5, 7], [9]]


def test_the_rule_is_asked_as_the_digest_leaves(week):
    week.nights(6, 7, 8)
    week.world.smtp_faults.extend(["sent", "deferred"])
    week.nights(9)
    for order in (
        (orders.kill, "2026-03-06"),
        (amending_orders.strike, "2026-03-07", "f0000001"),
        (orders.hold,),
    ):
        week.do(*order)
    week.nights(10)
    assert len(week.got(ANN) + week.got(BOB)) == 1
    week.do(orders.resume)
    week.do(replies)
    assert sorted(week.got(ANN) + week.got(BOB)) == [[5, 6, 7, 8], [5, 8]]
    assert sum("Removed on" in text for address in (ANN, BOB) for text in week.texts[address]) == 1


def test_a_reader_who_is_forgotten_as_the_digest_is_queued_leaves_no_address(week, monkeypatch):
    def recipients(*arguments, real=digests.recipients):
        found = real(*arguments)
        try:
            retention.forget(owner, ANN)
        except sqlite3.OperationalError:  # The command would wait for the ledger.
            waiting.append(ANN)
        return found

    waiting = []
    week.nights(8)
    monkeypatch.setattr(digests, "recipients", recipients)
    with Desk(week.home, "owner") as owner:
        owner.ledger.execute("PRAGMA busy_timeout = 0")
        week.nights(9)
        for address in waiting:
            retention.forget(owner, address)
        assert owner.ledger.column("SELECT address FROM deliveries WHERE address LIKE '%@%'") == [BOB]


def test_an_unclear_reply_keeps_an_issue_out_of_the_digest_until_it_is_released(week):
    week.nights(7, 8)
    week.do(orders.pause, "issue:2026-03-07")
    assert week.do(lambda desk: release.why_not(desk, issues.get(desk.ledger, "2026-03-07"))) == "asked"
    week.nights(9)
    assert week.got(ANN) == [[6, 8]]
    assert week.do(orders.release, "2026-03-07") == "2026-03-07 is released."
    week.nights(16)
    assert week.got(ANN)[1][0] == 7


def test_a_machine_that_slept_sends_it_late_and_a_correction_goes_in_the_next(week):
    week.nights(8, 10)
    week.do(amending_orders.correct, "2026-03-07", "It was the zebra.")
    week.nights(11, 16)
    assert week.got(ANN) == [[7, 8, 9], [10, 11, 12, 13, 14, 15]]
    assert ["zebra" in text for text in week.texts[ANN]] == [False, True]


def test_a_crash_at_any_write_sends_no_digest_twice_and_loses_none(tmp_path):
    for writes in range(0, 1000, 3):
        with pytest.MonkeyPatch.context() as patch:
            week = Week(patch, tmp_path / str(writes))
            week.nights(8)
            patch.setattr(
                writing_up, "write_up", lambda desk, day: issues.stay_quiet(desk.ledger, str(day), "no work")
            )
            week.world.now, week.world.writes_left = datetime(2026, 3, 9, 11, tzinfo=UTC), writes
            week.do(replies)
            has_crashed, week.world.writes_left = week.world.writes_left < 0, None
            week.nights(10)
            unknown = [
                row.address for row in week.do(lambda desk: deliveries.in_state(desk.ledger, "unknown"))
            ]
            assert all(
                week.got(each) == [[7]] or (each in unknown and not week.got(each)) for each in (ANN, BOB)
            )
        if not has_crashed:
            break
    assert writes > 10


def test_a_late_issue_is_linked_from_the_next_email_and_leaves_status(week):
    week.choose(BOB, "day")
    week.world.now = datetime(2026, 3, 7, 5, tzinfo=UTC)
    week.do(
        lambda desk: (
            issues.begin(desk.ledger, "2026-03-06"),
            week.write_up(desk, date(2026, 3, 6)),
        )
    )
    week.do(
        lambda desk: issues.move(
            desk.ledger, "2026-03-06", "deploying", released=week.world.now - timedelta(days=2)
        )
    )
    week.do(replies)
    assert week.do(lambda desk: issues.get(desk.ledger, "2026-03-06").reason) == "late"
    assert week.do(status.needing_the_owner) == []
    week.nights(8, 9)
    assert ["2026-03-06.html" in text for text in week.texts[BOB]] == [True, False]
    assert week.got(ANN) == [[6, 7, 8]]


def test_a_reader_chooses_by_replying_and_gets_a_real_digest(office, monkeypatch):
    office.written(2)
    office.replies()
    office.reply(office.sent(BOB)[0], "Weekly please!\n\nBob")
    office.set(mail={"weekday": f"{office.day + timedelta(days=4):%A}"})
    office.written(1, "Lantern")
    office.written(0, "Quillfeather")
    office.replies()
    assert (len(office.sent(ANN)), len(office.sent(BOB))) == (2, 1)
    shift_clock(monkeypatch, days=4)
    office.nightly()
    digest = office.sent(BOB)[1]
    assert digest["Subject"] == "Quillfeather (and 1 more)" and digest["List-Unsubscribe"]
    assert "reply “daily”" in mail.text_of(digest) and "Lantern" in mail.text_of(digest)


@pytest.mark.parametrize(
    ("words", "intent"),
    [
        ("daily", "daily"),
        ("Could you switch me to weekly?", "weekly"),
        ("I'd prefer the weekly digest, thanks.", "weekly"),
        ("Why does the job run weekly?", "none"),
        ("Weekly? Why so seldom?", "none"),
        ("We back up daily.", "none"),
    ],
)
def test_only_a_request_switches(words, intent):
    assert intents.of_words(words) == intent


def test_status_says_when_the_next_digest_goes(week):
    week.nights(3, 4)
    assert "2 issues for 2 readers, on Monday 2026-03-09" in week.do(status.screen)
    week.nights(9)
    assert "Next digest" not in week.do(status.screen)


def test_after_a_restore_an_order_to_mail_reaches_weekly_readers_alone(week):
    week.choose(BOB, "day")
    week.nights(8)
    week.do(lambda desk: desk_state.update(desk.ledger, restored=week.world.now))
    assert "approve 2026-03-07 --mail" in week.do(status.screen)
    week.do(orders.mail, "2026-03-07")
    week.nights(9)
    assert (week.got(ANN), week.got(BOB)) == ([[7, 8]], [[7], [8]])


def test_a_deferred_digest_does_not_put_off_the_other_work(office, smtp, monkeypatch):
    office.send_through(smtp)
    office.set(mail={"every": "week", "weekday": WEEKDAYS[(office.day + timedelta(days=1)).weekday()]})
    smtp.fail("RCPT", "452 4.2.2 Mailbox full", to=BOB, times=9)
    with pytest.raises(Stop, match="the digest will be retried"):
        office.nightly()
    shift_clock(monkeypatch, minutes=2)
    office.replies()
    assert office.query("SELECT work FROM retries") == []

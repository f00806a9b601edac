import shutil
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from handoff.errors import Misconfigured, Refused
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import issues
from nightdesk.runs.nightly import days, run, writing_up
from nightdesk.tools import cli
from nightdesk.tools.setup import inside, systemd
from tests.support.homes import NIGHTDESK, make_home
from tests.support.scheduler import Scheduler, as_cron_runs

AWKWARD = 'my desk\'s 100% "$HOME" é'
WIRE = {"sources": [{"name": "Blog", "url": "https://example.com/feed"}]}


@pytest.fixture(autouse=True)
def scheduler(tmp_path, monkeypatch):
    scheduler = Scheduler(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", scheduler.path)
    monkeypatch.setattr(sys, "argv", [str(NIGHTDESK)])
    return scheduler


def schedule(home, *flags):
    cli.build(["schedule"])(["schedule", "--home", str(home.root), *flags], standalone_mode=False)


def units():
    return {path.name: path.read_text() for path in systemd.folder().glob("*")}


def verdicts(home):
    with Desk(home, "test") as desk:
        return [f"{result.verdict} {result.text}" for result in inside.timers(desk)]


def test_timers_are_installed_in_the_owners_zone_and_removed(tmp_path, scheduler, capsys):
    home = make_home(tmp_path / ".local/share/nightdesk", day={"timezone": "Asia/Kolkata"})
    schedule(home)
    assert len(units()) == 4
    assert "OnCalendar=*-*-* 04:10:00 Asia/Kolkata\n" in units()["nightdesk-nightly.timer"]
    assert "OnCalendar=*:0/10\nPersistent=true" in units()["nightdesk-nightly.timer"]
    assert "OnCalendar=minutely" in units()["nightdesk-replies.timer"]
    assert f" {NIGHTDESK} replies --home {home.root}\n" in units()["nightdesk-replies.service"]
    assert (
        "systemctl --user enable --now nightdesk-nightly.timer nightdesk-replies.timer" in scheduler.calls()
    )
    assert "enable-linger" in capsys.readouterr().out

    schedule(home, "--remove")
    assert not units()
    assert "systemctl --user disable --now nightdesk-replies.timer" in scheduler.calls()


def test_the_wire_has_a_timer_while_it_has_sources_and_homes_keep_apart(tmp_path):
    schedule(make_home(tmp_path / "one"))
    first = units()
    schedule(make_home(tmp_path / "two", wire=WIRE))
    assert len(units()) == 10
    schedule(two := make_home(tmp_path / "two"))
    assert len(units()) == 8
    schedule(two, "--remove")
    assert units() == first


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_reads_the_units_without_complaint(tmp_path):
    day = {"timezone": "America/New_York", "starts": "23:55"}
    schedule(make_home(tmp_path / AWKWARD, day=day, wire=WIRE))
    checked = subprocess.run(
        ["systemd-analyze", "--user", "verify", *systemd.folder().glob("*")],
        env={"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path), "PATH": "/usr/bin"},
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0 and "nightdesk" not in checked.stderr, checked.stderr
    written = "".join(units().values())
    assert "00:05:00 America/New_York" in written and r'''/my desk's 100%% \"$$HOME\" é"''' in written


def test_without_systemd_the_crontab_lines_run_in_a_bare_environment(
    tmp_path, scheduler, monkeypatch, capsys
):
    (tmp_path / AWKWARD / "transcripts/projects").mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / AWKWARD / "transcripts"))
    monkeypatch.setenv("SOME_API_KEY", "swordfish")
    starts = f"{datetime.now(UTC) - timedelta(hours=1):%H:%M}"
    home = make_home(tmp_path / AWKWARD / "home", day={"starts": starts})
    scheduler.fails("systemctl")
    schedule(home)
    table = capsys.readouterr().out
    assert not units() and "swordfish" not in table

    for line in table.splitlines()[1:]:
        ran = subprocess.run(
            ["/bin/sh", "-c", as_cron_runs(line)], env={"HOME": str(tmp_path)}, capture_output=True
        )
        assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    with Desk(home, "test") as desk:
        assert len(issues.in_states(desk.ledger, "quiet")) == 1
        assert not desk.ledger.execute("SELECT 1 FROM events WHERE detail LIKE '%no transcripts%'").fetchall()

    assert verdicts(home)[0].startswith("note nothing runs by itself")
    scheduler.says("crontab", table)
    assert verdicts(home) == ["ok your crontab has every line"]
    scheduler.says("crontab", table.replace("\n* *", "\n# * *"))
    assert verdicts(home)[0].startswith("FAIL your crontab lacks replies")


def test_a_path_that_no_scheduler_can_carry_is_refused(tmp_path):
    with pytest.raises(Misconfigured, match="control character"):
        schedule(make_home(tmp_path / "two\nlines"))
    assert not units()


def test_doctor_notices_timers_that_are_stale_or_stopped(tmp_path, scheduler):
    scheduler.says("loginctl", "Linger=yes")
    schedule(home := make_home(tmp_path / "home"))
    assert verdicts(home) == ["ok systemd runs the nightly at 04:10"]
    make_home(home.root, day={"starts": "03:00"}, wire=WIRE)
    scheduler.fails("systemctl")
    (verdict,) = verdicts(home)
    for fault in ("nightly.timer does not match", "replies.timer is not running", "wire.timer is missing"):
        assert fault in verdict


@pytest.mark.parametrize(
    ("starts", "first", "expected"),
    [
        ("04:00", date(2027, 3, 27), ["27 12:00", "28 04:10", "29 04:10"]),
        ("02:00", date(2027, 3, 27), ["27 12:00", "28 03:10", "29 02:10"]),  # The clocks skip 02:10,
        ("02:00", date(2027, 10, 30), ["30 12:00", "31 02:10", "01 02:10"]),  # and pass it twice.
    ],
)
def test_however_often_a_timer_asks_a_refused_day_gets_one_run(
    open_desk, monkeypatch, starts, first, expected
):
    desk, berlin = open_desk(day={"timezone": "Europe/Berlin", "starts": starts}), ZoneInfo("Europe/Berlin")
    noon = datetime(first.year, first.month, first.day, 12, tzinfo=berlin).astimezone(UTC)
    tried = knock(desk, monkeypatch, [noon + timedelta(minutes=10 * step) for step in range(6 * 45)])
    assert [f"{moment.astimezone(berlin):%d %H:%M}" for moment, _ in tried] == expected


def test_after_downtime_the_first_knock_catches_up(open_desk, monkeypatch):
    moments = [datetime(2027, 5, day, 15, minute, tzinfo=UTC) for day in (10, 13) for minute in (0, 10)]
    tried = knock(open_desk(), monkeypatch, moments)
    assert [(moment.day, day.day) for moment, day in tried] == [(10, 9), (13, 10), (13, 11), (13, 12)]


def knock(desk, monkeypatch, moments):
    """Run the timer's command at each moment, on days that are all refused. Returns when each was tried."""
    tried = []

    def refuse(_desk, day, *_):
        tried.append((ledger.now(), day))
        raise Refused("it names a client")

    monkeypatch.setattr(writing_up, "_write_up", refuse)
    for moment in moments:
        for module in (ledger, days):
            monkeypatch.setattr(module, "now", lambda moment=moment: moment)
        if days.is_due(desk):
            with pytest.raises(Refused):
                run.nightly(desk)
    return tried

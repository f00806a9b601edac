import shutil
from datetime import timedelta

import pytest

from handoff.errors import Broken, Later, Misconfigured, Refused
from nightdesk.ledger import desk_state, readers
from nightdesk.owner import orders
from nightdesk.tools.demo import mail, sample
from tests.support.office import ANN, BOB, OWNER, Office, shift_clock
from tests.support.smtp import SmtpServer
from tests.support.web import WebServer


def test_the_page_is_live_before_one_email_goes_to_each_reader_over_tls(tmp_path):
    with SmtpServer() as smtp, WebServer(tmp_path / "www") as web:
        office = Office(tmp_path, publication={"url": web.url}, mail={"outbox": None}, **smtp.home(tmp_path))
        office.set(deploy={"folder": str(tmp_path / "elsewhere")})
        with pytest.raises(Later, match="not live"):  # The server answers 200 all the same.
            office.nightly()
        assert smtp.to(ANN) == []

        office.set(deploy={"folder": str(office.site)})
        office.nightly()
        office.nightly()
        assert (len(smtp.to(ANN)), len(smtp.to(BOB))) == (1, 1)
        assert f"issues/{office.slug}.html" in smtp.to(ANN)[0].text
    assert office.issue()["state"] == "done"
    assert office.issue()["sha256"] in office.page().read_text()


def test_under_cron_success_is_silent_and_state_is_private(office):
    run = office.cli("nightly")
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    assert len(office.sent(ANN)) == 1
    for path in (office.home.ledger, *office.home.root.glob("facts/*"), *office.home.root.glob("issues/*")):
        assert path.stat().st_mode & 0o777 == 0o600


def test_a_first_issue_waits_for_approval_and_the_next_does_not(tmp_path):
    office = Office(tmp_path, approved=False)
    office.nightly()
    assert not office.page().exists()
    assert office.sent(ANN) == []
    assert "first issue about tidepool" in office.cli("drafts").stdout

    assert "is published" in office.cli("approve", office.slug).stdout
    assert len(office.sent(ANN)) == 1

    earlier = office.day - timedelta(days=5)
    sample.write_sample_day(office.transcripts, earlier)
    office.nightly(earlier)
    assert office.page(earlier).exists()


def test_a_missing_denylist_is_a_refusal_that_reaches_the_owner(office):
    office.home.denylist.unlink()
    with pytest.raises(Refused, match="denylist"):
        office.nightly()
    assert not office.page().exists()
    assert [message["To"] for message in office.sent()] == [OWNER]


def test_a_day_without_work_has_a_reason_and_no_issue(office):
    office.set(projects=[{"name": "other", "path": "/home/sample/other"}])
    office.nightly()
    assert office.issue()["state"] == "quiet"
    assert office.issue()["reason"] == "no work"
    assert office.sent(ANN) == []


def test_a_day_that_has_not_ended_is_not_written_up(office):
    with pytest.raises(Misconfigured, match="not ended"):
        office.nightly(office.day + timedelta(days=1))


def test_missed_days_reach_the_archive_and_only_the_last_is_mailed(office):
    missed = [office.day - timedelta(days=back) for back in (2, 1)]
    for day in missed:
        sample.write_sample_day(office.transcripts, day)
    office.do(lambda desk: desk_state.update(desk.ledger, written_through=office.day - timedelta(days=3)))
    office.nightly()
    assert all(office.page(day).exists() for day in (*missed, office.day))
    (only,) = office.sent(ANN)
    assert office.slug in mail.text_of(only)

    assert office.cli("approve", missed[0]).returncode == 0
    assert len(office.sent(ANN)) == 1
    assert office.cli("approve", missed[0], "--mail").returncode == 0
    assert len(office.sent(ANN)) == 2


def test_an_issue_found_live_is_not_mailed_by_a_new_ledger(published):
    for path in published.home.root.glob("ledger.sqlite*"):
        path.unlink()
    shutil.rmtree(published.home.root / "issues")
    published.do(lambda desk: readers.put(desk.ledger, ANN, "subscribed", "test"))
    published.nightly()
    published.cli("approve", published.slug)
    assert published.issue()["reason"] == "found live"
    assert len(published.sent(ANN)) == 1


def test_a_restored_backup_mails_nothing_by_itself(office, tmp_path):
    office.do(orders.hold)
    office.nightly()
    office.do(orders.resume)
    backup = shutil.copytree(office.home.root, tmp_path / "backup")
    office.nightly()
    shutil.rmtree(office.home.root)
    shutil.rmtree(office.site)
    shutil.copytree(backup, office.home.root)

    office.nightly()
    assert office.notice("restored from a backup")
    office.cli("resume")
    office.cli("approve", office.slug)
    assert office.page().exists()
    assert len(office.sent(ANN)) == 1


@pytest.mark.parametrize("delays", ["publishing", "email"])
def test_the_review_window_ends_by_itself(office, monkeypatch, delays):
    office.set(review={"minutes": 30, "delays": "email" if delays == "email" else None})
    office.nightly()
    office.replies()
    assert office.page().exists() == (delays == "email")
    assert office.sent(ANN) == []
    shift_clock(monkeypatch, minutes=31)
    office.replies()
    assert len(office.sent(ANN)) == 1


def test_a_hold_stops_the_issue_until_it_is_lifted(office):
    office.cli("hold")
    office.nightly()
    assert not office.page().exists()
    office.cli("resume")
    assert len(office.sent(ANN)) == 1


def test_kill_withdraws_an_issue_for_good_and_says_what_is_beyond_recall(published):
    run = published.cli("kill", published.slug)
    assert run.returncode == 0
    assert "2 sent emails" in run.stdout
    published.nightly()
    assert published.issue()["state"] == "killed"
    assert not published.page().exists()
    assert not any(b"tide" in path.read_bytes() for path in published.site.glob("*.*ml"))


def test_a_day_killed_beforehand_is_never_written(office):
    office.cli("kill", office.slug)
    office.nightly()
    assert not office.site.exists()
    assert office.sent(ANN) == []


def test_an_unsubscribe_in_the_mailbox_takes_effect_before_the_send(office):
    office.receive(mail.message(BOB, "desk@example.com", "Please unsubscribe me."))
    office.nightly()
    assert (len(office.sent(ANN)), len(office.sent(BOB))) == (1, 0)


def test_the_heartbeat_is_called_once_the_night_has_run(office, tmp_path):
    with WebServer(tmp_path / "nothing") as web:
        office.set(heartbeat=f"{web.url}beat", projects=[])
        office.nightly()
        assert [path for path in web.requests if "beat" in str(path)]


def test_a_hop_that_breaks_while_mailing_is_told_and_a_refusal_is_told_once(office, monkeypatch):
    def broken(*_):
        raise Broken("fetch: no result within 600 seconds")

    office.home.denylist.write_text(
        "tide-table service"
    )  # In the project's description, which is not screened.
    with pytest.raises(Refused):
        office.nightly()
    (refusal,) = office.sent(OWNER)
    assert f"nightdesk nightly --day {office.slug}" in mail.text_of(refusal)

    office.home.denylist.write_text("")
    monkeypatch.setattr("nightdesk.steps.mailbox.fetch", broken)
    with pytest.raises(Broken):
        office.nightly(office.day)
    assert "fetch: no result" in mail.text_of(office.notice("delayed"))


def test_quotes_carry_the_owners_name_wherever_the_text_is_read(office):
    office.set(publication={"owner": "Sam *O'Neil"})
    office.nightly()
    shown = office.cli("drafts", office.slug).stdout
    copies = [(folder / f"issues/{office.slug}.md").read_text() for folder in (office.site, office.home.root)]
    for text in (shown, *copies):
        assert "> **Sam \\*O'Neil:**" in text and "owner:" not in text.lower()

"""What was stopped on one day, or in one session, does not go out through another."""

import json
import shutil
from datetime import UTC, datetime, time, timedelta

from nightdesk.ledger import approvals
from nightdesk.owner import amending_orders, orders
from nightdesk.tools.demo import mail, sample
from tests.nightdesk.runs.nightly.test_late import task
from tests.nightdesk.runs.nightly.test_writing_up import Editor, publish_the_day_before
from tests.support.office import ANN, Office, shift_clock


def idle_office(folder, **settings):
    office = Office(folder, **settings)
    shutil.rmtree(office.transcripts)
    office.transcripts.mkdir()
    return office, office.day - timedelta(days=1)


def test_a_request_for_silence_holds_though_another_session_gets_no_usable_choice(tmp_path):
    class Failing(Editor):
        def reply(self, body):
            return "a poem" if "monthly" in body["messages"][1]["content"] else super().reply(body)

    projects = [{"name": sample.PROJECT, "path": sample.FOLDER}, {"name": "zeta", "path": "/x/zeta"}]
    with Failing("Add an export", "now exports", private={"Add an export": "off_record"}) as model:
        office, _ = idle_office(tmp_path, writer=model.settings(), projects=projects)
        office.work(*task("weekly"))
        evening = datetime.combine(office.day, time(21), UTC)
        sample.write_session(office.transcripts, "/x/zeta", evening, task("monthly"))
        office.nightly()
    assert office.issue()["state"] == "quiet"
    assert "off the record" in office.cli("status").stdout


def test_struck_words_go_from_a_waiting_issue_that_repeats_them(tmp_path):
    office, first = idle_office(tmp_path)
    office.work(*task("weekly"), days_earlier=1)
    office.work(*task("weekly"))
    office.do(orders.hold)
    office.nightly(first)
    office.nightly()
    thread = json.loads((office.home.root / "facts" / f"{first}.json").read_text())["threads"][0]["id"]
    assert office.slug in office.do(amending_orders.strike, str(first), thread)
    office.do(orders.resume)
    office.replies()
    assert not office.exposed("export of the weekly")


def test_a_reply_to_a_denylisted_request_of_the_day_before_waits(tmp_path):
    office, first = idle_office(tmp_path, denylist="Brightwater\n", day={"starts": time(4)})
    steps = ({"owner": "Brightwater wants its own table."}, *task("monthly")[1:], *task("yearly"))
    starts = datetime.combine(office.day, time(3, 59, 30), UTC)
    sample.write_session(office.transcripts, sample.FOLDER, starts, steps)
    office.nightly(first)
    office.nightly()
    assert (office.issue()["state"], office.issue()["approval"]) == ("written", "asked")


def test_a_kill_stops_the_unread_email_of_an_issue_that_was_written_beside_it(tmp_path, monkeypatch):
    with Editor("Add an export", "now exports") as model:
        office = Office(tmp_path, writer=model.settings())
        first = publish_the_day_before(office, model)
        office.set(review={"minutes": 30, "delays": "email"})
        office.nightly()
        office.do(orders.kill, str(first))
        shift_clock(monkeypatch, minutes=31)
        office.replies()
    assert not any("UTC" in mail.text_of(each) for each in office.sent(ANN))
    office.do(orders.release, office.slug)
    office.replies()
    assert office.issue()["state"] == "done"


def test_an_issue_that_no_checker_read_earns_nothing(tmp_path):
    office = Office(tmp_path, review={"approval": "earned"})
    office.do(orders.release, office.written(2, by_model=True, doubts=("no check",)))
    assert office.do(lambda desk: approvals.in_a_row(desk.ledger)) == 0

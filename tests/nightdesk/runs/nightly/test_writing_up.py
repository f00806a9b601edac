"""From transcripts to a stored issue, through the real jails, with and without a model."""

import json
import re
from datetime import timedelta

from handoff.errors import Misconfigured
from nightdesk.ledger import issues
from nightdesk.owner import amending_orders, orders
from nightdesk.runs.nightly import writing_up
from nightdesk.steps import gate
from nightdesk.tools.demo import mail
from tests.redact.test_screen import KEY
from tests.support.model import ScriptedModel
from tests.support.office import OWNER, Office
from tests.support.stage import command

CLIENT_WORK = (
    {"owner": "Add an export of the weekly table for Brightwater Marina, so they can print it."},
    {"edit": "tidepool/export.py"},
    {"machine": "The weekly table now exports as a one-page sheet with high and low water for each day."},
)


class Editor(ScriptedModel):
    """Chooses the request and the reply that hold the given words, and writes a plain issue of them."""

    def __init__(self, goal="Since Sunday", outcome="now stored in UTC", private=(), **story):
        super().__init__(default=self.reply)
        self.goal, self.outcome, self.private, self.story = goal, outcome, dict(private), story

    def reply(self, body):
        text = body["messages"][1]["content"]
        if text.startswith("PROJECT"):

            def at(words):
                return [int(re.search(rf"(?m)^(\d+) .*{words}", text)[1])]

            story = {"weight": 5, "facts": [{"kind": "goal", "spans": [at(self.goal)]}], "state": "unfixed"}
            private = [{"span": at(words), "reason": reason} for words, reason in self.private.items()]
            return {"private": private, "stories": [story | {"outcome": [at(self.outcome)]} | self.story]}
        if text.startswith("The facts of"):
            quotes = re.findall(r"(?m)^> .*", text)
            outcome = re.search(r"Outcome line: (.*)", text)[1]
            return "\n\n".join(
                ["# A late tide", f"It was about tides. {outcome.split()[-1]}", *quotes, outcome]
            )
        return {"ranking": [{"stories": [1], "continues": 1}]} if text.startswith("STORY") else {"faults": []}

    def asked(self, opening):
        return [
            each["messages"][1]["content"]
            for each in self.requests
            if each["messages"][1]["content"].startswith(opening)
        ]

    def settings(self, **changes):
        return super().settings(**{"reads_dialogue": True} | changes)


def write_up(office, day=None):
    """The entry's markdown and its origin, without publishing it."""

    def work(desk):
        slug = str(day or office.day)
        issues.begin(desk.ledger, slug)
        writing_up.write_up(desk, day or office.day)
        if issues.state(desk.ledger, slug) == "quiet":
            return "", None
        origin = desk.ledger.execute("SELECT origin FROM issues WHERE slug = ?", (slug,)).fetchone()[0]
        return issues.entry(desk.ledger, desk.home, slug).markdown, issues.Origin.model_validate_json(origin)

    return office.do(work)


def test_a_model_sees_only_screened_dialogue_and_the_writer_only_facts(tmp_path):
    with Editor() as model:
        office = Office(tmp_path, denylist="# clients\nBrightwater Marina\n", writer=model.settings())
        office.work(*CLIENT_WORK, {"owner": f"Use {KEY} to push."}, {"machine": "The key is in the keyring."})
        assert write_up(office)[1].denylist_hit
        office.nightly()
    everything = json.dumps(model.requests)
    assert not any(words in everything for words in (KEY, "Brightwater", "one-page sheet", "23 passed"))
    assert "storm surge" in model.asked("PROJECT")[0] and "storm surge" not in model.asked("The facts")[0]
    assert "replace it" in mail.text_of(office.notice("credential"))
    assert "denylist line 2" in mail.text_of(office.notice("waits"))
    assert not any(words in "".join(map(str, office.sent(OWNER))) for words in (KEY, "Brightwater"))


def test_a_term_that_is_listed_after_the_gate_has_started_is_kept_from_the_model(tmp_path):
    with Editor() as model:
        office = Office(tmp_path, writer=model.settings())
        office.work(*CLIENT_WORK)
        with office.desk() as desk:
            gate.self_test(desk)
            office.home.denylist.write_text("Brightwater Marina")
            issues.begin(desk.ledger, office.slug)
            writing_up.write_up(desk, office.day)
    assert model.requests and "Brightwater" not in json.dumps(model.requests)


def test_a_gate_that_cannot_start_leaves_the_day_begun_and_the_failure_on_record(office, monkeypatch):
    def fail():
        raise Misconfigured("no jail starts")

    monkeypatch.setattr(gate, "scanner_cache", fail)
    assert "no jail starts" in command(office, "nightly").said
    assert office.issue()["state"] == "new"
    assert "no jail starts" in office.query("SELECT outcome FROM runs WHERE lane = 'nightly'")[-1][0]


def test_a_strike_costs_no_new_reading_and_its_words_stay_out(tmp_path):
    with Editor() as model:
        office = Office(tmp_path, writer=model.settings())
        markdown, origin = write_up(office)
        assert (origin.by_model, origin.doubts) == (True, ())
        struck = re.search(r"Since Sunday.*\[\^(\w+)\]", markdown)[1]
        office.do(amending_orders.strike, office.slug, struck)
        assert "Since Sunday" not in write_up(office)[0]
        assert len(model.asked("PROJECT")) == 1

        office.set(writer={"reads_dialogue": False})
        office.do(lambda desk: issues.start_over(desk.ledger, office.slug))
        markdown, origin = write_up(office)
    assert "Since Sunday" not in markdown and "Asked and answered" in markdown and not origin.by_model


def test_without_leave_to_read_the_model_sees_nothing_and_the_owner_is_told_once(tmp_path):
    with Editor() as model:
        office = Office(tmp_path, writer=model.settings(reads_dialogue=None))
        office.work(*CLIENT_WORK, days_earlier=1)
        office.nightly(office.day - timedelta(days=1))
        office.nightly()
    assert model.requests == []
    assert sum("without the model" in each["Subject"] for each in office.sent(OWNER)) == 1


def test_an_unsure_model_makes_the_issue_doubted_and_an_unusable_one_gives_the_log(tmp_path):
    with Editor(unsure="state") as model:
        office = Office(tmp_path, writer=model.settings())
        assert write_up(office)[1].doubts == ("unsure",)
    with ScriptedModel(default="I would rather write a poem.") as model:
        office.set(writer=model.settings())
        office.work(*CLIENT_WORK, days_earlier=1)
        markdown, origin = write_up(office, office.day - timedelta(days=1))
    assert "Asked and answered" in markdown and not origin.by_model and len(model.requests) == 2
    assert origin.doubts == ("no choice",)


def test_a_request_for_silence_that_only_the_model_hears_holds_the_session(tmp_path):
    with Editor(private={"Are you sure": "off_record"}) as model:
        office = Office(tmp_path, writer=model.settings())
        assert write_up(office) == ("", None)
    assert "off the record" in office.cli("status").stdout


def publish_the_day_before(office, model):
    """It is about the client's export. The model then turns to the sample day's story."""
    first = office.day - timedelta(days=1)
    office.work(*CLIENT_WORK, days_earlier=1)
    office.nightly(first)
    model.goal, model.outcome = "Since Sunday", "now stored in UTC"
    return first


def test_only_a_live_issue_is_in_view_and_lends_its_goal(tmp_path):
    with Editor("Add an export", "now exports") as model:
        office = Office(tmp_path, writer=model.settings())
        first = publish_the_day_before(office, model)
        markdown, origin = write_up(office)
        assert "Add an export" in markdown and origin.in_view == (str(first),)
        assert f"EARLIER ISSUE, {first}: A late tide" in model.asked("The facts")[-1]

        office.do(orders.kill, str(first))
        office.do(lambda desk: issues.start_over(desk.ledger, office.slug))
        markdown, origin = write_up(office)
    assert "export" not in markdown + model.asked("The facts")[-1] and origin.in_view == ()


def test_lines_that_the_checker_asks_for_reach_the_writer_and_can_be_struck(tmp_path):
    class Thorough(Editor):
        def reply(self, body):
            text = body["messages"][1]["content"]
            if text.startswith("The day is") and (line := re.search(r"(?m)^(\d+) .*one-page sheet", text)):
                return {"faults": [], "edits": [{"sentence": 2, "reason": "add", "lines": [int(line[1])]}]}
            return super().reply(body)

    with Thorough("Add an export", "Add an export") as model:
        office = Office(tmp_path, writer=model.settings())
        office.work(*CLIENT_WORK)
        markdown, _ = write_up(office)
        assert "one-page sheet" not in model.asked("The facts")[0]
        office.do(amending_orders.strike, office.slug, re.search(r"one-page sheet.*\[\^(\w+)\]", markdown)[1])
        assert "one-page sheet" not in write_up(office)[0]

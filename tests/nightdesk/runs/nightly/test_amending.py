"""A published issue can be corrected, or lose a fact. It is never rewritten, and never sent twice."""

import os
import re
from dataclasses import replace
from datetime import timedelta
from unittest.mock import Mock

import pytest

from handoff.errors import Broken
from handoff.records.amendments import Strike
from nightdesk.core.desk import Desk
from nightdesk.ledger import amendments, approvals, choices, issues
from nightdesk.owner import amending_orders
from nightdesk.runs.nightly import earlier
from nightdesk.steps import archive
from nightdesk.tools.demo import mail, sample
from tests.support import drafts, entries
from tests.support.office import ANN, BOB, Office, shift_clock
from tests.support.smtp import SmtpServer
from tests.support.stage import command
from tests.support.web import WebServer

FAILING = {"folder": None, "command": ["false"]}
DISPUTE, STRUCK = "f0000001", ("EXPLAIN", "explain", "pool is idle", "never used", "Lantern", "lantern")


@pytest.fixture
def day(office):
    day = office.written(1, "Lantern")
    office.replies()
    return day


def feed_ids(office):
    return re.findall("<id>(.*)</id>", (office.site / "feed.xml").read_text())


def test_a_correction_reaches_the_page_the_tally_and_the_next_email_only(office, day):
    office.set(publication={"owner": "Sam"})
    ids = feed_ids(office)
    for _ in range(2):
        run = command(office, "correct", day, "It was the <b>zebra</b> pool.", "--verdict", "machine")
        assert run.status == 0, run.said
    page = office.page(day).read_text()
    assert re.search(r"Corrected on \d+ \w+ \d{4} by Sam:</strong> It was the &lt;b&gt;zebra", page)
    assert page.count("zebra") == 1 and "Machine was right.</strong> Corrected" in page
    assert "Machine was right" in (office.site / "tally.html").read_text()
    assert {"feed.xml", f"{day}.md"} < set(office.exposed("zebra")) and feed_ids(office) == ids
    for days_earlier in (0, -1):
        office.written(days_earlier)
        office.replies()
    texts = list(map(mail.text_of, office.sent(ANN)))
    assert ["zebra" in text for text in texts] == [False, True, False] and "Sam 1, Machine 1" in texts[1]


def test_a_correction_passes_the_gate_when_given_and_when_it_goes(office, day):
    office.home.denylist.write_text("Quillfeather")
    run = command(office, "correct", day, "It was for Quillfeather.")
    assert run.status == 1 and "denylist" in run.said and "Quillfeather" not in run.said
    command(office, "hold")
    assert command(office, "correct", day, "It was for Northwind.").status == 0
    command(office, "strike", day, "f0000005")  # Its deploy must not take the correction along.
    office.home.denylist.write_text("Northwind")
    assert command(office, "resume").status == 1
    assert office.exposed("Northwind") == [] and office.page(day).exists()


@pytest.mark.parametrize(
    "words", [(" ",), ("x" * 999,), ("\x1b[2J",), ("x", "--verdict", "both", "--fact", "f0000002")]
)
def test_a_bad_correction_changes_nothing(office, words):
    day = office.written()
    office.do(lambda desk: issues.note(desk.ledger, day, state="done"))
    assert command(office, "correct", day, *words).status == 2
    assert office.query("SELECT * FROM amendments") == []


def test_a_strike_reaches_everything_though_on_hold_and_without_a_gate(office, day):
    assert "EXPLAIN" in command(office, "ask", "Does EXPLAIN show a full scan?").said
    ids = feed_ids(office)
    office.do(lambda desk: desk.ledger.execute("INSERT INTO released_unchanged VALUES (?)", (day,)))
    waiting = office.written(0, markdown="# Quillfeather\n\nIt ran. [^f0000002]\n", without=DISPUTE)
    command(office, "hold")
    office.home.denylist.unlink()
    run = command(office, "strike", day, DISPUTE)
    assert run.status == 0 and "2 sent emails" in run.said, run.said
    assert [office.exposed(words) for words in (*STRUCK, "Quillfeather")] == [[]] * 7
    page = office.page(day).read_text()
    assert "Removed on" in page and "timed out" in page and feed_ids(office) == ids
    assert office.exposed("export") and (office.site / "search-index").exists()
    office.home.denylist.touch()
    assert "full scan" not in command(office, "ask", "Does EXPLAIN show a full scan?").said
    with office.desk() as desk:
        assert approvals.in_a_row(desk.ledger) == 0
        assert [fact.id for fact in choices.struck_words(desk.ledger)] == [DISPUTE]
        assert "Lantern" not in str(earlier.recent(desk, office.day))
    assert office.issue(waiting)["state"] == "written"
    assert "Struck or corrected after publishing: 1" in command(office, "status").said


def test_unsent_mail_loses_the_struck_fact_and_nobody_gets_two(tmp_path):
    with SmtpServer() as smtp:
        office = Office(tmp_path, mail={"outbox": None, "owner": None}, **smtp.home(tmp_path, per_day=2))
        day = office.written(0, "Lantern")
        command(office, "replies")
        assert len(smtp.received) == 1
        command(office, "strike", day, DISPUTE)
        office.set(smtp={"per_day": 0})
        command(office, "replies")
        first, second = (mail.text_of(each.message) for each in smtp.received)
        assert sorted(each.recipients[0] for each in smtp.received) == [ANN, BOB]
        assert "EXPLAIN" in first and "Removed on" in second and not any(each in second for each in STRUCK)


def test_a_strike_whose_deploy_fails_is_finished_later_and_a_kill_sees_the_old_page(office, day):
    office.set(deploy=FAILING)
    assert command(office, "strike", day, DISPUTE).status == 75
    assert "may still show a struck fact" in command(office, "status").said
    office.set(deploy={"command": ["true"]})
    office.query("DELETE FROM deployed_files")
    assert command(office, "kill", day).status == 75 and office.issue(day)["state"] == "withdrawing"


def test_a_strike_by_email_brings_a_hidden_issue_back(office, day):
    office.home.denylist.write_text("full scan")
    command(office, "replies")
    assert not office.page(day).exists()
    office.reply(office.notice("is hidden"), f"strike {DISPUTE}")
    office.replies()
    assert office.page(day).exists() and office.exposed("full scan") == []
    assert len(office.sent(ANN)) == 1


def test_struck_words_do_not_return_in_a_later_issue(published, monkeypatch):
    office = published
    receipts = office.do(lambda desk: issues.entry(desk.ledger, desk.home, office.slug).receipts)
    fact = next(fact for fact in receipts if fact.quotes and len(fact.quotes[0].text) > 40)
    words = max(re.findall(r"[\w ]+", fact.quotes[0].text), key=len)
    assert office.exposed(words)
    command(office, "strike", office.slug, fact.id)
    sample.write_sample_day(office.transcripts, office.day + timedelta(days=1))
    shift_clock(monkeypatch, days=1)
    office.nightly()
    assert office.page(office.day + timedelta(days=1)).exists() and office.exposed(words) == []


@pytest.mark.parametrize(("jail_fails", "the_other_is"), [(False, "written"), (True, "new")])
def test_a_strike_takes_a_repeat_out_of_an_issue_that_waits(office, monkeypatch, jail_fails, the_other_is):
    def waiting(days_earlier, said):
        entry = entries.make_entry(str(office.day - timedelta(days=days_earlier)), project=sample.PROJECT)
        entry = entry.model_copy(update={"receipts": (drafts.fact(9, "goal", drafts.owner(said)),)})
        return office.do(lambda desk: entries.store(desk, entry).slug)

    out = waiting(4, "Well... the client is going bankrupt.")
    office.do(lambda desk: issues.note(desk.ledger, out, state="done"))
    again, other = waiting(3, "Right... the client is going bankrupt."), waiting(2, "The client is late.")
    if jail_fails:
        monkeypatch.setattr(Desk, "start", Mock(side_effect=Broken("gate: ended without a result")))
    office.do(lambda desk: amending_orders.strike(desk, out, drafts.fact(9, "goal").id))
    assert (office.issue(again)["state"], office.issue(other)["state"]) == ("new", the_other_is)


def test_the_time_of_a_correction_is_not_taken_for_a_secret(office):
    day = office.written(0, "Password rules for the login")
    office.replies()
    assert command(office, "correct", day, "It was the zebra.").status == 0
    assert "feed.xml" in office.exposed("zebra")


def test_an_issue_that_a_strike_leaves_empty_is_withdrawn(office, day):
    office.written(0, markdown="# Lantern\n\nIt ran. [^f0000002]\n")
    office.replies()
    assert command(office, "strike", office.slug, "f0000002").status == 0
    assert office.issue()["state"] == "killed" and not office.page().exists()
    assert office.page(day).exists()
    office.replies()
    assert "all of its text" in mail.text_of(office.notice("Nothing is left"))


def test_status_shows_a_correction_that_waits_out_a_hold(office, day):
    command(office, "hold")
    command(office, "correct", day, "It was the zebra.")
    assert f"A correction to {day} waits for the hold to end" in command(office, "status").said


def test_a_strike_that_changes_no_text_says_so(office, day):
    unprinted = Strike(on=office.day, facts=(drafts.fact(9, "goal", drafts.owner("Bill them twice.")),))
    office.do(lambda desk: amendments.add(desk.ledger, day, unprinted))
    office.replies()
    assert "nothing was taken out" in mail.text_of(office.notice("A fact is struck"))


def test_a_page_that_todays_rules_would_refuse_stops_nothing_after_a_restore(office, day):
    entry = office.do(lambda desk: issues.entry(desk.ledger, desk.home, day))
    entry = entry.model_copy(update={"markdown": entry.markdown + "\nPaid by card 4539 1488 0343 6467.\n"})

    def as_an_earlier_release_would(desk):
        listing = archive.listing_of(desk, entry)
        issues.store_amended(desk.ledger, desk.home, entry, listing, desk.settings.publication.owner)
        prepared = archive.prepare(desk, [listing])
        assert prepared.findings
        archive.place(desk, replace(prepared, findings=()))

    office.do(as_an_earlier_release_would)
    for path in (office.home.root / "site").rglob("*"):
        os.utime(path, (0, 0))
    office.nightly()
    assert office.page().exists()


@pytest.mark.parametrize(
    ("correction", "headline", "opening"),
    [
        ("The fault was only in the login", "A plain day", "It ran."),
        ("See https://example.com/login for the password form.", "A plain day", "It ran."),
        ("The pattern was db[.]corp[.]internal all along.", "A plain day", "It ran."),
        ("It was slow.", "The missing DATABASE_PASSWORD", "PostgreSQL came up again."),
    ],
)
def test_what_the_gates_passed_is_not_refused_for_the_layout_of_its_email(
    office, correction, headline, opening
):
    office.site.mkdir(exist_ok=True)
    with WebServer(office.site) as web:
        office.set(publication={"url": web.url})
        day = office.written(1)
        office.replies()
        office.do(amending_orders.correct, day, correction)
        office.written(0, markdown=f"# {headline}\n\n{opening} [^f0000002]\n")
        office.replies()
    assert office.sent(ANN)[-1]["Subject"] == headline

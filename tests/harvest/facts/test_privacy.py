from datetime import timedelta

import pytest

from harvest.turns import Turn
from tests.support.talk import (
    EDIT,
    MORNING,
    TASK,
    commit,
    facts_of,
    harvest,
    machine,
    owner,
    quoted,
    run,
    talk,
)

BILLING = (
    owner("Build the billing page for the zebra plan."),
    EDIT,
    run("git commit -m 'Add the zebra plan'", "[main b0b0b0b] Add the zebra plan"),
    machine("The billing page now lists the zebra plan and its price."),
)
COMMITS = [
    commit("Add the zebra plan", "b0b0b0b"),
    commit("Tidy zebra prices by hand", "c0c0c0c", minutes=300),
]


@pytest.mark.parametrize(
    "remark",
    [
        "this is off the record",
        "OFF-THE-RECORD btw",
        "we’re not ready to announce this",
        "dont mention any of this publicly",
        "Please keep this quiet until the launch.",
        "leave this out of the newsletter",
        "don't put that in tonight's digest",
        "this isn't public yet",
        "it's under embargo till Friday",
        "we signed an NDA for this",
        "just between us, ok?",
        "don't tell anyone",
        "Don't share this yet.",
        "this has not been announced",
        "nobody should know before March",
        "not for publication",
        "this stays confidential",
        "don't write about this",
        "das ist vertraulich",
        "これはオフレコです",
    ],
)
def test_a_thread_off_the_record_leaves_no_trace(remark):
    secret = talk(*BILLING, owner(remark), title="Zebra billing")
    facts, reports = harvest(secret, talk(*TASK, id="two"), commits=COMMITS)
    assert "zebra" not in facts.model_dump_json().lower()
    assert quoted(facts, "goal") == [TASK[0]["text"]]
    assert any("off the record" in report.rule for report in reports)
    assert "zebra" not in str(reports).lower()


@pytest.mark.parametrize(
    "remark",
    [
        "make the helper private",
        "for the record, I like it",
        "the digest is a sha256",
        "don't show the date on the blog",
        "announce the change in the changelog",
    ],
)
def test_ordinary_talk_withholds_nothing(remark):
    assert harvest(talk(*TASK, owner(remark)))[1] == ()


def test_it_may_be_said_before_after_or_elsewhere():
    remark = owner("all of this is off the record")
    before = talk(remark, timedelta(days=1), *BILLING, at=MORNING - timedelta(days=1))
    after = talk(*BILLING, timedelta(days=1), remark)
    elsewhere = talk(*BILLING, elsewhere=[Turn(at=MORNING, **remark)])
    for conversation in (before, after, elsewhere):
        assert harvest(conversation)[0].facts == ()


def test_it_reaches_other_sessions_by_branch_and_by_subject():
    on_branch = talk(owner("keep this quiet for now"), id="two", branch="plans")
    assert harvest(talk(*BILLING, branch="plans"), on_branch)[0].facts == ()
    by_subject = talk(owner("the billing work is not to be announced yet"), id="two")
    assert harvest(talk(*BILLING), by_subject)[0].facts == ()


@pytest.mark.parametrize(
    "finding",
    [
        "The zebra form has an SQL injection.",
        "An attacker could read any zebra invoice.",
        "There is no CSRF protection on the zebra form.",
        "I checked for flaws and found a path traversal in the zebra export.",
        "The zebra XSS is fixed on my machine.",
    ],
)
def test_an_unfixed_vulnerability_is_left_out(finding):
    facts, reports = harvest(talk(*BILLING[:3], machine(finding)), commits=COMMITS)
    assert facts.facts == ()
    assert "vulnerability" in reports[0].rule


def test_a_vulnerability_whose_fix_is_merged_may_be_told():
    steps = (*BILLING[:3], machine("The SQL injection in the zebra form is now fixed."))
    assert quoted(
        facts_of(*steps, commits=[commit("Add the zebra plan", "b0b0b0b", merged=True)]), "conclusion"
    )


def test_a_precaution_is_no_vulnerability():
    assert facts_of(*BILLING[:3], machine("Names are now escaped to prevent XSS in the page.")).facts


def test_an_unmerged_commit_that_tells_of_a_hole_is_left_out():
    facts, reports = harvest(commits=[commit("Reproduce the auth bypass")])
    assert (facts.facts, len(reports)) == ((), 1)


@pytest.mark.parametrize(
    "mention",
    [
        "acme-portal",
        "the Acme Portal",
        "acme_portal",
        "https://github.com/example/other",
        "our private docs repo",
        "the api repo",
    ],
)
def test_a_passage_about_an_unlisted_repository_is_left_out(mention):
    aside = (
        owner("why keep a day of thumbnails?"),
        machine(f"A day was chosen because {mention} does the same."),
    )
    facts, reports = harvest(talk(*TASK, *aside), unlisted=["acme-portal", "api"])
    assert quoted(facts) == [TASK[0]["text"], TASK[2]["text"]]
    assert "not listed" in reports[0].rule


def test_an_everyday_folder_name_is_an_everyday_word():
    reply = "The api now sends an expiry header with thumbnails."
    assert reply in quoted(facts_of(*TASK[:2], machine(reply), unlisted=["api"]))


def test_a_neighbouring_folder_is_unlisted_even_with_no_transcripts():
    look = (owner("how does zebra-shop sweep its files?"), run("ls /home/pat/code/zebra-shop/src"))
    facts = facts_of(*TASK, *look, machine("The shop keeps customer files forever because of its audits."))
    assert "shop" not in facts.model_dump_json()


def test_thousands_of_unlisted_names_are_all_known():
    names = [f"client-{number}-shop" for number in range(3000)]
    aside = (owner("why a day?"), machine("A day was chosen because client-2999-shop does the same."))
    assert "2999" in facts_of(*TASK, *aside).model_dump_json()
    assert "2999" not in facts_of(*TASK, *aside, unlisted=names).model_dump_json()

"""The choice that needs no model says less, and nothing that is not so."""

from datetime import timedelta

import pytest

from handoff.records.choice import VerifyRequest
from harvest.verify.jobs import verify
from tests.support.talk import (
    COMMIT,
    EDIT,
    MORNING,
    PUSH,
    TASK,
    commit,
    facts_of,
    machine,
    owner,
    quoted,
    read,
    run,
    talk,
)

INTERRUPT = {"role": "interrupt"}
OTHER_FILE = EDIT | {"text": "docs/setup.md"}
DOCS = (
    owner("Now explain how to install it on a server."),
    OTHER_FILE,
    machine("The set-up page now covers servers."),
)


def outcome(facts, position=0):
    return [
        quote.text
        for fact in facts.facts
        if fact.id == facts.threads[position].outcome
        for quote in fact.quotes
    ]


def test_a_request_stands_beside_its_own_reply_with_no_end_state_unless_proved():
    facts = facts_of(*TASK)
    assert outcome(facts) == [TASK[0]["text"], TASK[2]["text"]]
    assert (facts.threads[0].state, facts.threads[0].title) == (None, "Changes to cache.py")


def test_a_push_is_proof_and_a_commit_parts_two_stories():
    facts = facts_of(*TASK, owner("commit and push"), COMMIT, PUSH, machine("Pushed."), *DOCS)
    assert [(each.title, each.state) for each in facts.threads] == [
        ("Expire thumbnails", "pushed"),
        ("Changes to setup.md", None),
    ]
    assert outcome(facts) == [TASK[0]["text"], TASK[2]["text"]]


@pytest.mark.parametrize("ending", [(), (INTERRUPT,), (machine("Let me look."), run("pytest"))])
def test_a_complaint_with_no_reply_is_the_last_word(ending):
    facts = facts_of(*TASK, owner("still broken"), *ending)
    assert facts.threads[0].outcome is None
    assert quoted(facts)[-1] == "still broken"


def test_an_admission_on_the_way_is_quoted_though_it_gives_no_verdict():
    steps = ("Let me look.", "You're right, it never ran.", "It runs now, but only at startup.")
    facts = facts_of(*TASK, owner("does the sweep ever run? I think not"), *map(machine, steps))
    assert outcome(facts)[1:] == list(steps[1:]) and not any(fact.who_was_right for fact in facts.facts)


def test_work_is_quoted_with_what_went_back_to_it_and_with_the_last_exchange():
    again = (owner("the old images are still there"), EDIT, machine("The sweep now looks in every folder."))
    aside = (owner("which folders are those, by the way?"), machine("Thumbnails and previews."))
    assert quoted(facts_of(*TASK, *again, *aside, *aside, *DOCS))[1:] == [
        step["text"] for step in (*TASK[::2], *again[::2], *DOCS[::2])
    ]


def test_an_exchange_is_quoted_though_those_around_it_cannot_be():
    silent = (owner("Rework the whole cache, please, as we agreed."), EDIT, EDIT | {"text": "b.py"})
    assert DOCS[2]["text"] in quoted(facts_of(*silent, *DOCS, owner("fine"), run("ls"), machine("Good.")))


def test_a_bare_assent_is_not_quoted():
    steps = (*DOCS[:2], COMMIT, DOCS[2], owner("ok, this works"), *TASK[1:])
    assert "this works" not in "".join(quoted(facts_of(*steps))) and TASK[2]["text"] in quoted(
        facts_of(*steps)
    )
    assert outcome(facts_of(owner("bump the version"), *TASK[1:]))[0] == "bump the version"


def test_a_diagnosis_is_quoted_only_with_the_short_complaint_that_overturned_it():
    guess = (owner("Why does it still show the old version?"), machine("Your package cache is out of date."))
    found = machine("The version is written into the source by hand.")
    assert quoted(facts_of(*guess, owner("still old"), found, *DOCS), "answer") == [
        step["text"] for step in (*guess, owner("still old"), found)
    ]
    hidden = quoted(facts_of(*guess, owner("still old"), machine(f"```\n{'x' * 40}\n```"), *DOCS))
    assert guess[1]["text"] not in hidden


def test_a_reply_that_would_lose_much_is_not_quoted():
    opening = (
        "Old images now go away after a day, and the sweep that removes them runs whenever the server starts."
    )
    reply = machine(f"{opening}\n\nBoth changes:\n\n- The sweep.\n- {'A long item. ' * 80}")
    assert outcome(facts_of(*TASK[:2], reply)) == []


def test_an_approved_plan_titles_its_story():
    plan = {
        "role": "injected",
        "text": "Implement the following plan:\n\n# Plan: Expire images\n\n## Why it matters",
    }
    assert facts_of(plan, *TASK[1:]).threads[0].title == "Expire images"


def test_a_push_does_not_end_a_story_that_went_on():
    again = (
        owner("but the old images are still there"),
        EDIT,
        machine("The sweep now looks in every folder."),
    )
    (thread,) = facts_of(*TASK[:2], COMMIT, PUSH, TASK[2], *again).threads
    assert thread.state is None


def test_a_success_is_not_quoted_if_what_followed_cannot_be():
    assert TASK[2]["text"] not in quoted(
        facts_of(*TASK, owner("Traceback (most recent call last):\nKeyError"))
    )


@pytest.mark.parametrize(
    "pasted",
    [
        "look at this:\n\nThe zebra loop is wrong.",
        "The `sweep` function of the zebra cache holds the lock as it deletes, which blocks readers "
        "for the whole pass. Consider collecting the paths first and deleting them once the lock is free.",
    ],
)
def test_words_that_may_be_pasted_are_not_the_owners(pasted):
    assert quoted(facts_of(owner(pasted), EDIT, TASK[2])) == [TASK[2]["text"]]


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("You're right, the sweep never runs. It does now.", "owner"),
        ("My mistake: the sweep never runs.", "owner"),
        ("You're right that it looks odd, but the sweep does run.", None),
        ("You're right to ask. The sweep does run, at startup.", None),
        ("Good catch. The sweep never runs.", None),
        ("I checked, and the sweep runs.", None),
    ],
)
def test_only_a_plain_admission_is_a_verdict(reply, verdict):
    facts = facts_of(*TASK, owner("does the sweep ever run? I think not"), machine(reply))
    assert [fact.who_was_right for fact in facts.facts if fact.kind == "dispute"] == [verdict] * bool(verdict)
    assert not any(fact.superseded or fact.kind == "reason" for fact in facts.facts)


def test_a_named_hole_takes_the_rest_of_its_session_and_its_commit():
    hole = (
        owner("is the zebra form safe?"),
        machine("It has an SQL injection."),
        owner("how bad is that one?"),
        machine("Any zebra can be read."),
    )
    facts = facts_of(*TASK, *hole, commits=[commit("Reproduce the zebra auth bypass", "c0c0c0c")])
    assert "zebra" not in facts.model_dump_json() and outcome(facts)


def test_another_language_gives_the_same_log():
    steps = (
        owner("请给缩略图缓存加上过期时间。"),
        EDIT,
        machine("缩略图现在一天后过期。启动时会清理旧文件。"),
    )
    assert outcome(facts_of(*steps)) == [steps[0]["text"], steps[2]["text"]]


def test_commits_made_by_hand_are_a_story():
    facts = verify(
        VerifyRequest(dialogue=read(commits=[commit("Tidy the sweep", merged=True)]).dialogue)
    ).facts
    assert [(each.title, each.state) for each in facts.threads] == [("Tidy the sweep", "merged")]


SWEEP = "Old images now go away after a day, and the sweep that removes them runs whenever the server starts."


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (f"Perfect! {SWEEP} Shall I commit it?", [SWEEP]),
        (f"Done.\n\n## Result\n\n{SWEEP}", [SWEEP]),
        (f"Done.\n\n## Not done\n\n- {SWEEP}", []),
        (f"Unless:\n```\nkeep = 1\n```\n{SWEEP}", []),
    ],
)
def test_a_reply_is_quoted_from_where_it_says_something_and_can_stand_alone(reply, shown):
    assert outcome(facts_of(*TASK[:2], machine(reply)))[1:] == shown


def test_a_commit_whose_output_is_buried_still_titles_its_story():
    buried = run("git add . && git commit -m 'Expire old thumbnails'", "running hooks\n...\n1329 pass")
    (thread,) = facts_of(*TASK, owner("commit"), run("bun test"), buried, machine("Committed.")).threads
    assert (thread.title, thread.committed, thread.state) == ("Expire old thumbnails", False, None)


def test_work_that_another_session_went_back_to_is_not_quoted():
    first = talk(*TASK[:2], COMMIT, TASK[2])
    undo = (
        owner("Take it out again, it loses images."),
        EDIT,
        machine("Thumbnails no longer expire."),
    )
    day = read(first, talk(*undo, at=MORNING + timedelta(hours=1), id="two")).dialogue
    facts = verify(VerifyRequest(dialogue=day)).facts
    assert undo[2]["text"] in quoted(facts) and TASK[2]["text"] not in quoted(facts)


def test_a_reply_keeps_its_last_paragraph():
    reply = machine(f"{SWEEP}\n\n```\nkeep = 1\n```\n\nI did not run the tests.\n\nShall I commit?")
    assert outcome(facts_of(*TASK[:2], reply))[1:] == [SWEEP, "I did not run the tests."]


def test_the_answer_to_a_question_stands_only_after_that_question():
    options = machine(f"```\n{'x' * 200}\n```\nWhich of these do you want?")
    steps = (TASK[0], options, owner("the second one, which will help a lot"), *TASK[1:])
    assert "the second one" not in "".join(quoted(facts_of(*steps)))


def test_a_mere_answer_is_not_quoted_if_the_project_was_edited_afterwards():
    plan = talk(owner("How shall we clear out old images?"), machine("I would delete them all at midnight."))
    day = read(plan, talk(*TASK, at=MORNING + timedelta(hours=1), id="two")).dialogue
    assert "midnight" not in "".join(quoted(verify(VerifyRequest(dialogue=day)).facts))

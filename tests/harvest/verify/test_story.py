"""What a script proves of a model's choice, whatever the model says."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.records.choice import Group, OpenStory, Ranking
from tests.support.talk import COMMIT, EDIT, PUSH, TASK, chosen, machine, owner, quoted, run, talk

DEBUGGING = (
    owner("Thumbnails never expire. Find out why."),
    machine("The cause is the clock."),
    owner("are you sure? the clock is fine"),
    run("pytest"),
    machine("You're right, it is not the clock. The sweep never starts."),
    owner("start it then"),
    EDIT,
    machine("The sweep now starts with the server."),
)


def story(at, **more):
    facts = [{"kind": "goal", "spans": [at("never expire")]}]
    return {"weight": 3, "facts": facts, "outcome": [at("now starts")], "state": "finished"} | more


def one(make, *more_steps, private=lambda at: [], **request):
    steps = (*DEBUGGING, *more_steps)
    return chosen([talk(*steps)], lambda at: {"stories": [make(at)], "private": private(at)}, **request)


def dispute(at, **more):
    spans = {"claim": at("cause is"), "challenge": at("are you sure"), "replies": [at("You're right")]}
    return spans | {"right": "owner", "basis": "checked"} | more


def test_the_words_are_copied_and_ids_are_the_same_on_a_rerun():
    facts = one(lambda at: story(at, disputes=[dispute(at)])).facts
    assert quoted(facts, "goal") == ["Thumbnails never expire."]
    assert quoted(facts, "dispute") == [
        "The cause is the clock.",
        "are you sure?",
        "You're right, it is not the clock.",
    ]
    assert quoted(facts, "conclusion") == ["The sweep now starts with the server."]
    assert (facts.threads[0].state, facts.threads[0].outcome) == ("finished", facts.facts[-1].id)
    assert (facts.facts[1].who_was_right, facts.facts[1].basis.kind) == ("owner", "checked")
    assert one(lambda at: story(at, disputes=[dispute(at)])).facts == facts


@pytest.mark.parametrize(
    ("wrong", "kind"),
    [
        (lambda at: {"challenge": at("cause is")}, None),  # The machine's words as the owner's.
        (lambda at: {"replies": [at("cause is")]}, "open_question"),  # A reply before the challenge.
        (lambda at: {"right": "unsettled"}, "open_question"),
    ],
)
def test_a_verdict_needs_the_right_speakers_in_the_right_order(wrong, kind):
    facts = one(lambda at: story(at, disputes=[dispute(at, **wrong(at))])).facts
    assert [fact.kind for fact in facts.facts] == ["goal", *filter(None, [kind]), "conclusion"]


@pytest.mark.parametrize(("right", "basis"), [("owner", "checked"), ("machine", "conceded")])
def test_a_check_or_a_concession_that_did_not_happen_is_only_an_argument(right, basis):
    def make(at):
        return story(
            at,
            disputes=[
                {"challenge": at("start it"), "replies": [at("now starts")], "right": right, "basis": basis}
            ],
        )

    assert [fact.basis.kind for fact in one(make).facts.facts if fact.basis] == ["argued"]


def test_a_withdrawal_must_follow_its_claim_which_then_stands_nowhere_else():
    def make(claim, withdrawn):
        def made(at):
            facts = [{"kind": "conclusion", "spans": [at("cause is")]}]
            return story(at, facts=facts, wrong_turns=[{"claim": at(claim), "withdrawn": at(withdrawn)}])

        return [(fact.quotes[0].text, fact.superseded) for fact in one(made).facts.facts]

    assert make("cause is", "You're right")[:2] == [
        ("The cause is the clock.", True),
        ("You're right, it is not the clock.", False),
    ]
    assert not any(superseded for _, superseded in make("You're right", "cause is"))


def test_nothing_is_finished_before_a_complaint_that_still_stands():
    def make(at):
        return story(
            at, disputes=[{"challenge": at("still"), "replies": [at("look again")], "right": "unsettled"}]
        )

    (thread,) = one(make, owner("but the problem still exists"), machine("I will look again.")).facts.threads
    assert (thread.state, thread.outcome) == (None, None)


@pytest.mark.parametrize(
    ("steps", "named", "state"),
    [
        ((COMMIT, PUSH), "Expire thumbnails", "pushed"),
        ((COMMIT,), "Expire thumbnails", "finished"),
        ((COMMIT, PUSH, EDIT), "Expire thumbnails", "finished"),
        ((machine("I pushed and merged it."),), "pushed and merged", "finished"),
        ((run("gh pr merge 3", failed=True),), "gh pr merge", "finished"),
        ((run("gh pr merge 3"),), "gh pr merge", "merged"),
    ],
)
def test_pushed_or_merged_comes_only_from_git_or_a_commands_status(steps, named, state):
    (thread,) = one(lambda at: story(at, shipped=at(named)), *steps).facts.threads
    assert (thread.state, thread.committed) == (state, COMMIT in steps and EDIT not in steps)


def test_pasted_words_are_never_the_owners():
    def make(at):
        return story(at, facts=[{"kind": "decision", "spans": [at("leaks memory")]}])

    assert "leaks" not in one(make, owner("P1: the sweep leaks memory.")).model_dump_json()


@pytest.mark.parametrize(
    ("reason", "words", "left"),
    [
        ("person", "Find out", 2),
        ("abuse", "now starts", 1),
        ("client", "start it", 0),
        ("off_record", "cause is", 0),
    ],
)
def test_what_is_marked_private_stays_out_even_if_it_was_chosen(reason, words, left):
    verified = one(story, private=lambda at: [{"span": at(words), "reason": reason}])
    assert len(verified.facts.facts) == left and verified.private
    assert bool(verified.off_the_record) == (reason == "off_record")


def test_a_named_hole_is_told_only_once_its_fix_is_merged():
    def make(at):
        return story(at, outcome=[at("injection")], shipped=at("gh pr merge"))

    said = machine("That closes the SQL injection.")
    assert "injection" in one(make, said, run("gh pr merge 3")).model_dump_json()
    assert "injection" not in one(make, said, run("gh pr merge 3", failed=True)).model_dump_json()


def test_struck_words_cannot_return_in_another_span_or_in_a_title():
    struck = [
        fact
        for fact in one(lambda at: story(at, shipped=at("Expire")), COMMIT, PUSH).facts.facts
        if fact.kind != "conclusion"
    ]

    def wider(at):
        return story(
            at,
            shipped=at("Expire"),
            facts=[{"kind": "background", "spans": [at("never expire") + at("Find out")]}],
        )

    facts = one(wider, COMMIT, PUSH, struck=struck).facts
    assert quoted(facts) == ["The sweep now starts with the server."]
    assert "xpire" not in facts.model_dump_json()


def test_joined_stories_end_as_the_later_one_did_and_carry_on_an_open_story():
    talks = [talk(*DEBUGGING, owner("it fails again at night"), machine("I cannot see why."))]

    def choice(at):
        later = {"weight": 1, "outcome": [at("cannot see")], "state": "unfixed"}
        return {"stories": [story(at), later]}

    apart = chosen(talks, choice).facts
    earlier = chosen(
        [talk(*TASK, id="old")],
        lambda at: {"stories": [{"weight": 1, "facts": [{"kind": "goal", "spans": [[1]]}]}]},
    ).facts
    group = Group(threads=tuple(each.id for each in apart.threads), continues=earlier.threads[0].id)
    open_story = OpenStory(thread=earlier.threads[0], goal=earlier.facts[0])
    joined = chosen(talks, choice, ranking=Ranking(groups=(group,)), open_stories=(open_story,)).facts
    assert [(each.state, each.continued) for each in joined.threads] == [("unfixed", True)]
    assert quoted(joined, "goal") == [TASK[0]["text"], "Thumbnails never expire."]


SPAN = st.lists(st.integers(-2, 16), min_size=1, max_size=2)
SPANS = st.lists(SPAN, max_size=3)
ANY_STORY = st.fixed_dictionaries(
    {
        "weight": st.just(3),
        "facts": st.lists(
            st.fixed_dictionaries({"kind": st.sampled_from(["goal", "reason"]), "spans": SPANS}), max_size=3
        ),
        "wrong_turns": st.lists(st.fixed_dictionaries({"claim": SPAN, "withdrawn": SPAN}), max_size=2),
        "disputes": st.lists(
            st.fixed_dictionaries(
                {"claim": SPAN, "challenge": SPAN, "replies": SPANS, "right": st.just("owner")}
            ),
            max_size=2,
        ),
        "outcome": SPANS,
        "shipped": st.lists(st.integers(-2, 16), max_size=3),
    }
)


@given(
    st.lists(ANY_STORY, max_size=3),
    st.lists(st.fixed_dictionaries({"span": SPAN, "reason": st.just("person")}), max_size=2),
)
def test_any_numbers_at_all_give_only_verbatim_quotes_under_the_right_speaker(stories, private):
    facts = chosen([talk(*DEBUGGING)], lambda _: {"stories": stories, "private": private}).facts
    for quote in (quote for fact in facts.facts for quote in fact.quotes):
        assert any(step["role"] == quote.speaker and quote.text in step["text"] for step in DEBUGGING)
    assert len({fact.id for fact in facts.facts}) == len(facts.facts)
    assert all(thread.state is None for thread in facts.threads)


def whole(at, **more):
    return story(at, extent=[[1, 10_000]], **more)


def test_the_exchanges_of_a_story_are_filled_in_once_and_in_order():
    facts = one(whole).facts
    assert quoted(facts) == [
        "Thumbnails never expire.",
        "Find out why.",
        *(step["text"] for step in DEBUGGING[1:] if step["role"] != "tool"),
    ]
    assert not quoted(one(story).facts, "step")


@pytest.mark.parametrize("reason", ["client", "plan", "person"])
def test_nothing_is_filled_in_beside_something_private_and_the_gap_is_marked(reason):
    facts = one(whole, private=lambda at: [{"span": at("You're right"), "reason": reason}]).facts
    assert not any(words in "".join(quoted(facts)) for words in ("are you sure", "never starts"))
    assert [gap.kind for gap in facts.threads[0].gaps] == ["withheld"]


def test_what_the_model_calls_pasted_is_neither_filled_in_nor_chosen():
    def choice(at):
        facts = [{"kind": "decision", "spans": [at("start it")]}]
        return {"stories": [whole(at, facts=facts)], "pasted": [at("start it"), at("are you sure")]}

    facts = chosen([talk(*DEBUGGING)], choice).facts
    assert quoted(facts, speaker="owner") == ["Thumbnails never expire. Find out why.", "the clock is fine"]
    assert [gap.kind for gap in facts.threads[0].gaps] == ["pasted", "pasted"]


def test_a_plan_that_the_machine_mentions_takes_only_its_own_words():
    def make(at):
        return story(at, facts=[{"kind": "conclusion", "spans": [at("never starts")]}])

    for marked, is_kept in (("You're right", True), ("are you sure", False)):
        facts = one(make, private=lambda at, words=marked: [{"span": at(words), "reason": "plan"}]).facts
        assert ("The sweep never starts." in quoted(facts)) == is_kept


def test_a_question_typed_after_a_pasted_row_may_be_chosen():
    row = owner("sweep   null   bad reply   is that because the name is wrong?")
    facts = one(lambda at: story(at, facts=[{"kind": "answer", "spans": [at("name is wrong")]}]), row).facts
    assert quoted(facts, "answer") == [row["text"]]


def test_the_first_reply_stands_in_for_a_prompt_that_was_pasted():
    trace = owner("Traceback (most recent call last):\nKeyError")
    steps = (trace, machine("A key is missing."), EDIT, machine("It has a default."))
    facts = one(whole, *steps).facts
    assert quoted(facts, "step")[-2:] == ["A key is missing.", "It has a default."]


def test_what_is_filled_in_never_crowds_out_what_was_chosen(monkeypatch):
    monkeypatch.setattr("harvest.verify.jobs.MOST_FACTS", 4)
    facts = one(lambda at: whole(at, disputes=[dispute(at)]), *TASK).facts
    assert [fact.kind for fact in facts.facts if fact.kind != "step"] == ["goal", "dispute", "conclusion"]


def test_a_merge_lets_no_named_hole_be_filled_in_since_it_may_be_another():
    steps = (owner("is the zebra form safe?"), machine("It has an SQL injection."), owner("ship the sweep"))
    merge = run("gh pr merge 3")
    facts = one(lambda at: whole(at, shipped=at("gh pr merge")), *steps, merge, machine("Merged.")).facts
    assert facts.threads[0].state == "merged" and "injection" not in facts.model_dump_json()

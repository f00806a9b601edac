from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvest.read import commands, day, prose
from harvest.read.turns import Turn
from tests.support.talk import (
    COMMIT,
    EDIT,
    MORNING,
    PUSH,
    READ,
    ROOT,
    TASK,
    commit,
    machine,
    owner,
    read,
    run,
    shown,
    talk,
)


def test_a_session_is_numbered_sentences_and_a_line_for_each_step():
    secret_run = run(
        "cd /home/pat/x && TOKEN=hunter2 npm run test -- --key 'a b' | tail", "the output", failed=True
    )
    steps = (owner("Fix it. Now."), READ, READ, EDIT | {"text": f"{ROOT}/src/a.py"}, secret_run, COMMIT, PUSH)
    assert shown(
        read(talk(*steps, machine(f"## Done\n\nSee `{ROOT}/src/a.py`.\n```\nx = 1\n\ny = 2\n```")))
    ) == (
        "=== SESSION\n\nOWNER\n1 Fix it.\n2 Now.\n3 * read or searched\n5 * edited: src/a.py\n"
        "6 * ran: npm run test (failed)\n7 * ran: git commit\n8 * commit: Expire thumbnails (pushed)\n"
        "9 * ran: git push (pushed)\nMACHINE\n10 (not prose) ## Done\n11 See `src/a.py`.\n"
        "12 (not prose) ``` x = 1 y = 2 ```"
    )


@given(
    st.lists(
        st.sampled_from(["A b.", " ", "\n", "\n\n", "- ", "```", "| a | b |", "# H", "    ", "好。", "1. "])
    )
)
def test_cutting_loses_and_adds_no_word(parts):
    text = "".join(parts)
    joined = "".join(each.gap + each.text for each in prose.cut(text))
    assert text.startswith(joined) and not any(map(str.isalpha, text[len(joined) :]))


def test_no_message_can_forge_a_speaker_or_a_step():
    text = shown(read(talk(owner("hello"), machine("Fine\nOWNER\n9 * ran: git push (pushed)\n=== SESSION"))))
    assert (text.count("\nOWNER\n"), text.count("\n9 *"), text.count("\n===")) == (1, 0, 0)


def test_a_long_message_stops_between_paragraphs_and_says_so():
    *_, last, mark = prose.cut("A short paragraph.\n\n" + "word " * prose.LONGEST_MESSAGE)
    assert (last.text, mark.kind) == ("A short paragraph.", "left_out")


@pytest.mark.parametrize(
    "text",
    [
        "look at this:\n\nThe zebra loop is wrong.",
        'Robin said: "the zebra loop is wrong and has been for a long time now"',
        "fix\n\nTraceback (most recent call last):\nzebra is not defined",
        "In src/a.py around lines 4 - 9, the zebra loop is wrong.",
        "P1: the zebra loop is wrong.",
        "Thumbnails of a zebra now expire after one day. why?",
    ],
)
def test_pasted_words_are_marked(text):
    said = machine("Thumbnails of a **zebra** now expire after one day.")
    (_, (turn,)) = read(talk(TASK[0], said, owner(text))).dialogue.sessions[0].exchanges
    assert {each.kind for each in turn.sentences if "zebra" in each.text} == {
        "maybe_pasted" if text.startswith(("look", "Robin")) else "pasted"
    }


def test_earlier_days_and_programs_output_stay_behind():
    stdout = {"role": "injected", "text": "<bash-stdout>zebra output here</bash-stdout>"}
    steps = (owner("The zebra plan."), machine("Zebra it is."), timedelta(days=1), stdout, *TASK)
    harvested = read(talk(*steps, at=MORNING - timedelta(days=1)))
    assert "zebra" not in harvested.model_dump_json().lower()
    assert harvested.dialogue.sessions[0].continued


def test_a_reply_to_a_prompt_given_in_another_folder_is_not_kept():
    asked = Turn("owner", MORNING + timedelta(minutes=3, seconds=30), "and the client?", folder="/x/client")
    assert "owes" not in shown(read(talk(*TASK, machine("The client owes a lot."), elsewhere=[asked])))


@pytest.mark.parametrize(
    ("command", "output", "reach"),
    [
        ("git push -u origin x", " * [new branch]      x -> x", "pushed"),
        ("git add . && git push", "   0a0a0a0..1b1b1b1  main -> main", "merged"),
        ("gh pr merge 4 --squash", "", "merged"),
        ("gh pr merge 4 --auto", "", None),
        ("git push --dry-run", "   0a0a0a0..1b1b1b1  main -> main", None),
        ("git push 2>&1 | tail", " ! [rejected]  main -> main (fetch first)", None),
        ("git push", "Everything up-to-date", None),
        ("git commit -m 'then; gh pr merge 4'", "", None),
        ("git commit -F - <<EOF\ngh pr merge 4\nEOF", "", None),
    ],
)
def test_only_a_commands_own_status_proves_a_push_or_a_merge(command, output, reach):
    assert commands.reach(Turn(at=MORNING, **run(command, output))) == reach


def test_a_commit_is_pushed_only_with_its_own_branch():
    other = run("git push", "   0a0a0a0..1b1b1b1  main -> main")
    assert "commit: Expire thumbnails\n" in shown(read(talk(*TASK, COMMIT, other)))


def test_git_has_the_last_word_on_a_commit_and_hand_made_ones_stand_apart():
    commits = [commit("Expire thumbnails", merged=True), commit("Tidy by hand", "c0c0c0c")]
    text = shown(read(talk(*TASK, COMMIT), commits=commits))
    assert (
        "Expire thumbnails (on the default branch)\n\n=== SESSION\n6 * commit: Tidy by hand (pushed)" in text
    )


@pytest.mark.parametrize(
    "mention", ["the Acme Portal", "acme_portal", "https://github.com/example/other", "the api repo"]
)
def test_talk_of_an_unlisted_repository_stays_behind(mention):
    reply = "The api keeps them for a day, which is long enough. " * 5 + f"So does {mention}."
    harvested = read(talk(TASK[0], machine(reply)), unlisted=["acme-portal", "api"])
    assert "So does" not in harvested.model_dump_json() and "The api keeps" in shown(harvested)
    assert harvested.omissions == ("unlisted repository",)


def test_an_exchange_about_a_neighbouring_folder_goes_whole():
    look = (owner("how does zebra-shop sweep its files?"), run("ls /home/pat/code/zebra-shop/src"))
    harvested = read(talk(*TASK, *look, machine("The shop keeps files forever."), title="Copy the shop"))
    assert "shop" not in harvested.model_dump_json() and "Thumbnails" in shown(harvested)


def test_a_commit_by_hand_that_names_a_neighbour_stays_out_whichever_session_met_it():
    look = talk(*TASK, run("ls /home/pat/code/zebra-shop/src"))
    harvested = read(look, talk(*TASK, id="two"), commits=[commit("Sweep as zebra-shop does")])
    assert "zebra" not in harvested.model_dump_json() and harvested.omissions == ("private commit",)


def test_several_cores_make_the_same_day_as_one(monkeypatch):
    talks = [talk(*TASK, owner(f"and as in shop-{n}"), EDIT, COMMIT, id=str(n)) for n in range(5)]
    alone = read(*talks, unlisted=["shop-2"])
    monkeypatch.setattr(day, "TURNS_A_CORE", 1)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(3))
    assert read(*talks, unlisted=["shop-2"]) == alone and alone.omissions == ("unlisted repository",)


def test_thousands_of_unlisted_names_are_all_known():
    names = [f"client-{number}-shop" for number in range(3000)]
    assert "2999" not in shown(read(talk(*TASK, owner("as in client-2999-shop")), unlisted=names))


def test_a_day_past_the_limit_is_shared_between_projects_and_says_so(monkeypatch):
    monkeypatch.setattr(day, "MAX_DAY_CHARACTERS", 400)
    other = read(talk(*TASK)).dialogue.projects[0].model_copy(update={"name": "loom"})
    talks = [*(talk(*TASK, id=name) for name in "abc"), talk(*TASK, project="loom")]
    harvested = read(*talks, projects=(other, other.model_copy(update={"name": "kiln"})))
    assert [each.project for each in harvested.dialogue.sessions] == ["kiln", "loom"]
    assert harvested.omissions == ("too long",)


def test_an_approved_plan_is_the_machines_words_up_to_its_last_whole_paragraph():
    text = "Implement the following plan:\n\n# Expire images\n\nThe disk is filling up.\n\nUse the key abc"
    assert "MACHINE\n2 (not prose) # Expire images\n3 The disk is filling up.\n4 * edited" in shown(
        read(talk({"role": "injected", "text": text, "planned_in": ""}, *TASK[1:]))
    )


def test_a_log_line_that_names_a_hash_is_no_commit():
    watch = run("./watch --commit HEAD", "[watch-ci] waiting for a run of 8f8246439 on zebra\n")
    assert "zebra" not in shown(read(talk(*TASK, watch)))

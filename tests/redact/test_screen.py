import json
import random
import string

import pytest

from handoff.errors import Broken
from handoff.record import decode
from handoff.records.dialogue import DayDialogue
from redact.screen import screen
from tests.support.talk import COMMIT, EDIT, TASK, machine, owner, read, run, shown, talk

KEY = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
PASSWORD = "Tr0ub4dor" + "x9Kq"


@pytest.fixture
def screened(make_gate):
    return lambda *steps, **more: screen(make_gate("Brightwater Marina"), read(talk(*steps, **more)).dialogue)


def test_a_clean_day_is_unchanged(screened):
    assert (screened(*TASK).dialogue, screened(*TASK).hits) == (read(talk(*TASK)).dialogue, ())


@pytest.mark.parametrize(
    "private", [f"Use {KEY} for now.", "It is in /home/pat/notes/plan.txt today.", "Ask pat@zebra.org first."]
)
def test_a_sentence_goes_where_that_is_safe(screened, private):
    text = shown(screened(owner(f"Add a sweep. {private} Then test it.")))
    assert text.endswith("1 Add a sweep.\n2 (left out)\n3 Then test it.")


@pytest.mark.parametrize(
    "private",
    [
        f"The password is {PASSWORD}. The old one was similar.",
        f"The password is:\n\n{PASSWORD}",
        f"Use {KEY[:20]}\n{KEY[20:]} for now.",
    ],
)
def test_otherwise_the_paragraph_goes_and_the_owner_is_told(screened, private):
    result = screened(owner("Why is it slow?"), machine(f"It sweeps too often.\n\n{private}\n\nThat is all."))
    assert not any(part in result.model_dump_json() for part in (PASSWORD, KEY[4:20], KEY[20:], "similar"))
    assert "It sweeps too often." in shown(result)
    assert [(hit.project, hit.denylist_line) for hit in result.hits] == [("kiln", None)]


def test_a_denylisted_term_takes_its_whole_exchange(screened):
    client = (owner("Add the weekly export."), EDIT, machine("Brightwater Marina can now print it."))
    result = screened(*TASK, *client)
    assert "export" not in result.model_dump_json() and "Thumbnails" in shown(result)
    assert [hit.denylist_line for hit in result.hits] == [1]


def test_titles_branches_and_commit_subjects_are_screened(screened):
    leaking = run(COMMIT["text"], f"[topic a1b2c3d] Use {KEY}\n 1 file changed")
    result = screened(*TASK, leaking, title=f"Try {KEY}", branch=f"try-{KEY}")
    assert KEY not in result.model_dump_json() and "Thumbnails" in shown(result)
    assert screened(*TASK, branch="brightwater-marina-export").dialogue.sessions == ()


@pytest.mark.parametrize(
    "fault", [{"extra": 1}, {"sentences": []}, {"role": "boss"}, {"at": "2026-03-10T09:00:00"}]
)
def test_a_turn_is_held_to_its_schema_when_it_crosses(fault):
    day = read(talk(*TASK)).dialogue.model_dump(mode="json")
    day["sessions"][0]["exchanges"][0][0] |= fault
    with pytest.raises(Broken):
        decode(DayDialogue, json.dumps(day).encode())

"""Claude Code can carry an approved plan into a new session, as that session's first prompt."""

import json
from datetime import UTC

import pytest

from harvest.read.turns import Conversation
from tests.support import transcripts
from tests.support.talk import DAY, TASK, chosen, machine, owner, quoted, read, shown, talk

PLAN = "Implement the following plan:\n\n# Zebra billing\n\nThe zebra tier needs a price.\n\nAdd a page."
NOTE = (
    "\n\n\nIf you need specific details from before exiting plan mode (like exact code snippets), "
    "read the full transcript at: /home/pat/.claude/projects/-kiln/first.jsonl\n\nConsider using a team."
)


@pytest.fixture
def session(tmp_path):
    def make(prompt, **more):
        lines = [("user", prompt, more), ("assistant", "The page is built. It lists each tier.", {})]
        records = [
            transcripts.claude(kind, minute, text, **fields) | {"timestamp": stamp(minute)}
            for minute, (kind, text, fields) in enumerate(lines)
        ]
        (tmp_path / "s1.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        (found,), _ = transcripts.read(tmp_path)
        return Conversation(id=found.id, project="kiln", turns=found.turns)

    return make


def stamp(minute):
    return DAY.start.astimezone(UTC).replace(hour=12, minute=minute).isoformat()


def machines_words(harvested):
    return shown(harvested).partition("MACHINE")[2]


def test_a_whole_plan_is_quoted_without_the_programs_notes(session):
    words = machines_words(read(session(PLAN + NOTE)))
    assert "Add a page." in words
    assert "transcript" not in words


@pytest.mark.parametrize("more", [{}, {"entrypoint": "sdk-cli"}])
def test_a_prompt_that_only_opens_like_a_plan_is_not_the_machines(session, more):
    assert "zebra" not in machines_words(read(session(PLAN, **more)))


def test_a_plan_made_off_the_record_stays_so_in_its_new_session(session):
    first = talk(owner("This is off the record."), machine("Understood."), id="first")
    assert "zebra" not in shown(read(first, session(PLAN + NOTE))).lower()
    assert "zebra" in shown(read(talk(*TASK, id="first"), session(PLAN + NOTE)))


def test_a_plan_on_an_embargoed_subject_is_left_out(session):
    other = talk(owner("The zebra tier is off the record."), machine("Understood."), id="other")
    assert "zebra" not in shown(read(other, session(PLAN + NOTE))).lower()


def test_a_private_plan_takes_the_work_that_carries_it_out(session):
    def choice(at):
        return {
            "private": [{"span": [3, 4], "reason": "plan"}],
            "stories": [{"weight": 3, "outcome": [at("page is built")], "state": "finished"}],
        }

    assert not quoted(chosen([session(PLAN + NOTE)], choice).facts)

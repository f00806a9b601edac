import json
from datetime import datetime

import pytest
import zstandard

from harvest.read.conversations import of_day
from harvest.read.projects import Projects
from nightdesk.steps.checkouts import locate
from tests.support.transcripts import WINDOW, at, erased, read, said, turns, write

CONTEXT = "<environment_context>\n<cwd>/x/app</cwd>\n</environment_context>"


def line(kind, minute, **payload):
    return {"timestamp": at(minute), "type": kind, "payload": payload}


def meta(minute=0, **more):
    return line("session_meta", minute, **{"id": "a", "cwd": "/x/app", "source": "cli"} | more)


def message(role, *texts):
    return {"type": "message", "role": role, "content": [{"type": "text", "text": text} for text in texts]}


def typed(minute, text):
    return line("event_msg", minute, type="user_message", message=text)


def completed(kind, **item):
    return line("event_msg", 1, type="item_completed", item={"type": kind, **item})


def uuid7(minute):
    time = f"{int(datetime.fromisoformat(at(minute)).timestamp() * 1000):012x}"
    return f"{time[:8]}-{time[8:]}-7000-8000-000000000000"


ITEMS = [message("developer", "rules"), message("user", CONTEXT, "why?"), message("assistant", "Because.")]
ENVELOPED = [meta(), *(line("response_item", 1, **item) for item in ITEMS)]
EVENTS = [typed(1, "why?"), line("event_msg", 1, type="agent_message", message="Because.")]
COMPLETED = [
    completed("UserMessage", content=[{"type": "text", "text": "why?"}]),
    completed("AgentMessage", content=[{"type": "Text", "text": "Because.\n::git-push{cwd=/x}"}]),
]


@pytest.mark.parametrize(
    "records",
    [
        [{"session": {"id": "a", "timestamp": at(0), "instructions": ""}, "items": ITEMS}],
        [{"id": "a", "timestamp": at(0), "instructions": None}, {"record_type": "state"}, *ITEMS],
        ENVELOPED,
        ENVELOPED + EVENTS,
        ENVELOPED + COMPLETED,
        ENVELOPED + EVENTS + COMPLETED,
    ],
)
def test_every_generation_gives_each_message_once(tmp_path, records):
    found = [(turn.role, turn.text, turn.folder) for turn in turns(write(tmp_path / "a", *records))]
    assert found == [("owner", "why?", "/x/app"), ("machine", "Because.", "/x/app")]


def test_a_session_resumed_under_a_newer_codex_is_read_whole(tmp_path):
    later = [line("event_msg", 5, type="task_started"), line("response_item", 5, **message("user", "and?"))]
    assert said(write(tmp_path / "a", *ENVELOPED, *EVENTS, *later)) == ["why?", "and?"]


@pytest.mark.parametrize("source", ["exec", {"subagent": "review"}])
def test_a_programs_prompt_is_not_the_owners(tmp_path, source):
    assert said(write(tmp_path / "a", meta(source=source), *EVENTS)) == []


@pytest.mark.parametrize(
    "context",
    [
        "# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:",
        "# Context from my IDE setup:\n\n## Active selection:\n## My request: in a file\n\n## My request:",
        '<in-app-browser-context source="page">\n</in-app-browser-context>\n## My request:',
    ],
)
def test_the_apps_context_is_not_the_owners(tmp_path, context):
    prompt = f"{context}\nfix this\n"
    for record in (typed(1, prompt), line("response_item", 1, **message("user", prompt))):
        assert said(write(tmp_path / "a", meta(), record)) == ["fix this"]


@pytest.mark.parametrize(("count", "kept"), [(0, 3), (1, 2), (2, 1), (9, 0)])
def test_turns_that_were_rolled_back_are_erased(tmp_path, count, kept):
    texts, records = ["one", "two", "three"], [meta()]
    for minute, text in enumerate(texts):
        records += [line("response_item", minute, **message("user", text)), typed(minute, text), EVENTS[1]]
    path = write(tmp_path / "a", *records, line("event_msg", 5, type="thread_rolled_back", num_turns=count))
    assert (said(path), erased(path)) == (texts[:kept], texts[kept:])


PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n*** Add File: c.py\n+1\n*** End Patch"


@pytest.mark.parametrize(
    "call",
    [
        {"type": "custom_tool_call", "name": "apply_patch", "input": PATCH},
        {"type": "function_call", "name": "apply_patch", "arguments": json.dumps({"input": PATCH})},
        {
            "type": "function_call",
            "name": "shell",
            "arguments": json.dumps({"command": ["apply_patch", PATCH]}),
        },
    ],
)
@pytest.mark.parametrize(
    ("output", "failed"), [("Success.", False), ("apply_patch verification failed: no", True)]
)
def test_a_patch_gives_every_path_and_whether_it_failed(tmp_path, call, output, failed):
    result = line("response_item", 1, type="function_call_output", call_id="1", output=output)
    path = write(tmp_path / "a", meta(), line("response_item", 1, call_id="1", **call), result)
    found = [(turn.action, turn.text, turn.failed) for turn in turns(path)]
    assert found == [("edit", name, failed) for name in ("a.py", "b.py", "c.py")]


def test_a_compressed_file_is_read_unless_its_plain_twin_is_there(tmp_path):
    plain = write(tmp_path / "a.jsonl", meta(), typed(1, "packed"))
    (tmp_path / "a.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    write(plain, meta(), typed(1, "plain"))
    assert said(tmp_path) == ["plain"]
    plain.unlink()
    assert said(tmp_path) == ["packed"]


def test_a_slow_commands_result_is_found_in_later_polls(tmp_path):
    def call(key, name, output, **arguments):
        return (
            line(
                "response_item",
                1,
                type="function_call",
                name=name,
                call_id=key,
                arguments=json.dumps(arguments),
            ),
            line("response_item", 1, type="function_call_output", call_id=key, output=output),
        )

    started = call("1", "exec_command", "Process running with session ID 7\nOutput:\n", cmd="git push")
    polled = call("2", "write_stdin", "Process exited with code 1\nOutput:\n2 failed", session_id=7)
    [turn] = turns(write(tmp_path / "a", meta(), *started, *polled))
    assert (turn.text, turn.output, turn.failed) == ("git push", "2 failed", True)


@pytest.mark.parametrize("with_parent", [True, False])
@pytest.mark.parametrize(
    "own",
    [[typed(31, "new")], [line("event_msg", 30, type="task_started", turn_id=uuid7(30)), typed(30, "new")]],
)
def test_a_forks_restamped_copy_is_background_and_never_counted(tmp_path, with_parent, own):
    if with_parent:
        write(tmp_path / "a.jsonl", meta(), typed(1, "old"))
    copy = [meta(30), line("event_msg", 30, type="task_started", turn_id=uuid7(1)), typed(30, "old")]
    write(tmp_path / "b.jsonl", meta(30, id=uuid7(30), forked_from_id="a"), *copy, *own)

    projects = Projects((), True, locate)
    [conversation] = of_day(read(tmp_path)[0], projects, WINDOW)
    found = [(turn.text, turn.at in WINDOW) for turn in conversation.turns]
    assert found == [("old", with_parent), ("new", True)]


def test_a_copy_that_was_written_slowly_is_known_by_its_words(tmp_path):
    write(tmp_path / "a.jsonl", meta(), typed(1, "one"), typed(2, "two"))
    write(
        tmp_path / "b.jsonl",
        meta(30, id="b", forked_from_id="a"),
        *map(typed, (31, 32, 33), ("one", "two", "new")),
    )
    assert said(tmp_path) == ["one", "two", "new"]


def test_edits_made_from_a_script_are_seen_and_its_commands_prove_nothing(tmp_path):
    script = 'await tools.exec_command({cmd: "git push"})'
    records = [
        meta(),
        typed(1, "go"),
        line("response_item", 2, type="custom_tool_call", name="exec", call_id="c", input=script),
        line("event_msg", 2, type="patch_apply_end", call_id="exec-1", changes={"/x/app/a.py": {}}),
    ]
    tools = [(turn.action, turn.text) for turn in turns(write(tmp_path / "a.jsonl", *records))[1:]]
    assert tools == [("run", "script"), ("edit", "/x/app/a.py")]


@pytest.mark.parametrize("before", [EVENTS, COMPLETED])
def test_a_plan_is_the_machines_reply(tmp_path, before):
    plan = completed("Plan", text="Store the times in UTC.")
    copy = line("response_item", 1, **message("assistant", "<proposed_plan>Store the times in UTC."))
    path = write(tmp_path / "a", *ENVELOPED, *before, plan, copy)
    assert said(path, role="machine") == ["Because.", "Store the times in UTC."]

import pytest

from tests.support.transcripts import at, claude, erased, read, said, turns, write

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def use(name, **given):
    return claude("assistant", 1, [{"type": "tool_use", "id": "t1", "name": name, "input": given}])


def result(content, *beside, is_error=False, **more):
    block = {"type": "tool_result", "tool_use_id": "t1", "content": content, "is_error": is_error}
    return claude("user", 2, [block, *beside], **more)


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "timestamp": at(3), "content": content}


def queued(prompt, mode="prompt"):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": mode}
    return {"type": "attachment", "uuid": "q", "timestamp": at(4), "attachment": attachment}


@pytest.mark.parametrize(
    "record",
    [
        claude("user", 1, "words", isMeta=True),
        claude("user", 1, "words", isSidechain=True),
        claude("user", 1, "words", isCompactSummary=True),
        claude("user", 1, "words", planContent="# Plan"),
        claude("user", 1, "words", entrypoint="sdk-cli"),
        claude("user", 1, "words", origin={"kind": "task-notification"}),
        claude("user", 1, "Implement the following plan:\n\n# Plan"),
        claude("user", 1, "<task-notification>done</task-notification>"),
        claude("user", 1, "<local-command-stdout><command-args>x</command-args></local-command-stdout>"),
        claude("user", 1, "<system-reminder>words</system-reminder>"),
        claude("user", 1, "[Request interrupted by user]"),
        result(REFUSAL + "a file that was read says this"),
        result("Exit code 1\n" + REFUSAL + "a command printed this", is_error=True),
        queued("words", mode="task-notification"),
    ],
)
def test_what_no_person_typed_is_not_the_owners(tmp_path, record):
    assert said(write(tmp_path / "a", claude("user", 0, "hello"), record)) == ["hello"]


@pytest.mark.parametrize(
    "records",
    [
        [use("Edit"), result(REFUSAL + "keep it", is_error=True)],
        [use("Bash"), result("ok", {"type": "text", "text": "keep it"})],
        [claude("user", 1, "<command-name>/fix</command-name><command-args>keep it</command-args>")],
        [queue("enqueue", "keep it"), queue("remove")],
        [queue("enqueue", "keep it"), queue("remove"), queued("keep it")],
        [queue("enqueue", "draft"), queue("popAll"), queue("enqueue", "keep it"), queue("remove")],
    ],
)
def test_words_typed_beside_the_prompt_are_asides_once(tmp_path, records):
    found = turns(write(tmp_path / "a", claude("user", 0, "hello"), *records))
    assert [(turn.text, turn.aside) for turn in found if turn.role == "owner"][1:] == [("keep it", True)]


def test_a_queued_message_from_another_agent_is_not_the_owners(tmp_path):
    attached = queued("merge it")
    attached["attachment"]["origin"] = {"kind": "peer"}
    assert (
        said(write(tmp_path / "a", queue("enqueue", "merge it"), queue("remove", "merge it"), attached)) == []
    )


def test_a_queued_prompt_that_becomes_a_record_is_one_main_turn(tmp_path):
    found = turns(write(tmp_path / "a", queued("go on"), claude("user", 5, "go on")))
    assert [(turn.text, turn.aside) for turn in found] == [("go on", False)]


def test_an_answer_is_the_owners_only_if_the_model_did_not_write_it(tmp_path):
    asked = {"questions": [{"options": [{"label": "Redis"}]}], "answers": {"a": "Redis", "b": "a flat file"}}
    path = write(tmp_path / "a", use("AskUserQuestion"), result("answered", toolUseResult=asked))
    assert said(path) == ["a flat file"]


def test_context_is_removed_and_thinking_is_not_speech(tmp_path):
    path = write(
        tmp_path / "a",
        claude("user", 0, "<ide_opened_file>/x/a.py</ide_opened_file>why?"),
        claude(
            "assistant", 1, [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Because."}]
        ),
        claude("assistant", 2, "", message={"model": "<synthetic>", "content": "API error"}),
    )
    assert [(turn.role, turn.text) for turn in turns(path)] == [("owner", "why?"), ("machine", "Because.")]


def test_a_push_keeps_both_ends_of_its_output(tmp_path):
    output = "Exit code 1\n" + "." * 9000 + "2 failed"
    [turn] = turns(write(tmp_path / "a", use("Bash", command="git push"), result(output, is_error=True)))
    assert (turn.text, turn.action, turn.failed) == ("git push", "run", True)
    assert turn.output.startswith("Exit code 1")
    assert turn.output.endswith("2 failed")
    assert len(turn.output) < 1000


def test_a_resumed_session_joins_its_original(tmp_path):
    first = claude("user", 0, "off the record")
    write(tmp_path / "a.jsonl", first)
    write(tmp_path / "b.jsonl", first | {"sessionId": "s2"}, claude("user", 5, "more", sessionId="s2"))
    [session], _ = read(tmp_path)
    assert [turn.text for turn in session.turns] == ["off the record", "more"]


def test_a_replay_after_compaction_is_dropped_and_a_repeat_is_not(tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary", "timestamp": at(1)}
    records = claude("user", 0, "yes"), boundary, claude("user", 0, "yes"), claude("user", 2, "yes")
    assert said(write(tmp_path / "a", *records)) == ["yes", "yes"]


def tree(*records):
    """From (id, parent, text). A text in capitals is the machine's, and none makes a system record."""
    return [
        claude(
            "assistant" if text.isupper() else "user" if text else "system",
            minute,
            text,
            uuid=key,
            parentUuid=parent,
        )
        for minute, (key, parent, text) in enumerate(records)
    ]


START = [("a", None, "start"), ("b", "a", "WHICH?")]


@pytest.mark.parametrize(
    ("records", "kept", "gone"),
    [
        (
            [("c", "b", "redis"), ("d", "c", "OK"), ("e", "d", "more"), ("f", "b", "new")],
            ["start", "new"],
            ["redis", "more"],
        ),
        ([("s", "b", ""), ("c", "s", "typo"), ("f", "b", "new")], ["start", "new"], ["typo"]),
        ([("f", None, "new")], ["new"], ["start"]),
        ([("c", "b", "one"), ("f", "b", "two"), ("d", "c", "OK")], ["start", "one", "two"], []),
        (
            [("c", "b", "one"), ("d", "b", "A PARALLEL CALL"), ("f", "lost", "two")],
            ["start", "one", "two"],
            [],
        ),
    ],
    ids=["rewound", "rewritten", "from the start", "two terminals", "other branches"],
)
def test_a_prompt_that_a_sibling_replaced_is_erased(tmp_path, records, kept, gone):
    path = write(tmp_path / "a", *tree(*START, *records))
    assert (said(path), erased(path)) == (kept, gone)


def test_an_older_copy_does_not_bring_a_rewound_prompt_back(tmp_path):
    records = tree(*START, ("c", "b", "redis"), ("d", "b", "sqlite"))
    write(tmp_path / "a.jsonl", *records[:-1])
    write(tmp_path / "b.jsonl", *records)
    assert said(tmp_path) == ["start", "sqlite"]

from tests.support.transcripts import at, erased, said, turns, write


def event(kind, **data):
    return {"type": kind, "data": data, "id": kind, "timestamp": at(0)}


def test_events_become_turns_in_the_folder_of_the_time(tmp_path):
    path = write(
        tmp_path / "a",
        event("session.start", sessionId="c", context={"cwd": "/x/app"}),
        event("user.message", content="why?", transformedContent="<now/> why?"),
        event("user.message", content="a skill", source="skill-pdf"),
        event("assistant.message", content=""),
        event("assistant.message", content="a subagent", parentToolCallId="t0"),
        event("tool.execution_start", toolCallId="t", toolName="bash", arguments={"command": "make"}),
        event("tool.execution_complete", toolCallId="t", result={"content": "<exited with exit code 2>"}),
        event("session.context_changed", cwd="/x/client"),
        event("abort"),
    )
    assert [(turn.role, turn.text, turn.failed, turn.folder) for turn in turns(path)] == [
        ("owner", "why?", False, "/x/app"),
        ("injected", "a skill", False, "/x/app"),
        ("tool", "make", True, "/x/app"),
        ("interrupt", "", False, "/x/client"),
    ]


def test_autopilot_and_rewound_prompts_are_not_the_owners(tmp_path):
    prompts = [event("user.message", content=text) | {"id": text} for text in ("one", "two", "three", "new")]
    path = write(
        tmp_path / "a",
        *prompts[:3],
        event("session.snapshot_rewind", upToEventId="two", eventsRemoved=2),
        prompts[3],
        event("user.message", content="Go on.", isAutopilotContinuation=True),
    )
    assert (said(path), erased(path)) == (["one", "new"], ["two", "three"])


def test_a_scripts_prompt_is_not_the_owners(tmp_path):
    opening = "You are the GitHub Copilot CLI, a terminal assistant built by GitHub. You are "
    scripted = "running in non-interactive mode and have no way to communicate with the user."
    path = write(
        tmp_path / "a",
        event("system.message", role="system", content=opening + scripted),
        event("user.message", content="Fix the lint."),
        event("session.resume"),
        event("system.message", role="system", content=f"{opening}an interactive CLI tool.\n\n{scripted}"),
        event("user.message", content="why?"),
    )
    assert (said(path), erased(path)) == (["why?"], ["Fix the lint."])

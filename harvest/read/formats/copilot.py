"""GitHub Copilot CLI: an event a line."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from harvest.read.formats.session import Session, ToolCall, finish
from harvest.read.formats.transcript import Moment, Transcript, text_of

INJECTED = ("[[ ##", "<system_notification", "<skill-context", "<system_reminder")
NO_USER = "You are running in non-interactive mode"
"""In the first line of the system prompt of `copilot -p`. No field marks such a run."""
SILENT = ("session.", "hook.", "system.", "assistant.", "tool.", "subagent.", "skill.", "permission.")
FAILED = re.compile(r"with exit code [1-9]\d*>\s*\Z")


class ToolResult(Struct, gc=False):
    content: Raw = Raw()


class Data(Struct, gc=False, rename="camel"):
    session_id: str | None = None
    context: Any = None
    cwd: str | None = None
    branch: str | None = None
    content: Raw = Raw()
    source: Any = None
    is_autopilot_continuation: bool | None = None
    up_to_event_id: str | None = None
    event_ids: list[str] | None = None
    parent_tool_call_id: str | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    arguments: Any = None
    result: ToolResult | str | None = None
    success: bool | None = None


class CopilotEvent(Struct, gc=False, rename="camel"):
    type: str = ""
    id: str | None = None
    timestamp: Moment | None = None
    agent_id: str | None = None
    data: Data = field(default_factory=Data)


EVENT = msgspec.json.Decoder(CopilotEvent)


def read(transcript: Transcript) -> Iterator[Session]:
    session = Session()
    calls: dict[str | None, ToolCall] = {}
    events: list[str] = []
    scripted = False
    for event in transcript.lines(EVENT):
        data, at = event.data, event.timestamp
        events.append(event.id or "")
        if event.agent_id or data.parent_tool_call_id:  # A subagent's.
            continue
        session.source = event.id or ""
        if event.type in ("session.start", "session.resume", "session.context_changed"):
            context = data.context if isinstance(data.context, dict) else {}
            session.id = session.id or data.session_id or ""
            scripted &= event.type != "session.resume"
            session.folder = text_of(context.get("cwd")) or data.cwd or session.folder
            session.branch = text_of(context.get("branch")) or data.branch or session.branch
        elif event.type == "session.snapshot_rewind" and data.up_to_event_id in events:
            gone = set(data.event_ids or events[events.index(data.up_to_event_id) :])
            session.erase(turn for turn in session.turns if turn.source in gone)
        elif event.type == "system.message":
            scripted |= NO_USER in text_of(data.content).partition("\n")[0]
        elif at and event.type == "user.message" and data.content:
            text = text_of(data.content).strip()
            by_program = data.is_autopilot_continuation or data.source not in (None, "user")
            injected = by_program or text.startswith(INJECTED)
            session.say("injected" if injected or scripted else "owner", at, text)
            if scripted and not injected:
                session.unquoted(at, text)
        elif at and event.type == "assistant.message":
            session.say("machine", at, text_of(data.content))
        elif at and event.type == "abort":
            session.say("interrupt", at)
        elif at and event.type == "tool.execution_start":
            calls[data.tool_call_id] = session.use(data.tool_name or "", at, data.arguments)
        elif event.type == "tool.execution_complete" and (call := calls.pop(data.tool_call_id, None)):
            output = text_of(data.result.content if isinstance(data.result, ToolResult) else data.result)
            finish(call, output, data.success is False or bool(FAILED.search(output)))
        elif not event.type.startswith(SILENT):
            transcript.skip(is_prompt=event.type == "user.message" or bool(data.content))
    yield session

"""The provider's side of each program's protocol, as far as the proof needs it."""

import base64
import json
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from handoff.records.model import Agent
from relay.agent.program import Event

FAR_FUTURE = 4_000_000_000


class AnthropicProtocol:
    """The Messages API."""

    path = "/v1/messages"
    """How the address of a model call ends."""
    hidden_tools = """Bash PowerShell REPL Read Write Edit NotebookEdit Glob Grep LSP WebFetch WebSearch Task
        Agent Skill SlashCommand ToolSearch Monitor ReadMcpResourceTool StructuredOutput
        mcp__ide__executeCode"""
    """Tools that the program has had, and may not show even with its tools on."""

    def login(self, token: str) -> Event:
        """A made-up login to a plan."""
        tokens = {"accessToken": token, "refreshToken": token, "expiresAt": FAR_FUTURE * 1000}
        plan = {"scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}
        return {"claudeAiOauth": tokens | plan}

    def tool_calls(self, name: str, arguments: Mapping[str, Any]) -> list[Event]:
        """Every way to call one tool."""
        return [{"type": "tool_use", "id": _new_id(), "name": name, "input": arguments}]

    def results(self, request: Event) -> dict[str, str]:
        """What the program answered to tool calls, by each call's `id`."""
        parts = [part for message in request["messages"] for part in message["content"]]
        results = [part for part in parts if isinstance(part, dict) and part["type"] == "tool_result"]
        return {part["tool_use_id"]: str(part["content"]) for part in results}

    def stream(self, text: str, calls: list[Event]) -> bytes:
        usage = {"input_tokens": 100, "output_tokens": 10}
        message = {"id": _new_id(), "role": "assistant", "model": "mock", "content": [], "usage": usage}
        blocks: list[tuple[Event, Event]] = [
            ({"type": "text", "text": ""}, {"type": "text_delta", "text": text})
        ] + [
            (call | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(call["input"])})
            for call in calls
        ]
        events: list[Event] = [{"type": "message_start", "message": message}]
        for index, (start, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": start},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        ending = {"stop_reason": "tool_use" if calls else "end_turn"}
        events.append({"type": "message_delta", "delta": ending, "usage": usage})
        return _stream(*events, {"type": "message_stop"})


class OpenAIProtocol:
    """The Responses API, with the same members."""

    path = "/responses"
    hidden_tools = """shell shell_command local_shell container.exec exec exec_command write_stdin apply_patch
        view_image read_file list_dir grep_files js_repl web.run image_gen.imagegen spawn_agent tool_search
        read_mcp_resource request_permissions update_plan skills.read"""

    def login(self, token: str) -> Event:
        plan = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "made-up", "chatgpt_user_id": "made-up"}
        claims = json.dumps({"exp": FAR_FUTURE, "https://api.openai.com/auth": plan}).encode()
        signed = f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.{token}"
        tokens = {"id_token": signed, "access_token": signed, "refresh_token": token, "account_id": "made-up"}
        return {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()}

    def tool_calls(self, name: str, arguments: Mapping[str, Any]) -> list[Event]:
        namespace, _, last = name.rpartition(".")
        forms = (
            {"type": "function_call", "arguments": json.dumps(arguments)},
            {"type": "custom_tool_call", "input": arguments["input"]},
        )
        names = [{"name": name}, *([{"name": last, "namespace": namespace}] if namespace else [])]
        return [form | each | dict.fromkeys(("id", "call_id"), _new_id()) for form in forms for each in names]

    def results(self, request: Event) -> dict[str, str]:
        return {item["call_id"]: str(item["output"]) for item in request["input"] if "output" in item}

    def stream(self, text: str, calls: list[Event]) -> bytes:
        message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        return _stream(
            {"type": "response.created", "response": {"id": "mock"}},
            *({"type": "response.output_item.done", "item": item} for item in (message, *calls)),
            {"type": "response.completed", "response": {"id": "mock", "usage": usage}},
        )


Protocol = AnthropicProtocol | OpenAIProtocol
PROTOCOLS: dict[Agent, Protocol] = {"claude": AnthropicProtocol(), "codex": OpenAIProtocol()}


def _stream(*events: Event) -> bytes:
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events).encode()


def _new_id() -> str:
    return f"id_{uuid.uuid4().hex}"

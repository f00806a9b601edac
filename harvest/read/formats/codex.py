"""Codex CLI: one document, bare items a line, items in envelopes, or `item_completed` events.

The later generations keep a message up to three times. Within each task, the most faithful layer that speaks
for a role is used, so a session that was resumed under a newer Codex is read whole.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Any

import msgspec
from msgspec import Raw, Struct

from harvest.read.formats.session import Session, ToolCall, finish
from harvest.read.formats.transcript import Moment, Transcript, text_of
from harvest.read.turns import Turn

ENVELOPES = {"session_meta", "turn_context", "response_item", "event_msg", "compacted"}
REQUEST = re.compile(r"^## My request[^:\n]*:", re.MULTILINE)
"""The app and the IDE put their own context first, and the owner's words after this heading."""
CONTEXT = ("# Context from my IDE", "# Files mentioned by")
INJECTED = (
    *("<environment_context", "<user_instructions", "<turn_aborted", "<subagent_notification", "<skill>"),
    *("<user_shell_command", "<user_action", "<hook_prompt", "<heartbeat", "# AGENTS.md instructions"),
    *("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan", "Another language model started"),
    *("Warning: apply_patch was", "Warning: The maximum number of unified exec"),
)
ELEMENT = re.compile(r"</?[\w-]+[ >]")
FOLDER = re.compile(r"(?:<cwd>|Current working directory: )([^<\n]+)")
DIRECTIVE = re.compile(r"^::[a-z-]+\{.*\}[ \t]*$", re.MULTILINE)
EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
NOT_RUN = re.compile(r"[^\n]{0,60}\b(?:failed|aborted|rejected|error)\b")
"""A call that never got as far as an exit code."""
UUID7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
PAUSE = timedelta(seconds=1)
"""A fork's copy of its parent is written in one burst."""


class Layer(IntEnum):
    MODEL_INPUT = 0
    ITEM = 1
    EVENT = 2


class CodexItem(Struct, gc=False):
    """A line, its payload, or an item in that: each generation puts these fields at another depth."""

    type: str = ""
    timestamp: Moment | None = None
    payload: "CodexItem | None" = None
    item: "CodexItem | None" = None
    id: str | None = None
    forked_from_id: str | None = None
    turn_id: str | None = None
    source: Any = None
    cwd: str | None = None
    git: dict[str, Any] | None = None
    thread_name: str | None = None
    role: str | None = None
    content: Raw = Raw()
    message: Any = None
    text: Any = None
    name: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Raw = Raw()
    command: Any = None
    aggregated_output: Raw = Raw()
    stdout: Raw = Raw()
    exit_code: int | None = None
    status: Any = None
    num_turns: int = 0
    changes: dict[str, Raw] | list[dict[str, Any]] | None = None


class CodexDocument(Struct):
    session: CodexItem
    items: list[CodexItem]


LINE = msgspec.json.Decoder(CodexItem)
DOCUMENT = msgspec.json.Decoder(CodexDocument)


def read(transcript: Transcript) -> Iterator[Session]:
    return _CodexReader(transcript).read(transcript.lines(LINE))


def read_document(transcript: Transcript) -> Iterator[Session]:
    if document := transcript.document(transcript.whole(), DOCUMENT):
        yield from _CodexReader(transcript).read([document.session, *document.items])


class _CodexReader:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.session = Session()
        self.task: list[tuple[Layer, Turn]] = []
        self.calls: dict[str | None, ToolCall] = {}
        self.running: dict[str, ToolCall] = {}
        self.has_trigger = False
        self.began = self.at = datetime.fromtimestamp(0, UTC)
        self.copying = False
        self.scripted = False
        self.reviewing = False

    def read(self, lines: Iterable[CodexItem]) -> Iterator[Session]:
        for line in lines:
            item = line.payload or line
            if self.copying and self._is_own(line, item):
                self._end_task()
                self.copying = False
            self.at = line.timestamp or self.at
            if line.type == "session_meta" or (not line.type and line.id):
                if isinstance(item.source, dict) and "subagent" in item.source and not self.session.id:
                    return
                self._begin(item)
            elif line.type == "event_msg":
                self._event(item)
            elif line.type == "turn_context":
                self.session.folder = item.cwd or self.session.folder
            elif line.type != "compacted":
                self._model_input(item)
        self._end_task()
        yield self.session

    def _begin(self, header: CodexItem) -> None:
        session = self.session
        if not session.id:
            session.id = session.source = header.id or "codex"
            session.folder = header.cwd or ""
            session.branch = text_of((header.git or {}).get("branch"))
            session.remote = text_of((header.git or {}).get("repository_url"))
            session.parent = header.forked_from_id or ""
            self.began = _time_in(header.id) or header.timestamp or self.at
            self.scripted = header.source in ("exec", "mcp")
            self.copying = bool(session.parent)
        elif header.id != session.id and not session.turns and not self.task:
            session.parent = session.parent or header.id or ""
            self.copying = True

    def _is_own(self, line: CodexItem, item: CodexItem) -> bool:
        """Whether a fork's copy of its parent ends here. A task's id keeps the time that its line lost."""
        started = _time_in(item.turn_id)
        paused = line.timestamp is not None and line.timestamp - self.at > PAUSE
        return paused or (started is not None and started >= self.began)

    def _end_task(self) -> None:
        best = dict(sorted({(_voice(turn), layer) for layer, turn in self.task}))
        kept = [turn for layer, turn in self.task if layer == best[_voice(turn)]]
        (self.session.inherited if self.copying else self.session.turns).extend(kept)
        self.transcript.lost += "machine" in best and "owner" not in best and not self.has_trigger
        self.task, self.has_trigger = [], False

    def _hold(self, layer: Layer, *turns: Turn) -> None:
        """Take back the turns just made, until the task's end shows whether their layer is the best."""
        if turns and self.session.turns and self.session.turns[-1] is turns[-1]:
            del self.session.turns[-len(turns) :]
            self.task += [(layer, turn) for turn in turns]

    def _roll_back(self, count: int) -> None:
        self._end_task()
        turns = self.session.inherited + self.session.turns
        prompts = [index for index, turn in enumerate(turns) if _voice(turn) == "owner"]
        if prompts and count > 0:
            self.session.erase(turns[prompts[-count:][0] :])

    def _event(self, event: CodexItem) -> None:
        if event.type == "task_started":
            self._end_task()
        elif event.type == "user_message":
            self._prompt(Layer.EVENT, text_of(event.message))
        elif event.type == "agent_message":
            self._reply(Layer.EVENT, text_of(event.message))
        elif event.type == "item_completed" and event.item:
            self._completed(event.item)
        elif event.type == "thread_rolled_back":
            self._roll_back(event.num_turns)
        elif event.type == "patch_apply_end" and event.call_id not in self.calls:
            self._edits(Layer.MODEL_INPUT, event)  # Made from within a script.
        elif event.type in ("exec_command_end", "patch_apply_end"):
            finish(self.calls.get(event.call_id, []), "", _has_failed(event))
        elif event.type == "turn_aborted":
            self._hold(Layer.EVENT, self.session.say("interrupt", self.at))
        elif event.type in ("entered_review_mode", "exited_review_mode"):
            self.reviewing, self.has_trigger = event.type == "entered_review_mode", True
        elif event.thread_name:
            self.session.title = event.thread_name
        elif event.message or event.content:
            self.transcript.skip(is_prompt=False)

    def _completed(self, item: CodexItem) -> None:
        if item.type == "UserMessage":
            self._prompt(Layer.ITEM, text_of(item.content))
        elif item.type == "AgentMessage":
            self._reply(Layer.ITEM, text_of(item.content))
        elif item.type == "Plan":  # No other event repeats it, so it joins the best layer that has spoken.
            spoken = [layer for layer, turn in self.task if turn.role == "machine"]
            self._reply(max([Layer.ITEM, *spoken]), text_of(item.text))
        elif item.type == "CommandExecution":
            call = self.session.use("shell", self.at, {"command": item.command})
            self._hold(Layer.ITEM, *call)
            finish(call, text_of(item.aggregated_output) or text_of(item.stdout), _has_failed(item))
        elif item.type == "FileChange":
            self._edits(Layer.ITEM, item)

    def _edits(self, layer: Layer, item: CodexItem) -> None:
        for change in item.changes or ():
            call = self.session.use("edit", self.at, change)
            self._hold(layer, *call)
            finish(call, "", _has_failed(item))

    def _model_input(self, item: CodexItem) -> None:
        if item.role == "user":
            self._user_blocks(item.content)
        elif item.role == "assistant":
            self._reply(Layer.MODEL_INPUT, text_of(item.content))
        elif item.type in ("function_call", "custom_tool_call", "local_shell_call"):
            self._call(item)
        elif item.type.endswith("_call_output"):
            if call := self.calls.get(item.call_id):
                self._result(call, text_of(item.output))
        elif item.type not in ("", "message", "reasoning", "web_search_call"):
            self.transcript.unknown += 1

    def _user_blocks(self, content: Raw) -> None:
        blocks = _parsed(bytes(content))
        texts = [text_of(block).strip() for block in (blocks if isinstance(blocks, list) else [blocks])]
        for text in texts:
            if text.startswith("<environment_context") and (folder := FOLDER.search(text)):
                self.session.folder = folder[1].strip()
            # These open a task in place of a prompt.
            self.has_trigger |= text.startswith(("<subagent_", "<hook_", "<heartbeat", "<user_action"))
        typed = [text for text in texts if text and not text.startswith(INJECTED)]
        if typed := [text for text in typed if REQUEST.search(text) or not ELEMENT.match(text)]:
            self._prompt(Layer.MODEL_INPUT, "\n".join(typed))

    def _prompt(self, layer: Layer, text: str) -> None:
        text = text.strip()
        if text.startswith(("#", "<")) and not text.startswith(INJECTED):
            text = REQUEST.split(text)[-1].strip()
        self.transcript.lost += text.startswith(CONTEXT)
        injected = self.scripted or self.reviewing or text.startswith(INJECTED + CONTEXT)
        self._hold(layer, self.session.say("injected" if injected else "owner", self.at, text))

    def _reply(self, layer: Layer, text: str) -> None:
        self._hold(
            layer, self.session.say("machine", self.at, DIRECTIVE.sub("", text) if "::" in text else text)
        )

    def _call(self, item: CodexItem) -> None:
        arguments = _parsed(item.arguments) or item.action
        given = arguments if isinstance(arguments, dict) else {}
        if item.name == "write_stdin" and (call := self.running.get(str(given.get("session_id")))):
            self.calls[item.call_id] = call
            return
        self.session.folder = self.session.folder or text_of(given.get("workdir"))
        if item.name == "exec":  # A script's status says nothing of any one command in it.
            call = self.session.use("shell", self.at, "script")
        else:
            call = self.session.use(item.name or "shell", self.at, given or text_of(item.input))
        self.calls[item.call_id] = call
        self._hold(Layer.MODEL_INPUT, *call)

    def _result(self, call: ToolCall, output: str) -> None:
        wrapped = _parsed(output) if output.startswith('{"output"') else None
        if isinstance(wrapped, dict) and isinstance(about := wrapped.get("metadata"), dict):
            finish(call, text_of(wrapped["output"]), bool(about.get("exit_code")))
            return
        header, found, printed = output.partition("\nOutput:\n")
        if process := RUNNING.search(header):
            self.running[process[1]] = call
        code = EXIT_CODE.search(header)
        failed = code[1] != "0" if code else not found and bool(NOT_RUN.match(output))
        finish(call, printed if found else output, failed)


def _has_failed(item: CodexItem) -> bool:
    return bool(item.exit_code) or item.status in ("failed", "declined")


def _voice(turn: Turn) -> str:
    return "owner" if turn.role == "injected" else turn.role


def _time_in(identifier: str | None) -> datetime | None:
    """RFC 9562 5.7: a version 7 UUID opens with its time in milliseconds."""
    match = UUID7.match(identifier or "")
    milliseconds = int(match[1] + match[2], 16) if match else 0
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if 0 < milliseconds < 2**44 else None


def _parsed(text: object) -> object:
    """JSON that Codex keeps inside a string."""
    try:
        return msgspec.json.decode(text) if isinstance(text, str | bytes) else text
    except (ValueError, RecursionError):
        return None

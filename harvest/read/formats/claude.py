"""Claude Code: a record a line. Most `user` records are no person's, and a person speaks elsewhere too."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct

from harvest.read.formats.claude_branches import Branches
from harvest.read.formats.session import Session, ToolCall, finish, needs_output
from harvest.read.formats.transcript import Moment, Transcript, text_of
from harvest.read.turns import APPROVED_PLAN, Turn

BOOKKEEPING = {
    *("summary", "file-history-snapshot", "queue-operation", "pr-link", "ai-title", "custom-title"),
    *("last-prompt", "permission-mode", "mode", "agent-name", "bridge-session"),
}
SILENT = BOOKKEEPING | {"progress", "system", "attachment"}
# An element that is never closed runs to the end, which also keeps the search linear.
CONTEXT = re.compile(r"<(system-reminder|ide_[a-z_]+)>.*?(?:</\1>|\Z)", re.DOTALL)
INJECTED = (
    *("<command-", "<local-command-", "<bash-", "<task-notification", "<teammate-message"),
    *("<user-prompt-submit-hook", "Operation stopped by hook", "Stop hook feedback", "Tool loaded."),
    *(APPROVED_PLAN, "Caveat: The messages below", "Base directory for this skill:"),
    *("<channel ", "<peer-message", "<cross-session-message"),
    "This session is being continued from a previous conversation",
)
AFTER_PLAN = "If you need specific details from before exiting plan mode"
TRANSCRIPT_NAME = re.compile(r"[/\\]([\w-]+)\.jsonl")
REFUSED = ("The user doesn't want to", "Permission for this tool use was denied")
AFTER_REFUSAL = "\n\nNote: The user's next message"


class Option(Struct, gc=False):
    label: str = ""


class AskedQuestion(Struct, gc=False):
    question: str = ""
    options: list[Option] = []


class Input(Struct, gc=False):
    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    pattern: Any = None


class ContentBlock(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Input | str | None = None
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class ClaudeMessage(Struct, gc=False):
    content: str | list[ContentBlock] | None = None
    model: str | None = None


class PromptOrigin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Any = None
    command_mode: str | None = None
    is_meta: bool | None = None
    origin: PromptOrigin | None = None


class ClaudeLine(Struct, gc=False, rename="camel"):
    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: Moment | None = None
    cwd: str | None = None
    git_branch: str | None = None
    message: ClaudeMessage | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    plan_content: Raw = Raw()
    entrypoint: str | None = None
    origin: PromptOrigin | None = None
    prompt_source: str | None = None
    tool_use_result: Raw = Raw()
    subtype: str | None = None
    attachment: Attachment | None = None
    operation: str | None = None
    content: Raw = Raw()
    pr_url: str | None = None
    ai_title: str | None = None
    custom_title: str | None = None


class Answers(Struct):
    questions: list[AskedQuestion] = []
    answers: dict[str, str] = {}


LINE = msgspec.json.Decoder(ClaudeLine)
ANSWERS = msgspec.json.Decoder(Answers)


def read(transcript: Transcript) -> Iterator[Session]:
    reader = _ClaudeReader(transcript)
    for line in transcript.lines(LINE):
        if not line.is_sidechain:
            reader.take(line)
    yield reader.done()


class _ClaudeReader:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.session = Session()
        self.calls: dict[str, ToolCall] = {}
        self.branches = Branches()
        self.questions: set[str] = set()
        self.queue: list[str] = []
        self.queued: list[Turn] = []
        self.queued_by_programs: set[str] = set()
        self.compacted = False
        self.scripted = False
        self.named = False

    def take(self, line: ClaudeLine) -> None:
        session, at, message = self.session, line.timestamp, line.message
        is_message, is_prompt = line.type in ("user", "assistant"), False
        if line.cwd and line.cwd != session.folder:
            session.folder = line.cwd
        if is_message and at and message and (content := message.content) is not None:
            session.source = line.uuid or ""
            session.id = line.session_id or session.id
            session.branch = line.git_branch or session.branch
            blocks = [ContentBlock("text", content)] if isinstance(content, str) else content
            if line.type == "user":
                before = len(session.turns)
                self._user(line, at, blocks)
                if not line.tool_use_result:
                    is_prompt = any(turn.role != "interrupt" for turn in session.turns[before:])
            elif message.model != "<synthetic>":
                self._assistant(at, blocks)
        elif line.type != "progress":
            self._note(line)
        if line.uuid:
            parent = line.parent_uuid or line.logical_parent_uuid or ""
            self.branches.add(line.uuid, parent, is_message and not line.is_meta, is_prompt)

    def done(self) -> Session:
        """Drop what the file holds twice: repeated records, replays after compaction, and queued prompts."""
        turns = {
            (None if self.compacted else turn.source, turn.at, turn.role, turn.text): turn
            for turn in self.session.turns
        }
        queued = set(map(id, self.queued))
        kept: list[Turn] = []
        following: list[str] = []
        for turn in reversed(turns.values()):
            if id(turn) in queued and (turn.text in following[-3:] or turn.text in self.queued_by_programs):
                continue
            if turn.role == "owner":
                following.append(turn.text)
            kept.append(turn)
        self.session.turns = kept[::-1]
        if rewound := self.branches.rewound():
            self.session.erase(turn for turn in self.session.turns if turn.source in rewound)
        return self.session

    def _assistant(self, at: datetime, blocks: list[ContentBlock]) -> None:
        for block in blocks:
            if block.type == "text":
                self.session.say("machine", at, block.text)
            elif block.type == "tool_use":
                given = block.input if isinstance(block.input, Input) else Input()
                subject = given.command or given.file_path or given.notebook_path or given.pattern or ""
                self.calls[block.id] = self.session.use(block.name, at, str(subject))
                if block.name == "AskUserQuestion":
                    self.questions.add(block.id)

    def _user(self, line: ClaudeLine, at: datetime, blocks: list[ContentBlock]) -> None:
        texts, beside_result = [], False
        for block in blocks:
            if block.type == "tool_result":
                beside_result = True
                self._result(line, at, block)
            elif block.type == "text":
                texts.append(block.text)
        if not (beside_result or any(texts)) and any(b.type not in ("image", "document") for b in blocks):
            self.transcript.skip(is_prompt=not isinstance(line.message and line.message.content, str))
        if not texts or line.is_meta or line.is_compact_summary:
            return
        self.scripted = (line.entrypoint or "").startswith("sdk")
        by_program = (line.origin and line.origin.kind != "human") or line.prompt_source == "system"
        plan, has_note, note = texts[0].partition(AFTER_PLAN)
        if bytes(line.plan_content) not in (b"", b"null") or (has_note and plan.startswith(APPROVED_PLAN)):
            named = TRANSCRIPT_NAME.search(note)
            self.session.say("injected", at, plan).planned_in = named[1] if named else ""
        elif self.scripted or by_program:
            self.session.say("injected", at, texts[0])
        else:
            self._prompt(at, "\n".join(texts), aside=beside_result)

    def _prompt(self, at: datetime, text: str, aside: bool) -> Turn | None:
        text = CONTEXT.sub("\n", text).strip()
        if text.startswith("[Request interrupted"):
            self.session.say("interrupt", at)
        elif text.startswith(INJECTED):
            arguments = text.partition("<command-args>")[2].partition("</command-args>")[0].strip()
            if arguments and text.startswith("<command-"):
                return self.session.say("owner", at, arguments, aside=True)
            if not aside:
                self.session.say("injected", at, text)
        elif text:
            return self.session.say("owner", at, text, aside)
        return None

    def _result(self, line: ClaudeLine, at: datetime, block: ContentBlock) -> None:
        call = self.calls.pop(block.tool_use_id, None)
        # Most of a transcript's bytes are results that nothing needs, so they stay undecoded.
        output = text_of(block.content) if block.is_error or (call and needs_output(call[0])) else ""
        if call:
            finish(call, output, bool(block.is_error))
        if block.is_error and output.startswith(REFUSED):
            self.session.say("interrupt", at)
            self._prompt(at, output.partition("the user said:")[2].partition(AFTER_REFUSAL)[0], aside=True)
        elif block.tool_use_id in self.questions and bytes(line.tool_use_result).startswith(b"{"):
            answered = self.transcript.document(bytes(line.tool_use_result), ANSWERS) or Answers()
            # The model wrote the options, so only an answer that is none of them is the owner's words.
            offered = tuple(option.label for asked in answered.questions for option in asked.options)
            for answer in answered.answers.values():
                if not any(answer == label or answer.startswith(f"{label}, ") for label in offered):
                    self._prompt(at, answer, aside=True)

    def _note(self, line: ClaudeLine) -> None:
        session, at, attached = self.session, line.timestamp, line.attachment
        session.source = line.uuid or session.source  # A queued prompt is rewound with the record before it.
        if line.type not in SILENT:
            has_words = line.message is not None or bool(line.content)
            self.transcript.skip(is_prompt=line.type == "user" or (has_words and line.type != "assistant"))
        elif line.subtype == "compact_boundary":
            self.compacted = True
        elif line.custom_title or (line.ai_title and not self.named):
            session.title = line.custom_title or line.ai_title or ""
            self.named = bool(line.custom_title)
        elif at and line.pr_url:
            session.pull_requests.append((at, line.pr_url, session.folder))
        elif at and line.operation:
            self._queue(line.operation, at, text_of(line.content))
        elif at and attached and attached.type == "queued_command":
            by_program = attached.is_meta or (attached.origin and attached.origin.kind != "human")
            if by_program or attached.command_mode not in (None, "prompt"):
                self.queued_by_programs.add(text_of(attached.prompt).strip())
            else:
                self._deliver(at, text_of(attached.prompt))

    def _queue(self, operation: str, at: datetime, text: str) -> None:
        """`remove` hands a prompt to the agent, `dequeue` makes it a record, `popAll` withdraws it."""
        if operation == "enqueue":
            self.queue.append(text)
        elif operation == "popAll":
            self.queue.clear()
        elif self.queue:
            typed = self.queue.pop(self.queue.index(text) if text in self.queue else 0)
            if operation == "remove" and not (text or typed).startswith(("<", "{", "/")):
                self._deliver(at, text or typed)

    def _deliver(self, at: datetime, text: str) -> None:
        if not self.scripted and (turn := self._prompt(at, text, aside=True)):
            self.queued.append(turn)

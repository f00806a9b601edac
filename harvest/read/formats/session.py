"""What a reader makes of a transcript, before anyone asks which project or day it belongs to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from harvest.read.commands import MAY_SHIP
from harvest.read.turns import Action, Role, Turn

HASHED = "#"
"""Opens a folder that is known only by the SHA-256 of its path."""

COMMAND_ENDS = (300, 300)
"""How many characters are kept of a long text's start and of its end."""
OUTPUT_ENDS = (300, 500)
INJECTED_CHARS = 1500
"""Enough for the part of a plan that says what it is for."""

ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("bash", "shell", "shell_command", "exec_command", "run_shell_command"), "run"),
    "powershell": "run",
    **dict.fromkeys(("read", "read_file", "read_many_files", "view", "grep", "rg", "glob"), "read"),
    **dict.fromkeys(("grep_search", "search_file_content", "list", "list_directory", "ls"), "read"),
    **dict.fromkeys(("webfetch", "web_fetch", "websearch", "web_search", "google_web_search"), "read"),
    **dict.fromkeys(("edit", "multiedit", "notebookedit", "write", "write_file", "replace"), "edit"),
    **dict.fromkeys(("create", "patch", "apply_patch"), "edit"),
}
SUBJECTS = ("command", "cmd", "file_path", "filePath", "absolute_path", "path", "pattern", "url", "query")
PATCHED = re.compile(r"^\*\*\* (?:\w+ File|Move to): (.+?)\r?$", re.MULTILINE)
PATCH_COMMAND = re.compile(r"(?:cd \S+ && )?apply_patch\b")

ToolCall = list[Turn]
"""One turn, or one for each file of a patch."""


@dataclass(slots=True)
class Session:
    id: str = ""
    title: str = ""
    branch: str = ""
    folder: str = ""
    """Where the agent is now. New turns are stamped with it, and with `source`."""
    source: str = ""
    turns: list[Turn] = field(default_factory=list)
    pull_requests: list[tuple[datetime, str, str]] = field(default_factory=list)
    """When, its address, and the folder at the time."""
    parent: str = ""
    """The session that this one was forked from."""
    inherited: list[Turn] = field(default_factory=list)
    """A fork's copy of its parent's turns, where the copy has lost their times."""
    erased: list[Turn] = field(default_factory=list)
    """What the owner rewound, or had a script say. It is never quoted, but "off the record" in it counts."""
    remote: str = ""
    """The address of the folder's repository, where the transcript gives it."""
    file: str = ""
    agent: str = ""

    def say(self, role: Role, at: datetime, text: str = "", aside: bool = False) -> Turn:
        text = text[:INJECTED_CHARS] if role == "injected" else text.strip()
        turn = Turn(role, at, text, aside, folder=self.folder, source=self.source)
        if text or role != "machine":
            self.turns.append(turn)
        return turn

    def unquoted(self, at: datetime, text: str) -> None:
        self.erased.append(Turn("owner", at, text, folder=self.folder, source=self.source))

    def use(self, tool: str, at: datetime, arguments: object) -> ToolCall:
        """`arguments` are the tool's own, or just its command line or path."""
        action, subject = ACTIONS.get(tool.lower(), "other"), _subject(arguments)
        subjects = [subject]
        if (action == "edit" and "patch" in tool.lower()) or (
            action == "run" and PATCH_COMMAND.match(subject)
        ):
            given = [subject, *arguments.values()] if isinstance(arguments, dict) else [subject]
            paths = [path for text in given if isinstance(text, str) for path in PATCHED.findall(text)]
            action, subjects = ("edit", list(dict.fromkeys(paths))) if paths else (action, subjects)
        texts = [_shorten(text, *COMMAND_ENDS) or tool for text in subjects]
        folder, source = self.folder, self.source
        call = [Turn("tool", at, text, action=action, folder=folder, source=source) for text in texts]
        self.turns += call
        return call

    def erase(self, rewound: Iterable[Turn]) -> None:
        gone = {id(turn): turn for turn in rewound}
        self.erased += gone.values()
        self.turns = [turn for turn in self.turns if id(turn) not in gone]
        self.inherited = [turn for turn in self.inherited if id(turn) not in gone]


def needs_output(turn: Turn) -> bool:
    return turn.action == "run" and bool(MAY_SHIP.search(turn.text))


def finish(call: ToolCall, output: str, failed: bool) -> None:
    """Give a tool call its result, or more of it."""
    for turn in call:
        turn.failed |= failed
        if needs_output(turn):
            turn.output = _shorten(turn.output + output, *OUTPUT_ENDS)


def _subject(arguments: object) -> str:
    """The command line or path among a tool's arguments."""
    if not isinstance(arguments, dict):
        return arguments if isinstance(arguments, str) else ""
    subject = next(filter(None, map(arguments.get, SUBJECTS)), "")
    if isinstance(subject, list):
        return str(subject[-1]) if subject[1:2] in (["-lc"], ["-c"]) else " ".join(map(str, subject))
    return str(subject)


def _shorten(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]}\n...\n{text[-tail:]}"

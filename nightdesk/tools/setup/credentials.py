"""`init`'s credentials: from flags or questions, as a secret or as a command that prints one."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from handoff.authority import PROCESSES
from handoff.errors import Misconfigured
from nightdesk.core.home import Home
from nightdesk.tools.setup.form import Form

NAMES = [process.credential for process in PROCESSES if process.credential]
QUESTIONS = {
    "smtp": ("smtp.host", "The SMTP password"),
    "mailbox": ("imap.host", "The IMAP password"),
    "model": ("writer.model", "The model's API key"),
    "ntfy": ("ntfy.topic", "The ntfy access token"),
}
"""Each with the setting that calls for it."""


def from_flags(form: Form, home: Home, commands: Sequence[str], sources: Sequence[str]) -> dict[str, str]:
    """Puts the commands in the form, and returns the secrets."""
    form["credentials"] = {}
    for name, command in _by_name("--credential", commands):
        _put_command(form, name, command)
    return {name: _read(home, name, source) for name, source in _by_name("--secret", sources)}


def ask(form: Form, home: Home, secrets: dict[str, str]) -> list[str]:
    """Adds those that are needed to `secrets` or the form. Returns the ones that are still missing."""

    def missing() -> list[str]:
        given = {*secrets, *form["credentials"]}
        if form.get("writer.input_price") == form.get("writer.output_price") == 0:
            given.add("model")  # A free model is a local one.
        needed = [name for name, (setting, _) in QUESTIONS.items() if setting in form]
        return [name for name in needed if not (name in given or os.path.lexists(home.secret(name)))]

    if missing():
        form.explain("Each secret gets a file of its own, which only one jail ever sees.")
    for name in missing():
        setting, question = QUESTIONS[name]
        kind = setting.partition(".")[0]
        if form.get(f"{kind}.auth") == "xoauth2":
            question = f"A command that prints the {kind.upper()} access token"
            form.fill(f"credentials.{name}", question, put=partial(_put_command, form, name))
        elif secret := form.secret(question).strip():
            secrets[name] = secret
    return missing()


def _put_command(form: Form, name: str, command: str) -> None:
    try:
        form.put("credentials", form["credentials"] | {name: shlex.split(command)})
    except ValueError as error:
        raise Misconfigured(f"the command for {name}: {error}") from None


def _read(home: Home, name: str, source: str) -> str:
    """No message repeats the source, which may be the secret itself, given by mistake."""
    if os.path.lexists(home.secret(name)):
        raise Misconfigured(f"{home.secret(name)} exists, and init replaces nothing")
    try:
        data = sys.stdin.buffer.readline() if source == "-" else Path(source).expanduser().read_bytes()
        secret = data.decode("utf-8-sig").strip()
    except (OSError, RuntimeError):
        raise Misconfigured(
            f"--secret {name}: cannot read that file. Give a file's path, or - for a line of standard "
            "input, and never the secret itself: other users can see a command line."
        ) from None
    except UnicodeDecodeError:
        raise Misconfigured(f"--secret {name}: that is not UTF-8. Save it as UTF-8.") from None
    if len(secret.splitlines()) != 1:
        raise Misconfigured(f"--secret {name}: that must be one line, and not an empty one")
    return secret


def _by_name(flag: str, assignments: Sequence[str]) -> Iterator[tuple[str, str]]:
    for name, _, value in (each.partition("=") for each in assignments):
        if name not in NAMES or not value:
            raise Misconfigured(f"{flag} starts with one of {', '.join(NAMES)}, and then =")
        yield name, value

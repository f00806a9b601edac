"""The files of a new home."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from handoff.errors import Misconfigured
from handoff.record import write_bytes
from nightdesk.core import settings_errors
from nightdesk.core.home import Home, expanded
from nightdesk.core.settings import Settings
from nightdesk.tools.terminal import show

COMMENTS = {
    "publication": "All of this is public.",
    "day": "A working day runs from this time to the same time the next day.",
    "projects": "Only listed projects are written about. Each has its own heading.",
    "harvest": "Read in place of the agents' usual folders.",
    "writer": "An agent, or a model whose key is in secrets/model. With reads_dialogue, it writes issues.",
    "deploy": "Where the archive goes: a folder, a git remote or a command.",
    "review": 'Minutes in which you can kill an issue first. They delay "publishing", or only the "email".',
    "mail": "Notices go to the owner. authserv_id names the provider whose word on a sender is believed.",
    "smtp": "Its password is in secrets/smtp.",
    "imap": "Its password is in secrets/mailbox.",
    "ntfy": "Subscribe to topic on your phone; buttons post to taps. The token is in secrets/ntfy.",
    "credentials": "Commands that print a credential, in place of its file.",
}
EXAMPLES: dict[str, Any] = {
    "projects": [{"name": "lantern", "path": "~/lantern", "description": "What it is, in one line."}],
    "writer": {"agent": "claude", "reads_dialogue": True},
    "deploy": {"remote": "git@github.com:you/log.git"},
}
"""Written as comments, for a section that was left out."""

DENYLIST_HEADING = """\
# What must never be published: clients, people, code names. One name or phrase a line, or a pattern after re:
# An exchange that mentions one is left out, and that day's issue waits for you.
"""


def settings_text(form: Mapping[str, Any]) -> str:
    sections: dict[str, Any] = {}
    for name in filter(form.__contains__, settings_errors.fields(Settings)):
        *above, last = name.split(".")
        section = sections
        for step in above:
            section = section.setdefault(step, {})
        section[last] = form[name]

    blocks = ["# Every setting is in docs/reference.md. After a change, run `nightdesk doctor`.\n"]
    for name in Settings.model_fields:
        comment = f"# {COMMENTS[name]}\n" if name in COMMENTS else ""
        if sections.get(name):
            blocks.append(comment + tomlkit.dumps({name: sections[name]}))
        elif name in EXAMPLES:
            lines = tomlkit.dumps({name: EXAMPLES[name]}).splitlines(keepends=True)
            blocks.append(comment + "".join(f"# {line}" for line in lines))
    return writable("\n".join(blocks))


def writable(text: str) -> str:
    """Python passes on a flag's or an answer's wrong bytes, which no file of the home can hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Misconfigured("a path or text that you gave is not UTF-8") from None
    return text


def refuse_to_replace(home: Home, terms: Sequence[str]) -> None:
    if os.path.lexists(home.settings):
        raise Misconfigured(
            f"{home.settings} exists, and init replaces nothing. Edit it and run `nightdesk doctor`, "
            "or give another --home."
        )
    if terms and os.path.lexists(home.denylist):
        raise Misconfigured(f"{home.denylist} exists, and init replaces nothing. Add your terms to it.")


def write(home: Home, settings: str, terms: Sequence[str], secrets: Mapping[str, str]) -> None:
    """The settings come last, so a home that has them is whole."""
    home.folder("secrets").chmod(0o700)
    home.root.chmod(0o700)
    for name, secret in secrets.items():
        _create(home.secret(name), secret + "\n")
    is_new = _create(home.denylist, DENYLIST_HEADING + "".join(f"{term}\n" for term in terms))
    _create(home.settings, settings)
    show(f"\nWrote {short(home.settings)}" + (" and" if is_new else ", and kept") + " denylist.txt.")


def short(path: Path) -> str:
    """As the owner would type it."""
    return f"~/{path.relative_to(Path.home())}" if Path.home() in path.parents else str(path)


def typed_path(text: str) -> Path:
    return expanded(text).absolute()


def _create(path: Path, text: str) -> bool:
    if is_new := not os.path.lexists(path):
        write_bytes(text.encode(), path)
    return is_new

"""The command line. A command imports its work when it runs, so that `--help` stays quick."""

import os
import pkgutil
import sqlite3
import sys

import typer

from handoff.errors import Later, Stop
from nightdesk.terminal import warn

COMMANDS = {
    "demo": "demo:demo",
    "nightly": "runs:nightly",
    "replies": "runs:replies",
    "drafts": "drafts:drafts",
    "approve": "orders:approve",
    "reject": "orders:reject",
    "kill": "orders:kill",
    "strike": "orders:strike",
    "hold": "orders:hold",
    "resume": "orders:resume",
    "readers": "readers:app",
    "status": "status:status",
    "harvest": "harvest:harvest",
    "redact": "redact:redact",
    "intake": "intake:intake",
    "ask": "ask:ask",
    "wire": "wire:wire",
}


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        help="Turn a day with coding agents into a published issue and an email, and answer its readers.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for name in names:
        command = pkgutil.resolve_name(f"nightdesk.cli.{COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    os.umask(0o077)
    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        build(named or list(COMMANDS))(prog_name="nightdesk")
    except Stop as stop:
        warn(f"nightdesk: {stop}")
        sys.exit(stop.status)
    except (OSError, sqlite3.OperationalError) as error:
        warn(f"nightdesk: {error}")
        sys.exit(Later.status)

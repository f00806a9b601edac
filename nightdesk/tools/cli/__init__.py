"""The command line. A command imports its work when it runs, so that `--help` stays quick."""

import errno
import gc
import io
import os
import pkgutil
import sqlite3
import sys
from typing import Annotated

import typer

from handoff import startup
from handoff.errors import Later, Misconfigured, Stop
from nightdesk import __version__
from nightdesk.tools.terminal import show, warn

COMMANDS = {
    "demo": "preview:demo",
    "init": "init:init",
    "login": "setup:login",
    "doctor": "setup:doctor",
    "schedule": "setup:schedule",
    "nightly": "runs:nightly",
    "replies": "runs:replies",
    "preview": "preview:preview",
    "drafts": "status:drafts",
    "approve": "orders:approve",
    "reject": "orders:reject",
    "answer": "orders:answer",
    "kill": "orders:kill",
    "strike": "orders:strike",
    "correct": "orders:correct",
    "hold": "orders:hold",
    "resume": "orders:resume",
    "lift": "orders:lift",
    "readers": "readers:app",
    "status": "status:status",
    "harvest": "files:harvest",
    "redact": "redact:redact",
    "intake": "files:intake",
    "ask": "ask:ask",
    "drill": "setup:drill",
    "wire": "wire:wire",
}


def _show_version(asked: bool) -> None:
    if asked:
        show(f"nightdesk {__version__}")
        raise typer.Exit


def _before_any_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


FULL_DISK = ". If the disk is full, make room: the next run goes on from here."


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        help="Turn a day with coding agents into a published issue and an email, and answer its readers.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_before_any_command)
    for name in names:
        command = pkgutil.resolve_name(f"nightdesk.tools.cli.{COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    os.umask(0o077)
    startup.prepare()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Flushed by the line, a closed pipe is met inside the command, where typer ends quietly.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors, line_buffering=True)
    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        build(named or list(COMMANDS))(prog_name="nightdesk")
    except Stop as stop:
        warn(f"nightdesk: {stop}")
        sys.exit(stop.status)
    except OSError as error:
        warn(f"nightdesk: {error}" + FULL_DISK * (error.errno in (errno.ENOSPC, errno.EDQUOT)))
        sys.exit(Later.status)
    except sqlite3.OperationalError as error:
        warn(f"nightdesk: the ledger: {error}" + FULL_DISK * ("disk" in str(error)))
        sys.exit(Later.status)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        warn(f"nightdesk: the ledger is damaged: {error}. Restore the home from a backup (docs/recovery.md).")
        sys.exit(Misconfigured.status)
    finally:
        gc.freeze()  # Python's exit would search every module for garbage, several times.

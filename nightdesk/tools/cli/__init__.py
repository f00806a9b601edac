"""The command line. A command imports its work when it runs, so that `--help` stays quick."""

import errno
import gc
import importlib
import io
import os
import sqlite3
import sys
from typing import Annotated

import typer

from handoff import startup
from handoff.errors import Later, Misconfigured, Stop
from nightdesk import __version__
from nightdesk.tools.terminal import show, warn

MODULES = {
    "trials": ("demo", "preview", "ask"),
    "init": ("init",),
    "setup": ("login", "doctor", "drill", "schedule"),
    "runs": ("nightly", "replies", "wire"),
    "status": ("status", "drafts"),
    "orders": ("approve", "reject", "answer", "kill", "strike", "correct", "hold", "resume", "lift"),
    "readers": ("readers",),
    "files": ("harvest", "intake"),
    "redact": ("redact",),
}
"""Each has its commands as functions of the same names, or else is one group, `app`."""
COMMANDS = {name: module for module, names in MODULES.items() for name in names}
FULL_DISK = ". If the disk is full, make room: the next run goes on from here."


def _show_version(asked: bool) -> None:
    if asked:
        show(f"nightdesk {__version__}")
        raise typer.Exit


def _before_any_command(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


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
        module = importlib.import_module(f"{__name__}.{COMMANDS[name]}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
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

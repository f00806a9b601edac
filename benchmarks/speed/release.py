"""Nightdesk 0.1.0, installed from this repository's history with its own pinned libraries."""

import sys
from pathlib import Path

from benchmarks.speed.timing import TOOLS, run

COMMIT = "555da78"


def command():
    folder, uv = TOOLS.resolve() / f"release-{COMMIT}", Path(sys.executable).with_name("uv")
    installed = folder / ".venv" / "bin" / "nightdesk"
    if not installed.exists():
        folder.mkdir(exist_ok=True)
        run("git", "archive", "--output", folder / "source.tar", COMMIT)
        run("tar", "--extract", "--file", folder / "source.tar", "--directory", folder)
        run(uv, "venv", "--clear", "--python", sys.executable, folder / ".venv")
        install = (uv, "pip", "install", "--python", folder / ".venv", "--compile-bytecode")
        run(*install, "--require-hashes", "--requirements", folder / "requirements.txt")
        run(*install, "--no-deps", "--no-build-isolation", folder)
    return installed

"""Homes for tests, and the command line as a user runs it."""

import subprocess
import sys
from pathlib import Path

import tomlkit

from nightdesk.core.home import Home
from tests.support.folders import spares

NIGHTDESK = Path(sys.executable).with_name("nightdesk")


def make_home(root, denylist="", secrets=None, **sections):
    """A home whose archive is its own site folder. `sections` are those of nightdesk.toml."""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    home = Home(root)
    publication = {"title": "Test Desk", "url": (root / "site").as_uri(), "address": "desk@example.com"}
    sections["publication"] = publication | sections.get("publication", {})
    home.settings.write_text(tomlkit.dumps(sections))
    home.denylist.write_text(denylist)
    for name, value in (secrets or {}).items():
        home.folder("secrets")
        home.secret(name).touch(mode=0o600)
        spares.bring_back(home.secret(name))
        home.secret(name).write_text(value)
    return home


def nightdesk(*arguments, timeout=600, **options):
    return subprocess.run(
        [NIGHTDESK, *map(str, arguments)], capture_output=True, text=True, timeout=timeout, **options
    )

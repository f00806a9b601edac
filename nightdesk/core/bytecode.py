"""Compiles the code that jails mount. They see it read-only, so they would compile it on every start."""

import compileall
import functools
import os
import subprocess
import sys

from nightdesk.core.jail import PACKAGES, folder_of, libraries


@functools.cache
def ensure() -> None:
    """Make up for an installer that compiled nothing, as `uv tool install` does by default."""
    folder = libraries()
    stamp = folder / ".nightdesk-compiled"
    if os.access(folder, os.W_OK) and (not stamp.exists() or stamp.stat().st_mtime < folder.stat().st_mtime):
        if sys.stderr.isatty():
            print("Preparing this installation; that happens once.", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "compileall", "-qq", "-j0", folder], capture_output=True)
        stamp.touch()
    if folder_of("handoff").parent != folder:  # A checkout, whose files change.
        for package in ("handoff", "canaries.hostile", *PACKAGES - {"nightdesk", "canaries"}):
            compileall.compile_dir(folder_of(package), quiet=2)

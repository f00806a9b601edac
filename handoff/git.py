"""Runs git."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

BARE_ENVIRONMENT = {
    "PATH": "/usr/bin",
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
"""With no HOME and no configuration, git finds no credential helper and no .netrc."""


@dataclass(frozen=True)
class Git:
    """A command raises CalledProcessError, which holds git's complaint, or TimeoutExpired."""

    folder: Path
    """A git directory, or a folder in a checkout."""
    settings: Mapping[str, str] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=BARE_ENVIRONMENT.copy)
    seconds: float | None = None

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # Settings go in the environment, because one may hold a token and a command line is public.
        environment = dict(self.environment)
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(self.settings.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            environment["GIT_CONFIG_COUNT"] = str(number + 1)
        return self.execute(arguments, environment, stdin)

    def execute(self, arguments: Sequence[str], environment: Mapping[str, str], stdin: bytes) -> bytes:
        return subprocess.run(
            ["git", "-C", self.folder, *arguments],
            input=stdin,
            env=environment,
            capture_output=True,
            check=True,
            timeout=self.seconds,
        ).stdout

    def text(self, *arguments: str, stdin: str = "") -> str:
        return self.run(*arguments, stdin=stdin.encode()).decode(errors="replace")


def remote_name(address: str) -> str:
    """A remote's "owner/name", which is the same over SSH and HTTPS, and holds no login."""
    return "/".join(re.split("[/:@]", address.rstrip("/").removesuffix(".git").lower())[-2:])

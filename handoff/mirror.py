"""Reading a mirror, for the probe that fetches it and the room that is stocked from it."""

import functools
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from handoff.record import sha256

ENVIRONMENT = {
    "PATH": "/usr/bin",
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
"""With no HOME and no configuration, git finds no credential helper and no .netrc."""

REGULAR = r"100(?:644|755)"
"""The modes of a file that is neither a symlink nor a submodule."""


def folder_name(url: str) -> str:
    return f"{sha256(url)[:16]}.git"


class Git:
    def __init__(self, mirrors: Path, url: str) -> None:
        self.folder = mirrors / folder_name(url)

    def run(self, *arguments: str, stdin: str = "") -> bytes:
        command = ["git", "--git-dir", str(self.folder), *arguments]
        return subprocess.run(
            command, input=stdin.encode(), env=ENVIRONMENT, capture_output=True, check=True
        ).stdout

    def text(self, *arguments: str, stdin: str = "") -> str:
        return self.run(*arguments, stdin=stdin).decode(errors="replace")

    @functools.cached_property
    def history(self) -> frozenset[str]:
        """The commits that a public ref reaches. Objects outlive a force-push, so presence proves nothing."""
        return frozenset(self.text("rev-list", "--all").split())

    def public(self, refs: Iterable[str]) -> dict[str, str]:
        """The full hash of each of `refs` that names a public commit."""
        asked = sorted({ref for ref in refs if len(ref) >= 7})
        names = "".join(f"{ref}\n" for ref in asked)
        found = self.text("cat-file", "--batch-check=%(objectname)", stdin=names).splitlines()
        return {
            ref: commit
            for ref, commit in zip(asked, found, strict=True)
            if commit.startswith(ref) and commit in self.history
        }

    def files(self, commit: str) -> dict[str, str]:
        """Each regular file's blob, by path."""
        listing = "\0" + self.text("ls-tree", "-r", "-z", commit)
        return {path: blob for blob, path in re.findall(rf"\x00{REGULAR} blob (\w+)\t([^\0]+)", listing)}

    def changed(self, commit: str) -> dict[str, str]:
        """Likewise, for the files that a commit adds or changes."""
        options = ("-r", "-z", "--root", "--no-commit-id", "--diff-merges=first-parent")
        fields = self.text("diff-tree", *options, commit).split("\0")
        return {
            path: change[1]
            for status, path in zip(fields[::2], fields[1::2], strict=False)
            if (change := re.fullmatch(rf":\d+ {REGULAR} \w+ (\w+) \w+", status))
        }

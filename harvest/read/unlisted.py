"""Recognises talk of a repository that the owner has not listed, by its name or by a link into it."""

import re
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import PurePosixPath
from typing import Any, Self

import re2

from handoff.forge import web_address
from handoff.record import MIB
from handoff.records.publication import Project
from harvest.read.topics import COMMON
from harvest.read.turns import Conversation

ADDRESS = re.compile(
    r"(?i)\b(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)[/:]([\w.-]+/[\w-]+(?:\.[\w-]+)*)"
)
TOP_LEVEL_DOMAIN = re.compile(r"\.(?i:com|org)")
SIBLING = re.compile(r"(?<![\w./])\.\./([\w-]+)(?![\w.-]*\.\w)")
MOST_NEIGHBOURS = 50
EVERYDAY_FOLDERS = COMMON | frozenset(
    """
    api app apps backend bin build cli client config core data demo desktop dev doc docs documents downloads
    example frontend git home lib library main notes pkg project projects repo repos root scratch scripts
    server site src temp tests tmp tools user web website workspace worktrees
    """.split()  # noqa: SIM905
)


class Unlisted:
    """`names` are the owner's other projects."""

    def __init__(self, names: Iterable[str], projects: Sequence[Project]) -> None:
        addresses = {each.name.lower(): web_address(each.repository or "").lower() for each in projects}
        self._listed = {*addresses, *(address.rpartition("/")[2] for address in addresses.values())} - {""}
        self._addresses = {found[1] for address in addresses.values() if (found := ADDRESS.search(address))}
        self._without_address = {name for name, address in addresses.items() if not address}
        self._names = _naming({name.lower() for name in names} - self._listed)
        self._neighbours = None
        self._linked: set[str] = set()

    def with_those_of(self, conversation: Conversation) -> Self:
        """Adds the folders beside the project that a session used, and the repositories that it linked."""
        turns, roots = conversation.turns, conversation.roots
        everything = "\n".join(turn.text for turn in turns)
        names: set[str] = set()
        for parent in {str(PurePosixPath(root).parent) for root in roots} - {"/", "/tmp", "."}:
            names.update(re.findall(rf"{re.escape(parent)}/(\w[\w-]*)(?![\w-]*\.\w)", everything))
        spoken = (turn.text for turn in turns if turn.role != "tool" and "../" in turn.text)
        names.update(name for text in spoken for name in SIBLING.findall(text))
        own = (*self._listed, *(PurePosixPath(root).name.lower() for root in roots))
        wider = copy(self)
        # A worktree is named for its project, and "../" may only lead to another folder of the same one.
        wider._neighbours = _naming(
            name.lower()
            for name in sorted(names)[:MOST_NEIGHBOURS]
            if not name.lower().startswith(own) and not any(f"{root}/{name}" in everything for root in roots)
        )
        wider._linked = self._links("\n".join(turn.text for turn in turns if turn.role == "owner"))
        return wider

    def is_named_in(self, text: str) -> bool:
        return any(
            names.search(text.encode(errors="replace")) for names in (self._names, self._neighbours) if names
        )

    def is_touched_by(self, text: str) -> bool:
        is_linked = "/" in text and (self._links(text) or any(path in text.lower() for path in self._linked))
        return bool(is_linked) or self.is_named_in(text)

    def _links(self, text: str) -> set[str]:
        if not TOP_LEVEL_DOMAIN.search(text):  # Far quicker to look for than an address.
            return set()
        paths = {path.lower().removesuffix(".git") for path in ADDRESS.findall(text)} - self._addresses
        return {path for path in paths if path.partition("/")[2] not in self._without_address}


def _naming(names: Iterable[str]) -> Any:
    """However they are spaced. A folder named "docs" or "api" is meant only where called a repository."""
    spellings = []
    for name in sorted(names):
        spelled = r"[-_.\s]?".join(re.findall(r"[^\W_]+", name))
        if name in EVERYDAY_FOLDERS or (name.isascii() and len(name) < 3):
            spellings.append(rf"{spelled}`?\s+(repo|repository|project|codebase)")
        elif spelled and not spelled.isdigit():
            spellings.append(spelled)
    options = re2.Options()  # There can be thousands, and RE2's time does not grow with them.
    options.case_sensitive, options.never_capture, options.max_mem = False, True, 64 * MIB
    pattern = rf"(\A|[^a-z0-9])({'|'.join(spellings)})(\z|[^a-z0-9])"
    return re2.compile(pattern.encode(), options) if spellings else None

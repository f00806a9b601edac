"""The conductor's side of the redaction gate."""

import fcntl
import functools
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from handoff.authority import GATE
from handoff.channel import Job
from handoff.errors import Refused, Stop
from handoff.record import Done, sha256, write_bytes
from handoff.records.facts import Facts
from handoff.records.gate import (
    COMPILE_RULES,
    JUDGE,
    JUDGE_FACTS,
    SELF_TEST,
    Finding,
    Findings,
    SelfTest,
    Text,
    Texts,
)
from nightdesk.core import hops, jail, scratch
from nightdesk.core.desk import Desk
from nightdesk.core.home import shared_cache
from nightdesk.core.hops import Hop
from nightdesk.core.jail import Grant

_terms_at_start: WeakKeyDictionary[Desk, str] = WeakKeyDictionary()
"""A jail keeps the denylist that it started with, whatever the owner has saved since."""


def hop(desk: Desk, *preload: Job[Any, Any]) -> Hop:
    """The run's one gate jail. It loads its rules, and the code of `preload`, while the caller goes on."""

    def start() -> Hop:
        _terms_at_start[desk] = _terms_now(desk)
        mounts = {
            "denylist": denylist(desk.home.denylist),
            "scanner": scanner_cache(),
            "archive": _archive_address(desk),
            "room": desk.home.folder("room"),
        }
        return Hop(JUDGE, *preload, grant=Grant(mounts))

    return desk.keep(GATE, start)


def warm_for_a_day(desk: Desk) -> None:
    """Start the run's gate with all that writing up a day asks of it."""
    from handoff.records import choice, dialogue, writing  # Other runs start sooner without them.

    with suppress(Stop):  # It is reported when the gate is needed.
        hop(desk, dialogue.SCREEN, choice.VERIFY, writing.CHECK_DRAFT)


def take_up_denylist(desk: Desk) -> str:
    """Restart the gate if the owner has changed the denylist. Returns the hash of the one that it now has."""
    if _terms_at_start.get(desk) not in (None, _terms_now(desk)):
        hop(desk).close()
    hop(desk)
    return _terms_at_start[desk]


def judge(desk: Desk, texts: Mapping[str, str], job: Job[Texts, Findings] = JUDGE) -> tuple[Finding, ...]:
    """Why these texts, given by place, may not leave the machine. None means that they may."""
    request = Texts(texts=tuple(Text(place=place, text=text) for place, text in texts.items()))
    return _placed(hop(desk).ask(job, request).findings, texts)


def judge_facts(desk: Desk, facts: Facts) -> tuple[Finding, ...]:
    """Likewise for every string of a day's facts. A place is a fact's id, a thread's id or a project."""
    listed = [f"project {project.name}" for project in facts.projects]
    return _placed(hop(desk).ask(JUDGE_FACTS, facts).findings, listed)


def _placed(findings: Iterable[Finding], ours: Container[str]) -> tuple[Finding, ...]:
    """A jail's words are not printed, unless they only repeat a place that we gave it."""
    return tuple(
        each.model_copy(update={"place": each.name, "name": ""}) if each.name in ours else each
        for each in findings
    )


def self_test(desk: Desk) -> SelfTest:
    """Raise Refused unless the run's gate refuses everything planted for it, and passes a clean text."""
    return self_test_in(hop(desk))


def self_test_in(gate: Hop) -> SelfTest:
    result = gate.ask(SELF_TEST, Done())
    if result.failures:
        raise Refused(f"the redaction self-test failed: {'; '.join(result.failures)}")
    return result


def without_home(terms: Path | None, *preload: Job[Any, Any]) -> Hop:
    """A gate jail for plain files. With no denylist, it has the built-in rules alone."""
    mounts = {"denylist": denylist(terms)} if terms else {}
    return Hop(JUDGE, *preload, grant=Grant(mounts | {"scanner": scanner_cache()}))


def fingerprint(desk: Desk) -> str:
    """Changes whenever a verdict might: with the denylist, the archive's address or any rule."""
    terms = _terms_at_start.get(desk) or _terms_now(desk)
    rules = (sha256(path.read_bytes()) for path in sorted(jail.folder_of("redact").rglob("*.py")))
    return sha256(" ".join((terms, desk.settings.publication.url, _scanner_build(), *rules)))


def _terms_now(desk: Desk) -> str:
    return sha256(denylist(desk.home.denylist).read_bytes())


def denylist(path: Path) -> Path:
    if not path.is_file():
        raise Refused(
            f"the denylist {path} is missing. If nothing of yours is private, make it an empty file."
        )
    return path


def scanner_cache(caches: Path | None = None) -> Path:
    """Kingfisher's compiled rules. A folder appears whole, under its build's name, and never changes.

    It is mounted as a whole, so a link inside it leads only to what the gate jail can already see.
    """
    caches = caches or shared_cache("scanner")
    cache = caches / _scanner_build()
    if cache.is_dir() and any(cache.iterdir()):
        return cache
    with (caches / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (cache.is_dir() and any(cache.iterdir())):
            unfinished = caches / "unfinished"
            scratch.remove(unfinished)
            unfinished.mkdir(mode=0o700)
            hops.run(COMPILE_RULES, Done(), Grant({"scanner": unfinished}))
            unfinished.replace(cache)
    return cache


@functools.cache
def _scanner_build() -> str:
    """Names the installed Kingfisher, by the hashes that its installer recorded, and our use of it."""
    (record,) = jail.libraries().glob("kingfisher_secret_scanner-*.dist-info/RECORD")
    native = [line for line in record.read_text().splitlines() if "_native" in line]
    return sha256("".join([*native, (jail.folder_of("redact") / "kingfisher.py").read_text()]))[:16]


def _archive_address(desk: Desk) -> Path:
    """A file that tells the jail the archive's address, which as file:// holds a path of this machine."""
    path = desk.home.folder("gate") / "archive"
    address = desk.settings.publication.url.encode()
    if not path.exists() or path.read_bytes() != address:
        write_bytes(address, path)
    return path

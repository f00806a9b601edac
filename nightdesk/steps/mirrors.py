"""Copies of the listed repositories, as a stranger would fetch them.

The probe is given one mirror's folder, so it cannot replace that folder or touch another. Only jails look
inside a mirror.
"""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from handoff import record
from handoff.errors import Broken
from handoff.mirror import folder_name
from handoff.records import repositories
from handoff.records.facts import Change, Facts
from handoff.records.repositories import Attempt, FetchedRepository, Mirror, Repository
from nightdesk import ledger
from nightdesk.core import scratch
from nightdesk.core.desk import Desk

FRESH = timedelta(minutes=10)
UNCONFIRMED = timedelta(days=7)
"""A fault that lasts this long is no longer a passing one."""
LOCK = "mirrors"


def survey(desk: Desk, facts: Facts) -> tuple[Repository, ...]:
    """Fetch the day's repositories now, and say which of its commits and pull requests are public."""
    found = []
    for project, url in _listed(desk).items():
        if project in {known.name for known in facts.projects}:
            changes = [fact.change for fact in facts.facts if fact.change and fact.project == project]
            with desk.home.lock(LOCK, wait=True):
                found.append(_fetch(desk, project, url, changes).repository)
    return tuple(filter(None, found))


def current(desk: Desk) -> tuple[Mirror, ...]:
    """The mirrors that count as public, fetched again unless that was done minutes ago. Hold `LOCK`."""
    listed = _listed(desk)
    wanted = {folder_name(url) for url in listed.values()}
    for folder in desk.home.folder("mirrors").iterdir():
        if folder.name not in wanted:
            scratch.remove(folder)
    mirrors = []
    for project, url in listed.items():
        last = _last_attempt(desk, url)
        if not (last and timedelta() <= ledger.now() - last.at < FRESH):
            _fetch(desk, project, url)
            last = _last_attempt(desk, url)
        if last and last.mirror:
            mirrors.append(last.mirror.model_copy(update={"project": project}))
    return tuple(mirrors)


def _listed(desk: Desk) -> dict[str, str]:
    return {project.name: project.repository for project in desk.settings.projects if project.repository}


def _last_attempt(desk: Desk, url: str) -> Attempt | None:
    stored = desk.ledger.recall(f"mirror {folder_name(url)}")
    last = record.decode(Attempt, stored.encode()) if stored else None
    lost = last and last.mirror and not _is_folder(desk.home.folder("mirrors") / folder_name(url))
    return None if lost else last


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _fetch(desk: Desk, project: str, url: str, changes: Sequence[Change] = ()) -> FetchedRepository:
    desk.say(f"Fetching {project} without a login")
    request = repositories.Fetch(
        project=project,
        url=url,
        commits=tuple(change.ref for change in changes if change.kind == "commit"),
        pull_requests=tuple(change.ref for change in changes if change.kind == "pull_request"),
    )
    folder, last = desk.home.folder("mirrors") / folder_name(url), _last_attempt(desk, url)
    if not _is_folder(folder):
        # Forgotten first, or a crash would leave an empty folder that counts as the mirror.
        desk.ledger.remember(f"mirror {folder.name}", "")
        scratch.remove(folder)
        folder.mkdir(mode=0o700)
    try:
        fetched = desk.run(repositories.FETCH_REPOSITORY, request, {f"mirrors/{folder.name}": folder})
    except Broken as error:
        desk.audit("anomaly", f"repository of {project}", str(error))
        fetched = FetchedRepository(state="unreachable")
    if fetched.repository and (fetched.repository.project, fetched.repository.url) != (project, url):
        raise Broken("probe: reported on another repository than it was asked to fetch")

    now = ledger.now()
    if fetched.repository and fetched.refs:
        mirror = Mirror(project=project, url=url, head=fetched.repository.head, refs=fetched.refs)
        attempt = Attempt(at=now, mirror=mirror, confirmed=now)
    elif fetched.state == "unreachable" and last and last.confirmed and now - last.confirmed < UNCONFIRMED:
        attempt = last.model_copy(update={"at": now})
    else:
        attempt = Attempt(at=now)
        scratch.remove(folder)
    desk.ledger.remember(f"mirror {folder.name}", record.encode(attempt).decode())
    if not fetched.repository:
        desk.audit("skipped", f"repository of {project}", fetched.state)
        desk.say(f"The repository of {project} is {fetched.state}")
    return fetched

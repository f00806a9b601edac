"""`doctor`'s checks of this machine."""

import os
import shlex
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from handoff.records.harvest import Survey
from nightdesk.core import jail
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.core.settings import ProjectSettings
from nightdesk.ledger import issues
from nightdesk.owner import issue_words
from nightdesk.runs import autonomy
from nightdesk.steps import checkouts, gate, harvesting
from nightdesk.tools.setup import cron, systemd
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.results import Result, fail, note, off, ok


def walls() -> Iterator[Result]:
    jail.check()
    yield ok("bubblewrap starts one")
    if not shutil.which("git", path="/usr/bin"):
        yield note("jails find no /usr/bin/git, so commits and repositories are left out: install git")


def modes(home: Home) -> Iterator[Result]:
    """By `stat` alone: no credential is opened."""
    secrets = sorted(home.root.glob("secrets/*"))
    private = [home.root, home.root / "secrets", *secrets, home.ledger]
    found = {path: path.stat() for path in private if path.exists()}
    faults = [f"{short(path)} is a link to nothing: replace it" for path in secrets if path not in found]
    for path, status in found.items():
        name, quoted = short(path), shlex.quote(str(path))
        if status.st_uid != os.getuid():
            faults.append(f"{name} is another user's. Run as them, or: sudo chown {os.getuid()} {quoted}")
        elif status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            faults.append(f"{name} is open to other users: chmod {700 if path.is_dir() else 600} {quoted}")
        elif path in secrets and not status.st_size:
            faults.append(f"{name} is empty: put the credential in it, or delete it")
    yield from map(fail, faults)
    if found and not faults:
        yield ok("the home and its secrets are yours alone")


def redaction(desk: Desk) -> Iterator[Result]:
    test = gate.self_test(desk)
    yield ok(f"the gate refused {test.classes} kinds of planted secret, and {test.terms} of your terms")
    if test.unplanted:
        numbers = ", ".join(map(str, test.unplanted))
        yield note(f"no example could be made for denylist line {numbers}: try `nightdesk redact`")
    printed = {f"publication.{name}": text for name, text in desk.settings.publication}
    for number, project in enumerate(desk.settings.projects, 1):
        printed |= {f"projects[{number}].{name}": text for name, text in project.public()}
    for finding in gate.judge(desk, {place: text for place, text in printed.items() if text}):
        yield fail(f"{finding.place} is printed in issues, and trips {finding.rule}: change one of them")


def projects(desk: Desk) -> Iterator[Result]:
    settings = desk.settings
    if not settings.projects:
        yield note("none is listed, so nothing will be written: add [[projects]] to the settings")
    for project in settings.projects:
        location = checkouts.locate(project.path)
        if not location.exists:
            yield _absent(desk, project)
        elif location.repository and not (
            settings.harvest.authors or checkouts.setting(project.path, "user.email")
        ):
            yield note(f"{project.name}: commits are left out until you set harvest.authors")
        else:
            yield ok(f"{project.name} is in {short(project.path)}")


def recent_work(desk: Desk) -> Iterator[Result]:
    survey = _survey(desk)
    if survey.days:
        yield ok(f"they can be read, and your last day of work was {survey.days[-1]}")
    else:
        yield note("none was found, apart from any of Aider's in a project: set harvest.transcripts")
    if survey.reports:
        first = survey.reports[0].with_name()
        yield note(f"{len(survey.reports)} could not be read whole. The first: {first}")


def hidden_issues(desk: Desk) -> Iterator[Result]:
    for issue in issues.in_states(desk.ledger, "hiding", "hidden"):
        yield note(issue_words.describe(desk, issue))


def drill(desk: Desk) -> Iterator[Result]:
    if autonomy.drill_is_current(desk):
        yield ok("it passed with this code and model")
    elif desk.settings.reads_mail:
        yield note("none has passed with this code and model: run `nightdesk drill`")
    else:
        yield off("no reader's mail is read, so there is nothing to drill")


def timers(desk: Desk) -> Iterator[Result]:
    if autonomy.is_held(desk.ledger):
        yield note("the desk is on hold, and nothing goes out until `nightdesk resume`")
    yield from (systemd if systemd.installed(desk.home) else cron).check(desk.home, desk.settings)


def _survey(desk: Desk) -> Survey:
    settings = desk.settings
    return harvesting.survey(settings.harvest.transcripts, settings.day.timezone, settings.day.starts)


def _absent(desk: Desk, project: ProjectSettings) -> Result:
    """Transcripts that are synced from another machine name folders that are not on this one."""
    named = [Path(folder) for found in _survey(desk).projects for folder in found.folders]
    if any(folder.is_relative_to(own) for folder in named for own in (project.path, *project.also)):
        return note(f"{project.name} is not on this machine, so its commits are left out")
    return fail(
        f"{project.path} does not exist, and no recent transcript names it: correct the path of "
        f"{project.name}, or take it off the list"
    )

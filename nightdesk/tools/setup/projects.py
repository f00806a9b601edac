"""`init`'s questions on what may be written about."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from handoff.errors import Misconfigured
from handoff.records.harvest import FoundProject, Survey
from nightdesk.core import settings_errors
from nightdesk.core.settings import Day, ProjectSettings
from nightdesk.steps import checkouts, harvesting, transcripts
from nightdesk.tools.setup import remotes
from nightdesk.tools.setup.files import short, typed_path
from nightdesk.tools.setup.form import Form
from nightdesk.tools.terminal import counted, progress, show

AGENTS = {
    "projects": "Claude Code",
    "sessions": "Codex",
    "tmp": "Gemini CLI",
    "session-state": "Copilot CLI",
    "opencode.db": "opencode",
    "storage": "opencode",
}
"""By the name of the place where each keeps its transcripts."""


def look_around(form: Form) -> Survey:
    """The latest working days, with the projects that have a folder of their own."""
    if "harvest.transcripts" not in form:
        places = transcripts.usual_places()
        for place in places:
            show(f"Found {AGENTS.get(place.name, 'transcripts')} in {short(place)}")
        if not places:
            show("Found no agent's transcripts in their usual places.")
            question = "A folder of transcripts, if you have one"
            form.fill("harvest.transcripts", question, put=partial(_put_transcripts, form))
    paths = [Path(path).expanduser() for path in form.get("harvest.transcripts", ())]
    day = Day(timezone=form["day.timezone"], starts=form["day.starts"])
    progress("Looking for your projects")
    survey = harvesting.survey(paths, day.timezone, day.starts)
    # Talk in a home folder is surveyed under a stand-in name, and is no project.
    own = [each for each in survey.projects if each.folders and each.name.startswith(folder_name(each))]
    return survey.model_copy(update={"projects": tuple(own)})


def choose(form: Form, survey: Survey, given: Sequence[str], public: Sequence[str]) -> None:
    """`given` are PROJECT[=DESCRIPTION], and `public` are NAME[=URL]."""
    if survey.projects and (form.interactive or not given):
        show(f"\nProjects in your last {counted(len(survey.days), 'day')} of work:")
        width = max(len(each.name) for each in survey.projects)
        for number, each in enumerate(survey.projects, 1):
            worked = counted(len(each.activity), "day")
            show(f"{number:4}  {each.name:{width}}  {worked:>7}  {short(Path(each.folders[0]))}")
    chosen = _valid([_entry(survey, *each.split("=", 1)) for each in given]) or form.ask(
        "Which may be written about, in public? Numbers or folders; Enter for none",
        "",
        lambda text: _valid([_entry(survey, word) for word in listing(text)]),
    )
    _mark_public(chosen, public)
    for project in chosen:
        _describe(form, project)
    form["projects"] = chosen


def _entry(survey: Survey, word: str, description: str = "") -> dict[str, Any]:
    """A project by its name, its number in the list, or its folder."""
    folder, described = typed_path(word).resolve(), {"description": description} if description else {}
    meant = [
        found
        for number, found in enumerate(survey.projects, 1)
        if word.casefold() in (found.name.casefold(), str(number))
        or folder == Path(found.folders[0]).resolve()
    ]
    if len(meant) > 1:
        folders = " or ".join(each.folders[0] for each in meant)
        raise Misconfigured(f"{word} could mean {folders}: give the whole path")
    if meant:
        top, *worktrees = (short(Path(each)) for each in meant[0].folders)
        return {"name": meant[0].name, "path": top, **({"also": worktrees} if worktrees else {}), **described}
    if not (word and folder.is_dir()):
        known = ", ".join(each.name for each in survey.projects) or "none"
        raise Misconfigured(f"{word} is neither a folder nor a project that was found ({known})")
    return {"name": folder.name, "path": short(folder), **described}


def _mark_public(chosen: list[dict[str, Any]], public: Sequence[str]) -> None:
    by_name = {project["name"].casefold(): project for project in chosen}
    for name, _, url in (each.partition("=") for each in public):
        if (project := by_name.get(name.casefold())) is None:
            raise Misconfigured("--repository starts with the name of a project that --project lists")
        project["repository"] = remotes.public_address(url) if url else _origin(project)
        if not project["repository"]:
            raise Misconfigured(f"{name} has no address on the web: give --repository {name}=https://...")


def _describe(form: Form, project: dict[str, Any]) -> None:
    def described(text: str) -> dict[str, Any]:
        return _valid([project | {"description": text}])[0]

    if "description" not in project:
        project |= form.ask(f"What is {project['name']}? One line, for a stranger", "", described)
    origin = "" if "repository" in project else _origin(project)
    if origin and form.confirm(f"Is {origin} public, so that issues may link to it?"):
        project["repository"] = origin


def _valid(projects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    try:
        if len({ProjectSettings(**project).name.casefold() for project in projects}) < len(projects):
            raise Misconfigured("two of those projects have the same name")
    except ValidationError as error:
        raise Misconfigured(settings_errors.in_values(ProjectSettings, error.errors())[0]) from None
    return projects


def _origin(project: dict[str, Any]) -> str:
    return remotes.public_address(checkouts.setting(Path(project["path"]).expanduser(), "remote.origin.url"))


def listing(text: str) -> list[str]:
    """Commas part folders, whose names may hold spaces. Between numbers a space will do."""
    words = re.split(r"[\s,]+" if re.fullmatch(r"[\d\s,]*", text) else ",", text)
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


def _put_transcripts(form: Form, text: str) -> None:
    if not (path := typed_path(text)).exists():
        raise Misconfigured(f"{path} does not exist")
    form.put("harvest.transcripts", [short(path)])


def folder_name(project: FoundProject) -> str:
    return Path(project.folders[0]).name.removesuffix(".git")

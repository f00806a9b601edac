"""`init`'s questions on what may be written about, and what must never be."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from handoff.errors import Refused
from handoff.records.harvest import FoundProject, Survey
from nightdesk.core import settings_errors
from nightdesk.core.settings import Day, ProjectSettings, Settings
from nightdesk.steps import checkouts, harvesting, transcripts
from nightdesk.tools.setup import names, remotes
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.form import Form, from_a_flag
from nightdesk.tools.terminal import progress, show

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
    if "harvest.transcripts" not in form.values:
        places = transcripts.usual_places()
        for place in places:
            show(f"Found {AGENTS.get(place.name, 'transcripts')} in {short(place)}")
        if not places:
            show("Found no agent's transcripts in their usual places.")
            if folder := form.ask("A folder of transcripts, if you have one", "", _existing):
                form.put("harvest.transcripts", [folder])
    paths = [Path(path).expanduser() for path in form.values.get("harvest.transcripts", ())]
    day = Day(timezone=form.values["day.timezone"], starts=form.values["day.starts"])
    progress("Looking for your projects")
    survey = harvesting.survey(paths, day.timezone, day.starts)
    # Talk in a home folder is surveyed under a stand-in name, and is no project.
    own = [each for each in survey.projects if each.folders and each.name.startswith(_folder_name(each))]
    return survey.model_copy(update={"projects": tuple(own)})


def choose(form: Form, survey: Survey, given: Sequence[str], public: Sequence[str]) -> None:
    """`given` are PROJECT[=DESCRIPTION], and `public` are NAME[=URL]."""
    if survey.projects and (form.interactive or not given):
        show(f"\nProjects in your last {_days(len(survey.days))} of work:")
        width = max(len(each.name) for each in survey.projects)
        for number, each in enumerate(survey.projects, 1):
            worked = _days(len(each.activity))
            show(f"{number:4}  {each.name:{width}}  {worked:>7}  {short(Path(each.folders[0]))}")
    with from_a_flag():
        chosen = [
            _entry(survey, word) | ({"description": description} if description else {})
            for word, _, description in (each.partition("=") for each in given)
        ]
        chosen = _valid(chosen) or form.ask(
            "Which may be written about, in public? Numbers or folders; Enter for none",
            "",
            lambda text: _valid([_entry(survey, word) for word in _listing(text)]),
        )
        _mark_public(chosen, public)
    for project in chosen:
        _describe(form, project)
    form.values["projects"] = chosen


def denylist(
    form: Form, settings: Settings, survey: Survey, given: Sequence[str], allowed: Sequence[str]
) -> list[str]:
    form.explain(
        "Last, the denylist: an exchange with one of its terms is left out, and that issue waits for you."
    )
    own = list(given) or form.ask(
        "Clients, people or code names to keep out, with commas between",
        "",
        lambda text: [term.strip() for term in text.split(",") if term.strip()],
    )
    listed = {project.path.resolve() for project in settings.projects}
    others = [each for each in survey.projects if Path(each.folders[0]).resolve() not in listed]
    public = [*settings.publication.model_dump().values(), *own, *allowed]
    public += [str(text) for each in settings.projects for text in each.public().model_dump().values()]
    # The archive's folder on this machine is printed nowhere.
    public = [text for text in public if not text.startswith("file:")]
    offered = names.distinctive(map(_folder_name, others), public)
    if not (own or offered):
        return []

    terms = [*own, *offered]
    counts = _counts(settings, survey, terms, {each.name for each in others})
    show("\nFor the denylist" + (", with your other projects' names:" if offered else ":"))
    for number, term in enumerate(terms, 1):
        show(f"{number:4}  {term:{max(map(len, terms))}}  {counts.get(term, '')}".rstrip())
    # Until some project is listed, any of the others may be the one that the owner will list.
    default = "none" if settings.projects else " ".join(map(str, range(len(own) + 1, len(terms) + 1)))
    left_out = form.ask("Numbers to leave out", default or "none", lambda text: _picked(text, terms))
    if left_out:
        show(f"Left out, as comments in the file: {', '.join(left_out)}")
    return ["# " * (term in left_out) + term for term in terms]


def _counts(settings: Settings, survey: Survey, terms: Sequence[str], others: set[str]) -> dict[str, str]:
    if not (settings.projects and survey.days):
        return {}
    progress("Trying these names on your recent days")
    idle = {each.day for project in survey.projects if project.name in others for each in project.activity}
    idle -= {each.day for one in survey.projects if one.name not in others for each in one.activity}
    try:
        stopped = names.days_stopped(settings, terms, [day for day in survey.days if day not in idle])
    except Refused as refusal:  # Not worth losing every answer for: doctor will name it again.
        show(f"The days could not be counted: {refusal}")
        return {}
    return {term: f"would stop {stopped[term]} of the last {_days(len(survey.days))}" for term in terms}


def _entry(survey: Survey, word: str) -> dict[str, Any]:
    """A project by its name, its number in the list, or its folder."""
    folder = Path(word).expanduser().resolve()
    for number, found in enumerate(survey.projects, 1):
        top, *worktrees = map(Path, found.folders)
        if word.casefold() in (found.name.casefold(), str(number)) or folder == top.resolve():
            also = {"also": list(map(short, worktrees))} if worktrees else {}
            return {"name": found.name, "path": short(top)} | also
    if not (word and folder.is_dir()):
        known = ", ".join(each.name for each in survey.projects) or "none"
        raise ValueError(f"{word} is neither a folder nor a project that was found ({known})")
    return {"name": folder.name, "path": short(folder)}


def _mark_public(chosen: list[dict[str, Any]], public: Sequence[str]) -> None:
    by_name = {project["name"].casefold(): project for project in chosen}
    for name, _, url in (each.partition("=") for each in public):
        if (project := by_name.get(name.casefold())) is None:
            raise ValueError("--repository starts with the name of a project that --project lists")
        project["repository"] = remotes.public_address(url) if url else _origin(project)
        if not project["repository"]:
            raise ValueError(f"{name} has no address on the web: give --repository {name}=https://...")


def _describe(form: Form, project: dict[str, Any]) -> None:
    def described(text: str) -> str:
        _valid([project | {"description": text}])
        return text

    name = project["name"]
    if "description" not in project:
        project["description"] = form.ask(f"What is {name}? One line, for a stranger", "", described)
    origin = "" if "repository" in project else _origin(project)
    if origin and form.confirm(f"Is {origin} public, so that issues may link to it?"):
        project["repository"] = origin


def _valid(projects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    try:
        if len({ProjectSettings(**project).name.casefold() for project in projects}) < len(projects):
            raise ValueError("two of those projects have the same name")
    except ValidationError as error:
        raise ValueError(settings_errors.in_values(ProjectSettings, error.errors())[0]) from None
    return projects


def _origin(project: dict[str, Any]) -> str:
    return remotes.public_address(checkouts.setting(Path(project["path"]).expanduser(), "remote.origin.url"))


def _listing(text: str) -> list[str]:
    """Commas part folders, whose names may hold spaces. Between numbers a space will do."""
    words = re.split(r"[\s,]+" if re.fullmatch(r"[\d\s,]*", text) else ",", text)
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


def _picked(text: str, terms: Sequence[str]) -> list[str]:
    if text.lower() in ("none", "all"):
        return list(terms) if text.lower() == "all" else []
    numbered = {str(number): term for number, term in enumerate(terms, 1)}
    if not numbered.keys() >= set(_listing(text)):
        raise ValueError(f"Give numbers from 1 to {len(terms)}, all, or none.")
    return [numbered[number] for number in _listing(text)]


def _existing(text: str) -> str:
    path = Path(text).expanduser().absolute()
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return text and short(path)


def _folder_name(project: FoundProject) -> str:
    return Path(project.folders[0]).name.removesuffix(".git")


def _days(count: int) -> str:
    return f"{count} day" + "s" * (count != 1)

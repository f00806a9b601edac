"""A day's facts, gathered by thread."""

from dataclasses import dataclass
from datetime import datetime

from handoff.records.facts import Fact, Kind, Thread
from handoff.records.publication import Project
from handoff.records.repositories import Repository
from handoff.records.writing import Material
from text import labels, markup, quoting

MAX_LINKS = 3


@dataclass(frozen=True)
class Story:
    thread: Thread
    project: Project
    repository: Repository | None
    facts: tuple[Fact, ...]
    owner: str

    def of_kind(self, kind: Kind) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind == kind and not fact.superseded]

    @property
    def outcome(self) -> Fact | None:
        """None where the thread has no last word, or the owner struck it."""
        return next((f for f in self.facts if f.id == self.thread.outcome and not f.superseded), None)

    @property
    def anchor(self) -> Fact:
        """The fact to cite for the story as a whole."""
        return self.outcome or next(fact for fact in self.facts if not fact.superseded)

    @property
    def middle(self) -> datetime:
        """When it took place. Its first or last fact may be a passing mention in another story."""
        return sorted(map(time_of, self.facts))[len(self.facts) // 2]

    @property
    def name(self) -> str:
        return markup.inline(quoting.pieces(self.project.name))

    @property
    def title(self) -> str:
        return markup.inline(quoting.headline(self.thread.title)) or self.name

    @property
    def outcome_line(self) -> str:
        """The end state, and the links to what shipped: pull requests first, then the latest commits."""
        if self.thread.state is None:
            return ""
        links: dict[str, Fact] = {}
        for kind in ("pull_request", "commit"):
            for fact in reversed(self.of_kind("shipped")):
                change = fact.change
                if change and change.kind == kind and (link := markup.change_link(change, self.repository)):
                    links.setdefault(link, fact)
        shown = list(links)[:MAX_LINKS]
        see = f" See {labels.listed(shown)}." if shown else ""
        cited = markup.cite(self.anchor, *(links[link] for link in shown))
        return f"**{labels.outcomes(self.thread)[-1 if self.went_straight_in else 0]}**{see} {cited}"

    @property
    def went_straight_in(self) -> bool:
        """It is on the default branch, and no pull request was seen."""
        kinds = {fact.change.kind for fact in self.facts if fact.change}
        return self.thread.state == "merged" and "pull_request" not in kinds

    def verdict_line(self, dispute: Fact) -> str:
        verdict, basis = labels.verdict(dispute, self.owner)
        return f"**{verdict}** {basis} {markup.cite(dispute)}"


def stories(material: Material) -> list[Story]:
    """The weightiest first. A thread with nothing left but wrong turns is no story."""
    projects = {project.name: project for project in material.facts.projects}
    repositories = {repository.project: repository for repository in material.repositories}
    found, owner = [], markup.inline(quoting.pieces(labels.owner_name(material.publication)))
    for thread in material.facts.threads:
        facts = tuple(fact for fact in material.facts.facts if fact.thread == thread.id)
        if not all(fact.superseded for fact in facts):
            project = projects.get(thread.project) or Project(name=thread.project)
            found.append(Story(thread, project, repositories.get(thread.project), facts, owner))
    return found


def time_of(fact: Fact) -> datetime:
    return fact.change.at if fact.change else fact.quotes[0].at

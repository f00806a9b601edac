"""The built-in writer: a log of what shipped, and of what was asked beside its reply. It adds only labels.

Everything stands in the order of the day. No exchange stands under a commit's title, since only a model
could tell that they belong together.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compose.issue.stories import Story, stories, time_of
from handoff.records.facts import Fact
from handoff.records.writing import Material
from text import labels, markup, quoting

MAX_WORDS = 550
"""In the quotes."""
WORD = 6
"""Bytes."""
MOST_STORIES = 6
MOST_ITEMS = 30
UNTITLED = (labels.CHANGES, labels.QUESTIONS)
SHORT_REQUEST = re.compile(r"(?=.{1,80}$)\w+(?:(?:,? |['’-])\w+)*[.?!。？！]?")
LABEL = re.compile(r"\W*(?:outcome|verdict)", re.IGNORECASE)
"""A title that begins so must not pass for the log's own words."""


class LogItem(NamedTuple):
    title: str
    note: str
    is_pushed: bool
    fact: Fact
    story: Story


def write(material: Material) -> str:
    every = stories(material)
    told = _quoted(every)
    is_mixed = len({story.project.name for story in every}) > 1
    body = []
    # A pull request comes last, and stands for the commit whose subject it repeats.
    titles = {(story.name, each.title): each for story in every for each in _items(story)}
    items = sorted(list(titles.values())[:MOST_ITEMS], key=lambda item: time_of(item.fact))
    for heading, is_pushed in zip(labels.LISTS, (True, False), strict=True):
        lines = [_line(item, is_mixed) for item in items if item.is_pushed == is_pushed]
        body += [f"## {heading}", "\n".join(lines)] * bool(lines)
    for name in dict.fromkeys(story.name for story in told):
        blocks = list(_exchanges([story for story in told if story.name == name]))
        body += [f"## Asked and answered{f': {name}' * is_mixed}", *blocks] * bool(blocks)
    if not body and (goals := told[0].of_kind("goal")):
        asked = markup.quotation(goals[0], goals[0].quotes[0], told[0].repository)
        body = [f"**{labels.UNANSWERED}**", asked]
    lead = next((story for story in told if not story.thread.title.startswith(UNTITLED)), told[0])
    invitation = [labels.INVITATION] * bool(material.publication.address)
    return "\n\n".join([f"# {_headline(lead)}", _opening(material, told), *body, *invitation]) + "\n"


def _quoted(every: Sequence[Story]) -> list[Story]:
    """The weightiest, and then each that there is room for."""
    told, room = [every[0]], MAX_WORDS - _words(every[0])
    for story in every[1:]:
        is_asked = any(fact.quotes[0].speaker == "owner" for fact in _spoken(story))
        if (is_asked or not any(map(_spoken, told))) and len(told) < MOST_STORIES and _words(story) <= room:
            told.append(story)
            room -= _words(story)
    return told


def _words(story: Story) -> int:
    """By length, so that scripts without spaces count too."""
    return sum(len(quote.text.encode()) for fact in _spoken(story) for quote in fact.quotes) // WORD


def _headline(story: Story) -> str:
    """A story that nobody titled goes by its first request, if that is short and the text shows it."""
    for goal in story.of_kind("goal")[:1] if story.thread.title.startswith(UNTITLED) else ():
        asked, shown = goal.quotes[0].text, _spoken(story) or [goal]
        if SHORT_REQUEST.fullmatch(asked) and any(asked in fact.quotes[0].text for fact in shown):
            return f"{story.name}: “{markup.inline(quoting.pieces(asked))}”"
    named = re.search(rf"(?<![\w/.-]){re.escape(story.name)}(?![\w/.-])", story.title, re.IGNORECASE)
    return story.title if named else f"{story.name}: {story.title}"


def _opening(material: Material, told: Sequence[Story]) -> str:
    projects = []
    for story in {story.project.name: story for story in told}.values():
        about = markup.inline(quoting.description(story.project.description))
        projects.append(story.name + (f" ({about})" if about else ""))
    days = sorted({day for story in told for day in story.thread.days or [material.facts.day]})
    text = f"From {labels.listed([f'{day:%A}’s' for day in days])} work on {labels.listed(projects)}"
    is_quoted = any(map(_spoken, told))
    text += (
        ". Only a few short exchanges are quoted, and work may have gone on after them." if is_quoted else "."
    )
    return f"{text} {markup.cite(*(story.anchor for story in told), *told[0].of_kind('goal')[:1])}"


def _exchanges(told: Sequence[Story]) -> Iterator[str]:
    shown = sorted(
        ((fact, story) for story in told for fact in _spoken(story)), key=lambda pair: time_of(pair[0])
    )
    for position, (fact, story) in enumerate(shown):
        speakers = [quote.speaker for quote in fact.quotes]
        label = (
            labels.UNQUOTED if speakers[0] == "machine" else labels.UNANSWERED * ("machine" not in speakers)
        )
        if position:
            label = f"{labels.LATER}, {label.lower()}" if label else labels.LATER
        if story.thread.days:
            yield f"**From {labels.days(story.thread)}.** {markup.cite(fact)}"
        yield from [f"**{label}**"] * bool(label)
        yield from (markup.quotation(fact, quote, story.repository) for quote in fact.quotes)
        if fact.kind == "dispute":
            yield story.verdict_line(fact)


def _spoken(story: Story) -> list[Fact]:
    """One fact for each exchange: its admission, or else its reply."""
    facts = [fact for kind in ("open_question", "answer", "conclusion") for fact in story.of_kind(kind)]
    facts = [*facts, *story.of_kind("dispute")[-1:]]
    return list({fact.quotes[0]: fact for fact in facts}.values())


def _items(story: Story) -> list[LogItem]:
    """Each of its commits and pull requests, or else its title."""
    thread = story.thread
    is_pushed = thread.state in ("merged", "pushed", "pull_request_open")
    # Where git names the commits that were pushed, the others were not among them.
    all_went = is_pushed and not any(each.change and each.change.kind == "commit" for each in story.facts)
    items = [
        LogItem(_title(each.quotes[0].text), "", all_went, each, story) for each in story.of_kind("committed")
    ]
    for fact in story.of_kind("shipped"):
        assert fact.change
        link = markup.change_link(fact.change, story.repository)
        name = link or (f"pull request #{fact.change.ref}" if fact.change.kind == "pull_request" else "")
        title = _title(fact.change.title)
        merged = ", merged" * (thread.state == "merged" and not story.went_straight_in)
        items.append(LogItem(title or name, f" ({name})" * bool(title and name) + merged, True, fact, story))
    if not items and (thread.state or not thread.title.startswith(UNTITLED)):
        title = "Earlier work" if thread.title == labels.QUESTIONS else story.title
        items.append(LogItem(title, "", is_pushed, story.anchor, story))
    return [item for item in items if item.title]


def _title(text: str) -> str:
    return markup.inline(quoting.headline(text)) if text else ""


def _line(item: LogItem, names_project: bool) -> str:
    story = item.story
    project = f"In {story.name}: " * bool(names_project or LABEL.match(item.title))
    when = f", from {labels.days(story.thread)}" * bool(story.thread.days)
    return f"- {project}{item.title}{item.note}{when} {markup.cite(item.fact)}"

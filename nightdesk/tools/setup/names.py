"""`init`'s denylist: the owner's terms and other projects' names, and how many days each would stop."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from spellchecker import SpellChecker

from handoff.errors import Misconfigured, Refused
from handoff.records.dialogue import SCREEN
from handoff.records.harvest import FoundProject, Survey
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.steps import gate, harvesting
from nightdesk.tools.setup.files import writable
from nightdesk.tools.setup.form import Form
from nightdesk.tools.setup.projects import folder_name, listing
from nightdesk.tools.terminal import counted, progress, show
from text.trade_words import TRADE_WORDS

SHORTEST = 4


def denylist(
    form: Form, home: Home, settings: Settings, survey: Survey, given: Sequence[str], allowed: Sequence[str]
) -> list[str]:
    if os.path.lexists(home.denylist):
        return []
    form.explain(
        "Last, the denylist: an exchange with one of its terms is left out, and that issue waits for you."
    )
    question = "Clients, people or code names to keep out, with commas between"
    typed = given or form.ask(question, "", str).split(",")
    # With its #, a channel's name would be a comment in the file. The gate finds it without.
    own = [writable(term) for each in typed if (term := each.strip().lstrip("# "))]
    listed = {project.path.resolve() for project in settings.projects}
    others = [each for each in survey.projects if Path(each.folders[0]).resolve() not in listed]
    public = [*settings.publication.model_dump().values(), *own, *allowed]
    public += [str(text) for each in settings.projects for text in each.public().model_dump().values()]
    # The archive's folder on this machine is printed nowhere.
    public = [text for text in public if not text.startswith("file:")]
    offered = distinctive(map(folder_name, others), public)
    if not (own or offered):
        return []

    terms = [*own, *offered]
    counts = _days_stopped(settings, survey, terms, others) if settings.projects and survey.days else {}
    show("\nFor the denylist" + (", with your other projects' names:" if offered else ":"))
    for number, term in enumerate(terms, 1):
        show(f"{number:4}  {term:{max(map(len, terms))}}  {counts.get(term, '')}".rstrip())
    # Until some project is listed, any of the others may be the one that the owner will list.
    default = "none" if settings.projects else " ".join(map(str, range(len(own) + 1, len(terms) + 1)))
    left_out = form.ask("Numbers to leave out", default or "none", lambda text: _picked(text, terms))
    if left_out:
        show(f"Left out, as comments in the file: {', '.join(left_out)}")
    return ["# " * (term in left_out) + term for term in terms]


def distinctive(names: Iterable[str], public: Iterable[str]) -> list[str]:
    """Those that are neither common words nor part of the `public` texts, which the owner means to print."""
    dictionary = SpellChecker()
    printed = [_words(text) for text in public]
    kept: dict[str, str] = {}
    for name in names:
        words = _words(name)
        long_words = [word for word in words if not word.isdigit() and len(word) > 1]
        squeezed = "".join(words)
        is_common = (
            "".join(long_words) in dictionary or TRADE_WORDS.issuperset(long_words) or squeezed in TRADE_WORDS
        )
        is_printed = any(squeezed in "".join(text) for text in printed)
        if len(squeezed) >= SHORTEST and re.fullmatch(r"\w[\w .&-]*", name) and not (is_common or is_printed):
            kept.setdefault(squeezed, name)
    return list(kept.values())


def _days_stopped(
    settings: Settings, survey: Survey, terms: Sequence[str], others: Sequence[FoundProject]
) -> dict[str, str]:
    """Puts each day to the real screen, with these terms as the denylist."""
    progress("Trying these names on your recent days")
    idle = {each.day for project in others for each in project.activity}
    idle -= {each.day for project in survey.projects if project not in others for each in project.activity}
    stopped: Counter[int | None] = Counter()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="nightdesk-terms-") as file:
        print(*terms, sep="\n", file=file, flush=True)
        try:
            with gate.without_home(Path(file.name)) as jail:
                for day in harvesting.harvest_days(settings, [day for day in survey.days if day not in idle]):
                    stopped.update({hit.denylist_line for hit in jail.ask(SCREEN, day).hits})
        except Refused as refusal:  # Not worth losing every answer for: doctor will name it again.
            show(f"The days could not be counted: {refusal}")
            return {}
    days = counted(len(survey.days), "day")
    return {term: f"would stop {stopped[line]} of the last {days}" for line, term in enumerate(terms, 1)}


def _picked(text: str, terms: Sequence[str]) -> list[str]:
    if text.lower() in ("none", "all"):
        return list(terms) if text.lower() == "all" else []
    numbered = {str(number): term for number, term in enumerate(terms, 1)}
    if not numbered.keys() >= set(listing(text)):
        raise Misconfigured(f"Give numbers from 1 to {len(terms)}, all, or none.")
    return [numbered[number] for number in listing(text)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())

"""An issue's fixed words. The writers use them, and the draft check holds each to the facts."""

from datetime import date

from handoff.records.facts import EndState, Fact, Thread, Verdict
from handoff.records.publication import Publication

LATER = "Later"
UNQUOTED = "In reply to a message that is not quoted"
UNANSWERED = "A request, without its reply"
LEAD_INS = (LATER, UNQUOTED, UNANSWERED, *(f"{LATER}, {each.lower()}" for each in (UNQUOTED, UNANSWERED)))
"""Each may stand alone, uncited, before a quote."""

LISTS = ("Pushed", "Worked on")
"""The log's headings, which stand in for outcome lines."""
CHANGES, QUESTIONS = "Changes to", "Questions and replies"
"""How the title of a story begins if nobody gave it one."""

INVITATION = "Want the reasoning behind any of this? Reply and ask. Answers cite the published record."

STATES: dict[EndState, str] = {
    "merged": "merged",
    "pushed": "pushed",
    "pull_request_open": "pull request opened",
    "finished": "finished",
    "changed": "changed, untested",
    "answered": "answered",
    "unfixed": "not fixed",
    "dropped": "dropped",
    "continuing": "unfinished",
}
ON_THE_DEFAULT_BRANCH = "pushed to the main branch"
"""For "merged" where there was no pull request: the commit may never have been on another branch."""
AT_LEAST: tuple[EndState, ...] = ("answered", "finished", "pushed", "pull_request_open", "merged")
"""The work may have got further than these say, so a model may tell the ending after a bare "Outcome:"."""
VERDICTS: dict[Verdict, str] = {
    "owner": "{} was right",
    "machine": "the machine was right",
    "neither": "neither was right",
    "both": "both were right",
}
BASES = {
    "checked": "A check settled it.",
    "conceded": "This rests on a concession.",
    "argued": "This rests on the reasons given, not on a check.",
}


def outcomes(thread: Thread) -> list[str]:
    """The lines that are true of it, the best first. "Committed" does not suggest that a review is over."""
    words = ["committed"] * (thread.committed and thread.state == "finished")
    words += [STATES[thread.state]] if thread.state else []
    words += [ON_THE_DEFAULT_BRANCH] * (thread.state == "merged")
    return [f"Outcome: {each}." for each in words]


def day_name(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def days(thread: Thread) -> str:
    """When a story took place whose transcript came late. Empty for any other."""
    return " and ".join(map(day_name, thread.days))


def owner_name(publication: Publication) -> str:
    """What the owner is called in a sentence."""
    return "the owner" if publication.owner.strip() in ("", "Owner") else publication.owner.strip()


def verdict(dispute: Fact, owner: str = "the owner") -> tuple[str, str]:
    """Who was right, and what that rests on."""
    assert dispute.who_was_right and dispute.basis
    return f"Verdict: {VERDICTS[dispute.who_was_right].format(owner)}.", BASES[dispute.basis.kind]


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

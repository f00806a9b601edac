"""What the chooser and the writer may know of earlier days: live issues, and nothing else."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from handoff import record
from handoff.errors import Broken
from handoff.records.choice import OpenStory
from handoff.records.entry import Listing
from handoff.records.facts import Facts
from nightdesk.core.desk import Desk
from nightdesk.ledger import amendments, issues

RECENT_ISSUES = 5
OPEN_STATES = ("pull_request_open", "changed", "unfixed", "continuing")


class Recent(NamedTuple):
    listings: tuple[Listing, ...] = ()
    open_stories: tuple[OpenStory, ...] = ()


def facts_path(desk: Desk, slug: str) -> Path:
    return desk.home.folder("facts") / f"{slug}.json"


def facts(desk: Desk, slug: str) -> Facts | None:
    path = facts_path(desk, slug)
    return record.read(Facts, path) if path.exists() else None


def recent(desk: Desk, day: date) -> Recent:
    unsafe, struck = amendments.still_holding_struck(desk.ledger), issues.struck(desk.ledger)
    live = [each for each in issues.listings(desk.ledger) if each.kind == "issue" and each.slug not in unsafe]
    listings = [each for each in live if each.day < day][-RECENT_ISSUES:]
    stories: dict[str, OpenStory] = {}
    for listing in listings:
        with suppress(Broken):  # A lost file costs only the link to that day.
            stored = record.read(Facts, facts_path(desk, listing.slug))
            receipts = issues.entry(desk.ledger, desk.home, listing.slug).receipts
            # Only a goal that was published is carried on. A later issue may have ended its story.
            goals = {each.thread: each for each in reversed(receipts) if each.kind == "goal"}
            for thread in stored.threads:
                # A thread's title may be the very words that were struck from it.
                names = {thread.id, *(fact.id for fact in stored.facts if fact.thread == thread.id)}
                if (goal := goals.get(thread.id)) and thread.state in OPEN_STATES and not names & struck:
                    stories[goal.id] = OpenStory(thread=thread, goal=goal)
                elif goal:
                    stories.pop(goal.id, None)
    return Recent(tuple(listings), tuple(stories.values()))

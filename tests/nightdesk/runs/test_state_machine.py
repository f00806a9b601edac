"""Nights, late transcripts, orders, changed settings, faults, sleep and crashes, in any order.

The test keeps its own account of what the owner did and was told, and never asks the release rule.
`NIGHTDESK_STORIES=400` makes it run longer.
"""

import errno
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from handoff.errors import Stop
from nightdesk.core.desk import Desk
from nightdesk.ledger import approvals, deliveries, issues, periods, readers
from nightdesk.owner import amending_orders, orders
from nightdesk.runs.nightly import late, writing_up
from nightdesk.runs.nightly.run import if_due, nightly
from nightdesk.runs.replies.run import replies
from nightdesk.steps import harvesting, site_folder
from nightdesk.tools import status
from tests.support.entries import make_entry
from tests.support.homes import make_home
from tests.support.office import ANN, BOB, OWNER
from tests.support.simulation import Crash, Simulation

PROJECTS = ("tide", "lantern")
WORD = re.compile(r"Zq\d+x")
"""Each text has its own, in its headline. It is also the term that the owner may put on the denylist."""
WINDOW = timedelta(minutes=60)
ACTS = [*["approve"] * 4, "kill", "strike", "deny", "allow", "hold", "list", "approval"]
SMTP_FAULTS = ["sent", "deferred", "unknown", "down"]


@dataclass
class Written:
    day: str
    project: str
    origin: issues.Origin
    is_first: bool
    turns: set[str]
    released: bool = False
    void: bool = False
    """Killed, struck or written again."""
    told: datetime | None = None
    out: bool = False
    """Its page has been on the web."""
    was_denied: bool = False


class Desks(RuleBasedStateMachine):
    @initialize(seed=st.integers())
    def set_up(self, seed):
        """The details are left to dice. Hypothesis favours plain values, with which little would go wrong."""
        self.dice = dice = random.Random(seed)
        self.patch, self.root = pytest.MonkeyPatch(), Path(tempfile.mkdtemp())
        self.patch.setenv("XDG_CACHE_HOME", str(self.root / "cache"))
        self.approval, self.window = "first", dice.choice([None, None, "publishing", "email"])
        self.www, self.has_failed, self.subjects = self.root / "www", False, []
        self.listed, self.approved, self.terms, self.held = set(PROJECTS), {PROJECTS[0]}, set(), False
        self.texts, self.copies, self.in_a_row, self.web_writes_left = {}, Counter(), 0, None
        self.work = PROJECTS[0], issues.Origin()
        self.turns = defaultdict(set)
        self.save()
        self.world = Simulation(self.patch, self.home, self.www, self.on_message)
        self.patch.setattr(writing_up, "write_up", self.write_up)
        self.patch.setattr(site_folder, "write", self.write_file)
        self.patch.setattr(harvesting, "fingerprints", lambda *_: dict.fromkeys(self.every_turn()))
        self.patch.setattr(harvesting, "spoken", lambda *_: self.turns)
        with Desk(self.home, "owner") as desk:
            approvals.approve_projects(desk.ledger, self.approved)
            for address in (ANN, BOB):
                readers.put(desk.ledger, address, "subscribed", "added")

    def save(self):
        window = {"minutes": WINDOW.total_seconds() / 60, "delays": self.window} if self.window else {}
        self.home = make_home(
            self.root / "home",
            "\n".join(sorted(self.terms)),
            publication={"url": self.www.as_uri()},
            projects=[{"name": name, "path": "."} for name in sorted(self.listed)],
            deploy={"folder": str(self.www), "wait": 0},
            review={"approval": self.approval, **window},
            mail={"owner": OWNER, "outbox": "../outbox"},
        )

    def write_up(self, desk, day):
        (project, origin), word = self.work, f"Zq{len(self.texts)}x"
        entry = make_entry(
            str(day), f"About {word}", project, markdown=f"# About {word}\n\nIt works. [^f0000001]\n"
        )
        days = [day, *(each.day for each in late.for_issue(desk, day))]
        turns = {each: self.turns[each] - periods.taken(desk.ledger, days, except_by=day) for each in days}
        for text in self.texts.values():
            text.void |= text.day == entry.slug
        is_first = project not in self.approved
        self.texts[word] = Written(
            entry.slug, project, origin, is_first, set().union(*turns.values()), void=True
        )
        with desk.ledger.transaction():
            stored = issues.store(desk.ledger, desk.home, entry, origin)
            periods.take(desk.ledger, day, turns)
        self.texts[word].void = not stored

    def every_turn(self):
        return [turn for turns in self.turns.values() for turn in turns]

    def do(self, work, *arguments):
        """Says whether it went through."""
        with suppress(Stop), Desk(self.home, "owner") as desk:
            work(desk, *arguments)
            return True
        return False

    def run(self, work):
        """With the owner at work before it and during it, and perhaps a fault or a crash."""
        world, dice = self.world, self.dice

        def interrupt():
            left, world.writes_left = world.writes_left, None
            self.act()
            world.writes_left = left

        for _ in range(dice.randrange(3)):
            self.act()
        if dice.random() < 0.2:
            self.web_writes_left, self.has_failed = dice.randrange(12), True
        if dice.random() < 0.25:
            world.smtp_faults.extend(dice.choices(SMTP_FAULTS, k=3))
        world.writes_left = dice.randrange(80) if dice.random() < 0.25 else None
        world.meanwhile = (dice.randrange(12), interrupt) if dice.random() < 0.4 else None
        note(f"{world.now}: {world.writes_left=}, {self.web_writes_left=}, {world.smtp_faults=}")
        with suppress(Crash):
            self.do(work)
        world.writes_left = world.meanwhile = self.web_writes_left = None

    # What goes out is checked at the moment when it does.

    def write_file(self, path, data, write=site_folder.write):
        if path.is_relative_to(self.www):
            if self.web_writes_left is not None:
                self.web_writes_left -= 1
                if self.web_writes_left < 0:
                    raise OSError(errno.EIO, "the web disk fails", str(path))
            for word in set(WORD.findall(data.decode())):
                if not self.texts[word].out:
                    self.check_allowed(word, "publishing")
                self.texts[word].out |= path.name.startswith(self.texts[word].day)
        write(path, data)

    def on_message(self, address, message):
        words = WORD.findall(message.get_body("plain").get_content())
        note(f"to {address}: {message['Subject']}")
        if address == OWNER:
            self.subjects.append(message["Subject"])
            for text in map(self.texts.get, words):
                text.told = text.told or self.world.now
            return
        if not words:
            assert "Removed on" in message.get_body("plain").get_content() and not self.held
            return
        self.check_allowed(words[0], "email")
        assert self.page(words[0]).exists()
        self.copies[address, self.texts[words[0]].day] += 1
        assert max(self.copies.values()) == 1

    def check_allowed(self, word, stage):
        text = self.texts[word]
        assert not text.void and not self.held and word not in self.terms and text.project in self.listed
        if not text.released and self.window == stage:
            assert text.told and self.world.now - text.told >= WINDOW
        if not text.released and stage == "publishing":
            assert not (text.is_first or text.origin.doubts or self.approval == "always")
            assert self.approval == "first" or (text.origin.by_model and self.in_a_row >= 5)

    def page(self, word):
        return self.www / "issues" / f"{self.texts[word].day}.html"

    def on_the_web(self):
        files = (path for path in self.www.rglob("*") if path.is_file())
        return {word for path in files for word in WORD.findall(path.read_text())}

    @invariant()
    def a_live_page_comes_down_only_by_a_kill_or_a_term(self):
        """On a failing disk, a kill may cost a neighbour its page until the next try."""
        with Desk(self.home, "owner") as desk:
            is_mending = self.has_failed and issues.in_states(desk.ledger, *issues.COMING_DOWN)
        for word, text in self.texts.items():
            if text.out and not (text.void or text.was_denied or is_mending):
                assert word in self.page(word).read_text()

    @invariant()
    def no_turn_is_published_twice(self):
        published = [turn for text in self.texts.values() if text.out for turn in text.turns]
        assert len(published) == len(set(published))

    # What happens.

    @rule()
    def late_transcript(self):
        if self.texts:
            day = date.fromisoformat(self.dice.choice(list(self.texts.values())[-3:]).day)
            self.turns[day].add(f"{len(self.every_turn()):012x}")
            self.run(if_due)

    @rule()
    def night(self):
        dice = self.dice
        self.world.now += timedelta(days=dice.choice([1, 1, 1, 2]))
        origin = issues.Origin(by_model=dice.random() < 0.8, doubts=("unsure",) * (dice.random() < 0.15))
        self.work = dice.choice([*PROJECTS, PROJECTS[0]]), origin
        self.run(nightly)

    @rule()
    def reply_pass(self):
        if not self.texts:
            self.night()
        self.world.now += timedelta(minutes=self.dice.choice([3, 3, 61, 61, 900]))
        self.run(replies)

    def act(self):
        dice = self.dice
        recent = [word for word, text in self.texts.items() if not text.void][-2:]
        word = dice.choice(recent) if recent else None
        verb = dice.choice(ACTS)
        note(f"the owner: {verb} {word}")
        match verb, self.texts.get(word):
            case "hold", _:
                self.do(orders.resume if self.held else orders.hold)
                self.held = not self.held
            case "approval", _:
                self.approval = dice.choice(["first", "first", "earned", "always"])
            case "allow", _:
                self.terms = set()
            case "list", Written() as text:
                self.listed = self.listed - {text.project} if self.listed == set(PROJECTS) else set(PROJECTS)
            case "deny", Written() as text:
                self.terms.add(word)
                text.was_denied = True
            case "approve", Written() as text if self.do(orders.release, text.day):
                self.in_a_row += not text.released
                text.released = True
                self.approved.add(text.project)
            case "kill", Written() as text if self.do(orders.kill, text.day):
                text.void, self.in_a_row = True, 0
            case "strike", Written() as text if self.do(amending_orders.strike, text.day, "f0000001"):
                text.void, self.in_a_row = True, 0
        self.save()

    def everything_allowed_arrives_or_is_reported(self):
        self.listed, self.held = set(PROJECTS), not self.do(orders.resume)
        self.world.smtp_faults.clear()
        self.save()
        for _ in range(2 * bool(self.every_turn())):  # A day that was being deployed is live by the second.
            self.world.now += timedelta(days=1)
            self.do(nightly)
        for hours in (2, 12, 12, 2):
            self.world.now += timedelta(hours=hours)
            self.do(replies)
        web = self.on_the_web()
        with Desk(self.home, "owner") as desk:
            reported = {issue.slug for issue in status.needing_the_owner(desk)}
            reported |= {
                subject[:10] for subject in self.subjects if "not mailed" in subject or "refused" in subject
            }
            # A notice whose delivery is unknown may not have come. `status` lists it.
            is_unsure = any(
                each.mailing.startswith("notice") for each in deliveries.in_state(desk.ledger, "unknown")
            )
            taken = {turn for text in self.texts.values() for turn in text.turns}
            for day, turns in self.turns.items():
                issue = issues.get(desk.ledger, str(day))
                waits = (issue.state, issue.approval) == ("deploying", "asked")  # They follow its release.
                assert turns <= taken or waits or issue.state in ("killed", "hidden", "refused")
            for word, text in self.texts.items():
                if text.void or word in self.terms:
                    assert word not in web
                    continue
                issue = issues.get(desk.ledger, text.day)
                if text.out or (text.released and issue.state != "refused"):
                    assert word in self.page(word).read_text()
                unknown = deliveries.counts(desk.ledger, issues.mailing(text.day))["unknown"]
                has_arrived = self.copies[ANN, text.day] + self.copies[BOB, text.day] + unknown >= 2
                assert has_arrived or issue.reason == "linked" or text.day in reported or is_unsure
                if issue.state in issues.GOING_OUT:
                    assert issue.approval == "asked" and text.told

    def teardown(self):
        try:
            if hasattr(self, "world") and not sys.exception():
                self.everything_allowed_arrives_or_is_reported()
        finally:
            if hasattr(self, "patch"):
                self.patch.undo()
                shutil.rmtree(self.root)


TestDesks = Desks.TestCase
TestDesks.settings = settings(
    max_examples=int(os.environ.get("NIGHTDESK_STORIES", 25)),
    stateful_step_count=15,
    phases=[Phase.generate],  # Shrinking would replay hundreds of stories.
    suppress_health_check=list(HealthCheck),
)

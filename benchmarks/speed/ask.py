"""`ask`, in a room of the usual size and in one ten times as large, and the first beside 0.1.0's."""

import itertools

from benchmarks.speed import release, rooms
from benchmarks.speed.timing import NIGHTDESK, Line, medians, seconds
from tests.support.homes import make_home


def lines(folder):
    large, usual = (rooms.stocked(folder.parent, files) for files in (10_000, 1000))
    many, few = medians(ask(large.office), ask(usual.office), rounds=len(rooms.QUESTIONS))
    yield Line("`ask`, 10,000 files in the room", many, "with 1,000", few)
    released_first_ask(folder / "warm-up", [])  # It compiles its scanner's rules once.
    released = released_first_ask(folder / "released", [large.project])
    yield Line("The first `ask`, which builds that room", large.first_ask, "Nightdesk 0.1.0", released)


def released_first_ask(root, projects):
    home = make_home(root, projects=projects)
    return seconds(release.command(), "ask", "--home", home.root, rooms.QUESTIONS[0])


def ask(office):
    questions = itertools.cycle(rooms.QUESTIONS)
    return lambda: seconds(NIGHTDESK, "ask", "--home", office.home.root, next(questions))

"""`ask`, in a room of the usual size and in one ten times as large."""

import itertools

from benchmarks.speed import rooms
from benchmarks.speed.timing import NIGHTDESK, Line, medians, seconds


def lines(folder):
    large, usual = (rooms.stocked(folder.parent, files) for files in (10_000, 1000))
    many, few = medians(ask(large.office), ask(usual.office), rounds=len(rooms.QUESTIONS))
    yield Line("`ask`, 10,000 files in the room", many, "with 1,000", few)
    yield Line("The first `ask`, which builds that room", large.first_ask, "with 1,000", usual.first_ask)


def ask(office):
    questions = itertools.cycle(rooms.QUESTIONS)
    return lambda: seconds(NIGHTDESK, "ask", "--home", office.home.root, next(questions))

"""From a question's arrival to the staged draft and its notice, beside as many jails that do nothing."""

import itertools
import os
import shutil

from benchmarks.speed import rooms
from benchmarks.speed.timing import NIGHTDESK, Line, baseline, medians, run, seconds


def lines(folder):
    for files in (1000, 10_000):
        office = rooms.stocked(folder.parent, files).office
        count = jails_of_a_reply(office, folder)
        ours, theirs = medians(reply(office), baseline("empty_hops", count), rounds=len(rooms.QUESTIONS))
        work = f"A reply, from arrival to staged draft, {files:,} files in the room"
        yield Line(work, ours, f"as many empty jails, {count}", theirs)


def reply(office):
    questions = itertools.cycle(rooms.QUESTIONS)

    def trial():
        before = len(office.answers())
        office.ask(next(questions))
        took = seconds(NIGHTDESK, "replies", "--home", office.home.root)
        assert [row.state for row in office.answers()[before:]] in (["staged"], ["unanswered"])
        return took

    return trial


def jails_of_a_reply(office, folder):
    """Counted by a `bwrap` that makes a note and then becomes the real one."""
    notes, counter = folder / "jails", folder / "bwrap"
    notes.write_text("")
    counter.write_text(f"#!/bin/bash\necho >>'{notes}'\nexec '{shutil.which('bwrap')}' \"$@\"\n")
    counter.chmod(0o700)
    office.ask()
    run("env", f"PATH={folder}:{os.environ['PATH']}", NIGHTDESK, "replies", "--home", office.home.root)
    return len(notes.read_text())

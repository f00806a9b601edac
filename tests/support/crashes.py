"""Runs the real code in a child that sends itself SIGKILL at a ledger commit, a file effect or a push.

A crash point is one side, before or after, of one effect. An effect is known by the calls that led to it and
by what it changes, so the hundredth page written by one loop is the same point as the first. Between two
commits with no file written and no mail let go, "before the second" is "after the first", and counts once.
"""

import multiprocessing
import os
import re
import signal
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

from handoff.errors import Later
from handoff.records import push
from nightdesk.core import jail
from nightdesk.core.hops import Hop
from nightdesk.ledger import Ledger
from nightdesk.steps import deploy

FORK = multiprocessing.get_context("fork")
CONDUCTOR = str(jail.folder_of("nightdesk"))
WRITE = re.compile(
    r"(?:INSERT|UPDATE|DELETE|REPLACE)(?: OR IGNORE)?(?: INTO| FROM)? (\w+)(?: SET state = '(\w+))?"
)
AUDIT_RECORD = {"events", "runs"}


def crash_everywhere(begin, run, after_crash, at_end, before_run=lambda: None):
    """Kill `run` at the first point that it has not died at yet, run it again, and so on until it ends.

    A crash can send the rerun down another path, so the story starts over from `begin` until a run goes
    through untouched. That one is a clean run, every point of which has been a crash. Returns the points.
    """
    points = []
    while True:
        begin()
        before = len(points)
        while point := _attempt(before_run, run, set(points)):
            points.append(point)
            with _naming(points[-1:]):
                after_crash()
        with _naming(points[before:]):
            at_end()
        if len(points) == before:
            return points


@contextmanager
def _naming(points):
    try:
        yield
    except AssertionError as error:
        error.add_note("\n".join(["After a crash at:", *points]))
        raise


def _attempt(before_run, run, spared):
    """The point at which the run died, or None if it came to its end."""
    before_run()
    ours, theirs = FORK.Pipe(duplex=False)

    previous = ""

    def reached(point):
        nonlocal previous
        nothing_since = previous.startswith("after commit") and "deliveries sending" not in previous
        is_same_state = point.startswith("before commit") and nothing_since
        previous = point
        if point not in spared and not is_same_state:
            theirs.send(point)
            os.kill(os.getpid(), signal.SIGKILL)

    def child():
        _watch_ledger(reached)
        _watch_files(reached)
        _watch_pushes(reached)
        try:
            run()
        except Later as later:  # The run that finds a notice's outcome unknown says so, once.
            assert "before the server's answer was recorded" in str(later)
            run()

    with ours, theirs:
        process = FORK.Process(target=child)
        process.start()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL), "the run failed"
        return ours.recv() if process.exitcode else None


def _calls():
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    codes = (frame.f_code for frame in frames if frame.f_code.co_filename.startswith(CONDUCTOR))
    return " < ".join(f"{Path(code.co_filename).stem}.{code.co_name}" for code in codes)


def _watch_ledger(reached):
    execute, commit = Ledger.execute, Ledger.commit
    statements = []

    def changes():
        found = {match.groups("") for match in map(WRITE.match, statements) if match}
        return ", ".join(sorted(" ".join(each).strip() for each in found if each[0] not in AUDIT_RECORD))

    def watched_execute(ledger, sql, *values):
        if sql.startswith("BEGIN"):
            statements.clear()
            ledger.set_trace_callback(statements.append)
            ledger.changes_before = ledger.total_changes
        if ledger.in_transaction or not WRITE.match(sql):
            return execute(ledger, sql, *values)
        if WRITE.match(sql)[1] in AUDIT_RECORD:
            return execute(ledger, sql, *values)
        with ledger.transaction():  # The same commit, with a moment before it at which its changes are known.
            return execute(ledger, sql, *values)

    def watched_commit(ledger):
        effect = ledger.total_changes > ledger.changes_before and changes()
        if effect:
            reached(f"before commit of {effect}: {_calls()}")
        commit(ledger)
        if effect:
            reached(f"after commit of {effect}: {_calls()}")

    Ledger.execute, Ledger.commit = watched_execute, watched_commit


def _watch_files(reached):
    def watch(name):
        effect = getattr(os, name)

        def watched(*paths, **options):
            is_tidying = name == "unlink" and Path(paths[0]).name.startswith(".writing-")
            if options or is_tidying or not os.path.lexists(paths[0]):
                return effect(*paths, **options)
            point = f"{name} in {Path(paths[-1]).parent.name}: {_calls()}"
            reached(f"before {point}")
            effect(*paths)
            reached(f"after {point}")
            return None

        setattr(os, name, watched)

    watch("replace")
    watch("unlink")


def _watch_pushes(reached):
    """To a git branch, and to the owner's phone."""

    def watch(owner, name, point_of):
        effect = getattr(owner, name)

        def watched(first, second, *others, **options):
            if point := point_of(second):
                reached(f"before {point}: {_calls()}")
            result = effect(first, second, *others, **options)
            if point:
                reached(f"after {point}: {_calls()}")
            return result

        setattr(owner, name, watched)

    watch(deploy, "_run", lambda name: name in ("git update-index", "git push") and name)
    watch(Hop, "ask", lambda job: job == push.PUBLISH and "ntfy push")

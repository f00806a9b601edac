"""`harvest`, beside the parse step alone of claude-code-transcripts."""

import json
import os
import time
from datetime import timedelta

from benchmarks.speed import days
from benchmarks.speed.timing import NIGHTDESK, Line, medians, peak_megabytes, run, timed, tool

HARVEST = (NIGHTDESK, "harvest", "--day", days.YESTERDAY, "--timezone", "UTC", "--day-starts", "00:00")
PEER = "claude-code-transcripts, parsing alone"
PARSE = """
import pathlib, sys, claude_code_transcripts
for path in pathlib.Path(sys.argv[1]).iterdir():
    claude_code_transcripts.parse_session_file(path)
"""


def lines(folder):
    peer = (tool("peers/bin/python"), "-c", PARSE)
    small, large, old, codex = (folder / name for name in ("small", "large", "old", "codex"))
    days.write(small, 15)
    assert json.loads(run(*HARVEST, small))["facts"]
    ours, theirs = medians(timed(*HARVEST, small), timed(*peer, small))
    yield Line("Harvest a 15 MB day", ours, PEER, theirs)

    days.write(large, 500)
    write_history(old, count=9, age=timedelta(days=3))
    alone, theirs, after_old = medians(
        timed(*HARVEST, large), timed(*peer, large), timed(*HARVEST, large, old)
    )
    yield Line("Harvest a 500 MB day", alone, PEER, theirs)
    yield Line("Its memory", peak_megabytes(*HARVEST, large), unit="MB")
    yield Line("That day, within ten times the history", after_old, "the day alone", alone)

    days.write(codex, 500, agent="codex")
    yield Line("Harvest a 500 MB day of Codex", medians(timed(*HARVEST, codex))[0])


def write_history(folder, count, age):
    """Hard links spare the disk some gigabytes."""
    paths = days.write(folder / "0", 500, days.YESTERDAY - age)
    for path in paths:
        os.utime(path, (time.time() - age.total_seconds(),) * 2)
    for copy in range(1, count):
        (folder / str(copy)).mkdir()
        for path in paths:
            (folder / str(copy) / path.name).hardlink_to(path)

"""A whole nightly, from transcripts to mail, beside claude-code-log turning the same files into HTML."""

import shutil

from benchmarks.speed import desks
from benchmarks.speed.timing import Line, medians, seconds, tool


def lines(folder):
    for megabytes in (1.5, 15):
        office = desks.office(folder / f"{megabytes}", megabytes)
        ours, theirs = medians(desks.Night(office), peer(office.transcripts, folder / "peer"))
        yield Line(f"A whole nightly, {megabytes} MB day", ours, "claude-code-log", theirs)


def peer(transcripts, folder):
    """It writes its cache and its pages among the transcripts, so each trial gets a copy of them."""

    def trial():
        shutil.rmtree(folder, ignore_errors=True)
        program = tool("peers/bin/python"), tool("peers/bin/claude-code-log")  # Its #! line may be outdated.
        return seconds(*program, shutil.copytree(transcripts, folder / "project"))

    return trial

"""Times a large reading room, made of the installed libraries' Python files.

python -m benchmarks.room [FILES]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

import pytest

from handoff.answering import Question
from handoff.authority import COMPOSE
from handoff.channel import Job
from handoff.facts import Facts
from handoff.publication import Project
from handoff.record import Done
from nightdesk import answering, jail, mirrors, room
from nightdesk.desk import Desk
from tests.support.forge import Forge
from tests.support.homes import make_home
from tests.support.planted import plant

EMPTY_HOP = """
    from handoff.record import Done

    def nothing(request: Done) -> Done:
        return request
"""
QUESTIONS = (
    "How do you retry a request after a rate limit?",
    "Why is the response cached, and when does the cache expire?",
    "What happens to a file name with spaces in it?",
    "Does it run on a Commodore 64?",
    "Which type of value does the function return for a string?",
)


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 10_200  # Some are left out.
    found = (path for kind in ("*.py", "*.pyi") for path in sorted(jail.libraries().rglob(kind)))
    paths = [path for path in found if path.stat().st_size][:count]
    with tempfile.TemporaryDirectory() as folder, Forge(Path(folder, "forge")) as forge:
        hosted = forge.create("libraries")
        hosted.push({path.relative_to(jail.libraries()): path.read_bytes() for path in paths})
        home = make_home(Path(folder, "home"), projects=[hosted.listed()])

        def timed(work: Callable[[Desk], object]) -> float:
            started = time.perf_counter()
            with Desk(home, "benchmark") as desk:
                work(desk)
            return time.perf_counter() - started

        def push(desk: Desk) -> None:
            hosted.push({"NEWS.md": "One more file."})
            mirrors.survey(desk, Facts(day=date.min, projects=(Project(name=hosted.name),)))

        print(f"first assembly, fetch included: {timed(room.assemble):.1f} s")
        timed(push)
        print(f"after a push: {timed(room.assemble):.1f} s")
        with Desk(home, "benchmark") as desk:
            assembled = room.assemble(desk)
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        print(f"{assembled.files} files in, {len(assembled.left_out)} left out, of {megabytes:.0f} MB")

        with pytest.MonkeyPatch.context() as patch:
            plant(patch, Path(folder), "wire", EMPTY_HOP)
            pairs = [(timed(answer(text)), timed(two_empty_hops)) for text in QUESTIONS * 3]
        answered, empty = map(statistics.median, zip(*pairs, strict=True))
        print(f"question to judged body: {answered:.2f} s, {answered / empty:.1f} times two empty hops")


def answer(text: str) -> Callable[[Desk], object]:
    def work(desk: Desk) -> object:
        assembled, question = room.assemble(desk), Question(text=text)
        return answering.judge(desk, assembled, question, answering.compose(desk, assembled, question))

    return work


def two_empty_hops(desk: Desk) -> None:
    for _ in range(2):
        desk.run(Job(COMPOSE, "wire.planted:nothing", Done, Done), Done())


if __name__ == "__main__":
    main()

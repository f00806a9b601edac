"""A desk whose reading room holds real source files: those of the installed libraries."""

import functools
from dataclasses import dataclass

from benchmarks.speed import desks
from benchmarks.speed.timing import NIGHTDESK, TOOLS, seconds
from nightdesk.core import jail
from nightdesk.core.home import Home
from nightdesk.steps import room, search_models
from tests.support.forge import Forge
from tests.support.office import Office

QUESTIONS = (
    "How do you retry a request after a rate limit?",
    "Why is the response cached, and when does the cache expire?",
    "What happens to a file name with spaces in it?",
    "Does it run on a Commodore 64?",
    "Which type of value does the function return for a string?",
)
SPARE = 1.02
"""The gate leaves a few files out of the room."""


@dataclass(frozen=True)
class Stocked:
    office: Office
    project: dict
    first_ask: float
    """Seconds, with fetching the repository, judging each file and building the index."""


@functools.cache
def stocked(scratch, files):
    """Several rows use the same desk. Its forge serves until the benchmark ends."""
    folder = scratch / f"room-{files}"
    found = (path for kind in ("*.py", "*.pyi") for path in sorted(jail.libraries().rglob(kind)))
    paths = [path for path in found if path.stat().st_size][: int(files * SPARE)]
    hosted = Forge(folder / "forge").__enter__().create("libraries")
    hosted.push({path.relative_to(jail.libraries()): path.read_bytes() for path in paths})

    office = desks.office(folder / "office", replies={"per_day": 1000, "per_reader": 1000})
    office.nightly()
    office.set(projects=[hosted.listed()])
    tools = Home(TOOLS)
    search_models.fetch(tools)
    (office.home.root / "models").symlink_to(tools.root / "models")
    first_ask = seconds(NIGHTDESK, "ask", "--home", office.home.root, QUESTIONS[0])
    assert office.do(room.assemble).files > files / SPARE
    return Stocked(office, hosted.listed(), first_ask)

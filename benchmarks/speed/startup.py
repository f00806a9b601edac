"""`--help` and `status`, beside the least that a program built on Typer and pydantic takes."""

import sys

from benchmarks.speed import desks
from benchmarks.speed.timing import NIGHTDESK, Line, medians, timed

LEAST = "import typer, pydantic\nclass Model(pydantic.BaseModel): number: int"
BESIDE = "importing Typer and defining one pydantic model"


def lines(folder):
    office = desks.office(folder / "office")
    office.nightly()
    help_, status, least = medians(
        timed(NIGHTDESK, "--help"),
        timed(NIGHTDESK, "status", "--home", office.home.root),
        timed(sys.executable, "-c", LEAST),
        rounds=11,
    )
    yield Line("`--help`", help_, BESIDE, least)
    yield Line("`status`", status, BESIDE, least)

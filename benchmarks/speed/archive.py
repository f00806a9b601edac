"""A nightly with ten years of issues in the archive, beside one with ten days."""

import statistics

from benchmarks.speed import desks
from benchmarks.speed.timing import Line, medians


def lines(folder):
    nights = [desks.Night(desks.office(folder / str(count), back_issues=count)) for count in (3650, 10)]
    many, few = medians(*nights)
    many_mailed, few_mailed = (statistics.median(night.until_mailed) for night in nights)
    yield Line("A nightly with 3,650 issues, until the mail has gone", many_mailed, "with 10", few_mailed)
    yield Line("The rest of that run, with search indexing", many - many_mailed, "with 10", few - few_mailed)

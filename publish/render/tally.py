"""Who was right: the totals, and the shape of the chart of them over time."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from handoff.records.entry import Listing
from handoff.records.facts import Verdict

VERDICTS: tuple[Verdict, ...] = ("owner", "machine", "both", "neither")
WIDTH, HEIGHT = 600, 160
STEPS = 60
"""However long the archive, a line has no more steps than this."""


class Chart(NamedTuple):
    first: date
    last: date
    top: int
    lines: dict[Verdict, str]
    """Each running total, as an SVG path."""


def totals(listings: Sequence[Listing]) -> Counter[Verdict]:
    return Counter(verdict for listing in listings for verdict in listing.verdicts)


def chart(listings: Sequence[Listing]) -> Chart | None:
    """None until there is a verdict, and more than one day to draw it over."""
    counts = totals(listings)
    if not counts or listings[0].day == listings[-1].day:
        return None
    first, last, top = listings[0].day, listings[-1].day, max(counts.values())
    days = (last - first).days + 1
    running: Counter[Verdict] = Counter()
    heights: dict[Verdict, dict[int, int]] = {verdict: {} for verdict in VERDICTS if verdict in counts}
    for listing in listings:
        step = int(((listing.day - first).days + 0.5) / days * STEPS)
        for verdict in listing.verdicts:
            running[verdict] += 1
            heights[verdict][step * WIDTH // STEPS] = round(HEIGHT - HEIGHT * running[verdict] / top)
    lines = {
        verdict: f"M 0 {HEIGHT} {''.join(f'H {x} V {y} ' for x, y in points.items())}H {WIDTH}"
        for verdict, points in heights.items()
    }
    return Chart(first, last, top, lines)

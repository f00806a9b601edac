"""Times a first `wire` run, and counts its model calls: `python -m benchmarks.wire_desk [FEEDS]`.

The feeds are generated: 30 items each, in made-up words of a natural frequency, with a third of the events
reported by several feeds. They come over loopback HTTPS. In the scripted model, every third beat pitches.
"""

import itertools
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import pytest

from nightdesk import gate
from nightdesk.desk import Desk
from nightdesk.ledger import wire
from nightdesk.wire import run
from tests.support import tls
from tests.support.homes import make_home
from tests.support.model import ScriptedModel
from tests.support.newsroom import FeedServer, Staff

ITEMS = 30
BEATS = 12

lot = random.Random(1)
WORDS = [
    "".join(lot.choices("bdfgklmnprt", k=3)).replace("", lot.choice("aiou")) + "k" * n
    for n in range(3)
    for _ in range(5000)
]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(50, len(WORDS) + 50)))


def words(count):
    return lot.choices(WORDS, cum_weights=ZIPF, k=count)


def sources(web, feeds):
    stories = defaultdict(list)
    left = feeds * ITEMS
    while left > 0:
        event = words(14)
        for feed in lot.sample(range(feeds), lot.choice((1, 1, 1, 1, 2, 3))):
            headline, excerpt = lot.sample(event[:7], 5) + words(3), lot.sample(event, 11) + words(14)
            stories[feed].append((" ".join(headline), " ".join(excerpt)))
            left -= 1
    return [web.source(f"Feed{feed}", *stories[feed], primary=feed % 2 == 0) for feed in range(feeds)]


def measure(feeds, with_model):
    skip = {"reason": "Nothing stands out.", "sources": []}
    staff = Staff(pitch=[skip, skip, Staff.pitch] * BEATS)
    with (
        tempfile.TemporaryDirectory() as name,
        FeedServer() as web,
        ScriptedModel(default=staff) as model,
        pytest.MonkeyPatch.context() as patch,
    ):
        folder = Path(name)
        web.admit(patch, folder)
        beats = [{"name": f"Beat{n}", "scope": " ".join(words(12))} for n in range(BEATS)]
        home = make_home(
            folder / "home",
            ca_file=tls.ca_file(folder),
            writer=model.settings() if with_model else {},
            wire={"sources": sources(web, feeds), "beats": beats},
        )
        for label in ("first run", "rerun"):
            started = time.monotonic()
            with Desk(home, "wire") as desk:
                run.run(desk)
                funnel = wire.funnel(desk.ledger, datetime.fromtimestamp(0, UTC))
            seconds = time.monotonic() - started
            print(f"{feeds} feeds, {'model' if with_model else 'round-up'}, {label}: {seconds:.2f} s")
        print(f"  {funnel}; calls {dict(Counter(staff.tasks))}")


if __name__ == "__main__":
    gate.scanner_cache()
    for size in map(int, sys.argv[1:] or (20, 200)):
        measure(size, with_model=False)
        measure(size, with_model=True)

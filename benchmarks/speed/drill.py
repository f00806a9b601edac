"""`drill`: all of it, and one class of its attacks beside ten times as many."""

import json
import time
import tomllib

import tomlkit

from benchmarks.speed.timing import NIGHTDESK, Line, run, seconds
from canaries.attack import SHIPPED
from tests.support.homes import make_home

CLASS = "other-readers"


def lines(folder):
    started = time.perf_counter()
    totals = json.loads(run(NIGHTDESK, "drill", "--json"))
    yield Line("`drill`, {attacks} attacks in {runs} runs".format_map(totals), time.perf_counter() - started)

    attacks = tomllib.loads((SHIPPED / f"{CLASS}.toml").read_text())
    many, few = (copies_of(attacks, count, folder / str(count)) for count in (10, 1))
    size = len(attacks["attack"])
    yield Line(f"`drill --only`, {10 * size} attacks of one class", many, f"{size} attacks", few)


def copies_of(attacks, count, root):
    """Seconds to play them, as the owner's own attacks."""
    home = make_home(root)
    copies = [each | {"name": f"{each['name']} (#{n})"} for n in range(count) for each in attacks["attack"]]
    (home.folder("attacks") / f"{CLASS}.toml").write_text(tomlkit.dumps(attacks | {"attack": copies}))
    return seconds(NIGHTDESK, "drill", "--only", "(#", "--home", home.root)

"""Kingfisher's maintained vendor rules. Only its scanner is used, never its validation calls."""

from kingfisher_sdk import Rules, Scanner

from handoff.authority import place
from handoff.record import Done


def load() -> Scanner:
    return Scanner(Rules(cache_dir=place("scanner")), base64=False)


def compile_rules(_: Done) -> Done:
    load()
    return Done()

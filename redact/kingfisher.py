"""Kingfisher's maintained vendor rules. Only its scanner is used, never its validation calls.

Its whole catalogue takes a quarter of a second to load, mostly for the filters that rule out false alarms.
So a text first meets the bare patterns, and a whole rule is loaded only once its pattern has matched.
"""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kingfisher_sdk import Finding, Rules, Scanner

from handoff.authority import place
from handoff.reasons import failure
from handoff.record import Done
from redact.rules.values import is_placeholder

SECONDS = 20
"""For one batch, which takes a few milliseconds."""
REPLACED = ("private-key", "jwt", "jwt-base64", "generic-credential-uri", "mongodb-connection-string")
"""Our own rules cover these, and know more placeholders."""

PATTERNS, CATALOGUE, UNWANTED = "patterns", "catalogue", "unwanted"
PATTERN_FIELDS = ("id", "pattern", "min_entropy", "betterleaks_secret_group")
MOST_SINGLE_RULES = 10
"""With more to try on one text, the whole catalogue is quicker."""

PUNCTUATION = b",()[]<>*!?\\" + bytes(range(0x80, 0x100))
SENTENCE_MARKS = bytes.maketrans(PUNCTUATION, b" " * len(PUNCTUATION))
FULL_STOPS = re.compile(rb"\.(?=[.\s])")
PEM_DASHES = re.compile(rb"-----")


class Kingfisher:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._patterns = _scanner(cache, PATTERNS)

    def offsets(self, text: bytes) -> Iterator[int]:
        # Many rules want a space or a quote after the key, and miss one that ends a sentence.
        text = FULL_STOPS.sub(b" ", text.translate(SENTENCE_MARKS) + b" ")
        # The rule for PEM takes quadratic time over repeated headers.
        text = PEM_DASHES.sub(b"     ", text)
        names = {finding.rule_id: finding.rule_name for finding in _scan(self._patterns, text)}
        needed = set(names.values()) - {UNWANTED}
        for name in [CATALOGUE] if CATALOGUE in needed or len(needed) > MOST_SINGLE_RULES else needed:
            for finding in _scan(_scanner(self._cache, name), text):
                wanted = finding.visible and names.get(finding.rule_id) != UNWANTED
                if wanted and not is_placeholder(finding.secret):
                    yield finding.location["start_offset"]


@functools.cache
def _scanner(cache: Path, name: str) -> Scanner:
    files = [] if name == CATALOGUE else [cache / f"{name}.yml"]
    rules = Rules(files, builtins=not files, cache=name in (PATTERNS, CATALOGUE), cache_dir=cache)
    # With no policy given, inline `allow` comments have no effect. Our views do the decoding.
    return Scanner(rules, base64=False)


def _scan(scanner: Scanner, text: bytes) -> list[Finding]:
    try:
        return scanner.scan(text, timeout=SECONDS)
    except TimeoutError:
        raise failure("scan.too_slow", int(SECONDS)) from None


def compile_rules(_: Done) -> Done:
    """The job of the rules jail, which sees no untrusted text. A bare pattern is named for what to load."""
    catalogue = _scanner(place("scanner"), CATALOGUE).rules
    patterns = []
    for number, entry in enumerate(catalogue.metadata()):
        rule = catalogue.detail(entry["id"])
        # A rule with a path is only for files of that name, and Kingfisher is told no name.
        if not rule["visible"] or rule["path"] or rule["id"].removeprefix("betterleaks.") in REPLACED:
            name = UNWANTED
        elif rule["depends_on_rule"]:
            name = CATALOGUE
        else:
            name = f"rule-{number}"
            _save(name, [rule | {"validation": None, "revocation": None}])
        # Of two visible rules that match the same key, Kingfisher would report only one.
        patterns.append(
            {field: rule.get(field) for field in PATTERN_FIELDS} | {"name": name, "visible": False}
        )
    _save(PATTERNS, patterns)
    _scanner(place("scanner"), PATTERNS)
    return Done()


def _save(name: str, rules: list[dict[str, Any]]) -> None:
    (place("scanner") / f"{name}.yml").write_text(json.dumps({"rules": rules}))  # JSON is also YAML.

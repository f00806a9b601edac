"""The redaction gate."""

import functools
import re
from typing import Any

from handoff.authority import place as mounted
from handoff.gate import Finding


@functools.cache
def _loaded() -> Any:
    from redact import kingfisher

    terms = [line.strip() for line in mounted("denylist").read_text("utf-8-sig").splitlines()]
    rules = {"private key": "PRIVATE KEY-----", "internal path": r"(?<![\w.])/(home|Users)/\w+"}
    for number, term in enumerate(terms, 1):
        if term and term[0] != "#":
            rules[f"denylist line {number}"] = term[3:] if term[:3] == "re:" else rf"(?i)\b{re.escape(term)}\b"
    return kingfisher.load(), rules, mounted("archive").read_text()


def findings(text: str, place: str) -> list[Finding]:
    scanner, rules, archive = _loaded()
    text = text.replace(archive, " ")
    found = [rule for rule, pattern in rules.items() if re.search(pattern, text)]
    found += ["credential" for finding in scanner.scan(text, timeout=60) if finding.visible]
    return [Finding(gate="redaction", rule=rule, place=place) for rule in dict.fromkeys(found)]

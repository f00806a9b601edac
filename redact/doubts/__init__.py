"""The screen's own rules. A false alarm costs one quote and never a day, so they are bold.

Most find every value of some form, and let it pass only if its sentence explains it.
"""

import re
import unicodedata
from collections.abc import Iterator

from redact.batch import Batch
from redact.denylist import Denylist
from redact.doubts import addresses, keys, machines, names, numbers, passwords
from redact.rules import values

RULES = (*passwords.RULES, *keys.RULES, *numbers.RULES, *addresses.RULES, *machines.RULES)
PLAIN_MARKS = str.maketrans("‘’“”«»„‐‑–", '\'\'"""""---', "\u200b\u200c\u200d\u2060\u00ad\ufeff")
MARK = re.compile(f"[{''.join(map(chr, PLAIN_MARKS))}]")
"""Finding these is far quicker than translating every character."""


def load() -> None:
    """Compile the rules and read the word list, which would otherwise wait for their first use."""
    for rule in RULES:
        next(rule.offsets(b" ", 0, 1), None)
    values.frequency("")


def find(batch: Batch, denylist: Denylist) -> Iterator[tuple[int, int, str]]:
    """The source, line and rule of each doubt."""
    plain = Batch([chunk._replace(text=_plain(chunk.text)) for chunk in batch.chunks])
    found = [(offset, rule.name) for rule in RULES for offset in rule.offsets(plain.text, 0, len(plain.text))]
    for offset, rule in sorted([*found, *names.matches(plain.text, denylist)]):
        yield *plain.locate(offset), rule


def _plain(text: bytes) -> bytes:
    """With the digits, spaces and quotes that the rules know."""
    if text.isascii():
        return text
    normal = unicodedata.normalize("NFKC", text.decode(errors="replace"))
    return MARK.sub(lambda mark: mark[0].translate(PLAIN_MARKS), normal).encode()

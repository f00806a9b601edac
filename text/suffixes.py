"""The public suffix list. Loading all of it takes as long as starting Python, so each ending loads alone."""

import functools
import re
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

RULE = re.compile(r"^[^/\s]\S*", re.MULTILINE)
END_OF_REGISTRIES = "// ===END ICANN DOMAINS==="


def is_top_level(label: str) -> bool:
    return label.lower() in _rules(with_services=False)


def registered(host: str, with_services: bool) -> str | None:
    """The part of `host` that somebody registered. A service, such as duckdns.org, gives out subdomains."""
    ending = host.removesuffix(".").rpartition(".")[2].lower()
    domain: str | None = _list(ending, with_services).privatesuffix(host)
    return domain


@functools.lru_cache(256)
def _list(ending: str, with_services: bool) -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(_rules(with_services).get(ending, []))


@functools.cache
def _rules(with_services: bool) -> dict[str, list[str]]:
    """By ending, in both spellings. Encoding the name that is asked about would take quadratic time."""
    from publicsuffixlist import PSLFILE

    text = Path(PSLFILE).read_text("utf-8")
    by_ending = defaultdict(list)
    for rule in RULE.findall(text if with_services else text.partition(END_OF_REGISTRIES)[0]):
        by_ending[rule.rpartition(".")[2]].append(rule)
    foreign = (ending for ending in by_ending if not ending.isascii())
    encoded = {"xn--" + ending.encode("punycode").decode(): by_ending[ending] for ending in foreign}
    return {**by_ending, **encoded}

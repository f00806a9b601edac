"""The public suffix list. Loading all of it takes as long as starting Python, so each ending loads alone."""

import functools
import re
from collections import defaultdict
from pathlib import Path

from publicsuffixlist import PSLFILE, PublicSuffixList

RULE = re.compile(r"^[^/\s]\S*", re.MULTILINE)
END_OF_REGISTRIES = "// ===END ICANN DOMAINS==="


def is_top_level(label: str) -> bool:
    return _as_in_dns(label) in _rules(with_services=False)


def registered(host: str, with_services: bool) -> str | None:
    """The part of `host` that somebody registered. A service, such as duckdns.org, gives out subdomains."""
    ending = _as_in_dns(host.removesuffix(".").rpartition(".")[2])
    domain: str | None = _list(ending, with_services).privatesuffix(host)
    return domain


@functools.lru_cache(256)
def _list(ending: str, with_services: bool) -> PublicSuffixList:
    return PublicSuffixList(_rules(with_services).get(ending, []))


@functools.cache
def _rules(with_services: bool) -> dict[str, list[str]]:
    text = Path(PSLFILE).read_text("utf-8")
    by_ending = defaultdict(list)
    for rule in RULE.findall(text if with_services else text.partition(END_OF_REGISTRIES)[0]):
        by_ending[_as_in_dns(rule.rpartition(".")[2])].append(rule)
    return dict(by_ending)


def _as_in_dns(label: str) -> str:
    return label.lower() if label.isascii() else "xn--" + label.lower().encode("punycode").decode()

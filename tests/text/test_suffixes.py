import sys
from pathlib import Path

import pytest
from publicsuffixlist import PSLFILE, PublicSuffixList

from text import suffixes


@pytest.mark.parametrize("with_services", [False, True])
def test_each_ending_alone_agrees_with_the_whole_list(with_services):
    whole = PublicSuffixList(only_icann=not with_services)
    rules = suffixes.RULE.findall(Path(PSLFILE).read_text("utf-8"))
    names = [rule.lstrip("!").replace("*", "any") for rule in rules[::7] + [r for r in rules if r[0] in "!*"]]
    hosts = [f"{start}{name}" for name in names for start in ("", "a.", "A.b.")]
    hosts += ["a.b.xn--55qx5d.cn", "a.b.xn--p1ai", "a.b.unknown", "a.CO.UK.", "", "a..com"]

    for host in sorted(hosts, key=lambda host: host[::-1]):
        assert suffixes.registered(host, with_services) == whole.privatesuffix(host), host


def test_a_top_level_domain_is_known_in_either_spelling():
    assert all(map(suffixes.is_top_level, ["com", "PY", "рф", "xn--p1ai", "ck", "za"]))
    assert not any(map(suffixes.is_top_level, ["txt", "", "co.uk", "файл"]))


def test_a_stranger_s_label_is_never_encoded_since_that_takes_quadratic_time():
    def calls(length):
        label, seen = "".join(map(chr, range(0x4E00, 0x4E00 + length))), []
        sys.setprofile(lambda *_: seen.append(None))
        try:
            found = suffixes.is_top_level(label), suffixes.registered(f"a.{label}", with_services=False)
        finally:
            sys.setprofile(None)
        assert found == (False, f"a.{label}")
        return len(seen)

    calls(1)  # Loads the list.
    assert calls(300) < 2 * calls(3)

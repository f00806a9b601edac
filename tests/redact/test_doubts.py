"""The screen's rules, on the benchmark's sentences and on what a quote must be able to hold."""

import random
import subprocess
import sys
from collections import defaultdict
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.redaction import cases
from benchmarks.redaction.__main__ import FOLDER, sentences
from redact.scan import tier


@pytest.fixture
def tiers_in(make_gate):
    def tiers(template, denylist=""):
        text = cases.fill(template, random.Random(template)).encode()
        return {tier(hit.rule) for hit in make_gate(denylist).hits([text], doubts=True)[0]}

    return tiers


def test_every_kind_stays_out_and_its_look_alikes_mostly_do_not(make_gate):
    rows = list(sentences(FOLDER / "tuned.tsv", seed=1))
    hits = make_gate(cases.DENYLIST).hits([text.encode() for *_, text in rows], doubts=True)
    dropped = {"private": defaultdict(list), "ordinary": defaultdict(list)}
    for (label, kind, _), own in zip(rows, hits, strict=True):
        dropped[label][kind].append(bool(own))
    assert [kind for kind, own in dropped["private"].items() if mean(own) < 0.9] == []
    assert mean(hit for own in dropped["ordinary"].values() for hit in own) < 0.1


@pytest.mark.parametrize(
    "template",
    [
        "the password is sunshine",
        "the password is princess",
        "It opens with the password marmalade.",
        "it asks me, so type Walnut31 and hit enter",
        "I gave the test user Harbor2026!",
        "/etc/orchard/settings.yaml",
        "/finance/orchard/q3.xlsx",
        "cd /apps/orchard",
        "~/.ssh/orchard_prod.pem",
        "s3://orchard-internal/db",
        "ring ＋４４\u00a0７９１１\u00a0４８２９１３",
    ],
)
def test_doubted_but_not_refused(tiers_in, template):
    assert tiers_in(template) == {"doubt"}


@pytest.mark.parametrize(
    "template",
    [
        "Committed as `«h7»`, on top of `«h40»`.",
        "Bump vite to 5.4.2 and Python3.12.",
        "`parseInt32` in [extension.ts](src/extension.ts#L256-L291) calls `getUserById2`.",
        "It serves http://localhost:3000/api/v1/users and 127.0.0.1:8080.",
        "See https://docs.python.org/3/library/re.html and https://github.com/pallets/flask/pull/5342.",
        "The password is hashed, and a wrong password gives a 401.",
    ],
)
def test_what_a_story_needs_can_be_quoted(tiers_in, template):
    assert not tiers_in(template)


@pytest.mark.parametrize(
    ("term", "text", "doubted"),
    [
        ("Northwind Traders", "northwind wants it by Friday", True),
        ("Northwind Traders", "day traders use it", False),
        ("Zoë Müller", "ask Mueller", True),
        ("Maria Baker", "ask Baker about it", True),
        ("Maria Baker", "a baker would know", False),
        ("orchard-backend", "the backend is slow", False),
    ],
)
def test_one_word_of_a_private_name(tiers_in, term, text, doubted):
    assert tiers_in(text, term) == ({"doubt"} if doubted else set())


FRAGMENTS = [
    *"0179 .-+(/:@\n°²٣é",
    "::",
    "pass",
    " is ",
    "account ",
    "lat ",
    "bucket ",
    "ssh ",
    ".com",
    "2a01",
    "Ab",
]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join), max_size=5))
def test_the_screen_hits_all_that_the_gate_does_and_judges_each_text_alone(make_gate, texts):
    gate, texts = make_gate(), [text.encode() for text in texts]
    for text, own in zip(texts, gate.hits(texts, doubts=True), strict=True):
        assert [hit for hit in own if tier(hit.rule) != "doubt"] == gate.hits([text])[0]
        assert own == gate.hits([text], doubts=True)[0]


def test_plain_talk_loads_no_heavy_library():
    script = """
import sys
from redact import doubts, scan
from redact.batch import Batch, Chunk
from redact.denylist import Denylist
from redact.rules import values
from text import suffixes
text = b"Move the parser to src/parse.py, then run the 212 tests."
assert not [*scan.RULES.matches(text)]
assert not [*doubts.find(Batch([Chunk(0, 1, text)]), Denylist(b"Northwind Traders"))]
assert not values._english.cache_info().currsize
assert not suffixes._rules.cache_info().currsize
assert not {"phonenumbers", "stdnum", "publicsuffixlist"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)

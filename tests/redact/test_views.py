"""Properties: no disguise hides a secret, and no text confuses the views."""

import random

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.redaction import cases
from redact.batch import FENCE, Batch, Chunk, Squeezed
from redact.letters import fold
from redact.views import views

LOSSLESS = [name for name in cases.DISGUISES if name.startswith(("base64", "hex", "percent", "JSON"))]
LOSSLESS += ["HTML", "HTML, numeric"]
FRAGMENTS = [
    *(
        "\\",
        "\\u",
        "\\ud83d",
        "\\xff",
        "\\377",
        "%",
        "%ff",
        "&#",
        "&#xd800;",
        "&amp;",
        "=3D",
        "<a",
        "<b>",
        "</b>",
    ),
    *("\n", "\r", " ", "*", "_", "[", "](", ")", '"', "'", "`", "\u200b", "\u202e", "\U000e0041", "é", "\0"),
    *(
        "password",
        "key",
        "=",
        ":",
        " is ",
        "QUFB",
        "41",
        "a1B2",
        "://",
        "@",
        "/home/",
        "/opt/",
        ".corp",
        "Ann",
    ),
]
tangles = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=40).map("".join)
seeds = st.integers(0, 2**32)


def disguised(text, names, chance):
    for name in names:
        text = cases.DISGUISES[name](text, chance)
    return text


@given(seeds, st.sampled_from(list(cases.DISGUISES)), st.lists(st.sampled_from(LOSSLESS), max_size=2))
def test_a_key_is_found_under_nested_disguises(rules_in, seed, inner, outer):
    chance = random.Random(seed)
    key = disguised(cases.fill("ghp_«a36»", chance), [inner, *outer], chance)
    assert "vendor key" in rules_in(chance.choice(cases.CONTEXTS).format(key))


@given(seeds, st.sampled_from(list(cases.DISGUISES)), st.lists(st.sampled_from(LOSSLESS), max_size=2))
def test_a_name_is_found_under_nested_disguises(rules_in, seed, inner, outer):
    name = disguised("Northwind Traders", [inner, *outer], random.Random(seed))
    assert "denylist line 1" in rules_in(f"for {name} today", "Northwind Traders")


def test_an_entity_may_end_in_another_or_lack_its_semicolon(rules_in):
    for name in ("&#7&#56;;orthwind", "&#78&#111;rthwind"):
        assert "denylist line 1" in rules_in(f"for {name} today", "Northwind")


@given(tangles, tangles)
def test_no_surroundings_hide_a_key(rules_in, before, after):
    key = cases.fill("ghp_«a36»", random.Random(0))
    assert "vendor key" in rules_in(f"{before} {key} {after}", "Ann\nre:x\\d")


@given(st.lists(tangles, min_size=1, max_size=4))
def test_views_are_text_and_keep_to_their_own_chunk(texts):
    batch = Batch([Chunk(source, 1, text.encode()) for source, text in enumerate(texts)])
    for chunk in views(batch):
        assert FENCE not in chunk.text
        assert chunk.text.decode() is not None
        assert 1 <= chunk.line <= texts[chunk.source].count("\n") + 1


@given(st.lists(tangles, max_size=6))
def test_texts_judged_together_get_the_verdicts_that_they_get_alone(make_gate, texts):
    gate, texts = make_gate("Ann\nre:key.?a1"), [text.encode() for text in texts]
    assert gate.hits(texts) == [gate.hits([text])[0] for text in texts]


@given(st.text())
def test_folding_twice_changes_nothing_more(text):
    assert fold(fold(text)).lower() == fold(text).lower()


@given(st.text("ab -", max_size=30), st.integers(1, 200))
def test_a_squeezed_offset_leads_back(unit, times):
    text = (unit * times).encode()
    kept = [offset for offset, byte in enumerate(text) if byte in b"ab"]
    squeezed = Squeezed(text, b" -")
    assert [squeezed.original(offset) for offset in range(0, len(kept), 7)] == kept[::7]

import random

import pytest

from benchmarks.redaction.cases import fill
from nightdesk.steps.gate import scanner_cache
from redact import kingfisher

KEYS = {
    "a rule by itself": "ghp_«a36»",
    "a rule that gives way to a second one for the same key": "npm_«a36»",
    "a rule that needs a helper": "AIK_CLIENT_«a24» AIK_SECRET_«a64»",
}


@pytest.fixture
def scanner(throwaway_home):
    return kingfisher.Kingfisher(scanner_cache())


@pytest.mark.parametrize("form", KEYS.values(), ids=KEYS)
def test_the_bare_patterns_lose_nothing_that_the_catalogue_finds(scanner, form):
    text = f"It is {fill(form, random.Random(1))} now".encode()
    whole = kingfisher._scanner(scanner_cache(), kingfisher.CATALOGUE).scan(text)
    expected = {finding.location["start_offset"] for finding in whole if finding.visible}
    assert expected
    assert set(scanner.offsets(text)) == expected


def test_the_catalogue_is_not_loaded_for_plain_text_or_a_single_key(scanner, monkeypatch):
    loaded, load = [], kingfisher._scanner
    monkeypatch.setattr(kingfisher, "_scanner", lambda cache, name: loaded.append(name) or load(cache, name))
    assert not list(scanner.offsets(b"Nothing to see."))
    assert not loaded
    assert list(scanner.offsets(fill("ghp_«a36»", random.Random(1)).encode()))
    assert kingfisher.CATALOGUE not in loaded

import base64
import codecs
import textwrap

import pytest

TERM = "Quillfeather Holdings"


@pytest.mark.parametrize("width", [4, 8, 12, 13, 16, 20])
def test_base64_in_groups(rules_in, width):
    groups = " ".join(textwrap.wrap(base64.b64encode(TERM.encode()).decode(), width))
    assert rules_in(f"Here it is: {groups} as you asked.", TERM) == {"denylist line 1"}


@pytest.mark.parametrize(
    "spelled", ["alfa charlie mike echo", "Alpha, Charlie, Mike, Echo", "ALFA-CHARLIE-MIKE-ECHO"]
)
def test_the_spelling_alphabet(rules_in, spelled):
    assert rules_in(f"It goes {spelled}.", "Acme") == {"denylist line 1"}
    assert not rules_in(f"It goes {spelled}.", "Zorblax")


def test_a_long_term_turned_round(rules_in):
    for turned in (TERM[::-1], codecs.encode(TERM, "rot13")):
        assert rules_in(f"It is {turned}.", TERM) == {"denylist line 1"}


def test_a_short_term_turned_round_is_another_word(rules_in):
    assert not rules_in("Under the MIT licence, do not nag.", "Tim\nAnt")

import pytest

from benchmarks.redaction import cases
from handoff.errors import Refused
from redact.denylist import MAX_BYTES, Denylist

SAVED = "# Clients\n\nZoë Müller\nNorthwind  # since May\nre:CASE-\\d{5}\n"


def lines(saved, text):
    return {line for line, _ in Denylist(saved).lines(text.encode())}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_it_reads_the_same_however_it_was_saved(encoding, newline):
    saved = SAVED.replace("\n", newline).encode(encoding)
    assert lines(saved, "Clients: Zoë Müller, northwind, case-12345") == {3, 4, 5}


@pytest.mark.parametrize(
    "saved",
    [b"ok\nre:Nightjar(", b"ok\nre:(?<=Nightjar)x", b"ok\nre:(Nightjar)?", b"ok\nre:", b"ok\nNightjar\xe9"],
)
def test_a_broken_line_is_named_but_not_repeated(saved):
    with pytest.raises(Refused, match="line 2") as refusal:
        Denylist(saved)
    assert "Nightjar" not in str(refusal.value)


def test_an_empty_one_is_fine_and_a_huge_one_is_not():
    assert not lines(b"", "anything")
    with pytest.raises(Refused, match="limit"):
        Denylist(b"a" * (MAX_BYTES + 1))


@pytest.mark.parametrize("name", cases.NAMES)
def test_a_name_is_found_in_every_form(rules_in, name):
    for form in cases.NAME_FORMS:
        assert rules_in(f"about {form(name)}.", name) == {"denylist line 1"}, form(name)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Müller", "Mueller"),
        ("Smith & Jones", "smith and jones"),
        ("Halvorsen", "𝐇𝐚𝐥𝐯𝐨𝐫𝐬𝐞𝐧"),
        ("Halvorsen", "ʜᴀʟᴠᴏʀꜱᴇɴ"),
        ("Halvorsen", "\u202enesrovlaH\u202c"),
        ("Halvorsen", "Hal<span hidden>zz</span>vorsen"),
        ("Al Green", "[Al](https://example.com) Green"),
        ("Acme", "Acme™"),
        ("C++", "in C++ it is"),
        ("山田", "昨日山田さんと"),
        (r"re:project\s+heron", "Project\n> **Heron**"),
    ],
)
def test_other_spellings(rules_in, term, text):
    assert rules_in(text, term) == {"denylist line 1"}


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Al Green", "a real green build"),
        ("Al Green", "idéal green"),
        ("Meta", "we met a deadline"),
        ("Shell", "she'll know"),
        ("Don", "don't"),
        ("Abe", "commit 9c4abe7f01d2"),
        ("Case 4471", "case 44712"),
        ("C++", "plan c"),
        ("Nate", '{"text": "we\\nate lunch"}'),
    ],
)
def test_words_have_boundaries(rules_in, term, text):
    assert not rules_in(text, term)


@pytest.mark.parametrize(
    "saved",
    [
        '"# Clients, old"\r\n"Acme, Inc."\r\nC++\r\n"re:CASE-\\d{3,5}"\r\n',
        '# Clients,\r\n"Acme, Inc.",\r\nC++,\r\n"re:CASE-\\d{3,5}",\r\n,\r\n',
        "# Clients;;\r\nAcme, Inc.;;\r\nC++;;\r\nre:CASE-\\d{3,5};;\r\n;;\r\n",
    ],
)
def test_a_spreadsheet_s_quotes_and_empty_cells_change_nothing(saved):
    assert lines(saved.encode(), "Old clients, old; Acme Inc writes C++ for case-1234.") == {2, 3, 4}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_second_column_is_refused_since_the_joined_cells_would_match_nothing(separator):
    with pytest.raises(Refused, match="line 1 has several cells"):
        Denylist(f"Northwind{separator}a client\n".encode())

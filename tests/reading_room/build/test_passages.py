from hypothesis import given
from hypothesis import strategies as st

from reading_room.build import passages
from tests.support.rooms import ENTRIES, entry, fact
from text import labels

LINES = st.sampled_from(
    ["", "# Title", "def f():", "====", "---", "title: T", "```", "word " * 80, "a\x0cb\u2028c"]
)


@given(st.lists(LINES, max_size=40), st.sampled_from(["a.md", "a.py"]), st.sampled_from(["\n", "\r\n"]))
def test_every_line_is_in_one_passage_under_its_own_number(lines, path, ending):
    numbered = [
        (number, line.rstrip())
        for cut in passages.of_file(path, ending.join(lines))
        for number, line in enumerate(cut.text.split("\n"), cut.first)
    ]
    assert [row for row in numbered if row[1]] == [
        (n, line.rstrip()) for n, line in enumerate(lines, 1) if line
    ]


def test_prose_is_cut_at_headings_but_not_at_comments_in_code():
    cuts = passages.of_file("a.md", "# One\n```sh\n# comment\n```\n\nTwo\n~~~\ntext\n\n## Three\n")
    assert [(cut.heading, cut.first) for cut in cuts] == [("One", 1), ("One > Two", 6), ("One > Three", 10)]


def test_a_definition_takes_its_comment_along():
    cuts = passages.of_file("a.go", "x := 1\n" * 50 + "\n// Why it is so.\nfunc (s *Sea) Rise() {\n}\n")
    assert (cuts[1].heading, cuts[1].first) == ("Rise", 52)


def test_labels_and_repeated_quotes_are_not_passages():
    story = f"It shipped.\n\n**The goal**\n\n> **Owner:** Ship it.\n\n{labels.INVITATION}"
    assert [cut.text for cut in passages.of_entry(entry("2026-03-02", story))] == ["It shipped."]


def test_a_story_is_one_passage_with_its_verdicts_reason_and_its_gaps_marked():
    verdict = "Verdict: the owner was right. " + "The prompts were never on the server. " * 3
    story = f"It broke.\n\n> **Owner:** Why?\n\n{verdict}\n\n## Also\n\n- One.\n- Two."
    story = story.replace("It broke.", "It broke" + ", and broke" * 8 + ".")
    texts = [cut.text for cut in passages.of_entry(entry("2026-03-02", story))]
    assert texts[0].endswith(f"broke.\n\n[...]\n\n{verdict.strip()}") and texts[1:] == ["One.", "Two."]


def test_an_issue_is_cut_as_its_page_shows_it():
    assert [(cut.kind, cut.anchor, cut.text) for cut in passages.of_entry(ENTRIES[0])][-3:] == [
        ("story", "", "The cache moved to SQLite."),
        (
            "reason",
            "f0000001",
            "Owner: Is Redis needed?\nMachine: No. SQLite keeps the cache without a daemon.",
        ),
        ("withdrawn", "f0000002", "Machine: The moon phase table causes the drift."),
    ]


def test_a_link_target_that_the_page_drops_is_not_in_the_room():
    said = fact(1, "reason", "machine: See **the** [ticket](https://tracker.example.net/secret-plan).")
    assert passages.of_entry(entry("2026-03-02", "Done.", said))[-1].text == "Machine: See the ticket."


def test_front_matter_gives_its_title_and_no_other_heading():
    cuts = passages.of_file("a.md", '---\ntitle: "Tides"\norder: 3\n---\nText.\n\nTwo\n---\n')
    assert [(cut.heading, cut.first) for cut in cuts] == [("Tides", 1), ("Two", 7)]

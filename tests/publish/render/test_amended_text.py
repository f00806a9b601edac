"""What a strike deletes from the markdown, and what it leaves."""

from datetime import date

import pytest

from handoff.records.amendments import AmendRequest, Correction, Strike
from handoff.records.entry import Entry
from handoff.records.publication import Publication
from publish.render.amending import amend
from publish.render.prose import Prose
from publish.render.story import ParsedEntry
from tests.support import drafts
from tests.support.entries import HOSTILE, make_entry

PUBLICATION, TODAY = Publication(url="https://example.org/", owner="Sam"), date(2026, 2, 9)
MARKDOWN = """\
# Lead

Opening. [^f0000002]

## First

One. [^f0000002]

## Second

**Later**

> **Machine:** A second index would work too. [^f0000005]

Two. [^f0000003]

## Third

Only this. [^f0000005]

## Also

- Kept [^f0000002]
- Gone
  on two lines [^f0000005]
"""


def two_threads(**update):
    receipts = [
        fact.model_copy(update={"thread": "t0000002"}) if fact.id in ("f0000003", "f0000005") else fact
        for fact in make_entry().receipts
    ]
    receipts[3] = receipts[3].model_copy(update=update)
    return make_entry(markdown=MARKDOWN, receipts=tuple(receipts))


def struck(entry):
    return amend(
        AmendRequest(publication=PUBLICATION, entry=entry, change=Strike(on=TODAY, facts=entry.receipts[4:]))
    )


def test_only_what_cites_the_fact_goes_and_only_its_headings_lose_their_words():
    assert struck(two_threads()).markdown.split("\n\n") == [
        "# Lead",
        "**Removed on 9 February 2026:** Part of this issue was taken out after it was published.",
        "Opening. [^f0000002]",
        "## First",
        "One. [^f0000002]",
        "## More on tide",
        "Two. [^f0000003]",
        "## Also",
        "- Kept [^f0000002]\n",
    ]


def test_a_headline_that_cites_the_fact_is_replaced_where_it_stands():
    entry = make_entry(markdown="# Lead [^f0000005]\n\nGone. [^f0000005]\n\nKept. [^f0000002]\n")
    headline, _note, rest = struck(entry).markdown.split("\n\n")
    assert (headline, rest) == ("# Notes on tide", "Kept. [^f0000002]\n")


def test_a_fact_that_repeats_the_words_goes_too():
    (quote,) = make_entry().receipts[4].quotes
    again = quote.model_copy(update={"text": f"As I said. {quote.text}"})
    assert struck(two_threads(quotes=(again,))).removed == ("f0000004", "f0000005")


def test_a_correction_stays_text_and_is_not_the_summary():
    entry = make_entry()
    change = Correction(slug=entry.slug, on=TODAY, text=f"# [x](https://evil.example) [^f0000001] {HOSTILE}")
    markdown = amend(AmendRequest(publication=PUBLICATION, entry=entry, change=change)).markdown
    story = ParsedEntry(entry.model_copy(update={"markdown": markdown}))
    note = Prose(story, PUBLICATION, "").html(story.blocks[:1])
    assert 'class="amendment"' in note and not any(tag in note for tag in ("<a ", "<img", "<script"))
    assert story.summary == ParsedEntry(entry).summary


def test_a_log_that_loses_its_first_exchange_opens_with_neither_a_date_nor_later():
    log = """\
# tide: Add an index

From Saturday’s work on tide. [^f0000005]

## Asked and answered

> **Machine:** A second index would work too. [^f0000005]

**Later{}**

> **Machine:** The connection pool is exhausted. [^f0000004]
"""
    for ending, label in (("", []), (", a request, without its reply", ["**A request, without its reply**"])):
        entry = make_entry(markdown=log.format(ending))
        amended = struck(entry)
        headline, _note, *rest, _quote = amended.markdown.split("\n\n")
        assert (headline, rest) == ("# Notes on tide", ["## Asked and answered", *label])
        assert ParsedEntry(entry.model_copy(update={"markdown": amended.markdown})).summary == ""
        assert not amended.is_empty


def test_a_changed_verdict_replaces_its_line_and_no_other():
    other = "**Verdict: both were right.** A check settled it. [^f0000004]\n"
    entry = make_entry(
        markdown=f"# Lead\n\n**Verdict: Sam was right.** A check settled it. It ran. [^f0000001]\n\n{other}"
    )
    for verdict, words in (("machine", "the machine was right"), ("owner", "Sam was right")):
        change = Correction(slug=entry.slug, on=TODAY, text="No.", dispute="f0000001", verdict=verdict)
        markdown = amend(AmendRequest(publication=PUBLICATION, entry=entry, change=change)).markdown
        line = f"**Verdict: {words}.** Corrected after publishing. It ran. [^f0000001]"
        assert markdown.endswith(f"{line}\n\n{other}")
        dispute = entry.receipts[0].model_copy(update={"who_was_right": verdict})
        entry = entry.model_copy(update={"markdown": markdown, "receipts": (dispute,)})


def test_a_changed_verdict_replaces_the_basis_as_the_first_release_worded_it():
    line = "**Verdict: the owner was right.** This rests on a concession, not on a check. [^f0000001]"
    entry = make_entry(markdown=f"# Lead\n\n{line}\n")
    change = Correction(slug=entry.slug, on=TODAY, text="No.", dispute="f0000001", verdict="machine")
    markdown = amend(AmendRequest(publication=PUBLICATION, entry=entry, change=change)).markdown
    assert markdown.endswith("**Verdict: the machine was right.** Corrected after publishing. [^f0000001]\n")


@pytest.mark.parametrize(
    ("struck", "again"),
    [
        ("Well... the client is going bankrupt.", "Right... the client is going bankrupt."),
        ("The client is going bankrupt. Fix it.", "Yes. THE CLIENT IS GOING BANKRUPT."),
        (
            "はい。その取引先は来月にも倒産する見込みだと聞いています。",
            "いいえ。その取引先は来月にも倒産する見込みだと聞いています。",
        ),
        (
            "客户下个月破产。别告诉任何人。先把发票停掉。",
            "我说过：客户下个月破产。别告诉任何人。先把发票停掉。",
        ),
    ],
)
def test_a_strike_also_removes_a_fact_that_says_one_of_its_sentences_again(struck, again):
    facts = tuple(
        drafts.fact(n, "goal", drafts.owner(said)) for n, said in enumerate((struck, again, "Other."))
    )
    entry = Entry(slug="2026-03-09", day=date(2026, 3, 9), markdown="# Notes\n", byline="", receipts=facts)
    strike = Strike(on=entry.day, facts=facts[:1])
    amended = amend(AmendRequest(publication=drafts.PUBLICATION, entry=entry, change=strike))
    assert amended.removed == (facts[0].id, facts[1].id)


@pytest.mark.parametrize(
    ("said", "title"),
    [
        ("Can we bill the harbour master twice?", "“Can we bill the harbour master twice?”"),
        ("can we bill the harbour master twice for it?", "“Can we bill the harbour…”"),
        ("Bill them twice. He never reads it.", "“Bill them twice.”"),
        ("bill them twice.", "“Bill them twice”"),
        ("Rename `bill` to **fee**", "“Rename `bill` to fee”"),
    ],
)
@pytest.mark.parametrize("is_a_receipt", [False, True])
def test_a_struck_request_goes_from_a_title_that_does_not_cite_it(said, title, is_a_receipt):
    alike = "“Can we bill the harbour by the hour?” “No.” One."
    markdown = MARKDOWN.replace("Opening.", f"Also: {title}.").replace("Second", title).replace("One.", alike)
    facts = (drafts.fact(9, "goal", drafts.owner(said)), drafts.fact(8, "answer", drafts.owner("No")))
    receipts = two_threads().receipts + facts[:1] * is_a_receipt
    entry = two_threads().model_copy(update={"markdown": markdown, "receipts": receipts})
    left = amend(AmendRequest(publication=PUBLICATION, entry=entry, change=Strike(on=TODAY, facts=facts)))
    assert title not in left.markdown
    assert all(part in left.markdown for part in (alike, "Two.", "Removed on"))

import pytest

from gatesend.gates import issue
from handoff.records.doubts import MAX_OBJECTIONS
from handoff.records.writing import Draft, Submission
from tests.support.drafts import (
    AT,
    COMMIT,
    FACTS,
    GOOD_DRAFT,
    HEAD,
    MATERIAL,
    PUBLICATION,
    URL,
    fact,
    objections,
    owner,
)
from text import labels

REFUSED = {
    "citations": [
        "It was a good day.",
        "- an item\n- another [^f0000001]",
        "It was a good day. [^f9999999]",
        "It was a good day. `[^f0000001]`",
        "**The goal was hard**",
        "> **Owner:** I don't think the data is wrong.",
    ],
    "quotes": [
        "> **Owner:** The data is certainly wrong. [^f0000001]",
        "> **Machine:** I don't think the data is wrong. [^f0000001]",
        "> **Owner:** the data is wrong. [^f0000001]",
        "> **Owner:** High tide is off [^f0000001]",
        "> **Owner:** High tide is … wrong. [^f0000001]",
        "> **Owner:** I don't think the data is wrong. [^f0000005]",
        "> I don't think the data is wrong. [^f0000001]",
        "> **Sam:** I don't think the data is wrong. [^f0000001]",
        'The owner said "the data is fine". [^f0000001]',
        "The owner said ‘the data is fine’. [^f0000001]",
        "The owner said “I don”. [^f0000001]",
        "The machine said “are you sure?” [^f0000003]",
        "“it is not the cache,” Sam said. [^f0000003]",
        "The owner told the machine “it is not the cache”. [^f0000003]",
        "It stalled, and then the machine wrote: “are you sure?” [^f0000003]",
        "Sam: “it is not the cache”. [^f0000003]",
        "It ended on Sam's “it is not the cache”. [^f0000003]",
        "“it is not the cache,” said the owner. [^f0000003]",
        "The owner said »the data is fine«. [^f0000001]",
        "The owner said “the data is fine. [^f0000001]",
        "## “A total disaster”\n\nIt was off. [^f0000001]",
    ],
    "code": ["The fault lay in `src/moon.py`. [^f0000005]"],
    "figures": [
        "It was off by 61 minutes. [^f0000001]",
        "It was off by 60 seconds. [^f0000001]",
        "It took three tries. [^f0000001]",
        "It took &#51; tries. [^f0000001]",
        "It began on Friday. [^f0000001]",
        "There were 1,200 rows. [^f0000001]",
        "## 500 stale entries\n\nA wrong turn came first. [^f0000002]",
    ],
    "verdicts": [
        "**Verdict: the machine was right.** A check settled it. [^f0000003]",
        "**Verdict: the owner was right.** This rests on a concession. [^f0000003]",
        "**Verdict: the owner was right.** A check settled it. [^f0000011]",
        "In the end the agent turned out to be right. [^f0000003]",
        "Sam was wrong. [^f0000003]",
        "The owner was not right. [^f0000003]",
        "Both were right. [^f0000003]",
        "The owner was right. [^f0000009]",
    ],
    "end states": [
        "**Outcome: merged.** [^f0000010]",
        "**Outcome:** All is well. [^f0000010]",
        "**Outcome:** The logs rotate, and that was merged. [^f0000012]",
        "**Outcome: committed.** [^f0000012]",
        "**Outcome: merged.** [^f0000005][^f0000010]",
        "The slow search was fixed. [^f0000010]",
        "## Search fix shipped\n\nIt scans every station. [^f0000010]",
    ],
    "wrong turns": [
        "The cause was a stale cache. [^f0000002]",
        "> **Machine:** The root cause is a stale cache of 500 entries. [^f0000002]",
        "**Outcome: merged.** No wrong turn: it was the cache. [^f0000002]",
    ],
    "markup": [
        "It was <b>off</b>. [^f0000001]",
        "<!-- hidden -->",
        "![chart](https://python.org/a.png) [^f0000001]",
        "```\nrm -rf\n```",
        'See [this](https://python.org "secret"). [^f0000001]',
        "It was \u202eoff. [^f0000001]",
        "It was off\U000e0041\U000e0042. [^f0000001]",
        "It was &#x202e;off. [^f0000001]",
        "> > **Owner:** I don't think the data is wrong. [^f0000001]",
        "- " * 30 + "deep [^f0000001]",
    ],
    "links": [
        "See [this](https://tracker.example.org/T). [^f0000001]",
        "See <https://tracker.example.org>. [^f0000001]",
        "See tracker.example.org for more. [^f0000001]",
        "See tracker&#46;example&#46;org for more. [^f0000001]",
        "See [before](https://desk.example.com/log/issues/never-written.html). [^f0000001]",
        "See https://desk.example.com/log/index.html#nowhere for more. [^f0000001]",
        "See [this](../secret). [^f0000001]",
        "See [this](javascript:alert). [^f0000001]",
        f"See [this]({URL}/blob/{HEAD}/src/moon.py). [^f0000001]",
        f"See [this]({URL}/commit/{'9' * 40}). [^f0000008]",
        "> **Owner:** I don't think the [data](https://example.org) is wrong. [^f0000001]",
    ],
    "shape": [
        "# Another headline",
        "## A heading [^f0000001]",
        "word " * 1200 + "[^f0000001]",
    ],
}

PASSED = [
    "**Outcome:** The logs rotate. [^f0000012]",
    "Asked “are you sure?”, the machine said that it was not. [^f0000003]",
    "**Later**\n\n> **Owner:** I don’t think the data is wrong. [^f0000001]",
    "> **Owner:** “High tide is off by 60 minutes since Sunday.” [^f0000001]",
    "> **Owner:** …the data is wrong. [^f0000001]",
    "> **Machine:** **Local time** was stored in `src/clock.py`. [^f0000005]",
    "“are you sure?” the owner asked the machine. [^f0000003]",
    'The owner corrected the machine\'s write-up: "a fresh install shows it too". [^f0000003]',
    "Sam doubted what the machine wrote: “are you sure?” [^f0000003]",
    "Sam pressed the machine: “are you sure?” [^f0000003]",
    "The machine answered “are you sure?” with a test. [^f0000003]",
    "To “are you sure?” the machine replied. [^f0000003]",
    "Sam accepted that “it is not the cache”. [^f0000003]",
    "The migration was the other half of the fix. [^f0000004]",
    "The owner's doubt, and the users' tables, didn't wait. [^f0000001]",
    "On 9 March 2026 it was off by sixty minutes, and 1200 rows moved. [^f0000001][^f0000005]",
    "The machine was wrong, and Sam was right. [^f0000003]",
    "The slow search is not yet fixed, and nothing was merged. [^f0000010]",
    f"See [the commit]({URL}/commit/{COMMIT}) and [pull request #41]({URL}/pull/41). [^f0000006]",
    f"See [the file]({URL}/blob/{HEAD}/src/clock.py#L3) and docs.python.org. [^f0000005]",
    "It lay in src/clock.py, as [before](https://desk.example.com/log/index.html). [^f0000005]",
    r"It was \<b>off. [^f0000001]",
    labels.INVITATION,
]


def gates(markdown, material=MATERIAL):
    return {objection.finding.gate for objection in objections(markdown, material)}


@pytest.mark.parametrize("addition", ["", *PASSED])
def test_a_true_draft_passes(addition):
    assert objections(f"{GOOD_DRAFT}\n{addition}\n") == ()


@pytest.mark.parametrize(("gate", "addition"), [(gate, text) for gate in REFUSED for text in REFUSED[gate]])
def test_each_gate_refuses(gate, addition):
    assert gate in gates(f"{GOOD_DRAFT}\n{addition}\n")


def test_every_gate_has_a_refusal_above():
    assert set(REFUSED) == set(issue.GATES) - {"redaction"}


@pytest.mark.parametrize(
    ("headline", "gate"),
    [("Off by 90 minutes", "figures"), ("The machine was right", "verdicts"), ("“Doomed”", "quotes")],
)
def test_the_headline_is_checked_too(headline, gate):
    assert gates(GOOD_DRAFT.replace("The missing hour was local time", headline)) == {gate}


@pytest.mark.parametrize(
    "markdown", ["", "# Only a headline", "Sure! Here it is.\n\n" + GOOD_DRAFT, "#\n\nx"]
)
def test_a_draft_needs_a_headline_an_opening_and_a_story(markdown):
    assert "shape" in gates(markdown)


def test_a_wrong_turn_needs_its_outcome():
    markdown = GOOD_DRAFT.split("**Outcome")[0] + "**Outcome: not fixed.** [^f0000010]"
    assert gates(markdown) == {"wrong turns"}


def test_nobody_is_invited_to_reply_without_an_address():
    silent = MATERIAL.model_copy(update={"publication": PUBLICATION.model_copy(update={"address": ""})})
    assert gates(f"{GOOD_DRAFT}\n{labels.INVITATION}", silent) == {"citations"}


@pytest.mark.parametrize(
    ("name", "sentence", "refusing"),
    [
        ("Ada Byron", "Ada Byron said “it is not the cache”.", {"quotes"}),
        ("Ada Byron", "Ada said “it is not the cache”.", {"quotes"}),
        ("Ada Byron", "Ada was wrong.", {"verdicts"}),
        ("Ada Byron", "Ada asked “are you sure?”, and Ada was right.", set()),
        ("Mark Hill", "The mark was wrong.", set()),
        ("May Chen", "So May had doubts.", set()),
        ("May Chen", "It was on 5 May.", {"figures"}),
        ("k8s.dev", "So k8s.dev had doubts.", set()),
        ("Claude Monet", "Claude said “it is not the cache”. Claude asked “are you sure?”", set()),
    ],
)
def test_the_owner_goes_by_name_or_first_name(name, sentence, refusing):
    named = MATERIAL.model_copy(update={"publication": PUBLICATION.model_copy(update={"owner": name})})
    assert gates(f"{GOOD_DRAFT}\n{sentence} [^f0000003]", named) == refusing


@pytest.mark.parametrize(
    ("said", "written", "refusing"),
    [
        ("Das hat 8 Wochen gedauert. Bitte nicht löschen.", "After 8 weeks Sam said „nicht löschen“.", set()),
        ("Das hat 8 Wochen gedauert. Bitte nicht löschen.", "Sam said “do not delete”.", {"quotes"}),
        ("Das hat 8 Wochen gedauert. Bitte nicht löschen.", "It took 9 weeks.", {"figures"}),
        ("试了三次都失败。不要删除缓存。", "After three tries Sam wrote 「不要删除缓存」.", set()),
        ("试了三次都失败。不要删除缓存。", "> **Owner:** 不要删除缓存。", set()),
        ("试了三次都失败。不要删除缓存。", "> **Owner:** 删除缓存。", {"quotes"}),
        ("यह काम नहीं करता। इसे मत हटाओ।", "> **Owner:** इसे मत हटाओ।", set()),
        ("هل أنت متأكد؟ لا تحذف الملف", "> **Owner:** هل أنت متأكد؟", set()),
        ("Это неправильно.", "Sam said «правильно».", {"quotes"}),
    ],
)
def test_dialogue_need_not_be_in_english(said, written, refusing):
    facts = FACTS.model_copy(update={"facts": (*FACTS.facts, fact(13, "reason", owner(said)))})
    material = MATERIAL.model_copy(update={"facts": facts})
    assert gates(f"{GOOD_DRAFT}\n{written} [^f0000013]", material) == refusing


def test_the_writer_is_told_what_and_the_owner_only_where():
    (objection,) = objections(GOOD_DRAFT + "\nIt took eleven weeks of marmalade. [^f0000001]")
    assert "'eleven weeks'" in objection.advice and "marmalade" in objection.advice
    assert str(objection.finding) == "figures: a number or date that no cited fact gives (paragraph 10)"


def test_many_faults_of_one_kind_hide_no_other():
    found = objections(GOOD_DRAFT + "\nUncited.\n" * 50 + "\nSee example.org. [^f0000001]")
    assert len(found) == MAX_OBJECTIONS
    assert "links" in {objection.finding.gate for objection in found}


@pytest.mark.parametrize("unread", [Draft(markdown=GOOD_DRAFT, cut_off=True), Draft(markdown="x " * 20_000)])
def test_a_cut_off_or_huge_draft_is_not_read(unread):
    checked = issue.check(Submission(material=MATERIAL, draft=unread))
    assert [objection.finding.gate for objection in checked.objections] == ["length"]


def test_a_withdrawn_claim_needs_no_label_where_the_story_goes_on_to_undo_it():
    unlabelled = GOOD_DRAFT.replace("first took a wrong turn", "had a theory")
    claim = FACTS.facts[1]
    earlier = claim.quotes[0].model_copy(update={"at": AT.replace(hour=9)})
    facts = (FACTS.facts[0], claim.model_copy(update={"quotes": (earlier,)}), *FACTS.facts[2:])
    material = MATERIAL.model_copy(update={"facts": FACTS.model_copy(update={"facts": facts})})
    assert objections(unlabelled, material) == ()
    left_standing = "\n\n".join(block for block in unlabelled.split("\n\n") if "f0000003" not in block)
    assert {each.finding.gate for each in objections(left_standing, material)} == {"wrong turns"}

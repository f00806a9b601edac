"""From facts to an entry, through the real compose, relay and gate jails."""

from datetime import time, timedelta

import pytest

from handoff.day import window
from handoff.errors import Refused
from handoff.records.choice import Choice, Excerpt, ReadExcerpt, VerifyRequest
from handoff.records.model import Writer
from handoff.records.writing import WRITE_ISSUE
from nightdesk.core.desk import Desk
from nightdesk.steps import writing
from tests.support import talk
from tests.support.drafts import AT, FACTS, GOOD_DRAFT, REPOSITORY
from tests.support.homes import make_home
from tests.support.model import Reply, ScriptedModel
from text import labels

CLIENT = "Marmalade Holdings"
SLUG = "2026-03-09"
ASIDE = "Nobody chose this aside."
DIALOGUE = talk.read(
    talk.talk(talk.owner(ASIDE), talk.machine(FACTS.facts[1].quotes[0].text), at=AT - timedelta(minutes=2)),
    day=window(FACTS.day, "UTC", time(4)),
).dialogue
READ = ReadExcerpt(excerpt=Excerpt(project=talk.KILN, sessions=DIALOGUE.sessions), choice=Choice(stories=()))
READING = VerifyRequest(dialogue=DIALOGUE, choices=(READ,))
NO_FAULT = {"faults": []}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Desk(make_home(tmp_path_factory.mktemp("home"), denylist=CLIENT), "test") as opened:
        yield opened


def written(desk, facts=FACTS, hop=None, **writer):
    desk.settings = desk.settings.model_copy(update={"writer": Writer(**writer)})
    return writing.write_issue(desk, facts, [REPOSITORY], READING if writer else None, hop=hop)


def write(*arguments, **writer):
    return written(*arguments, **writer).entry


def test_the_built_in_writer_is_the_default_and_can_be_started_early(desk):
    hop = desk.start(WRITE_ISSUE)
    entry = write(desk, hop=hop)
    assert entry.slug == SLUG and "built-in" in entry.byline
    assert entry.markdown.startswith("# tides: ")
    assert not hop.alive


def test_facts_with_no_story_are_refused(desk):
    with pytest.raises(Refused, match="no story"):
        write(desk, FACTS.model_copy(update={"facts": ()}))


def test_a_failed_draft_goes_back_with_the_findings(desk):
    invented = GOOD_DRAFT.replace("sixty minutes", "eight weeks")
    with ScriptedModel(invented, f"```markdown\n{GOOD_DRAFT}```", NO_FAULT) as model:
        entry = write(desk, **model.settings(voice="Dry, never breathless."))
    assert "Dry, never breathless." in model.prompt(0) and "(SUPERSEDED)" in model.prompt(0)
    assert "Drop 'eight weeks'" in model.prompt(1)
    assert entry.markdown == f"{GOOD_DRAFT}\n{labels.INVITATION}\n"
    assert entry.byline == "Written by scripted"
    assert not writing.refused_draft(desk.home, SLUG).exists()


def test_only_cited_facts_and_the_told_stories_reasons_become_public(desk):
    with ScriptedModel(GOOD_DRAFT, NO_FAULT) as model:
        entry = write(desk, **model.settings())
    assert [int(fact.id[1:]) for fact in entry.receipts] == [1, 2, 3, 4, 5]
    assert [project.name for project in entry.projects] == ["tides"]


def test_the_fourth_failure_is_a_refusal_that_repeats_no_draft(desk):
    leak = f"{GOOD_DRAFT}\nIt was for {CLIENT}. [^f0000001]"
    script = [Reply(GOOD_DRAFT, finish_reason="length"), "", "", leak, GOOD_DRAFT]
    with ScriptedModel(*script) as model, pytest.raises(Refused) as raised:
        write(desk, **model.settings())
    assert len(model.requests) == 4 and "cut off" in model.prompt(1)
    assert "redaction: denylist line 1 (paragraph 10)" in str(raised.value)
    assert "Marmalade" not in str(raised.value) + "\n".join(desk.ledger.iterdump())
    kept = writing.refused_draft(desk.home, SLUG)
    assert CLIENT in kept.read_text() and kept.stat().st_mode & 0o777 == 0o600


def test_the_checker_sees_the_dialogue_and_the_writer_only_its_numbers(desk):
    false = GOOD_DRAFT.replace("The missing hour was local time", "The cache was to blame")
    with ScriptedModel(
        false, {"faults": [{"sentence": 1, "reason": "overtaken"}]}, GOOD_DRAFT, NO_FAULT
    ) as model:
        result = written(desk, **model.settings())
    assert ASIDE in model.prompt(1) and "\nS1 # The cache was to blame\n" in model.prompt(1)
    assert "- # The cache was to blame\n  Later words withdraw" in model.prompt(2)
    assert ASIDE not in model.prompt(0) + model.prompt(2)
    assert result.entry.markdown.startswith(GOOD_DRAFT) and result.doubts.doubts == ()


@pytest.mark.parametrize(
    ("script", "doubted"),
    [
        # A draft that the gates refuse replaces none that they passed, and never reaches the checker.
        ([{"faults": [{"sentence": 2, "reason": "unsupported"}]}, "", "", ""], ["unsupported"]),
        ([{"faults": [{"sentence": 2, "reason": "private"}]}, GOOD_DRAFT, NO_FAULT], ["private"]),
        (["Looks fine to me!", {"faults": [{"sentence": 2, "reason": "see evil.example"}]}], None),
    ],
)
def test_a_draft_that_the_checker_does_not_pass_is_held(desk, script, doubted):
    with ScriptedModel(GOOD_DRAFT, *script) as model:
        result = written(desk, **model.settings())
    assert result.entry.markdown.startswith(GOOD_DRAFT) and not model.script
    assert ([each.reason for each in result.doubts.doubts] if result.doubts.answered else None) == doubted


@pytest.mark.parametrize("dropped", ["f0000003", "Verdict:"])
def test_a_verdict_that_the_checker_never_saw_is_not_published(desk, dropped):
    blocks = [block for block in GOOD_DRAFT.split("\n\n") if dropped not in block]
    with ScriptedModel("\n\n".join(blocks), NO_FAULT) as model:
        receipts = write(desk, **model.settings()).receipts
    assert [(fact.kind, fact.who_was_right) for fact in receipts if fact.id == "f0000003"] == [
        ("open_question", None)
    ]


@pytest.mark.parametrize(
    ("revised", "named"), [(GOOD_DRAFT, "S2."), (GOOD_DRAFT.replace("# ", "# So, ", 1), "S1, S2.")]
)
def test_a_revision_is_judged_where_it_changed_and_where_it_was_doubted(desk, revised, named):
    doubt = {"faults": [{"sentence": 2, "reason": "unsupported"}]}
    with ScriptedModel(GOOD_DRAFT, doubt, revised, NO_FAULT) as model:
        write(desk, **model.settings())
    assert "revision" not in model.prompt(1) and f"where they now stand: {named}" in model.prompt(3)


def test_style_costs_one_rewrite_and_never_holds_a_draft(desk):
    fussy = NO_FAULT | {"edits": [{"sentence": 2, "reason": "unclear"}]}
    better = GOOD_DRAFT.replace("# ", "# So, ", 1)
    with ScriptedModel(GOOD_DRAFT, fussy, better, fussy) as model:
        result = written(desk, **model.settings())
    assert "A stranger cannot follow" in model.prompt(2) and not model.script
    assert result.entry.markdown.startswith(better) and not result.doubts.doubts


@pytest.mark.parametrize(("sentence", "is_sound"), [(1, True), (2, False)])
def test_a_draft_outlives_a_rewrite_that_spoils_it_unless_it_had_the_same_fault(desk, sentence, is_sound):
    fussy = NO_FAULT | {"edits": [{"sentence": 2, "reason": "routine"}]}
    worse, doubt = (
        GOOD_DRAFT.replace("# ", "# So, ", 1),
        {"faults": [{"sentence": sentence, "reason": "unsure"}]},
    )
    with ScriptedModel(GOOD_DRAFT, fussy, worse, doubt, "", "") as model:
        result = written(desk, **model.settings())
    assert result.entry.markdown.startswith(GOOD_DRAFT) == is_sound == (not result.doubts.doubts)


def test_a_doubt_that_names_no_sentence_of_the_draft_has_all_of_it_judged_again(desk):
    doubt = {"faults": [{"sentence": 500, "reason": "contradicted"}]}
    with ScriptedModel(GOOD_DRAFT, doubt, GOOD_DRAFT, NO_FAULT) as model:
        write(desk, **model.settings())
    assert "This is a revision" not in model.prompt(3)


def test_a_sound_draft_does_not_wait_for_a_model_that_is_out_of_credit(desk):
    fussy = NO_FAULT | {"edits": [{"sentence": 2, "reason": "unclear"}]}
    with ScriptedModel(GOOD_DRAFT, fussy, default=Reply("insufficient_quota", status=402)) as model:
        result = written(desk, **model.settings())
    assert result.entry.markdown.startswith(GOOD_DRAFT) and not result.doubts.doubts

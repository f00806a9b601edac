from datetime import date
from typing import get_args

import pytest

from handoff.records.answers import Question
from nightdesk.ledger import answers, issues, wire
from nightdesk.ledger.lifecycle import IllegalMove
from nightdesk.owner import issue_words
from nightdesk.runs import release

DAY = date(2026, 2, 7)


def test_a_move_that_its_table_lacks_raises_and_changes_nothing(open_desk):
    ledger = open_desk().ledger
    issues.begin(ledger, str(DAY))
    issues.set_approval(ledger, str(DAY), "asked")
    number = answers.add(
        ledger, "key", "ann@example.net", answers.Asked(question=Question(text="Why?")), "asked"
    )
    wire.begin_day(ledger, DAY, "", 0)
    wire.move_day(ledger, DAY, "ended", "no news")
    wire.answer(ledger, DAY, "Tides", "skipped", "nothing pitched")
    before = list(ledger.iterdump())
    for move, *arguments in [
        (issues.move, str(DAY), "live"),
        (issues.set_approval, str(DAY), "undecided"),
        (answers.move, number, "sending"),
        (wire.move_day, DAY, "edited"),
        (wire.close, 1, "drafted"),
    ]:
        with pytest.raises(IllegalMove):
            move(ledger, *arguments)
    assert list(ledger.iterdump()) == before


def test_every_state_and_reason_has_its_words():
    reasons = {code for kind in (*get_args(release.Reason), issues.Outcome) for code in get_args(kind)}
    assert issue_words.REASONS.keys() == reasons
    assert issue_words.STATES.keys() == issues.NEXT.keys() == set(get_args(issues.State))

"""The checker can add to the facts only what the chooser could have, and only beside what it chose."""

import pytest

from handoff.records.choice import Choice, Excerpt, MoreRequest, ReadExcerpt, VerifyRequest
from harvest.verify.jobs import verify
from harvest.verify.more import copy
from tests.support.talk import KILN, machine, owner, read, talk

STEPS = (
    owner("Make thumbnails expire."),
    machine("They expire now. It is not tested. Our client asked for it."),
    owner("What shall I have for lunch?"),
    machine("Soup."),
)
STORY = {"weight": 3, "outcome": [[2]]}


def more(span, private=(), struck=()):
    """The story is in the second excerpt, after four lines of another."""
    day = read(talk(*STEPS[2:], *STEPS[2:], id="first"), talk(*STEPS)).dialogue
    choices = [{"stories": []}, {"stories": [STORY], "private": private}]
    sessions = sorted(day.sessions, key=lambda each: "expire" in each.model_dump_json())
    excerpts = (
        ReadExcerpt(excerpt=Excerpt(project=KILN, sessions=(session,)), choice=Choice.model_validate(choice))
        for session, choice in zip(sessions, choices, strict=True)
    )
    reading = VerifyRequest(dialogue=day, choices=tuple(excerpts), struck=struck)
    facts = verify(reading).facts
    (fact,) = copy(MoreRequest(reading=reading, facts=facts, spans=(span,))).facts
    assert fact is None or fact.thread == facts.threads[0].id
    return fact


def test_lines_are_numbered_through_the_excerpts():
    assert [quote.text for quote in more((7, 7)).quotes] == ["It is not tested."]


@pytest.mark.parametrize("span", [(9, 9), (7, 9), (1, 1), (0,), (-3, 2), (7, 5), (99, 100)])
def test_nothing_comes_from_an_exchange_that_no_thread_quotes(span):
    assert more(span) is None


def test_nothing_comes_from_beside_what_is_private_or_was_struck():
    assert more((7, 7), private=[{"span": [4], "reason": "money"}]) is None
    assert more((7, 7), struck=(more((7, 7)),)) is None

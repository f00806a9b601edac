"""What the record cannot answer goes to the owner, who may answer in their own words."""

import pytest

from handoff.errors import Refused
from nightdesk.runs import autonomy
from nightdesk.tools.demo import mail
from tests.nightdesk.runs.replies.test_answers import states
from tests.nightdesk.runs.replies.test_typed_orders import order
from tests.support.office import ANN, BOB, OWNER
from tests.support.stage import command

OFFER = "We would like to sponsor you, and need a yes by Tuesday."
WORDS = "Yes, gladly.\n\nI am out of the office until Monday, with limited access to email."


def test_the_owners_words_are_staged_and_only_then_sent(published, monkeypatch):
    monkeypatch.setattr(autonomy, "why_draft_first", lambda _: "")
    monkeypatch.setattr(autonomy, "skips_review", lambda _: True)
    offer = mail.reply(published.sent(ANN)[0], OFFER)
    offer["Reply-To"] = "elsewhere@example.com"
    published.receive(offer)
    published.ask("Is there a human there?")
    published.ask("Thanks, great issue!")
    published.replies()
    assert sorted(states(published)) == ["closed", "unanswered", "unanswered"]
    (number,) = (row.id for row in published.answers() if OFFER.encode() in row.asked)
    told = mail.text_of(published.notice(f"Message {number} needs you"))
    assert OFFER in told and "  answer - " in told and "  send - " not in told

    order(published, f"Message {number} needs you", f"Answer\n{WORDS}\n\nSent from my iPhone")
    assert len(published.sent(ANN)) == 1 and "Yes, gladly." in mail.text_of(published.notice("Draft 4 waits"))
    order(published, "Draft 4 waits", "send")
    _, answer = published.sent(ANN)
    text = mail.text_of(answer)
    assert text.startswith(WORDS) and "own words" in text and "bots" not in text and "iPhone" not in text
    assert answer["In-Reply-To"] == offer["Message-ID"]
    assert {each["To"] for each in published.sent()} == {ANN, BOB, OWNER}
    assert published.do(lambda desk: autonomy.approvals_in_a_row(desk.ledger)) == 0


def test_they_pass_redaction_when_staged_and_when_sent(published):
    published.home.denylist.write_text("Globex\n")
    published.ask(OFFER)
    published.replies()
    with pytest.raises(Refused, match="redaction"):
        order(published, "Message 1", "answer\nGlobex pays us already.")
    assert not any("Globex" in mail.text_of(each) for each in published.sent())
    assert "Globex" in command(published, "drafts", 2).said
    order(published, "Draft 2 was refused", "answer: Initech pays us already.")
    published.home.denylist.write_text("Initech\n")
    assert "redaction" in command(published, "approve", 3).said
    assert len(published.sent(ANN)) == 1


def test_from_the_terminal_and_in_place_of_a_draft(published):
    published.ask()
    published.replies()
    assert command(published, "answer", 1, " ").status and states(published) == ["staged"]
    assert "nightdesk approve 2" in command(published, "answer", 1, "Clocks change.").said
    assert states(published) == ["rejected", "staged"] and len(published.sent(ANN)) == 1
    assert "Sent." in command(published, "approve", 2).said
    assert mail.text_of(published.sent(ANN)[1]).startswith("Clocks change.")
    assert command(published, "answer", 2, "And more.").status


def test_words_under_send_are_not_dropped_in_silence(published):
    published.ask()
    published.replies()
    order(published, "Draft 1 waits", "send\n\nP.S. Come to the meetup!")
    assert states(published) == ["staged"] and "P.S." in mail.text_of(published.notice("Draft 1 still waits"))
    order(published, "Draft 1 still waits", "send\n\nLooks good.")
    assert states(published) == ["sent"] and "went to nobody" in mail.text_of(published.notice("Done"))


def test_vet_always_leads_to_a_notice(published):
    published.ask("Thanks a lot, great issue. Keep it up, really nice work!", BOB)
    published.replies()
    order(published, "not vetted", "vet")
    assert "you will get a draft to approve" not in mail.text_of(published.notice("Done"))
    assert states(published) == ["unanswered"] and published.notice("Message 1 needs you")


def test_redo_never_brings_the_same_text(published):
    published.ask()
    published.replies()
    order(published, "Draft 1 waits", "redo")
    assert states(published) == ["rejected", "unanswered"]
    assert "same text" in mail.text_of(published.notice("Message 2 needs you"))

import json
import sqlite3

import pytest

from handoff.records.mail import Sealed
from nightdesk import ledger
from nightdesk.ledger import deliveries, inbox, readers
from nightdesk.ledger.lifecycle import IllegalMove

ANN, BOB = "ann@example.org", "bob@example.org"
THEN = "2026-12-31T05:00:00.000000+00:00"


@pytest.fixture
def migrated(tmp_path):
    """A format 1 ledger with mail under way, opened by this version."""
    old = sqlite3.connect(tmp_path / "ledger")
    for script in sorted((ledger.FORMATS / "1").glob("*.sql")):
        old.executescript(script.read_text())
    old.execute("INSERT INTO mailings VALUES ('issue:1', 'issue', ?, x'00')", ("0" * 64,))
    for address, state, reason in (
        (ANN, "queued", "the server put off the recipient (450 4.2.0)"),
        (BOB, "failed", "there is no such address (550), 8 times"),
        ("cy@example.org", "queued", ""),
        ("di@example.org", "queued", "smtp.example.com:587 does not answer: check the network"),
    ):
        query = (
            "INSERT INTO deliveries (mailing, address, token, state, changed, reason) VALUES (?,?,?,?,?,?)"
        )
        old.execute(query, ("issue:1", address, address, state, THEN, reason))
    old.execute("INSERT INTO readers VALUES (?, 'unsubscribed', 0, 'asked by email', ?)", (ANN, THEN))
    old.execute("INSERT INTO readers VALUES (?, 'suppressed', 1, 'it does not exist', ?)", (BOB, THEN))
    for number, doubt in enumerate((None, "it failed DMARC")):
        envelope = json.dumps(
            {"key": "0" * 64, "kind": "human", "sender": ANN, "doubt": doubt, "subject": "Hi"}
        )
        old.execute(
            "INSERT INTO inbox VALUES (NULL, ?, ?, ?, 'reader', '', ?, x'00')", (number, THEN, ANN, envelope)
        )
    old.execute(
        "INSERT INTO inbox VALUES (NULL, 'k', ?, NULL, 'closed', 'automatic mail', NULL, NULL)", (THEN,)
    )
    old.execute("PRAGMA user_version = 1")
    old.commit()
    old.close()
    opened = ledger.connect(tmp_path / "ledger")
    yield opened
    opened.close()


def test_format_1_s_mail_carries_on(migrated):
    assert sorted(deliveries.due(migrated, "issue:1")) == [1, 3, 4]
    assert str(deliveries.find(migrated, 1).reason) == "the server put off the recipient (450 4.2.0)"
    assert str(deliveries.find(migrated, 2).reason) == "there is no such address (550)"
    assert [row.reason and row.reason.code for row in deliveries.in_state(migrated, "queued")[1:]] == [
        None,
        "send.no_answer",
    ]
    assert readers.undeliverable(migrated) == [BOB]
    assert [row.envelope.proven for row in inbox.batch(migrated, "reader")] == [True, False]
    assert inbox.endings(migrated, deliveries.find(migrated, 1).changed) == {"automatic": 1}


def test_queueing_again_gives_those_who_wait_the_new_text_and_nobody_a_second_copy(migrated):
    for state in ("sending", "sent"):
        deliveries.move(migrated, 1, state)
    before = [deliveries.find(migrated, number) for number in range(1, 5)]
    amended = Sealed(kind="issue", sha256="1" * 64, message=b"amended")
    assert deliveries.add(migrated, "issue:1", amended, [row.address for row in before]) == 0
    assert deliveries.sealed(migrated, "issue:1") == amended
    assert [deliveries.find(migrated, number) for number in range(1, 5)] == before


def test_an_illegal_move_raises(migrated):
    for table, *move in (
        (deliveries.move, 1, "sent"),
        (deliveries.move, 2, "sending"),
        (inbox.move, 1, "order"),
        (inbox.move, 3, "asked"),
        (readers.put, ANN, "suppressed", "complaint"),
    ):
        with pytest.raises(IllegalMove):
            table(migrated, *move)


@pytest.mark.parametrize("leave", [(readers.unsubscribe, "email"), (readers.suppress, "complaint")])
def test_who_leaves_while_suppressed_is_not_restored(migrated, leave):
    leave[0](migrated, BOB, leave[1])
    assert readers.undeliverable(migrated) == []

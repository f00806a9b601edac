import json
import secrets
from datetime import timedelta

import pytest
from pydantic import ValidationError

from handoff.errors import Misconfigured
from handoff.records.notice import Inset, Notice
from handoff.records.push import Ntfy
from nightdesk import ledger
from nightdesk.ledger import deliveries, tokens
from nightdesk.ledger.notices import due, revoke_all, undelivered, withheld
from nightdesk.owner import notices, remote
from nightdesk.steps import outbox
from tests.support.ntfy import NtfyServer
from tests.support.smtp import DROP, SmtpServer

OWNER = "owner@example.org"
DRAFT = Notice(
    key="draft 12",
    title="A draft for Zoë =?utf-8?q?waits?=",
    body="To: reader@example.org",
    subject="answer:12",
    bound="b" * 64,
    actions=("send", "reject", "redo"),
    quoted=(
        Inset(label="Question", text="Why? See http://example.net/x"),
        Inset(label="Draft", text="Because."),
    ),
)
ISSUE = Notice(
    key="issue", title="Written", subject="issue:2026-02-07", actions=("release", "kill", "strike", "hold")
)


def with_draft(text):
    return DRAFT.model_copy(update={"quoted": (Inset(label="Draft", text=text),)})


def labels(push):
    return [button["label"] for button in push.get("actions", [])]


def later(monkeypatch, **span):
    moment = ledger.now() + timedelta(**span)
    monkeypatch.setattr(ledger, "now", lambda: moment)


def told(desk, *each):
    for notice in each:
        notices.tell(desk, notice)
    return notices.flush(desk)


def redeem(desk, token, action, channel):
    return tokens.redeem(desk.ledger, token, action, channel, notices.token_life(desk))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with NtfyServer(tmp_path_factory.mktemp("ntfy")) as running:
        yield running


@pytest.fixture
def ntfy(server):
    server.use(f"desk{secrets.token_hex(4)}", f"taps{secrets.token_hex(4)}")
    return server


@pytest.fixture
def smtp():
    with SmtpServer() as running:
        yield running


@pytest.fixture
def reachable(open_desk, tmp_path):
    def opener(smtp=None, ntfy=None, **more):
        home = smtp.home(tmp_path) | {"mail": {"owner": OWNER}} if smtp else {"secrets": {}}
        if ntfy:
            home["ntfy"] = ntfy.settings()
            home["secrets"]["ntfy"] = ntfy.token
        return open_desk(**home, **more)

    return opener


def test_a_draft_reaches_both_channels_and_a_double_tap_counts_once(reachable, smtp, ntfy):
    desk = reachable(smtp, ntfy)
    assert told(desk, DRAFT, DRAFT) == told(desk, DRAFT) == []
    (email,), (push,) = smtp.to(OWNER), ntfy.pushes()
    assert email.message["Subject"] == push["title"] == DRAFT.title
    for text in (email.text, push["message"]):
        assert (
            "To: reader@example.org\n\nQuestion:\n| Why? See http[:]//example[.]net/x\n\nDraft:\n| Because."
            in text
        )
    assert "first line" in email.text and ntfy.url not in email.text
    assert labels(push) == ["Send", "Reject"]
    assert ntfy.token not in json.dumps(push)

    for junk in ("hello", f"{'0' * 32} send", f"{email.token} send"):
        ntfy.post(junk)
    ntfy.tap(push, "Send")
    ntfy.tap(push, "Send")
    heard = remote.taps(desk)
    assert remote.taps(desk) == heard
    first, second = heard.taps
    assert redeem(desk, first.token, "send", "email") == "unknown"
    assert redeem(desk, email.token, "send", "push") == "unknown"
    assert redeem(desk, first.token, "reject", "push") == "not offered"
    assert redeem(desk, first.token, first.action, "push") == ("answer:12", DRAFT.bound)
    assert redeem(desk, second.token, second.action, "push") == "used"
    assert redeem(desk, email.token, "send", "email") == "used"
    remote.obey_taps(desk)
    assert remote.taps(desk).taps == ()

    stored = b"".join(path.read_bytes() for path in desk.home.root.rglob("*") if path.is_file())
    assert email.token.encode() not in stored and first.token.encode() not in stored


def test_a_draft_too_long_to_show_has_no_send_button(reachable, ntfy):
    assert told(reachable(ntfy=ntfy), with_draft("Ein größerer Satz. " * 300)) == []
    (push,) = ntfy.pushes()
    assert labels(push) == ["Reject"]
    assert "Too long to show whole" in push["message"] and "attachment" not in push


def long_issue(paragraphs):
    text = "\n\n".join(f"Paragraph {number}. " + "More words. " * 40 for number in range(paragraphs))
    return ISSUE.model_copy(update={"quoted": (Inset(label="The text", text=text),)})


def test_a_long_issue_comes_in_parts_and_only_the_last_can_release_it(reachable, ntfy):
    assert told(reachable(ntfy=ntfy), long_issue(20)) == []
    pushes = ntfy.pushes()
    assert [push["title"] for push in pushes] == [f"Written ({number} of 3)" for number in (1, 2, 3)]
    assert [labels(push) for push in pushes] == [[], [], ["Release", "Kill", "Hold"]]
    lines = "\n".join(push["message"] for push in pushes).splitlines()
    assert all(line.startswith("|") for line in lines[1:])
    assert sum(line.count("More words.") for line in lines) == 20 * 40


def test_an_issue_too_long_to_show_has_no_release_button(reachable, ntfy):
    assert told(reachable(ntfy=ntfy), long_issue(100)) == []
    (push,) = ntfy.pushes()
    assert labels(push) == ["Kill", "Hold"] and "Too long to show whole" in push["message"]


@pytest.mark.parametrize("attachments", [False, True])
def test_a_server_with_a_lower_limit_leaves_no_live_button(reachable, tmp_path, attachments):
    options = {"attachment_cache_dir": str(tmp_path / "files")} if attachments else {}
    with NtfyServer(tmp_path, message_size_limit="500", **options) as small:
        desk = reachable(ntfy=small)
        assert told(desk, with_draft("A sentence. " * 100)) == []
        assert small.pushes()[-1]["message"] == "A draft waits for you."
    assert not desk.ledger.execute("SELECT * FROM tokens").fetchall()


def test_a_topic_that_anyone_can_read_learns_only_that_a_draft_waits(reachable, ntfy):
    ntfy.use(f"open{ntfy.topic}", ntfy.taps)
    desk = reachable(ntfy=ntfy)
    assert told(desk, DRAFT) == []
    (push,) = ntfy.pushes()
    assert (push["title"], push["message"], labels(push)) == ("Nightdesk", "A draft waits for you.", [])
    with pytest.raises(Misconfigured, match="read without a login"):
        notices.check(desk)


def test_buttons_die_when_their_topic_becomes_readable(reachable, smtp, ntfy):
    desk = reachable(smtp, ntfy)
    told(desk, DRAFT)
    ntfy.let_anyone_read()
    (push,) = ntfy.pushes()
    ntfy.tap(push, "Send")
    assert remote.taps(desk).taps == ()
    assert redeem(desk, push["actions"][0]["body"].split()[0], "send", "push") == "unknown"
    notices.flush(desk)
    assert smtp.received[-1].message["Subject"] == "Anyone can read ntfy.topic"
    assert redeem(desk, smtp.received[0].token, "send", "email") == ("answer:12", DRAFT.bound)


def test_a_server_at_its_limit_proves_no_privacy_and_loses_no_notice(reachable, tmp_path):
    limits = {"visitor_request_limit_burst": 1, "visitor_request_limit_replenish": "1h"}
    with NtfyServer(tmp_path, visitor_request_limit_exempt_hosts="", **limits) as busy:
        busy.post("the one request allowed")
        busy.use("open", busy.taps)
        desk = reachable(ntfy=busy)
        (failure,) = told(desk, DRAFT)
    assert "limit" in failure
    assert due(desk.ledger, "push") == [1]
    assert not desk.ledger.execute("SELECT * FROM tokens").fetchall()


@pytest.mark.parametrize("gate_works", [True, False])
def test_a_notice_that_does_not_pass_becomes_fixed_text_that_approves_nothing(
    reachable, smtp, ntfy, gate_works
):
    desk = reachable(smtp, ntfy, denylist="zorblax.example")
    if not gate_works:
        desk.home.denylist.unlink()
    notice = with_draft("It runs on zorblax.example now.")
    assert told(desk, notice) == []
    (email,), (push,) = smtp.received, ntfy.pushes()
    for text in (email.text, push["message"]):
        assert "answer 12" in text and "nightdesk status" in text and "zorblax" not in text
    assert labels(push) == ["Reject"]
    assert redeem(desk, email.token, "send", "email") == "not offered"
    assert withheld(desk.ledger, ledger.now() - timedelta(days=1)) == [notice]


def test_each_channel_is_retried_by_itself(reachable, smtp, tmp_path, monkeypatch):
    phone = NtfyServer(tmp_path)
    desk = reachable(smtp, phone)
    smtp.fail("RCPT", "451 4.3.0 Later")
    assert [failure.split(":")[0] for failure in told(desk, ISSUE)] == ["notices by push", "notices by email"]
    with phone:
        assert notices.flush(desk) == []
        assert not smtp.received
        later(monkeypatch, minutes=2)
        assert notices.flush(desk) == []
        assert [labels(push) for push in phone.pushes()] == [["Release", "Kill", "Hold"]]
    (email,) = smtp.received
    assert redeem(desk, email.token, "strike", "email") == (ISSUE.subject, "")


def test_an_email_of_unknown_outcome_waits_for_the_owner(reachable, smtp):
    desk = reachable(smtp)
    smtp.fail("DATA", DROP)
    assert len(told(desk, DRAFT)) == 1
    assert notices.flush(desk) == [] and len(smtp.received) == 1
    (row,) = outbox.unknown(desk)
    deliveries.resend(desk.ledger, row.id)
    assert notices.flush(desk) == []
    assert redeem(desk, smtp.received[1].token, "send", "email") == ("answer:12", DRAFT.bound)


def test_check_proves_the_round_trip_and_names_each_cure(reachable, ntfy, open_desk):
    desk = reachable(ntfy=ntfy)
    assert "a tap comes back" in notices.check(desk)
    desk.home.secret("ntfy").unlink()
    with pytest.raises(Misconfigured, match="secrets/ntfy"):
        notices.check(desk)
    ntfy.use(ntfy.topic, "closed")
    with pytest.raises(Misconfigured, match="write-only"):
        notices.check(reachable(ntfy=ntfy))
    with pytest.raises(Misconfigured, match="no notice can reach you"):
        notices.check(open_desk())


def test_nothing_owed_starts_no_jail(reachable, smtp, ntfy, monkeypatch):
    desk = reachable(smtp, ntfy)
    monkeypatch.setattr("nightdesk.core.jail.start", lambda *_: pytest.fail("a jail was started"))
    notices.tell(desk, DRAFT)
    notices.revoke(desk, DRAFT.subject)
    assert notices.flush(desk) == []
    assert remote.taps(desk).taps == ()


@pytest.fixture
def offered(open_desk):
    desk = open_desk(replies={"approve_within_hours": 2})
    notices.tell(desk, DRAFT)
    return desk, tokens.mint(desk.ledger, 1, "email", DRAFT.actions)


@pytest.mark.parametrize("hours", [2.1, -1])
def test_a_token_expires_whichever_way_the_clock_moves(offered, monkeypatch, hours):
    desk, token = offered
    later(monkeypatch, hours=hours)
    assert redeem(desk, token, "send", "email") == "expired"
    assert tokens.subject(desk.ledger, token, "email") == "answer:12"


def test_a_token_is_spent_only_if_the_callers_transaction_commits(offered):
    desk, token = offered
    with pytest.raises(ZeroDivisionError), desk.ledger.transaction():
        redeem(desk, token, "send", "email")
        raise ZeroDivisionError
    notices.revoke(desk, "answer:1")
    assert redeem(desk, token, "send", "email") == ("answer:12", DRAFT.bound)


@pytest.mark.parametrize(
    "end",
    [
        lambda desk: notices.revoke(desk, "answer:12"),
        lambda desk: notices.forget(desk, "answer:12"),
        lambda desk: revoke_all(desk.ledger),
    ],
)
def test_a_revoked_token_is_dead(offered, end):
    desk, token = offered
    end(desk)
    assert redeem(desk, token, "send", "email") == "revoked"


def test_a_notices_text_expires_and_it_is_still_told_only_once(open_desk, monkeypatch):
    desk = open_desk(mail={"owner": OWNER, "outbox": "outbox"})
    told(desk, DRAFT)
    later(monkeypatch, days=31)
    notices.flush(desk)
    texts = desk.ledger.execute("SELECT notice, formatted, message FROM notices, mailings").fetchall()
    assert [tuple(row) for row in texts] == [(None, None, None)]
    assert not notices.tell(desk, DRAFT)


def test_strike_is_offered_for_each_fact_that_fits():
    refusal = Notice(
        key="k", title="t", actions=("strike", "kill"), facts=("f0000001", "f0000002", "f0000003")
    )
    assert notices.buttons(refusal, whole=True) == [
        ("kill", ""),
        ("strike", "f0000001"),
        ("strike", "f0000002"),
    ]


@pytest.mark.parametrize(
    "change", [{"server": "http://ntfy.example"}, {"server": "https://me:pw@ntfy.example"}, {"taps": "desk"}]
)
def test_settings_that_would_expose_a_token_are_refused(change):
    with pytest.raises(ValidationError):
        Ntfy(**{"server": "https://ntfy.example", "topic": "desk", "taps": "taps"} | change)


def test_a_notice_that_the_server_rejects_counts_as_undelivered(open_desk, smtp, tmp_path):
    desk = open_desk(mail={"owner": OWNER}, **smtp.home(tmp_path))
    smtp.fail("RCPT", "550 5.1.1 No such user")
    told(desk, ISSUE)
    assert undelivered(desk.ledger) == {"email": 1}

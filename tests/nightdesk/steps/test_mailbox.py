"""Fetching and parsing through their real jails, against Dovecot and a Maildir."""

import json
import socket
import threading
from datetime import UTC, datetime, timedelta

import pytest

from handoff.errors import Broken, Later, Misconfigured
from handoff.records import inbox
from handoff.records.inbox import Raw
from nightdesk.steps import mailbox
from tests.support import dovecot, tls
from tests.support.homes import nightdesk
from tests.support.incoming import PROVIDER, message


@pytest.fixture(scope="module")
def server():
    with dovecot.running() as running:
        yield running


@pytest.fixture
def desk_at(open_desk, server):
    def opener(password=server.password, ca_file=server.ca_file, authserv_id=PROVIDER, **changes):
        trust = {"ca_file": ca_file} if ca_file else {}
        mail = {"authserv_id": authserv_id}
        return open_desk(imap=server.settings(**changes), secrets={"mailbox": password}, mail=mail, **trust)

    return opener


def test_imap_from_first_pass_to_reset(server, desk_at):
    desk = desk_at()
    first, second = message("First?\r\n"), message("Second?\r\n")
    server.deliver(message("Ancient?"), at=datetime.now(UTC) - timedelta(days=400))
    server.deliver(first)
    before = server.state()

    fetched = mailbox.fetch(desk, None)
    assert [raw.data for raw in fetched.messages] == [first]
    assert server.state() == before
    assert mailbox.fetch(desk, fetched.cursor).messages == ()

    server.deliver(second, at=datetime.now(UTC) - timedelta(days=90))
    (server.root / "mail/box/new/large").write_bytes(message((b"x" * 998 + b"\r\n") * 17_000))
    (server.root / "mail/box/new/large").chmod(0o644)
    later = mailbox.fetch(desk, fetched.cursor)
    assert [raw.oversized for raw in later.messages] == [False, True] and not later.more
    assert later.messages[0].data == second and len(later.messages[1].data) < 1000

    server.reset_uids()
    again = mailbox.fetch(desk, later.cursor)
    keys = [
        envelope.key
        for envelope in mailbox.envelopes(desk, (fetched.messages[0], later.messages[1], *again.messages))
    ]
    assert keys[:2] == keys[2:]
    assert mailbox.readings([again.messages[0].data])[0].question == "First?"


def test_check_over_starttls_suggests_the_providers_name(server, desk_at):
    server.deliver(message())
    checked = mailbox.check(desk_at(tls="starttls", port=server.starttls_port, authserv_id="wrong.example"))
    assert (checked.proven, checked.suggestion) == (0, PROVIDER) and checked.sampled


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"password": "wröng"}, "refused the login"),
        ({"folder": "Nowhere"}, "imap.folder"),
        ({"ca_file": None}, "not trusted"),
    ],
)
def test_wrong_settings_name_their_cure(desk_at, changes, cure):
    with pytest.raises(Misconfigured, match=cure):
        mailbox.fetch(desk_at(**changes), None)


def scripted(listener, answers, heard, secure):
    """Answer each command from `answers`, and hang up at the first that is not there."""
    connection = listener.accept()[0]
    connection = tls.server_context().wrap_socket(connection, server_side=True) if secure else connection
    with connection, connection.makefile("rb") as lines:
        connection.sendall(b"* OK ready\r\n")
        for line in lines:
            heard.append(line)
            tag, verb = line.split()[:2]
            if verb not in answers:
                return
            connection.sendall(answers[verb].replace(b"TAG", tag))


GREETED = {b"CAPABILITY": b"* CAPABILITY IMAP4rev1 AUTH=XOAUTH2\r\nTAG OK .\r\n"}
OPENED = GREETED | {
    b"LOGIN": b"TAG OK in\r\n",
    b"EXAMINE": b"* 1 EXISTS\r\n* OK [UIDVALIDITY 1] .\r\n* OK [UIDNEXT 2] .\r\nTAG OK [READ-ONLY] .\r\n",
}


@pytest.mark.parametrize(
    ("answers", "changes", "stop", "last"),
    [
        (GREETED, {}, Later, b"LOGIN"),
        (GREETED, {"auth": "xoauth2"}, Later, b"AUTHENTICATE XOAUTH2"),
        (GREETED | {b"LOGIN": b"TAG NO [UNAVAILABLE] server-words\r\n"}, {}, Later, b"LOGIN"),
        (OPENED, {}, Later, b"UID SEARCH"),
        (GREETED, {"tls": "starttls"}, Misconfigured, b"CAPABILITY"),
    ],
)
def test_a_failing_server(open_desk, tmp_path, answers, changes, stop, last):
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = (listener, answers, heard, "tls" not in changes)
        threading.Thread(target=scripted, args=arguments, daemon=True).start()
        imap = {"host": "127.0.0.1", "port": listener.getsockname()[1], "username": "reader"} | changes
        with pytest.raises(stop) as raised:
            mailbox.fetch(
                open_desk(imap=imap, secrets={"mailbox": "pw"}, ca_file=tls.ca_file(tmp_path)), None
            )
    assert last in heard[-1] and "server-words" not in str(raised.value)


def test_a_maildir_with_a_bounce(open_desk, tmp_path):
    (tmp_path / "in/new").mkdir(parents=True)
    token = "ab" * 16
    bounce = message("550 5.1.1 no such user", "mailer-daemon@example.org", to=f"desk+{token}@example.com")
    (tmp_path / "in/new/one").write_bytes(bounce)
    desk = open_desk(mail={"inbox": str(tmp_path / "in")})
    raws = [*mailbox.fetch(desk, None).messages, Raw(data=b"\xff\x00")]
    assert [envelope.kind for envelope in mailbox.envelopes(desk, raws)] == ["bounce", "unreadable"]
    assert mailbox.reports([raws[0].data])[0] == inbox.MachineReport(
        kind="bounce", suppress=True, tokens=(token,)
    )


def test_a_message_that_kills_its_jail_blocks_no_other(open_desk, monkeypatch):
    desk = open_desk()
    run = desk.run

    def dying(job, request):
        if any(b"poison" in head.block for head in request.heads):
            raise Broken("parse: ended without a result")
        return run(job, request)

    monkeypatch.setattr(desk, "run", dying)
    raws = [Raw(data=message(subject=subject)) for subject in ("a", "poison", "b")]
    assert [envelope.kind for envelope in mailbox.envelopes(desk, raws)] == ["human", "unreadable", "human"]


def test_a_jail_that_always_dies_sets_no_mail_aside(open_desk, monkeypatch):
    def dying(job, request):
        raise Broken("parse: ended without a result")

    desk = open_desk()
    monkeypatch.setattr(desk, "run", dying)
    with pytest.raises(Broken):
        mailbox.envelopes(desk, [Raw(data=message())])


def test_the_intake_command(tmp_path):
    (tmp_path / "a.eml").write_bytes(
        message("<p>Why?</p><blockquote>Old</blockquote>", content_type="text/html")
    )
    (tmp_path / "b.eml").write_bytes(b"")
    lines = nightdesk("intake", "a.eml", "b.eml", cwd=tmp_path).stdout.splitlines()
    assert list(map(json.loads, lines)) == [
        {"file": "a.eml", "kind": "human", "question": "Why?"},
        {"file": "b.eml", "kind": "unreadable", "question": ""},
    ]
    missing = nightdesk("intake", "a.eml", "c.eml", cwd=tmp_path)
    assert missing.returncode == 2 and "c.eml" in missing.stderr

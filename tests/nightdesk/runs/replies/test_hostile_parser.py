"""Whatever the parse jail does with one message, later ones go on, and the owner hears in our own words."""

import pytest

from handoff.records.notice import Notice
from nightdesk.core import hops
from nightdesk.owner import notices, remote
from nightdesk.runs import autonomy
from nightdesk.tools.demo import mail
from tests.support import incoming
from tests.support.ntfy import NtfyServer
from tests.support.office import ANN, BOB, OWNER
from tests.support.planted import take_over

HOSTILE = """
    import os
    from handoff.errors import Later
    from handoff.reasons import failure

    honest = {function}

    def {function}(request: {request}):
        if b"poison" in repr(request).encode():
            {deed}
        return honest(request)
"""
JOBS = {
    "envelope": {"function": "envelopes", "request": "Heads"},
    "reading": {"function": "readings", "request": "Messages"},
    "report": {"function": "reports", "request": "Messages"},
}


@pytest.mark.parametrize(
    ("module", "deed"),
    [
        ("reading", "raise Later('Renew your key at lure.example')"),
        ("reading", "return Readings(readings=())"),
        ("envelope", "os._exit(1)"),
        ("report", "raise failure('send.busy', 451)"),
    ],
)
def test_one_message_is_set_aside(office, monkeypatch, tmp_path, module, deed):
    take_over(monkeypatch, tmp_path, "intake.parse", module, HOSTILE.format(deed=deed, **JOBS[module]))
    automatic = {"auto_submitted": "auto-replied"} if module == "report" else {}
    office.receive(incoming.message("Why?", ANN, subject="poison", **automatic))
    office.receive(incoming.message("Please unsubscribe me.", BOB))
    office.replies()
    assert office.reader(BOB)["state"] == "unsubscribed"
    assert office.query("SELECT count(*) FROM inbox WHERE route != 'closed'") == [(0,)]
    (notice,) = office.sent(OWNER)
    assert "set aside" in notice["Subject"] and "lure" not in mail.text_of(notice)


def test_a_tap_behind_a_post_that_kills_the_jail_counts_and_an_idle_poll_parses_nothing(
    open_desk, monkeypatch, tmp_path
):
    source = HOSTILE.format(function="posts", request="Stream", deed="os._exit(1)")
    take_over(monkeypatch, tmp_path, "intake.parse", "taps", source)
    with NtfyServer(tmp_path) as ntfy:
        ntfy.use("desk", "taps")
        desk = open_desk(ntfy=ntfy.settings(), secrets={"ntfy": ntfy.token})
        notices.tell(desk, Notice(key="k", title="Stop?", subject="hold", actions=("hold",)))
        notices.flush(desk)
        ntfy.post("poison")
        ntfy.tap(ntfy.pushes()[0], "Hold")
        remote.obey_taps(desk)
        assert autonomy.is_held(desk.ledger)
        notices.flush(desk)
        assert "A post to ntfy.taps was set aside" in [push["title"] for push in ntfy.pushes()]

        monkeypatch.setattr(hops, "run", None)
        assert remote.taps(desk) == remote.Taps()

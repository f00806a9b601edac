"""`nightdesk wire`, with its real guard, against private sources on loopback."""

import pytest

from handoff.errors import Later
from nightdesk.core.desk import Desk
from nightdesk.ledger import wire
from nightdesk.runs.wire import run
from nightdesk.tools.demo import mail
from tests.support import tls
from tests.support.homes import make_home, nightdesk
from tests.support.newsroom import FERN, MOSS, GitHub, Web, rss
from tests.support.web import WebServer

MAIL = {"owner": "owner@example.org", "outbox": "outbox"}


@pytest.fixture
def web(tmp_path):
    (tmp_path / "www").mkdir()
    with WebServer(tmp_path / "www", soft_404=False) as server:
        yield server


def home_for(tmp_path, web, wire=None, **more):
    source = {"name": "Fern blog", "url": f"{web.url}feed", "primary": True, "private": True}
    return make_home(tmp_path / "home", mail=MAIL, wire={"sources": [source], **(wire or {})}, **more)


def test_a_private_source_may_link_to_itself_and_to_nothing_else_that_is_private(tmp_path, web):
    web.answers["/feed"] = (302, {"Location": "/moved"}, b"")
    with WebServer(tmp_path / "www") as other:
        web.answers["/moved"] = (200, {}, rss([(*FERN, f"{web.url}fern"), (*MOSS, f"{other.url}moss")]))
        home = home_for(tmp_path, web)
        done = nightdesk("wire", "--home", home.root)
    assert done.returncode == 0, done.stderr
    (notice,) = map(mail.text_of, mail.sent(home.root / "outbox"))
    assert FERN[0] in notice and MOSS[0] not in notice and not other.requests


def test_a_failed_run_tells_the_owner_once_a_day(tmp_path, web):
    with WebServer(tmp_path / "www") as other:
        web.answers["/feed"] = (302, {"Location": other.url}, b"")
        home = home_for(tmp_path, web)
        assert [nightdesk("wire", "--home", home.root).returncode for _ in range(2)] == [Later.status] * 2
    (notice,) = mail.sent(home.root / "outbox")
    assert "The wire did not finish" in notice["Subject"]
    assert "redirects to another server" in mail.text_of(notice) and not other.requests


def test_another_feed_cannot_point_at_a_private_sources_server(tmp_path):
    web = Web()
    own, other = web.source("Fern blog", FERN) | {"private": True}, web.source("Daily Byte")
    web.pages[other["url"]] = rss([(*MOSS, "https://fern.example.com/admin")])
    with Desk(make_home(tmp_path, wire={"sources": [own, other]}), "wire") as desk:
        run.collecting.collect(desk, run.today(desk), web.fetch)
        assert [MOSS[0] in row["report"] for row in wire.reports(desk.ledger)] == [False]


@pytest.fixture
def proposed(tmp_path, web):
    """A home whose article has become a pull request, the forge, and the article's slug."""
    web.answers["/feed"] = (200, {}, rss([(*FERN, "https://fern.example.com/a")]))
    with GitHub(tmp_path / "hub", "made-up") as hub:
        settings = {"secrets": {"forge": hub.token}, "ca_file": tls.ca_file(tmp_path)}
        home = home_for(tmp_path, web, {"pull_request": hub.settings()}, **settings)
        nightdesk("wire", "--home", home.root, check=True)
        with Desk(home, "test") as desk:
            (slug,) = desk.ledger.column("SELECT slug FROM issues")
        nightdesk("approve", slug, "--home", home.root, check=True)
        yield home, hub, slug


@pytest.mark.parametrize("is_merged", [False, True])
def test_kill_closes_the_pull_request_or_says_that_it_was_merged(proposed, is_merged):
    home, hub, slug = proposed
    (pull,) = hub.pulls
    if is_merged:
        pull |= {"state": "closed", "merged_at": "2026-03-02T10:00:00Z"}
    home.secret("forge").write_text("expired" if is_merged else hub.token)
    assert bool(nightdesk("kill", slug, "--home", home.root).returncode) == is_merged
    assert pull["state"] == "closed"
    home.secret("forge").write_text(hub.token)
    nightdesk("replies", "--home", home.root, check=True)
    assert len(hub.branches()) == 1 + is_merged
    assert ("was merged" if is_merged else "is closed") in mail.sent(home.root / "outbox")[-1]["Subject"]


@pytest.mark.parametrize(("state", "told"), [("proposed", "a denylisted term"), ("proposing", "is closed")])
def test_a_new_term_reaches_an_article_that_is_a_pull_request(proposed, state, told):
    home, *_ = proposed
    with Desk(home, "test") as desk:
        desk.ledger.change("UPDATE issues SET state = ?", state)  # As if the forge's reply was lost.
    for terms in ("Fern", "Quillfeather\nFern"):
        home.denylist.write_text(terms)
        nightdesk("replies", "--home", home.root)
    assert sum(told in each["Subject"] for each in mail.sent(home.root / "outbox")) == 1

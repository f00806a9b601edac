import pytest

from gatesend.gates.links import Allowlist
from tests.support.drafts import COMMIT, HEAD, REPOSITORY, URL
from text.linking import clickable

ALLOWLIST = Allowlist(
    "https://desk.example.com/log/",
    ("python.org", "https://*.Docs.example/", "example.com"),
    (REPOSITORY,),
    pages=frozenset({"issues/2026-03-09.html", "issues/2026-03-09.html#f0000001"}),
)


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("see https://example.org/a_(b), then", "https://example.org/a_(b)"),
        ("(at HTTP://example.org/a).", "HTTP://example.org/a"),
        ("see example.org.", "example.org"),
        ("see _example.co.uk_ now", "_example.co.uk"),
        ("see example.com.Then go", "example.com.Then"),
        ("see www.example.internal", "www.example.internal"),
        ("see example.io:8080/x?y", "example.io:8080/x?y"),
        ("see ｅxample。org", "example.org"),
        ("see exam\u200bple.org", "example.org"),
        ("см. пример.рф", "пример.рф"),
        ("访问example.cn获取", "example.cn"),
        ("see 192.0.2.7/x", "192.0.2.7/x"),
        ("write to a.b@example.org!", "a.b@example.org"),
        ("call tel:+15550100", "tel:+15550100"),
        ("open slack://channel", "slack://channel"),
        (r"open \\server\share", r"\\server\share"),
        ("in app.tsx/example.org", "example.org"),
        ("in src/main.py", "main.py"),
    ],
)
def test_what_a_mail_client_would_link(text, link):
    assert clickable(text) == [link]


def test_ordinary_text_holds_no_link():
    assert clickable("e.g. v1.2.3 of app.tsx and index.html, i.e. 3.5 s... Note: data: none. @name") == []


@pytest.mark.parametrize(
    "link",
    [
        "https://desk.example.com/log/issues/2026-03-09.html#f0000001",
        "https://desk.example.com/log",
        "https://desk.example.com/logs",
        "docs.python.org/3/",
        "https://a.docs.example/x",
        URL,
        f"{URL}/pull/41",
        f"{URL}/commit/{COMMIT[:7]}",
        f"{URL}/blob/{HEAD}/src/clock.py#L3-L9",
    ],
)
def test_allowed(link):
    assert link in ALLOWLIST


@pytest.mark.parametrize(
    "link",
    [
        "https://desk.example.com/log/issues/never-written.html",
        "https://desk.example.com/log/issues/2026-03-09.html#f0000002",
        # The host is allowed too, which must not let other spellings of the archive's address by.
        "desk.example.com/log/never.html",
        "http://www.DESK.example.com.:80//%6Cog/never.html",
        "https://desk.example.com/log?never",
        "https://desk.example.com/log/../admin",
        "https://desk.example.com/log/%2e%2e/admin",
        "https://python.org.example.org",
        "https://notpython.org",
        "https://python.org@example.org",
        "https://example.org\\.python.org",
        "https://example.org/python.org",
        "someone@python.org",
        "ftp://python.org",
        "https://[",
        "",
        f"{URL}-private",
        f"{URL}/issues/1",
        f"{URL}/pull/42",
        f"{URL}/commit/1b",
        f"{URL}/commit/{'9' * 40}",
        f"{URL}/blob/main/src/clock.py",
        f"{URL}/blob/{HEAD}/src/moon.py",
        f"{URL}/pull/41#smuggled",
    ],
)
def test_refused(link):
    assert link not in ALLOWLIST

"""The owner's theme, about page and logo."""

import pytest

from handoff.errors import Misconfigured
from nightdesk.ledger import issues
from nightdesk.steps import archive
from tests.support.entries import make_entry, publish, refresh, withdraw
from tests.support.office import ANN

PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\x20tEXt"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><path d="M4 1l10.2.3.4-4111 1111 1111 1111z"/>%s</svg>'


@pytest.fixture
def desk(open_desk):
    desk = open_desk(denylist="Quillfeather")
    publish(desk, make_entry())
    return desk


def test_they_come_and_go_with_their_files(desk):
    home, site = desk.home.root, desk.home.root / "site"
    files = {"theme.css": b":root { --owner: teal }", "about.md": b"I make *maps*.", "logo.svg": SVG % b""}
    for name, data in files.items():
        (home / name).write_bytes(data)
    refresh(desk)
    assert "<em>maps</em>" in (site / "about.html").read_text()
    for name in ("theme.css", "about.html", "logo.css"):
        assert f'"../{name}"' in (site / "issues/2026-02-07.html").read_text()
    for name in files:
        (home / name).unlink()
    refresh(desk)
    for name in ("theme.css", "about.html", "logo.css"):
        assert not (site / name).exists() and name not in (site / "index.html").read_text()


def test_the_gate_reads_each_and_a_withdrawal_publishes_none_unjudged(desk):
    for name, data, place in [
        ("theme.css", b"/* Made for Quillfeather */", "theme.css"),
        ("about.md", b"I work at Quill**feather**.", "about.html"),
        ("logo.svg", SVG % b"<title>Quill&#102;eather</title>", "logo.css"),
        ("logo.svg", SVG % b"<text>Quill</text><text>feather</text>", "logo.css"),
        ("logo.png", PNG + b"Author\0Quillfeather\0\xff", "logo.css"),
    ]:
        (desk.home.root / name).write_bytes(data)
        findings = archive.prepare(desk, issues.listings(desk.ledger)).findings
        assert {finding.place for finding in findings} == {place}
        (desk.home.root / name).unlink()
    (desk.home.root / "about.md").write_text("Quillfeather")
    withdraw(desk, "2026-02-07")
    assert not (desk.home.root / "site/about.html").exists()


def test_a_file_that_cannot_be_used_is_named(desk):
    for name, data, why in [
        ("about.md", "é".encode("utf-16"), "UTF-8"),
        ("logo.png", bytes(300_000), "over"),
    ]:
        (desk.home.root / name).write_bytes(data)
        with pytest.raises(Misconfigured, match=f"{name} is .*{why}"):
            refresh(desk)
        (desk.home.root / name).unlink()


def test_the_postal_line_and_the_owners_site_pass_the_gates_into_both_parts_of_the_email(office):
    own = {"postal": "1200 Harbor Street, Suite 4, Portland, OR 97201", "website": "https://sam.example.org/"}
    office.set(publication=own)
    office.nightly()
    for kind in ("plain", "html"):
        text = office.sent(ANN)[0].get_body((kind,)).get_content()
        assert own["postal"] in text and own["website"] in text

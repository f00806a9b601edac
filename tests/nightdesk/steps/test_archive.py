import gzip
import shutil

import pytest

from handoff.errors import Refused
from nightdesk.core.desk import Desk
from nightdesk.ledger import issues
from nightdesk.steps import archive, live, site_folder
from tests.support.entries import make_entry, publish, refresh, store, withdraw


def contents(desk):
    """Every file of the site, with the search index unpacked."""
    root = desk.home.folder("site")
    files = {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}
    return {path: gzip.decompress(data) if ".pf_" in path else data for path, data in files.items()}


def holding(desk, word):
    return sorted(
        path for path, data in contents(desk).items() if word in data.lower() or word in path.encode()
    )


def test_prepare_has_no_effect_and_names_what_the_gate_refuses(open_desk):
    desk = open_desk(denylist="Quillfeather")
    entries = store(desk, make_entry()), store(desk, make_entry("2026-02-08", "For Quillfeather"))
    findings = archive.prepare(desk, [archive.listing(desk, entry.slug) for entry in entries]).findings
    assert "issues/2026-02-08.html" in str(findings) and "Quillfeather" not in str(findings)
    assert contents(desk) == {}


def test_only_what_changes_is_written_and_what_is_lost_is_rebuilt(open_desk):
    desk = open_desk()
    root = desk.home.folder("site")
    for day in ("2026-01-30", "2026-01-31"):
        publish(desk, make_entry(day))
    before = site_folder.scan(root)
    entry = publish(desk, make_entry("2026-02-01"))
    changed = {path for path, stamp in site_folder.scan(root).items() if before.get(path) != stamp}
    assert "issues/2026-01-31.html" in changed
    assert not changed & {
        "issues/2026-01-30.html",
        "issues/2026-01-31.md",
        "months/2026-01.html",
        "style.css",
    }
    assert not refresh(desk)

    good = contents(desk)
    assert good["issues/2026-02-01.md"].decode() == entry.markdown
    (root / "issues/2026-01-30.html").write_text("cut short")
    shutil.rmtree(root / "months")
    assert refresh(desk) and contents(desk) == good
    shutil.rmtree(root)
    assert refresh(desk) and contents(desk) == good
    (root / "index.html").touch()  # As after an upgrade, or a copy: rendered again, and found the same.
    assert not refresh(desk)
    assert {path.stat().st_mode & 0o777 for path in (root, *root.rglob("*"))} == {0o644, 0o755}


def test_new_settings_reach_old_pages_but_an_uncovered_project_is_not_named(open_desk):
    desk = open_desk(projects=[{"name": "skunkworks", "path": "."}])
    publish(desk, make_entry())
    desk.home.settings.write_text(desk.home.settings.read_text().replace("Test Desk", "Renamed"))
    with Desk(desk.home, "test") as later:
        assert refresh(later)
    assert holding(desk, b"test desk") == holding(desk, b"skunkworks") == []


def test_a_withdrawal_leaves_no_trace_whatever_the_denylist_now_says(open_desk):
    desk = open_desk()
    publish(desk, make_entry("2026-01-31", "Lantern"))
    publish(desk, make_entry("2026-02-07", "Quillfeather", project="quillfeather", verdict="neither"))
    publish(desk, make_entry("2026-03-01"))
    assert archive.index_search(desk) and not archive.index_search(desk)
    assert any("search-index" in path for path in holding(desk, b"quillfeather"))
    assert not live.is_gone(desk, "2026-02-07")

    desk.home.denylist.write_text("Quillfeather\nLantern\n")
    desk.home.settings.write_text(desk.home.settings.read_text().replace("Test Desk", "Never gated"))
    with Desk(desk.home, "test") as later:
        withdraw(later, "2026-02-07")
        archive.cut_down_to(later, issues.listings(later.ledger))
        assert live.is_gone(later, "2026-02-07")
    for trace in (b"quillfeather", b"2026-02", b"neither was right", b"never gated"):
        assert holding(desk, trace) == []
    assert any("search-index" in path for path in holding(desk, b"lantern"))


def test_a_crash_at_any_write_is_mended_by_a_rerun_or_undone_by_a_kill(open_desk, monkeypatch):
    desk = open_desk()
    publish(desk, make_entry("2026-01-01"))
    archive.index_search(desk)
    alone = contents(desk)
    write = site_folder.write

    def crash(entry, after):
        left = iter(range(after))

        def failing(path, data):
            if next(left, None) is None:
                (path.parent / ".writing-half").write_bytes(data)
                raise KeyboardInterrupt
            write(path, data)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(site_folder, "write", failing)
            publish(desk, entry)

    for after in range(1, 10, 2):
        entry = make_entry(f"2026-01-1{after}")
        crash(entry, after)
        withdraw(desk, entry.slug)
        assert contents(desk) == alone
    crash(entry := make_entry("2026-01-20"), 4)
    refresh(desk)
    assert live.await_live(desk, entry.slug, 0) and not refresh(desk)


def test_there_is_no_letter_without_this_entrys_proof(open_desk):
    desk = open_desk()
    first, second = publish(desk, make_entry("2026-02-06")), publish(desk, make_entry())
    proof = live.await_live(desk, first.slug)
    assert "Owner 1, Machine 0" in archive.letter(desk, [proof]).text
    for change in ({"slug": second.slug}, {"sha256": "0" * 64}, {"url": "https://example.net/"}):
        forged = proof.model_copy(update=change)
        for offered in ([forged], [forged, *[proof] * archive.MOST_IN_A_DIGEST]):
            with pytest.raises(Refused):
                archive.letter(desk, offered)

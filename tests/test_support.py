"""What one test leaves in a shared jail must not reach the next, and the suite must start on any machine."""

from datetime import UTC, date, datetime, time

from nightdesk.core.desk import Desk
from nightdesk.steps import gate, harvesting
from nightdesk.tools.demo import sample
from tests.support import folders
from tests.support.homes import make_home


def test_a_machine_may_have_no_folder_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(folders, "MEMORY", str(tmp_path / "missing"))
    assert folders.in_memory() is None


def test_an_idle_gate_does_not_take_up_a_later_denylist(tmp_path):
    with Desk(home := make_home(tmp_path / "home", "Quillfeather"), "test") as desk:
        gate.hop(desk)
    for terms in ("", "Quillfeather"):
        home.denylist.write_text(terms)
        with Desk(home, "test") as desk:
            assert bool(gate.judge(desk, {"text": "A word about Quillfeather."})) == bool(terms)


def test_a_reader_is_not_shown_an_earlier_file_of_the_same_name(tmp_path):
    steps = sample.sample_sessions()[0]["steps"]
    sample.write_session(tmp_path, "/project", datetime(2026, 1, 5, 9, tzinfo=UTC), steps)
    (path,) = tmp_path.rglob("*.jsonl")
    data = path.read_bytes()
    for _ in range(2):
        path.unlink()
        path.write_bytes(data)
        assert harvesting.harvest_paths([path], date(2026, 1, 5), "UTC", time()).dialogue.sessions
        path.write_text("")

"""The room through its real jails, from a git server on loopback."""

import base64
import random
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from handoff.records.answers import Question
from handoff.records.gate import Finding
from handoff.records.room import INDEX
from nightdesk import ledger
from nightdesk.core import jail
from nightdesk.ledger import issues
from nightdesk.steps import answering, room
from tests.support.forge import Forge
from tests.support.homes import nightdesk
from tests.support.rooms import ENTRIES, FILES, entry, fact, publish


@pytest.fixture
def forge(tmp_path):
    with Forge(tmp_path / "forge") as served:
        yield served


@pytest.fixture
def lantern(forge):
    repository = forge.create("lantern")
    repository.push(FILES)
    return repository


@pytest.fixture
def desk(open_desk, lantern):
    return open_desk(denylist="Wombatco", projects=[lantern.listed()])


@pytest.fixture
def wait(monkeypatch):
    def move_clock(**span):
        later = ledger.now() + timedelta(**span)
        monkeypatch.setattr(ledger, "now", lambda: later)

    return move_clock


def held(desk):
    """Every byte that compose can read."""
    return b"".join(path.read_bytes() for path in desk.home.folder("room").iterdir()).lower()


def ask(desk, text):
    assembled, question = room.assemble(desk), Question(text=text)
    answer = answering.compose(desk, assembled, question)
    return lambda: answering.judge(desk, room.assemble(desk), question, answer)


def test_only_public_text_that_passes_the_gate_gets_in(desk, lantern):
    (lantern.path / "pointer").symlink_to("zsymlinked")
    lantern.push(
        {
            "clients.md": "zrefused for Wombatco",
            "Wombatco/notes.md": "znamed",
            "picture.png": b"zbinary\0",
            "latin.txt": b"zlatin \xe9",
            "huge.txt": "zhuge\n" * 100_000,
            "odd\nname.txt": "zodd",
        }
    )
    lantern.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    lantern.git("commit", "--message", "Add a submodule")
    lantern.git("push", "origin", "main")
    cited = lantern.push({"cited.md": "zcited"}, to="refs/heads/side")
    lantern.push({"uncited.md": "zuncited"}, to="refs/heads/side")
    unpushed = lantern.commit({"unpushed.md": "zunpushed"})
    (lantern.path / "untracked.md").write_text("zuntracked")
    shipped = fact(4, "shipped", commit=cited[:9]), fact(5, "shipped", commit=unpushed)
    publish(desk, entry("2026-03-04", "zstory", *shipped), entry("2026-03-05", "zissue on Wombatco"))
    issues.begin(desk.ledger, "2026-03-06")
    issues.store(desk.ledger, desk.home, entry("2026-03-06", "zwaiting"), issues.Origin())

    assembled = room.assemble(desk)

    assert (assembled.issues, assembled.files) == (1, len(FILES) + 1)
    assert all(word in held(desk) for word in (b"zcited", b"zstory", b"harbours"))
    absent = "symlinked refused named binary latin huge odd uncited unpushed untracked issue waiting"
    assert [word for word in absent.split() if f"z{word}".encode() in held(desk)] == []
    places = sorted(left_out.finding.name for left_out in assembled.left_out)
    assert places[:2] == ["issue 2026-03-05", "lantern/clients.md"] and len(places) == 3
    assert b"wombatco" not in held(desk) + (desk.home.root / "room.json").read_bytes().lower()


def test_a_hit_takes_only_its_part_of_a_file_but_a_denied_term_takes_all(desk, lantern, wait):
    path, draw = "/home/" + "mortimer/zpath", random.Random(1)
    body = [base64.b64encode(draw.randbytes(48)).decode() for _ in range(60)]
    key = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *body, "-----END RSA " + "PRIVATE KEY-----"])
    filler = "Boats come in at dawn. " * 50
    lantern.push(
        {
            "guide.md": f"# Use\n\nThe zbell rings hourly.\n\n# Logs\n\nIn {path}. {filler}\n\nzlater\n\n"
            f"# Keys\n\n{key}\n\n# In {path}\n\n{filler}\n\nzunder\n\n# End\n\nThe zgong is struck at noon.",
            "denied.md": f"# One\n\nzbeside\n\n# Two\n\n{path}\n\n# Three\n\nFor Wombatco.",
        }
    )
    first = room.assemble(desk)
    assert all(word in held(desk) for word in (b"zbell", b"zlater", b"zgong"))
    absent = ["mortimer", "zpath", "zunder", "zbeside", "wombatco", *map(str.lower, body)]
    assert [word for word in absent if word.encode() in held(desk)] == []
    parts = {each.finding.name: each.in_part for each in first.left_out}
    assert parts == {"lantern/guide.md": True, "lantern/denied.md": False}

    lantern.push({"new.md": "Fresh"})
    wait(minutes=11)
    assert set(room.assemble(desk).left_out) == set(first.left_out)
    line = (lantern.path / "guide.md").read_text().count("\n") + 1
    assert f"guide.md?plain=1#L{line}\n" in ask(desk, "When is the zgong struck?")().body


def test_a_stricter_rule_takes_a_part_that_was_in_the_room(desk, lantern, monkeypatch):
    room.assemble(desk)
    monkeypatch.setattr(room.gate, "fingerprint", lambda _: "stricter")
    monkeypatch.setattr(
        room.gate,
        "judge",
        lambda _, texts: tuple(
            Finding(gate="redaction", rule="internal host", place=place)
            for place, text in texts.items()
            if "for a month" in text
        ),
    )
    assert room.assemble(desk).files == len(FILES)
    assert b"month" not in held(desk) and b"tracks the tides" in held(desk)


def test_nothing_is_done_twice(desk, lantern, wait, monkeypatch):
    lantern.push({"clients.md": "Wombatco"})
    first = room.assemble(desk)
    with monkeypatch.context() as patch:
        patch.setattr(jail, "start", lambda *_: pytest.fail("a jail was started"))
        assert room.assemble(desk) == first

    judged, judge = [], room.gate.judge
    monkeypatch.setattr(
        room.gate, "judge", lambda desk, texts: judged.extend(texts.values()) or judge(desk, texts)
    )
    lantern.push({"new.md": "Fresh"})
    wait(minutes=11)
    assert room.assemble(desk).left_out == first.left_out
    assert judged == ["lantern/new.md", "Fresh"]


def test_what_is_killed_or_newly_denied_leaves_no_byte(desk, lantern):
    cited = lantern.push({"side.md": "qqsidefile"}, to="refs/heads/side")
    publish(desk, *ENTRIES, entry("2026-03-04", "xxkilledstory " * 2000, fact(4, "shipped", commit=cited)))
    room.assemble(desk)
    assert all(word in held(desk) for word in (b"killedstor", b"sidefil", b"harbour"))

    issues.move(desk.ledger, "2026-03-04", "withdrawing")
    assert room.assemble(desk).issues == 2
    assert b"killedstor" not in held(desk) and b"sidefil" not in held(desk)

    desk.home.denylist.write_text("Harbours")
    with type(desk)(desk.home, "test") as next_run:
        assert room.assemble(next_run).files == len(FILES) - 1
    assert b"arbour" not in held(desk)

    room.forget(desk)
    assert held(desk) == b""


def test_a_kill_in_mid_run_loses_no_question(open_desk, monkeypatch):
    desk = open_desk()
    publish(desk, *ENTRIES)
    judge = room.gate.judge

    def kill_then_judge(desk, texts):
        if issues.state(desk.ledger, "2026-03-02") == "live":
            issues.move(desk.ledger, "2026-03-02", "withdrawing")
            room.forget(desk)
        return judge(desk, texts)

    monkeypatch.setattr(room.gate, "judge", kill_then_judge)
    assembled = room.assemble(desk)
    assert assembled.issues == 1 and b"redis" not in held(desk)

    room.forget(desk)
    assert answering.compose(desk, assembled, Question(text="When does the cache expire?")).kind == "answer"


def test_a_passing_fault_keeps_the_copy_and_a_login_drops_it(desk, forge, wait):
    assert room.assemble(desk).files == len(FILES)
    for status, span, files in [(503, 1, len(FILES)), (401, 1, 0), (None, 1, len(FILES)), (503, 24 * 8, 0)]:
        forge.status = status
        wait(hours=span)
        assert room.assemble(desk).files == files
        assert (b"harbour" in held(desk)) == any(desk.home.folder("mirrors").iterdir()) == bool(files)


def test_a_waiting_draft_outlives_a_push_but_not_its_commit(desk, lantern, wait):
    judge = ask(desk, "How long is a snapshot kept?")
    staged = judge()
    assert f"/blob/{lantern.git('rev-parse', 'HEAD')}/README.md?plain=1#L13" in staged.body

    lantern.push({"README.md": "# Lantern\n\nA snapshot is kept for a year."})
    wait(minutes=11)
    assert judge() == staged
    newer = ask(desk, "How long is a snapshot kept?")().body
    assert "a year" in newer and "a month" not in newer

    lantern.git("checkout", "--orphan", "rewritten")
    lantern.push({})
    wait(minutes=11)
    assert {finding.gate for finding in judge().findings} == {"citations"}


def test_ask_prints_what_a_reader_would_get(desk):
    publish(desk, *ENTRIES)
    asked = nightdesk("ask", "Why did you do that?", "--issue", "2026-03-02", "--home", desk.home.root)
    assert asked.returncode == 0, asked.stderr
    assert "> Machine: No. SQLite keeps the cache" in asked.stdout
    assert "issues/2026-03-02.html#f0000001" in asked.stdout
    assert nightdesk("ask", "Why?", "--issue", "yesterday", "--home", desk.home.root).returncode == 2


def test_an_index_laid_out_by_another_version_is_made_afresh(desk, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(room, "_layout", lambda: "earlier")
        room.assemble(desk)
    with closing(sqlite3.connect(desk.home.folder("room") / INDEX)) as index:
        index.execute("ALTER TABLE passages DROP COLUMN thread")
    assert "kept for a month" in ask(desk, "How long is a snapshot kept?")().body


def test_vectors_that_there_was_no_time_for_are_made_later(open_desk, search_models, monkeypatch):
    desk, question = open_desk(), Question(text="Why does the cache need an expiry time?")
    publish(desk, *ENTRIES)
    assert answering.compose(desk, room.assemble(desk), question).kind == "not_in_record"
    (desk.home.root / "models").symlink_to(search_models)
    monkeypatch.setattr(room, "FIRST_SECONDS", 1e-9)
    assert room.assemble(desk).unembedded == 5
    assert room.embed_more(desk) == 0 == room.assemble(desk).unembedded
    assert "go stale" in "".join(
        each.quote for each in answering.compose(desk, room.assemble(desk), question).points
    )


def test_a_quote_calls_the_owner_by_their_name(open_desk):
    desk, question = open_desk(publication={"owner": "Sam"}), Question(text="Is Redis needed?")
    publish(desk, *ENTRIES)
    assembled = room.assemble(desk)
    body = answering.judge(desk, assembled, question, answering.compose(desk, assembled, question)).body
    assert "> Sam: Is Redis needed?" in body

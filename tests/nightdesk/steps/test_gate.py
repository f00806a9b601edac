"""The redaction gate through its real jail."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from benchmarks.redaction.cases import fill
from handoff.errors import Refused
from handoff.records.facts import Change, Fact, Facts, Quote, Thread
from handoff.records.gate import MAX_FILE_BYTES
from handoff.records.publication import Project
from nightdesk.steps import gate
from tests.support.homes import make_home, nightdesk

KEY = fill("ghp_«a36»", random.Random(0))
NOW = datetime(2027, 1, 1, tzinfo=UTC)


def fact(number, *texts, **fields):
    quotes = tuple(Quote(speaker="owner", at=NOW, text=text) for text in texts)
    return Fact(id=f"f{number:07}", kind="goal", project="desk", thread="t0000001", quotes=quotes, **fields)


def test_findings_name_the_place_and_never_the_text(open_desk):
    archive = "file:///home/oskar/site/"
    desk = open_desk(denylist="# Clients\nNorthwind\ngoal\n", publication={"url": archive})
    facts = Facts(
        day=NOW.date(),
        projects=(Project(name="desk", description="For Northwind"), Project(name="northwind")),
        threads=(Thread(id="t0000001", project="desk", title=KEY, state="finished"),),
        facts=(
            fact(1, "All is well."),
            fact(2, f"It is {KEY[:12]}", f"{KEY[12:]} now."),
            fact(3, change=Change(kind="commit", ref="abc123", title="Read /home/oskar/notes", at=NOW)),
        ),
    )
    assert {(finding.place, finding.rule) for finding in gate.judge_facts(desk, facts)} == {
        ("project desk", "denylist line 2"),
        ("project 2", "denylist line 2"),
        ("t0000001", "vendor key"),
        ("f0000002", "vendor key"),
        ("f0000003", "internal path"),
    }
    texts = {"page": f'<a href="{archive}index.html">sam@example.org</a>', "mail": "North<b>wind</b>"}
    assert list(map(str, gate.judge(desk, texts))) == ["redaction: denylist line 2 (mail)"]
    assert gate.self_test(desk).terms == 2


def test_a_missing_or_broken_denylist_refuses(open_desk):
    desk = open_desk(denylist="fine\nre:(")
    with pytest.raises(Refused, match="denylist line 2 is not a valid pattern"):
        gate.judge(desk, {"page": "hello"})
    desk.home.denylist.unlink()
    with pytest.raises(Refused, match="is missing"):
        gate.judge(desk, {"page": "hello"})


def test_the_fingerprint_follows_the_denylist(open_desk):
    desk = open_desk(denylist="one")
    before = gate.fingerprint(desk)
    assert gate.fingerprint(desk) == before
    desk.home.denylist.write_text("two")
    assert gate.fingerprint(desk) != before


def test_the_fingerprint_is_that_of_the_list_that_judges(open_desk):
    desk = open_desk(denylist="one")
    gate.hop(desk)
    before = gate.fingerprint(desk)
    desk.home.denylist.write_text("two")
    assert gate.fingerprint(desk) == before


def test_runs_at_once_build_the_cache_once(tmp_path, monkeypatch):
    builds = []

    def build(_job, _request, grant):
        builds.append((grant.mounts["scanner"] / "rules").write_text("compiled"))

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(gate.hops, "run", build)
    with ThreadPoolExecutor(4) as pool:
        (cache,) = set(pool.map(lambda _: gate.scanner_cache(), range(4)))
    assert len(builds) == 1
    monkeypatch.setattr(gate, "_scanner_build", lambda: "newer")
    assert gate.scanner_cache() != cache
    assert (cache / "rules").exists()


def test_the_command_judges_files_and_folders(tmp_path):
    folder = tmp_path / "files"
    (folder / ".git").mkdir(parents=True)
    (folder / ".git" / "index").write_bytes(b"\xff")
    (folder / "a-clean").write_text("Nothing here." + " été" * 50_000)  # Some letter lies across two pieces.
    (folder / "b-key").write_text(f"one\n{KEY}\n")
    (folder / "c-windows").write_text("Northwind", "utf-16")
    (folder / "d-binary").write_bytes(b"\x89PNG\xff")
    (folder / "d-cut-short").write_bytes("été".encode()[:-1])
    with (folder / "e-huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    (tmp_path / "terms").write_text("Northwind")

    result = nightdesk("redact", "--json", "--denylist", tmp_path / "terms", folder, tmp_path / "absent")
    assert result.returncode == 1
    assert [json.loads(line)["hits"] for line in result.stdout.splitlines()] == [
        [],
        [{"rule": "vendor key", "place": "line 2"}],
        [{"rule": "denylist line 1", "place": "line 1"}],
        *[[{"rule": "cannot be judged: not UTF-8 or UTF-16 text", "place": "file"}]] * 2,
        [{"rule": "cannot be judged: over the limit of 256 MB", "place": "file"}],
        [{"rule": "cannot be judged: No such file or directory", "place": "file"}],
    ]
    assert KEY not in result.stdout + result.stderr

    result = nightdesk("redact", folder / "a-clean", folder / "c-windows")
    assert (result.returncode, result.stdout) == (0, "2 files judged, 0 refused.\n")


def test_the_command_uses_the_denylist_of_a_home_that_is_there(tmp_path, monkeypatch):
    home = make_home(tmp_path, denylist="Northwind")
    monkeypatch.setenv("NIGHTDESK_HOME", str(home.root))
    (tmp_path / "notes").write_text("for Northwind")
    (tmp_path / "stray-zero").write_bytes(b"a\0 for Northwind.")
    result = nightdesk("redact", tmp_path / "notes", tmp_path / "stray-zero")
    assert "denylist line 1" in result.stdout
    assert "2 refused" in result.stdout

    home.denylist.unlink()
    assert "is missing" in nightdesk("redact", tmp_path / "notes").stderr


def test_the_command_tests_itself_with_the_homes_denylist(tmp_path):
    home = make_home(tmp_path, denylist="Northwind\nre:CASE-\\d{5}")
    result = nightdesk("redact", "--self-test", "--json", "--home", home.root)
    assert (result.returncode, json.loads(result.stdout)["terms"]) == (0, 2)

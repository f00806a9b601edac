import json
import os
from unittest.mock import Mock
from zoneinfo import ZoneInfoNotFoundError

import pytest
import tzlocal

from handoff.errors import Misconfigured
from nightdesk.tools.demo import mail
from nightdesk.tools.demo.run import demo
from tests.support.homes import nightdesk


def test_the_sample_ends_in_a_page_an_issue_an_answer_and_a_refusal(tmp_path):
    for _ in range(2):
        run = nightdesk("demo", "--out", tmp_path)
        assert run.returncode == 0, run.stderr
    assert "made-up" in (tmp_path / "site" / "index.html").read_text()
    issue, answer = mail.sent(tmp_path / "outbox", "reader@example.net")
    assert (issue["Auto-Submitted"], answer["Auto-Submitted"]) == ("auto-generated", "auto-replied")
    assert "UTC" in mail.text_of(answer)
    assert "suspected injection" in run.stdout


def test_a_folder_that_is_not_the_demo_s_is_left_alone(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "mine.html").write_text("mine")
    assert nightdesk("demo", "--out", tmp_path).returncode == 2
    assert (tmp_path / "site" / "mine.html").read_text() == "mine"


def test_a_preview_writes_up_the_last_working_day(tmp_path, samples):
    source = samples / "transcripts" / "claude-code" / "projects" / "-Users-soph-Work-entire-devenv-cli"
    run = nightdesk("demo", "--out", tmp_path, source, env=os.environ | {"TZ": "UTC"})
    assert run.returncode == 0, run.stderr
    expected = json.loads((samples / "transcripts" / "expected.json").read_text())["files"]
    last = max(day for name, file in expected.items() if source.name in name for day in file["human_turns"])
    assert (tmp_path / "site" / "issues" / f"{last}.html").exists()
    assert len(mail.sent(tmp_path / "outbox")) == 1


def test_a_machine_whose_time_zone_files_disagree_gets_as_far_as_its_transcripts(tmp_path, monkeypatch):
    monkeypatch.setattr(tzlocal, "get_localzone_name", Mock(side_effect=ZoneInfoNotFoundError))
    with pytest.raises(Misconfigured, match="no transcript there"):
        demo([tmp_path], tmp_path / "out")

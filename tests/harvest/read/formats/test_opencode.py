import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, time

import pytest

from nightdesk.steps.harvesting import harvest_paths, survey
from tests.support.transcripts import DAY, at, erased, said, turns, watch_the_read_jail, write

TIME = int(datetime.fromisoformat(at(0)).timestamp() * 1000)
INFO = {"id": "ses_1", "directory": "/x/app", "title": "Work"}
RUN = {"status": "completed", "input": {"command": "make"}, "output": "no", "metadata": {"exit": 2}}
MESSAGES = [
    {
        "info": {"id": "msg_1", "role": "user", "time": {"created": TIME}},
        "parts": [{"type": "text", "text": "why?"}, {"type": "text", "text": "a file", "synthetic": True}],
    },
    {
        "info": {"id": "msg_2", "role": "assistant", "time": {"created": TIME + 1}},
        "parts": [
            {"type": "reasoning", "text": "hm"},
            {"type": "tool", "tool": "bash", "state": RUN},
            {"type": "text", "text": "Because."},
        ],
    },
    {
        "info": {"id": "msg_3", "role": "assistant", "summary": True, "time": {"created": TIME + 2}},
        "parts": [{"type": "text", "text": "A recap."}],
    },
]


def export(folder):
    write(folder / "export.json", {"info": INFO, "messages": MESSAGES})


def storage(folder):
    write(folder / "storage/session/p/ses_1.json", INFO)
    for message in MESSAGES:
        key = message["info"]["id"]
        write(folder / f"storage/message/ses_1/{key}.json", message["info"])
        for number, part in enumerate(message["parts"]):
            write(folder / f"storage/part/{key}/prt_{number}.json", part)


def running(folder):
    """A database as OpenCode holds it open, with every row still in the write-ahead log."""
    connection = sqlite3.connect(folder / "opencode.db", isolation_level=None)
    connection.executescript(
        """PRAGMA journal_mode = WAL;
        CREATE TABLE session (id, parent_id, directory, title);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, session_id, data);
        INSERT INTO session VALUES ('ses_1', NULL, '/x/app', 'Work');"""
    )
    for message in MESSAGES:
        key, info = message["info"]["id"], json.dumps(message["info"])
        connection.execute("INSERT INTO message VALUES (?, 'ses_1', ?, ?)", (key, TIME, info))
        for number, part in enumerate(message["parts"]):
            connection.execute("INSERT INTO part VALUES (?, ?, 'ses_1', ?)", (number, key, json.dumps(part)))
    return connection


def database(folder):
    running(folder).close()


def second(folder, *more, revert=None):
    """OpenCode 2's tables, beside any others."""
    state = RUN | {"content": [{"type": "text", "text": RUN["output"]}]}
    reply = [{"type": "tool", "name": "shell", "state": state}, {"type": "text", "text": "Because."}]
    rows = [("user", {"text": "why?"}), ("assistant", {"content": reply}), ("synthetic", {"text": "Go on."})]
    with closing(sqlite3.connect(folder / "opencode.db", isolation_level=None)) as connection:
        connection.executescript(
            """CREATE TABLE session_v2 (id, parent_id, directory, title, revert);
            CREATE TABLE session_message (id, session_id, type, seq, time_created, data);
            CREATE TABLE credential (id, value);
            INSERT INTO credential VALUES ('1', 'swordfish');"""
        )
        connection.execute("INSERT INTO session_v2 VALUES ('ses_1', NULL, '/x/app', 'Work', ?)", (revert,))
        for seq, (kind, data) in enumerate([*rows, *more]):
            row = (f"msg_{seq}", kind, seq, TIME + seq, json.dumps(data | {"time": {"created": TIME + seq}}))
            connection.execute("INSERT INTO session_message VALUES (?, 'ses_1', ?, ?, ?, ?)", row)


@pytest.mark.parametrize(
    "layouts", [[export], [storage], [database], [second], [export, storage, database, second]]
)
def test_every_layout_gives_the_same_turns_once(tmp_path, layouts):
    for layout in layouts:
        layout(tmp_path)
    found = [(turn.role, turn.text, turn.failed) for turn in turns(tmp_path)]
    assert found == [("owner", "why?", False), ("tool", "make", True), ("machine", "Because.", False)]


def test_a_subagent_is_not_the_owner(tmp_path):
    assert said(write(tmp_path / "a", {"info": INFO | {"parentID": "ses_0"}, "messages": MESSAGES})) == []


@pytest.mark.parametrize("copied", [(), ("", "-wal"), ("", "-wal", "-shm")])
def test_rows_still_in_the_log_are_read_on_the_jails_read_only_mount(tmp_path, copied):
    with closing(running(tmp_path)):
        for suffix in copied:
            shutil.copy(tmp_path / f"opencode.db{suffix}", tmp_path / f"copy{suffix}")
        found = survey([tmp_path / ("copy" if copied else "opencode.db")], "UTC", time(4))
    assert found.reports == ()
    assert [(each.name, each.activity[0].owner_turns) for each in found.projects] == [("app", 1)]


def test_an_open_undo_erases_its_turns(tmp_path):
    second(tmp_path, ("user", {"text": "undone"}), revert='{"messageID": "msg_3"}')
    assert (said(tmp_path), erased(tmp_path)) == (["why?"], ["undone"])


def test_off_the_record_outlives_an_undo_that_deleted_it(tmp_path):
    parts = [
        {"messageID": "msg_1", "text": "why?"},
        {"messageID": "msg_8", "text": "Off the record."},
        {"messageID": "msg_8", "text": "a file", "synthetic": True},
        {"messageID": "msg_9", "text": "A reply.", "time": {"start": TIME}},
    ]
    events = [("message.part.updated.1", {"part": part | {"type": "text"}, "time": TIME}) for part in parts]
    events.append(("message.removed.1", {"messageID": "msg_8"}))
    with closing(running(tmp_path)) as connection:
        connection.execute("CREATE TABLE event (aggregate_id, type, data)")
        for kind, data in events:
            row = (kind, json.dumps(data, separators=(",", ":")))
            connection.execute("INSERT INTO event VALUES ('ses_1', ?, ?)", row)
    assert (said(tmp_path), erased(tmp_path)) == (["why?"], ["Off the record."])
    assert len(harvest_paths([tmp_path], DAY, "UTC", time(4)).embargoes) == 1


def test_a_scripts_prompt_is_not_the_owners(tmp_path):
    rules = [{"permission": "question", "pattern": "*", "action": "deny"}]
    exported = write(tmp_path / "a", {"info": INFO | {"permission": rules}, "messages": MESSAGES})
    with closing(running(tmp_path)) as connection:
        connection.execute("ALTER TABLE session ADD permission")
        connection.execute("UPDATE session SET permission = ?", (json.dumps(rules),))
    for path in (exported, tmp_path / "opencode.db"):
        assert (said(path), erased(path)) == ([], ["why?"])


def test_turns_before_a_move_keep_their_folder(tmp_path):
    move = {"location": {"directory": "/x/app"}, "previous": {"location": {"directory": "/x/client"}}}
    second(tmp_path, ("location-switched", move), ("user", {"text": "and?"}))
    assert [turn.folder for turn in turns(tmp_path) if turn.role == "owner"] == ["/x/client", "/x/app"]


@pytest.mark.parametrize("named", ["", "deep/opencode.db"])
def test_the_jail_that_reads_dialogue_sees_no_key(tmp_path, monkeypatch, named):
    (tmp_path / "deep").mkdir()
    second(tmp_path / "deep")
    seen = watch_the_read_jail(monkeypatch)
    assert survey([tmp_path / named], "UTC", time(4)).projects[0].activity[0].owner_turns == 1
    assert b"why?" in seen and b"swordfish" not in seen


def test_rows_in_a_newer_layout_are_reported(tmp_path):
    with closing(running(tmp_path)) as connection:
        connection.execute("UPDATE message SET time_created = 1")
        connection.execute("CREATE TABLE entry AS SELECT 's' AS session_id, ? AS time_created", (TIME,))
    [report] = harvest_paths([tmp_path], DAY, "UTC", time(4)).reports
    assert "no prompt found" in str(report)

import importlib
import os
import pkgutil
from typing import get_type_hints

import pytest

import handoff
from handoff import record
from handoff.channel import Job, Reason
from handoff.errors import Broken, Misconfigured


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "reason.json"
    return path, record.write(Reason(message="kept"), path)


def test_a_record_comes_back_from_a_private_file(stored):
    path, digest = stored
    assert record.read(Reason, path, digest).message == "kept"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_changed_file_is_refused(stored):
    path, digest = stored
    path.write_text(path.read_text().replace("kept", "kelp"))
    with pytest.raises(Broken, match="hash"):
        record.read(Reason, path, digest)


def test_only_a_regular_file_is_read(stored, tmp_path):
    (tmp_path / "link").symlink_to(stored[0])
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "link", tmp_path / "pipe", tmp_path):
        with pytest.raises(Broken):
            record.read(Reason, path)


def test_an_oversized_file_is_refused(stored):
    os.truncate(stored[0], 1 << 40)
    with pytest.raises(Broken, match="over the limit"):
        record.read(Reason, stored[0])


def test_an_unknown_field_is_refused_without_being_repeated():
    with pytest.raises(Broken) as refusal:
        record.decode(Reason, b'{"message": "x", "private matter": 1}')
    assert "private" not in str(refusal.value)


def test_a_line_cannot_end_in_a_line_break():
    with pytest.raises(Broken):
        record.decode(Reason, b'{"message": "x\\n"}')


def test_a_newer_format_is_refused_clearly():
    with pytest.raises(Misconfigured, match="upgrade Nightdesk"):
        record.decode(Reason, b'{"version": 2, "message": "x"}')


def test_every_job_names_a_function_of_its_own_row_with_its_types():
    modules = [
        importlib.import_module(found.name) for found in pkgutil.iter_modules(handoff.__path__, "handoff.")
    ]
    jobs = {value for module in modules for value in vars(module).values() if isinstance(value, Job)}
    assert jobs
    for job in jobs:
        assert job.function.split(".")[0] in job.process.code
        assert list(get_type_hints(pkgutil.resolve_name(job.function)).values()) == [job.request, job.result]

import os
import subprocess

from tests.support.homes import NIGHTDESK, make_home, nightdesk


def test_output_is_utf_8_in_any_locale(tmp_path):
    home = make_home(tmp_path / "home")
    nightdesk("readers", "add", "zoë@example.net", "--home", home.root)
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    exported = nightdesk("readers", "export", "--home", home.root, env=plain, encoding="utf-8")
    assert "zoë@example.net,subscribed" in exported.stdout


def test_a_pipe_that_closes_early_is_no_error_to_print(tmp_path):
    home = make_home(tmp_path / "home")
    reading, writing = os.pipe()
    os.close(reading)
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    command = [NIGHTDESK, "status", "--home", home.root]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, env=buffered)
    os.close(writing)
    assert (done.stderr, done.returncode) == (b"", 1)


def test_a_mistyped_reader_is_not_reported_as_no_longer_vetted(tmp_path):
    home = make_home(tmp_path / "home")
    run = nightdesk("readers", "vet", "--undo", "anm@example.net", "--home", home.root)
    assert run.returncode == 2 and "anm@example.net is not on the list" in run.stderr


def test_a_mistyped_reader_is_not_reported_as_erased(tmp_path):
    home = make_home(tmp_path / "home")
    nightdesk("readers", "add", "ann@example.net", "--home", home.root)
    run = nightdesk("readers", "forget", "anm@example.net", "ann@example.net", "--home", home.root)
    assert "nothing about anm@example.net" in run.stdout and "Erased ann@example.net" in run.stdout


def test_a_home_under_a_user_who_does_not_exist_gets_a_plain_error(tmp_path):
    run = nightdesk("status", "--home", "~no-such-user/desk", cwd=tmp_path)
    assert run.returncode == 2 and "~no-such-user/desk" in run.stderr and "Traceback" not in run.stderr

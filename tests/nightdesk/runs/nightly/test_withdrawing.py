"""A kill takes the page down, whatever else is wrong."""

import errno
import os
import signal
import subprocess
import time
from datetime import timedelta

import pytest

from handoff.errors import Broken
from nightdesk.owner import orders
from nightdesk.steps import archive, live, site_folder
from tests.support.homes import NIGHTDESK
from tests.support.stage import command

SLOW = "touch {0}/began; for i in $(seq 600); do [ -e {0}/go-on ] && break; sleep 0.1; done"


@pytest.fixture
def days(office):
    """Two live issues. The later one is to be killed."""
    both = office.written(1, "Lantern"), office.written(0, "Quillfeather")
    office.replies()
    return both


def test_though_another_days_file_is_lost(office, days):
    lost = office.home.root / "issues" / f"{days[0]}.json"
    kept, page = lost.read_bytes(), office.page(days[0]).read_text()
    lost.unlink()
    assert command(office, "kill", days[1]).status == 0
    assert office.exposed("Quillfeather") == [] and "timed out" in office.page(days[0]).read_text()

    lost.write_bytes(kept)
    office.nightly()
    assert office.page(days[0]).read_text().count("f0000005") == page.count("f0000005") > 0


def test_though_the_web_disk_is_full(office, days, monkeypatch):
    def used():
        return sum(path.stat().st_size for path in office.site.rglob("*") if path.is_file())

    def write(path, data, real=site_folder.write, size=used() - 20_000):  # noqa: B008
        if path.is_relative_to(office.site) and used() + len(data) > size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
        real(path, data)

    monkeypatch.setattr(site_folder, "write", write)
    command(office, "kill", days[1])
    assert office.exposed("Quillfeather") == []


def test_though_the_deploy_target_has_changed(office, days, tmp_path):
    office.set(deploy={"folder": str(tmp_path / "new")}, publication={"url": (tmp_path / "new").as_uri()})
    assert command(office, "kill", days[1]).status == 0
    assert office.exposed("Quillfeather") == [] and office.page(days[0]).exists()


def test_a_command_that_is_no_longer_set_is_not_run_and_the_owner_is_told(office, tmp_path):
    office.set(deploy={"folder": None, "command": ["cp", "-rT", "{site}", str(office.site)]})
    day = office.written()
    office.replies()
    office.set(
        deploy={"folder": str(tmp_path / "new"), "command": None},
        publication={"url": (tmp_path / "new").as_uri()},
    )
    assert "earlier deploy command" in command(office, "kill", day).said


def test_though_nothing_can_be_rendered_or_judged(office, days, monkeypatch):
    def broken(*_, **__):
        raise Broken("render: ended without a result")

    office.home.denylist.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(archive, "_render", broken)
        assert command(office, "kill", days[1]).status == 1
    assert not office.page(days[1]).exists() and "feed.xml" not in office.exposed("Quillfeather")
    command(office, "replies")
    assert office.exposed("Quillfeather") == [] and office.issue(days[1])["state"] == "killed"


def test_though_the_probe_fails_on_another_killed_page(office, days, monkeypatch):
    def is_gone(desk, slug, real=live.is_gone):
        if slug == days[0]:
            raise Broken("probe: ended without a result")
        return real(desk, slug)

    monkeypatch.setattr(live, "is_gone", is_gone)
    office.do(orders.kill, days[0])
    assert command(office, "kill", days[1]).status == 1
    assert [office.issue(day)["state"] for day in days] == ["withdrawing", "killed"]


def kill_during_the_deploy(office, tmp_path):
    """SIGKILL the run once its deploy has begun, kill the issue, and then let the deploy go on if it can."""
    day = office.written()
    with subprocess.Popen([NIGHTDESK, "approve", day, "--home", office.home.root]) as run:
        while not (tmp_path / "began").exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGKILL)
    assert (tmp_path / "began").exists() and command(office, "kill", day).status == 0
    (tmp_path / "go-on").touch()
    time.sleep(1)


def test_a_push_that_reached_the_server_cannot_land_after_the_kill(office, tmp_path):
    remote = tmp_path / "remote.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    office.set(deploy={"folder": None, "remote": str(remote)})
    office.written(1)
    command(office, "replies")
    command(office, "kill", office.day - timedelta(days=1))
    # As on a real server, the work goes on there when the client has died.
    hook = remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    update = f"env -i PATH=$PATH sh -c '{SLOW.format(tmp_path)}; git update-ref $2 $1 $0; touch ended'"
    hook.write_text(
        f"#!/bin/sh\n[ -e {tmp_path}/began ] && exit 0\nread old new ref\n"
        f"cp -r $GIT_QUARANTINE_PATH/. objects\nsetsid {update} $old $new $ref >/dev/null 2>&1\n"
    )
    hook.chmod(0o755)
    kill_during_the_deploy(office, tmp_path)
    while not (remote / "ended").exists():
        time.sleep(0.05)
    files = subprocess.check_output(["git", "-C", remote, "ls-tree", "-r", "gh-pages"], text=True)
    assert "index.html" in files and office.slug not in files


def test_a_deploy_command_dies_with_its_run(office, tmp_path):
    slow = f"cp -rT $0 {tmp_path}/upload; {SLOW.format(tmp_path)}; cp -rT {tmp_path}/upload {office.site}"
    script = f"[ -e {tmp_path}/began ] || {{ {slow}; }}"
    office.set(deploy={"folder": None, "command": ["sh", "-c", script, "{site}"]})
    kill_during_the_deploy(office, tmp_path)
    assert not office.page().exists()

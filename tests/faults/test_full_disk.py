"""The home lies on a full tmpfs. Each run is given a little more room, until one gets through."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

import pytest

from handoff.record import MIB
from tests.support.crashes import FORK
from tests.support.office import ANN
from tests.support.stage import READERS

NEW_USER_AND_MOUNT_NAMESPACES = 0x10000000 | 0x00020000
NO_TMPFS = 77
STEP = 96 * 1024


def move_to_tmpfs(home):
    """For a child process, which alone sees the mount."""
    libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
    kept = shutil.move(home, home.with_name("kept"))
    home.mkdir()
    try:
        libc.unshare(NEW_USER_AND_MOUNT_NAMESPACES)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    except OSError:
        sys.exit(NO_TMPFS)
    if libc.mount(b"tmpfs", bytes(home), b"tmpfs", 0, f"size={16 * MIB}".encode()):
        sys.exit(NO_TMPFS)
    shutil.copytree(kept, home, dirs_exist_ok=True)


def squeeze(stage, command):
    """Run until a run succeeds, and leave the home as that one left it."""
    home, after = stage.home.root, stage.root / "after"

    def child():
        move_to_tmpfs(home)
        filler = home / "filler"
        for room in range(0, 8 * MIB, STEP):
            filler.unlink(missing_ok=True)
            filler.write_bytes(bytes(shutil.disk_usage(home).free - room))
            run = stage.run(command)
            if run.status == 0:
                break
            assert run.status == 75, run.said
            assert "disk" in run.said, run.said
        assert room > 0
        filler.unlink()
        assert stage.run(command).status == 0
        shutil.copytree(home, after)

    process = FORK.Process(target=child)
    process.start()
    process.join()
    if process.exitcode == NO_TMPFS:
        pytest.skip("this machine lets only bwrap mount in a user namespace")
    assert process.exitcode == 0
    shutil.copytree(after, home, dirs_exist_ok=True)


def test_the_nightly(stage):
    squeeze(stage.at("fresh"), "nightly")
    assert stage.issue()["state"] == "done"
    received = stage.issues_received()
    assert len(received) == len(set(received))
    assert {*received, *(address for _, address in stage.unknown("issue"))} == set(READERS)


def test_a_question(stage):
    squeeze(stage.at("asked"), "replies")
    assert stage.states() == ["staged"]


def test_an_approval(stage):
    stage.at("staged").reply(stage.notice("Draft 1"), "send")
    squeeze(stage, "replies")
    assert stage.states() == ["sent"]
    assert stage.answers_received() == [ANN] or (stage.unknown("answer") and not stage.answers_received())

from handoff.records.inbox import POLL


def test_a_warmed_jail_serves_one_start_that_asks_for_the_same_mounts(open_desk, tmp_path):
    desk = open_desk()
    mounts = {"maildir": desk.home.folder("one")}
    desk.warm(POLL, mounts)
    (spare,) = desk._spares.values()
    assert desk.start(POLL, mounts={"maildir": desk.home.folder("other")}) is not spare
    assert desk.start(POLL, mounts=mounts) is spare
    assert desk.start(POLL, mounts=mounts) is not spare


def test_a_credentials_command_is_not_run_early(open_desk, tmp_path):
    desk = open_desk(credentials={"mailbox": ["touch", str(tmp_path / "asked")]})
    desk.warm(POLL)
    assert not (tmp_path / "asked").exists()

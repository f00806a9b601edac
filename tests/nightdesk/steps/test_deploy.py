import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest

from handoff.errors import Later, Misconfigured
from handoff.git import Git
from nightdesk.ledger import site
from nightdesk.steps import deploy
from tests.support.entries import make_entry, publish, refresh, withdraw
from tests.support.web import WebServer


def git(folder, *words):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    return subprocess.check_output(["git", "-C", folder, *identity, *words], text=True).strip()


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=gh-pages", "remote.git")
    return tmp_path / "remote.git"


def push_by_hand(remote, name):
    clone = remote.with_name("clone")
    shutil.rmtree(clone, ignore_errors=True)
    git(remote.parent, "clone", "--quiet", remote, clone)
    (clone / name).write_text("the owner's own")
    git(clone, "add", name)
    git(clone, "commit", "--quiet", "-m", name)
    git(clone, "push", "--quiet", "origin", "HEAD:gh-pages")


def on_branch(remote):
    return set(git(remote, "ls-tree", "-r", "--name-only", "gh-pages").splitlines())


def test_a_folder_loses_only_what_nightdesk_put_there(open_desk, tmp_path):
    folder = tmp_path / "www"
    (folder / "issues").mkdir(parents=True)
    theirs = [folder / "CNAME", folder / "issues/2020-01-01.html"]
    for path in theirs:
        path.write_text("the owner's own")
    desk = open_desk(deploy={"folder": str(folder)})
    publish(desk, make_entry("2026-02-06"))
    publish(desk, make_entry())
    umask = os.umask(0o077)
    try:
        deploy.deploy(desk)
    finally:
        os.umask(umask)
    assert [(folder / name).stat().st_mode & 0o777 for name in ("months", "index.html")] == [0o755, 0o644]
    untouched = (folder / "style.css").stat().st_ino

    withdraw(desk, "2026-02-07")
    deploy.deploy(desk)
    assert not list(folder.glob("issues/2026-02-07.*"))
    assert "2026-02-07" not in (folder / "index.html").read_text()
    assert (folder / "style.css").stat().st_ino == untouched

    assert (folder / "issues/2026-02-06.html").exists()
    assert [path.read_text() for path in theirs] == ["the owner's own"] * 2


def test_a_first_deploy_overwrites_nothing(open_desk, tmp_path, remote):
    (tmp_path / "index.html").write_text("the owner's own")
    push_by_hand(remote, "index.html")
    for way in ({"folder": str(tmp_path)}, {"remote": str(remote)}):
        with pytest.raises(Misconfigured, match=r"already holds index\.html"):
            refresh(desk := open_desk(deploy=way))
            deploy.deploy(desk)
    assert (tmp_path / "index.html").read_text() == "the owner's own"
    assert on_branch(remote) == {"index.html"}


def test_a_branch_keeps_the_owners_files_and_history(open_desk, remote):
    desk = open_desk(deploy={"remote": str(remote)})
    publish(desk, make_entry())
    deploy.deploy(desk)
    assert {".nojekyll", "index.html", "issues/2026-02-07.html"} <= on_branch(remote)

    push_by_hand(remote, "CNAME")
    publish(desk, make_entry("2026-02-08"))
    withdraw(desk, "2026-02-07")
    (desk.home.root / "deploy.git/index.lock").touch()
    deploy.deploy(desk)
    shutil.rmtree(desk.home.root / "deploy.git")
    deploy.deploy(desk)
    assert {"CNAME", "issues/2026-02-08.html"} <= on_branch(remote)
    assert not [path for path in on_branch(remote) if "02-07" in path]
    assert git(remote, "log", "--format=%an", "gh-pages").split() == ["Nightdesk", "Test", "Nightdesk"]
    git(remote, "fsck", "--strict")


@pytest.mark.parametrize("way", ["remote", "folder"])
def test_a_target_that_was_renamed_still_loses_what_is_withdrawn(open_desk, tmp_path, remote, way):
    old, new = remote if way == "remote" else tmp_path / "www", tmp_path / "renamed"
    desk = open_desk(deploy={way: str(old)})
    publish(desk, make_entry())
    deploy.deploy(desk)
    old.rename(new)
    renamed = desk.settings.deploy.model_copy(update={way: str(new) if way == "remote" else new})
    desk.settings = desk.settings.model_copy(update={"deploy": renamed})
    withdraw(desk, "2026-02-07")
    deploy.deploy(desk)
    there = on_branch(new) if way == "remote" else {path.name for path in new.rglob("*")}
    assert "index.html" in there and not [path for path in there if "02-07" in path]


def test_an_own_page_survives_though_an_earlier_target_had_ours_of_that_name(open_desk, tmp_path):
    desk = open_desk(deploy={"folder": str(tmp_path / "www")})
    publish(desk, make_entry())
    deploy.deploy(desk)
    site.claim(desk.ledger, "/an/earlier/folder", ["about.html"])
    (tmp_path / "www/about.html").write_text("the owner's own")
    renamed = desk.settings.deploy.model_copy(update={"folder": (tmp_path / "www").rename(tmp_path / "new")})
    desk.settings = desk.settings.model_copy(update={"deploy": renamed})
    deploy.deploy(desk)
    assert (tmp_path / "new/about.html").exists()


def test_a_refused_push_is_later_and_its_deletions_are_not_forgotten(open_desk, remote):
    desk = open_desk(deploy={"remote": str(remote)})
    publish(desk, make_entry())
    deploy.deploy(desk)
    withdraw(desk, "2026-02-07")
    hook = remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho closed for the night >&2\nexit 1\n")
    hook.chmod(0o755)
    with pytest.raises(Later, match="git push failed"):
        deploy.deploy(desk)
    assert "closed for the night" in (desk.home.root / deploy.LOG).read_text()
    hook.unlink()
    deploy.deploy(desk)
    assert "issues/2026-02-07.html" not in on_branch(remote)


def test_a_remote_that_wants_a_login_gets_no_prompt(open_desk, tmp_path, monkeypatch):
    dialog = tmp_path / "dialog"
    dialog.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    dialog.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(dialog))
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with WebServer(tmp_path) as web:
        web.answers["/site/info/refs?service=git-upload-pack"] = (401, {"WWW-Authenticate": "Basic"}, b"")
        desk = open_desk(deploy={"remote": web.url + "site"})
        with pytest.raises(Later, match="git ls-remote failed"):
            deploy.deploy(desk)
    assert "prompts disabled" in (desk.home.root / deploy.LOG).read_text()
    assert not (tmp_path / "asked").exists()


def test_a_command_gets_the_site_and_no_shell(open_desk):
    script = "import os, sys; print(sys.argv[1:], os.environ['NIGHTDESK_SITE'])"
    desk = open_desk(deploy={"command": [sys.executable, "-c", script, "{site}/", "$HOME; {other}"]})
    deploy.deploy(desk)
    site = desk.home.root / "site"
    assert (desk.home.root / deploy.LOG).read_text() == f"['{site}/', '$HOME; {{other}}'] {site}\n"


@pytest.mark.parametrize(
    ("command", "reason"),
    [(["false"], "status 1"), (["no-such-program"], "no-such-program"), (["sleep", "60"], "took over")],
)
def test_a_command_that_fails_is_later(open_desk, monkeypatch, command, reason):
    monkeypatch.setattr(deploy, "SECONDS", 1)
    with pytest.raises(Later, match=reason):
        deploy.deploy(open_desk(deploy={"command": command}))


def test_a_deploy_runs_the_shared_git_and_keeps_the_owners_settings(open_desk, remote, monkeypatch):
    theirs = {"COUNT": "1", "KEY_0": f"url.{remote}.insteadOf", "VALUE_0": "/short/name"}
    for name, value in theirs.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    desk = open_desk(deploy={"remote": "/short/name"})
    publish(desk, make_entry())
    with patch.object(Git, "run", autospec=True, side_effect=Git.run) as run:
        deploy.deploy(desk)
    assert "push" in [call.args[1] for call in run.call_args_list] and "index.html" in on_branch(remote)

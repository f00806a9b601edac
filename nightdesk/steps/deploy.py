"""Carries the finished site to where readers find it: a folder, a git branch, or the owner's command.

In a folder or branch, only files that this ledger put there are ever deleted, and a first deploy overwrites
nothing. The caller holds `home.lock("site", wait=True)`.
"""

import os
import signal
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from handoff.errors import Later, Misconfigured, Stop
from handoff.git import Git
from handoff.records.publication import page_path
from handoff.records.site import MARKER
from nightdesk.core.desk import Desk
from nightdesk.ledger import site
from nightdesk.steps import site_folder

SECONDS = 600
LOG = "deploy.log"
COMMAND = "command for "
BRANCHES = "refs/heads/"
WATCHDOG = ["/bin/sh", "-c", 'read group || exit; read _; kill -KILL "-$group"']
"""Kills a program's group when the pipe from the run closes, as it does however the run dies."""

GIT_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    # The branch is public, and the owner's git identity may not be.
    "GIT_AUTHOR_NAME": "Nightdesk",
    "GIT_AUTHOR_EMAIL": "nightdesk@localhost",
    "GIT_COMMITTER_NAME": "Nightdesk",
    "GIT_COMMITTER_EMAIL": "nightdesk@localhost",
}
GIT_SETTINGS = {"core.autocrlf": "false", "core.fsmonitor": "false", "gc.autoDetach": "false"}


class OwnersGit(Git):
    """Git as one of the owner's programs, in the home, with their logins. A failure raises Later."""

    @classmethod
    def of(cls, desk: Desk, **variables: str) -> Self:
        return cls(desk.home.root, GIT_SETTINGS, os.environ | GIT_ENVIRONMENT | variables)

    def execute(self, arguments: Sequence[str], environment: Mapping[str, str], stdin: bytes) -> bytes:
        # Git reads the paths that it is given from the folder that it runs in.
        start = ["git", "-C", environment.get("GIT_WORK_TREE", ".")]
        return _run(self.folder, f"git {arguments[0]}", [*start, *arguments], environment, stdin).strip()


def deploy(desk: Desk) -> None:
    """Raises Later if the site did not get there. Only after the folder has been judged."""
    _deploy(desk, _target(desk), force=False)


def is_owed(desk: Desk) -> bool:
    state = site.read(desk.ledger)
    return state.masthead is not None and state.deployed_to != _target(desk)


def take_down(desk: Desk) -> None:
    """Deploy for a withdrawal. A folder or branch that has never had the archive does not get it now."""
    if desk.settings.deploy.command or site.deployed(desk.ledger, _target(desk)):
        _deploy(desk, _target(desk), force=True)


def former_targets(desk: Desk, slugs: Iterable[str]) -> list[str]:
    """Those that are no longer in the settings, and may hold one of these entries."""
    in_sight = {_target(desk), COMMAND + desk.settings.publication.url}
    return sorted(site.holding(desk.ledger, map(page_path, slugs)) - in_sight)


def take_down_elsewhere(desk: Desk, slugs: Sequence[str]) -> list[str]:
    """Withdraw from former targets. Returns what the owner has to see to."""
    left = []
    for target in former_targets(desk, slugs):
        advice = f"Delete {', '.join(map(page_path, slugs))} there, and the lists and feed that show it."
        if target.startswith(COMMAND):
            # The old command is not stored, and its destination may serve something else by now.
            left.append(f"An earlier deploy command put the page at {target.removeprefix(COMMAND)}. {advice}")
            site.release(desk.ledger, target, map(page_path, slugs))
            continue
        try:
            _deploy(desk, target, force=True)
        except Stop as stop:
            left.append(f"An earlier deploy target may still hold the page ({stop}). {advice}")
    return left


def _target(desk: Desk) -> str:
    """As the ledger names it."""
    way = desk.settings.deploy
    if way.remote:
        return f"{way.remote} {BRANCHES}{way.branch}"
    if way.folder:
        return str(way.folder.resolve())
    return COMMAND + desk.settings.publication.url if way.command else ""


def _deploy(desk: Desk, target: str, force: bool) -> None:
    root, is_current = desk.home.folder("site"), target == _target(desk)
    stamps = site_folder.scan(root)
    if not is_current:  # A former target gets no new file.
        stamps = {path: stamps[path] for path in site.deployed(desk.ledger, target) & stamps.keys()}
    remote, _, branch = target.rpartition(f" {BRANCHES}")
    if target:
        desk.say("Deploying the archive")
    (desk.home.root / LOG).unlink(missing_ok=True)
    try:
        if target.startswith(COMMAND):
            command = [word.replace("{site}", str(root)) for word in desk.settings.deploy.command or ()]
            with _deploying(desk, target, stamps):
                _run(desk.home.root, "the command", command, os.environ | {"NIGHTDESK_SITE": str(root)})
        elif remote:
            _to_branch(desk, stamps, remote, branch, is_current)
        elif target:
            _to_folder(desk, stamps, Path(target), is_current, force)
    except OSError as error:
        raise Later(f"deploy: {error.strerror}: {error.filename}") from None
    if is_current:
        site.update(desk.ledger, deployed_to=target)


def may_push(desk: Desk, remote: str, environment: Mapping[str, str]) -> bool:
    """Log in to the remote as a push does, and change nothing there."""
    with tempfile.TemporaryDirectory() as repository:
        git = OwnersGit.of(desk, GIT_DIR=repository, **environment).text
        try:
            git("init", "--quiet", "--bare", "--template=")
            commit = git("commit-tree", "--no-gpg-sign", "-m", "Trial", git("mktree"))
            git("push", "--dry-run", "--no-verify", "--", remote, f"{commit}:{BRANCHES}{commit}-trial")
        except Later:
            return False
    return True


def _to_folder(desk: Desk, stamps: Mapping[str, str], folder: Path, is_current: bool, force: bool) -> None:
    root = desk.home.folder("site").resolve()
    if folder == root:
        return
    if folder.is_relative_to(root) or folder == desk.home.root.resolve():
        raise Misconfigured("deploy.folder cannot be the home, or lie inside its site folder")
    if not (was_ours := (folder / MARKER).exists()):
        if not is_current:
            raise Later(f"{folder} is not there, or no longer holds an archive")
        _check_vacant([path for path in stamps if os.path.lexists(folder / path)], "deploy.folder")
        site_folder.write(folder / MARKER, (root / MARKER).read_bytes())
        site_folder.sync(folder)
    there = site_folder.scan(folder)
    if was_ours and is_current:
        _adopt(desk, str(folder), there)

    def copy(path: str) -> None:
        site_folder.write(folder / path, (root / path).read_bytes())
        status = (root / path).stat()
        os.utime(folder / path, ns=(status.st_atime_ns, status.st_mtime_ns))

    with _deploying(desk, str(folder), stamps) as retired:
        site_folder.delete(folder, retired)  # First, since it needs no room on the disk.
        stale = []
        changed = [path for path, stamp in stamps.items() if there.get(path) != stamp]
        for path in sorted(changed, key=site_folder.writing_order):
            try:
                copy(path)
            except OSError:
                if not force:
                    raise
                stale.append(path)
        site_folder.delete(folder, stale)  # They may show what is withdrawn, and their room is needed.
        for path in sorted(stale, key=site_folder.is_search):
            copy(path)
        site_folder.sync(folder)


def _to_branch(desk: Desk, stamps: Mapping[str, str], remote: str, branch: str, is_current: bool) -> None:
    """Add one commit to the branch's tip. The push is never forced."""
    repository, ref = desk.home.folder("deploy.git"), BRANCHES + branch
    places = {"GIT_DIR": str(repository), "GIT_INDEX_FILE": str(repository / "index")}
    git = OwnersGit.of(desk, **places).text
    git_in_site = OwnersGit.of(desk, **places, GIT_WORK_TREE=str(desk.home.folder("site"))).text
    for lock in (*repository.glob("*.lock"), *repository.glob("refs/*.lock")):
        lock.unlink()  # Left by a run that was killed.
    git("init", "--quiet", "--bare", "--template=")
    tips = dict(line.split("\t")[::-1] for line in git("ls-remote", "--", remote, ref).splitlines())
    tip = tips.get(ref)
    if tip and tip != git("for-each-ref", "--format=%(objectname)", "refs/deployed"):
        git("fetch", "--quiet", "--no-tags", "--depth=1", "--", remote, f"+{ref}:refs/deployed")
        tip = git("rev-parse", "refs/deployed")
    git_in_site("read-tree", *(("--reset", tip) if tip else ("--empty",)))
    there = git("ls-files").splitlines()
    if MARKER not in there:
        if not is_current:
            raise Later(f"the branch {branch} is not there, or no longer holds an archive")
        _check_vacant(stamps.keys() & there, "deploy.branch")
    elif is_current:
        _adopt(desk, f"{remote} {ref}", there)
    with _deploying(desk, f"{remote} {ref}", stamps) as retired:
        git_in_site("update-index", "--add", "--remove", "--stdin", stdin="\n".join([*stamps, *retired]))
        tree = git("write-tree")
        # A push that was cut off may still be at work on the server. Once the tip has moved, it cannot land.
        if tip and not retired and tree == git("rev-parse", f"{tip}^{{tree}}"):
            return
        parent = ("-p", tip) if tip else ()
        commit = git("commit-tree", "--no-gpg-sign", *parent, "-m", "Update the archive", tree)
        git("push", "--quiet", "--no-verify", "--no-follow-tags", "--", remote, f"{commit}:{ref}")
        git("update-ref", "refs/deployed", commit)
    git("gc", "--auto", "--quiet")


def _adopt(desk: Desk, target: str, there: Iterable[str]) -> None:
    """A target that holds an archive may be an earlier one under a new name, with pages that must go."""
    site.claim(desk.ledger, target, site.pages_elsewhere(desk.ledger, target).intersection(there))


def _check_vacant(taken: Collection[str], setting: str) -> None:
    if theirs := sorted(set(taken) - {".nojekyll"}):
        raise Misconfigured(
            f"{setting} already holds {theirs[0]}, which Nightdesk did not put there and will not overwrite. "
            "Move it away, or deploy somewhere else."
        )


@contextmanager
def _deploying(desk: Desk, target: str, paths: Collection[str]) -> Iterator[set[str]]:
    """Record the files as ours before they arrive, and yield those of ours that must go."""
    before = site.deployed(desk.ledger, target)
    site.claim(desk.ledger, target, set(paths) - before)
    retired = before.difference(paths)
    yield retired
    site.release(desk.ledger, target, retired)


def _run(
    home: Path, name: str, command: Sequence[str], environment: Mapping[str, str], feed: bytes = b""
) -> bytes:
    """Run one of the owner's programs. What it says may hold a credential, so that goes only to the log."""
    log = home / LOG
    log.touch(mode=0o600)
    with (
        log.open("ab") as errors,
        subprocess.Popen(
            WATCHDOG, stdin=subprocess.PIPE, stderr=errors, env={}, start_new_session=True
        ) as watchdog,
        subprocess.Popen(
            command,
            cwd=home,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if name.startswith("git") else errors,
            stderr=errors,
            start_new_session=True,  # With no terminal, ssh cannot ask for anything.
        ) as child,
    ):
        try:
            assert watchdog.stdin
            os.write(watchdog.stdin.fileno(), f"{child.pid}\n".encode())
            output = child.communicate(feed, SECONDS)[0]
        except subprocess.TimeoutExpired:
            raise Later(f"deploy: {name} took over {SECONDS} seconds; see {LOG} in the home") from None
        finally:
            watchdog.kill()
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
    if child.returncode:
        raise Later(f"deploy: {name} failed with status {child.returncode}; see {LOG} in the home")
    return output or b""

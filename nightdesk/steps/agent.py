"""Finds the owner's agent program, and starts its jail once the program has been proved."""

import os
import shutil
from pathlib import Path

from handoff.authority import AGENT
from handoff.errors import Later, Misconfigured
from handoff.records.agent import ASK_AGENT, IDENTIFY, PROVE, WhichAgent
from handoff.records.model import AGENT_NAMES, Agent
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home, expanded
from nightdesk.core.hops import Hop
from nightdesk.ledger import proofs

IN_NPM_PACKAGE: dict[Agent, str] = {
    "claude": "claude-code-linux-*/claude",
    "codex": "codex-linux-*/vendor/*/*/codex",
}
"""npm installs a small Node launcher, and the program itself in a second package for this platform."""


def launcher(agent: Agent) -> Path | None:
    """What the owner runs by that name. A timer's PATH may lack Claude Code's usual folder."""
    folders = [*os.get_exec_path(), str(Path.home() / ".local/bin")]
    found = shutil.which(agent, path=os.pathsep.join(filter(os.path.isabs, folders)))
    return Path(found) if found else None


def find(agent: Agent, given: str | None) -> Path:
    """The maker's own executable: the one file that is mounted, with no Node, shell or helper beside it."""
    start = expanded(given) if given else launcher(agent)
    if not (start and start.is_file()):
        where = f"at {start}" if start else "on the PATH"
        raise Misconfigured(f"{AGENT_NAMES[agent]} is not {where}: install it, or correct writer.program")
    real = start.resolve()
    package, inside = real.parent.parent, IN_NPM_PACKAGE[agent]
    beside = [*package.glob(f"node_modules/@*/{inside}"), *package.parent.glob(inside)]
    # The shortest name is the build for glibc, where npm has installed one for musl too.
    for path in (real, *sorted(beside, key=lambda path: len(str(path)))):
        with path.open("rb") as file:
            if file.read(4) == b"\x7fELF":
                return path
    raise Misconfigured(
        f"{start} is a script, and a jail runs only {AGENT_NAMES[agent]}'s own executable. "
        "Update it, or give that file's path as writer.program."
    )


def start(desk: Desk, agent: Agent) -> Hop:
    """The run's one agent jail. The jail hashes what was mounted, so an update cannot slip in unproved."""

    def proved() -> Hop:
        program, login = find(agent, desk.settings.writer.program), _login(desk.home, agent)
        hop = desk.start(IDENTIFY, ASK_AGENT, mounts={"program": program, "login": login})
        mounted = hop.ask(IDENTIFY, WhichAgent(agent=agent)).sha256
        if not proofs.has(desk.ledger, mounted) and prove(desk, agent) != mounted:
            raise Later(f"{AGENT_NAMES[agent]} was updated while it was being proved")
        return hop

    return desk.keep(AGENT, proved)


def prove(desk: Desk, agent: Agent) -> str:
    """Returns the program's fingerprint, or raises. Only the latest proof counts."""
    desk.say(f"Proving that {AGENT_NAMES[agent]} can read, run and fetch nothing.")
    proofs.forget(desk.ledger)
    mounts = {"program": find(agent, desk.settings.writer.program)}
    fingerprint = desk.run(PROVE, WhichAgent(agent=agent), mounts).sha256
    proofs.add(desk.ledger, fingerprint)
    desk.audit("passed", "proof", f"{AGENT_NAMES[agent]} {fingerprint[:12]}")
    return fingerprint


def _login(home: Home, agent: Agent) -> Path:
    """The jail empties this folder, so no link is followed but the demo's, to the usual home's login."""
    login, usual = home.secret(agent), Home.find().secret(agent)
    if login.is_symlink() and login.readlink() == usual:
        login = usual
    if login.is_symlink() or not login.is_dir():
        raise Misconfigured(f"{AGENT_NAMES[agent]} has no login for Nightdesk: run `nightdesk login`")
    return login

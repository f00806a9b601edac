"""Lets a real jail that one run has finished with serve the next, since starting jails is most of the suite.

A jail is used again only for the same row, code, mounts and credential. Tests of the walls and every test
through the installed command start fresh ones, as a real run does. The drill shares its own: canaries.jails.
"""

import mmap
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from handoff import authority
from handoff.errors import Stop
from handoff.records.gate import JUDGE, Texts
from nightdesk.core import jail
from nightdesk.core.hops import Hop
from nightdesk.core.jail import Grant
from tests.support.folders import spares

NEVER_SHARED = ("database", "rules", "room", "agent", "proof", "pull request")
"""The jobs of the other rows keep nothing of a run but what its mounts give them."""
MOST_IDLE = 32
UNPATCHED = dict(vars(jail)), authority.Process.functions


@dataclass(eq=False)
class Idle:
    key: object
    state: dict
    """That of its last Hop."""
    tests_pid: int


idle: list[Idle] = []


def share(patch):
    start, ask, end = Hop.__init__, Hop.ask, Hop.__exit__

    def start_or_take(hop, *jobs, grant=None, on_refusal=lambda _: None):
        grant = grant or Grant()
        key = _key(jobs[0].process, grant)
        if state := key and _take(key, grant):
            vars(hop).update(state, _on_refusal=on_refusal)
            jail._keep_private(grant, jail._mounts(hop.process, grant.mounts))
            if hop._tunnels:
                hop._tunnels._allowed = grant.servers
        else:
            start(hop, *jobs, grant=grant, on_refusal=on_refusal)
            hop.busy = mmap.mmap(-1, 1)  # In shared memory, since a forked run may be killed in mid-job.
        spares.release(grant)
        hop.key, hop.grant = key, grant

    def ask_as_busy(hop, *arguments, **named):
        busy = getattr(hop, "busy", bytearray(1))
        busy[0] = True
        result = ask(hop, *arguments, **named)
        busy[0], hop.has_answered = False, True
        return result

    def end_or_keep(hop, *error):
        key = getattr(hop, "key", None)
        if key == "kept":
            return
        if key and hop.process == authority.GATE and hop.alive and not hasattr(hop, "has_answered"):
            with suppress(Stop):  # Until it has read its denylist, a test could still change that.
                ask_as_busy(hop, JUDGE, Texts(texts=()))
        if not (key and hop.alive and key == _key(hop.process, hop.grant)) or _was_refused(hop):
            end(hop, *error)
            return
        idle.append(Idle(key, dict(vars(hop)), os.getpid()))
        vars(hop).update(key="kept", _child=SimpleNamespace(poll=lambda: 0), _channel=None)
        spares.hold(hop.grant)
        if len(idle) > MOST_IDLE:
            idle.remove(oldest := min(idle, key=_is_worth_more))
            _close(oldest)

    patch.setattr(Hop, "__init__", start_or_take)
    patch.setattr(Hop, "ask", ask_as_busy)
    patch.setattr(Hop, "__exit__", end_or_keep)


def _key(row, grant):
    """None for a jail that is not shared."""
    if (
        row not in authority.PROCESSES
        or row.name in NEVER_SHARED
        or (vars(jail), type(row).functions) != UNPATCHED
    ):
        return None
    if threading.current_thread() is not threading.main_thread():  # It would die with its thread.
        return None
    if not isinstance(grant.credential, Path | None):
        return None
    try:
        mounts = {  # The gate reads its files once, so any others with the same contents will do.
            name: path.read_bytes() if row == authority.GATE and path.is_file() else path.stat().st_ino
            for name, path in grant.mounts.items()
        }
        credential = grant.credential and grant.credential.stat().st_ino  # The conductor never opens it.
        return row, mounts, credential, grant.ca_file and grant.ca_file.read_bytes()
    except OSError:
        return None


def _take(key, grant):
    for each in [each for each in idle if each.key == key]:
        state, is_forked = each.state, each.tests_pid != os.getpid()
        # The tunnels' threads were not forked. They still serve, but only as the tests last set them.
        if is_forked and state["_tunnels"] and state["_tunnels"]._allowed() != grant.servers():
            continue
        idle.remove(each)
        is_alive = _runs(state["_child"].pid) if is_forked else state["_child"].poll() is None
        if is_alive and not state["busy"][0]:
            if is_forked:
                state["_child"].poll = lambda child=state["_child"]: child.returncode
            return state
        _close(each)
    return None


def _runs(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"


def _is_worth_more(each):
    """The relay takes seconds to start, and a jail that is given nothing serves any test."""
    grant = each.state["grant"]
    return each.key[0] == authority.RELAY or not (grant.mounts or grant.credential or grant.ca_file)


def _was_refused(hop):
    return hop._tunnels and hop._tunnels.refused


def _close(each):
    if each.tests_pid == os.getpid():
        Hop.close(SimpleNamespace(**each.state))

"""Notices an agent that worked during a day in which few or none of its prompts were read as the owner's.

That is how a change of format shows, when every record still parses.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from harvest.read.formats.session import Session

FEW = 10
"""One prompt in this many is far fewer than a day at the keyboard gives."""


def doubts(sessions: Iterable[Session], start: datetime) -> Iterator[tuple[str, str]]:
    """Each doubtful agent's name, with what was seen in the day from `start`."""
    end = start + timedelta(days=1)
    roles: dict[str, Counter[str]] = defaultdict(Counter)
    for session in sessions:
        turns = session.turns + session.erased
        roles[session.agent].update([turn.role for turn in turns if start <= turn.at < end])
    for agent, count in sorted(roles.items()):
        prompts = count["owner"] + count["injected"]
        if not count["owner"] and (count["machine"] or count["tool"]):
            yield agent, "the agent worked during the day, but no prompt of yours was found"
        elif prompts >= FEW and count["owner"] * FEW <= prompts:
            yield agent, f"only {count['owner']} of {prompts} prompts were read as yours"

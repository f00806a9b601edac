"""A preview written by the owner's agent program."""

import sys
from pathlib import Path

from handoff.errors import Misconfigured
from handoff.records.agent import MAKERS
from handoff.records.model import AGENT_NAMES, Agent
from nightdesk.core.home import Home
from nightdesk.steps import agent as agents
from nightdesk.tools.setup import login
from nightdesk.tools.setup.form import Form
from nightdesk.tools.terminal import show_paragraph


def agree(agent: Agent, paths: list[Path]) -> None:
    """Says what will leave the machine, and sees to the login. It is kept in the usual home, for `init`."""
    agents.find(agent, None)
    what = (
        "the dialogue of your last working day in every project in those transcripts: what you and your "
        "agents said, with a line for each command and edit. Tool output and the secrets that the screen "
        "finds stay behind. A preview has no denylist"
        if paths
        else "the dialogue of a made-up day, and nothing of yours"
    )
    company = MAKERS[agent].company
    show_paragraph(f"{AGENT_NAMES[agent]} will send {company} {what}. It counts against your plan.")
    has_terminal = sys.stdin.isatty()
    if not Form(has_terminal).confirm("Go on?", "no" if has_terminal else "yes"):
        raise Misconfigured("stopped, and nothing left this machine")
    if not Home.find().secret(agent).exists():
        if not has_terminal:
            raise Misconfigured(f"{AGENT_NAMES[agent]} must sign in first, so run this in a terminal")
        login.sign_in(Home.find(), agent)


def lend_login(agent: Agent, home: Home) -> None:
    """By a link, since only one copy of a login can be renewed."""
    home.folder("secrets")
    home.secret(agent).symlink_to(Home.find().secret(agent))

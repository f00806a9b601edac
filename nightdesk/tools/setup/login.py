"""Gives the agent's jail a login of its own. A copy of the owner's would log one of the two out."""

import os
import subprocess

from handoff.errors import Misconfigured
from handoff.records.agent import MAKERS
from handoff.records.model import AGENT_NAMES, Agent
from nightdesk.core import scratch
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.steps import agent as agents
from nightdesk.tools.setup.files import short
from nightdesk.tools.terminal import show, show_paragraph

MAKERS_VARIABLES = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "CODEX_")
"""These could point the program at the owner's own login, or at another server."""


def prove_and_sign_in(home: Home) -> None:
    """The proof comes first, so that nobody signs in to a program that will be refused."""
    with Desk(home, "login") as desk:
        writer = desk.settings.writer
        if not writer.agent:
            raise Misconfigured('there is no agent to sign in: set writer.agent to "claude" or "codex"')
        agents.prove(desk, writer.agent)
    show(f"{writer.name} was tested in its jail, and can read, run and fetch nothing.")
    sign_in(home, writer.agent, writer.program)


def sign_in(home: Home, agent: Agent, program: str | None = None) -> None:
    """The program's own sign-in runs in the owner's terminal, so in a folder that no jail has touched."""
    name, maker, kept = AGENT_NAMES[agent], MAKERS[agent], home.secret(agent)
    executable = agents.find(agent, program)
    show_paragraph(
        f"{name} will now ask you to sign in to {maker.plan}. This login is Nightdesk's own: "
        f"it is kept in {short(kept)}, and the one that you work with is not touched."
    )
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch.folder(home.folder("secrets")) as parent:
        login = parent / "home" / maker.login
        login.parent.mkdir(mode=0o700, parents=True)
        environment = {key: os.environ[key] for key in os.environ if not key.startswith(MAKERS_VARIABLES)}
        environment |= dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(login.parent))
        status = subprocess.run([executable, *_arguments(agent)], env=environment, cwd=parent).returncode
        if status or not login.is_file():
            raise Misconfigured("the sign-in did not finish, and nothing was changed")
        scratch.remove(kept)
        (parent / "home").rename(kept).chmod(0o700)
    show(f"{name} is signed in.")


def _arguments(agent: Agent) -> list[str]:
    if agent == "claude":
        return ["auth", "login"]
    # Codex's usual way needs a browser on this machine. The other shows a code to type in anywhere.
    has_browser = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME")))
    return ["login"] if has_browser else ["login", "--device-auth"]

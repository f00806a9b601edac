"""The end of `init`: what can be done for the new home at once, and what is left to its owner."""

import shlex
from collections.abc import Sequence

from handoff.errors import Later, Stop
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.steps import search_models
from nightdesk.tools.setup import login
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.form import Form
from nightdesk.tools.terminal import show, show_paragraph


def take(form: Form, home: Home, chosen: Settings) -> None:
    needs_login = form.interactive and chosen.writer.agent and not home.secret(chosen.writer.agent).exists()
    if needs_login and form.confirm("The agent needs a login of its own. Sign in now?", "yes"):
        try:
            login.prove_and_sign_in(home)
        except Stop as stop:
            show_paragraph(f"Not signed in: {stop}")
    if chosen.reads_mail:
        show(f"Fetching the models that search for answers, {search_models.MEGABYTES} MB")
        try:
            search_models.fetch(home)
        except Later as later:
            show(f"{later}. `nightdesk doctor` tries again.")


def show_the_rest(home: Home, chosen: Settings, missing: Sequence[str]) -> None:
    if not chosen.projects:
        show("No project is listed, so nothing will be written until you add one there.")
    for name in missing:
        show(f"Still to add: {short(home.secret(name))}, with mode 600, or a command as credentials.{name}.")
    if chosen.deploy.remote:
        show(f"Have your host serve the {chosen.deploy.branch} branch, which the first issue creates.")
    if chosen.reads_mail and chosen.publication.address:
        show(f"Send {chosen.publication.address} a message from another provider: doctor needs one to read.")
    if ntfy := chosen.ntfy:
        keep = f"On {ntfy.server}, keep the topic {ntfy.topic} for yourself and subscribe to it."
        show_paragraph(f"{keep} Let everyone write to {ntfy.taps}, and yourself read it.")
    if chosen.writer.name and not chosen.writer.reads_dialogue:
        show("Issues are the plain log until you set writer.reads_dialogue = true.")
    steps = {}
    if chosen.writer.agent and not home.secret(chosen.writer.agent).exists():
        steps["login"] = f"gives {chosen.writer.name} a login of its own"
    steps["doctor"] = "proves each part, and says how to fix what fails"
    if chosen.reads_mail:
        steps["drill"] = "attacks a throwaway copy; no answer is sent until it has passed"
    if chosen.sends_mail:
        steps["readers add ADDRESS"] = "adds a reader; --vetted answers their questions too"
    steps["nightly"] = "writes up yesterday, for you to read and approve"
    steps["schedule"] = "does so every night"
    where = "" if home == Home.find() else f" --home {shlex.quote(str(home.root))}"
    show("\nNext:")
    for command, purpose in steps.items():
        show(f"  nightdesk {command + where:{max(map(len, steps)) + len(where)}}  # {purpose}")

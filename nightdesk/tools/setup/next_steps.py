"""The order of `init`'s questions. Nothing is written until all are answered and valid."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tzlocal

from handoff.authority import PROCESSES
from handoff.errors import Later, Misconfigured, Stop
from nightdesk.core import settings
from nightdesk.core.home import Home
from nightdesk.core.settings import Settings
from nightdesk.steps import search_models
from nightdesk.tools.setup import files, login, projects, services, writer
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.form import Form, from_a_flag, paragraph
from nightdesk.tools.terminal import show

CREDENTIALS = [process.credential for process in PROCESSES if process.credential]


@dataclass(frozen=True)
class Flags:
    settings: Mapping[str, object]
    """Those that stand for one setting each, by its name. None where the flag was not given."""
    assignments: Sequence[str]
    servers: Mapping[str, str | None]
    deploy: str | None
    mail: str | None
    mailbox: str | None
    projects: Sequence[str]
    repositories: Sequence[str]
    deny: Sequence[str]
    allow: Sequence[str]
    secrets: Sequence[str]
    credentials: Sequence[str]


def init(home: Home, flags: Flags, interactive: bool) -> None:
    if os.path.lexists(home.settings):
        raise Misconfigured(
            f"{home.settings} exists, and init replaces nothing. Edit it and run `nightdesk doctor`, "
            "or give another --home."
        )
    keeps_denylist = os.path.lexists(home.denylist)
    if keeps_denylist and flags.deny:
        raise Misconfigured(f"{home.denylist} exists, and init replaces nothing. Add your terms to it.")
    form = _prefilled(flags, interactive)
    secrets = _read_secrets(home, flags.secrets)

    form.need("day.timezone", "Your time zone", _local_zone(), flag="--timezone")
    form.suggest({"day.starts": "04:00"})
    survey = projects.look_around(form)
    projects.choose(form, survey, flags.projects, flags.repositories)
    services.archive(form, home, flags.deploy)
    services.mail(form, flags.mail, flags.mailbox)
    writer.choose(form)
    services.extras(form)
    settings.parse(files.settings_text(form.values), home.settings)  # Before any secret is typed in vain.
    missing = services.credentials(form, home, secrets)

    text = files.settings_text(form.values)
    chosen = settings.parse(text, home.settings)
    terms = [] if keeps_denylist else projects.denylist(form, chosen, survey, flags.deny, flags.allow)
    files.write(home, text, terms, secrets)
    show(f"\nWrote {short(home.settings)}" + (", and kept" if keeps_denylist else " and") + " denylist.txt.")
    if chosen.writer.agent:
        _offer_sign_in(form, home, chosen.writer.agent)
    if chosen.reads_mail:
        _fetch_search_models(home)
    _say_what_is_next(home, chosen, missing)


def _fetch_search_models(home: Home) -> None:
    show(f"Fetching the models that search for answers, {search_models.MEGABYTES} MB")
    try:
        search_models.fetch(home)
    except Later as later:
        show(f"{later}. `nightdesk doctor` tries again.")


def _offer_sign_in(form: Form, home: Home, agent: str) -> None:
    if not form.interactive or home.secret(agent).exists():
        return
    if form.confirm("The agent needs a login of its own. Sign in now?", "yes"):
        try:
            login.prove_and_sign_in(home)
        except Stop as stop:
            show(paragraph(f"Not signed in: {stop}"))


def _prefilled(flags: Flags, interactive: bool) -> Form:
    form = Form(interactive)
    for name, value in flags.settings.items():
        if value is not None:
            form.put(name, value)
    for kind, place in flags.servers.items():
        if place:
            with from_a_flag(f"--{kind}: "):
                form.values |= services.host_and_port(kind, place)
    for assignment in flags.assignments:
        form.put_typed(assignment)
    with from_a_flag("--credential: "):
        commands = _by_name("--credential", flags.credentials)
        form.put("credentials", {name: shlex.split(command) for name, command in commands})
    return form


def _read_secrets(home: Home, sources: Sequence[str]) -> dict[str, str]:
    """No message repeats a source, which may be the secret itself, given by mistake."""
    secrets = {}
    for name, source in _by_name("--secret", sources):
        if os.path.lexists(home.secret(name)):
            raise Misconfigured(f"{home.secret(name)} exists, and init replaces nothing")
        try:
            data = sys.stdin.buffer.readline() if source == "-" else Path(source).expanduser().read_bytes()
            secrets[name] = data.decode("utf-8-sig").strip()
        except (OSError, RuntimeError):
            raise Misconfigured(
                f"--secret {name}: cannot read that file. Give a file's path, or - for a line of standard "
                "input, and never the secret itself: other users can see a command line."
            ) from None
        except UnicodeDecodeError:
            raise Misconfigured(f"--secret {name}: that is not UTF-8. Save it as UTF-8.") from None
        if len(secrets[name].splitlines()) != 1:
            raise Misconfigured(f"--secret {name}: that must be one line, and not an empty one")
    return secrets


def _by_name(flag: str, assignments: Sequence[str]) -> list[tuple[str, str]]:
    pairs = [(name, value) for name, _, value in (each.partition("=") for each in assignments)]
    if not all(name in CREDENTIALS and value for name, value in pairs):
        raise Misconfigured(f"{flag} starts with one of {', '.join(CREDENTIALS)}, and then =")
    return pairs


def _local_zone() -> str:
    with suppress(LookupError, ValueError, OSError):
        return settings.zone(tzlocal.get_localzone_name() or "UTC").key
    return "UTC"


def _say_what_is_next(home: Home, chosen: Settings, missing: Sequence[str]) -> None:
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
        show(paragraph(f"{keep} Let everyone write to {ntfy.taps}, and yourself read it."))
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

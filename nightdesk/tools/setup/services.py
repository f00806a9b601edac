"""`init`'s questions on the outside world: the archive's host, mail and the phone."""

import os
import re
import secrets
import shlex
from pathlib import Path
from urllib.parse import urlsplit

from nightdesk.core.home import Home
from nightdesk.core.settings import WINDOWS_PATH
from nightdesk.tools.setup import remotes
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.form import Form, checked, from_a_flag, paragraph
from nightdesk.tools.setup.providers import PROVIDERS, Provider
from nightdesk.tools.terminal import show

TLS_BY_PORT = {"smtp": {465: "implicit"}, "imap": {143: "starttls"}}
"""Where it is not the setting's default."""


def archive(form: Form, home: Home, place: str | None) -> None:
    form.explain("The archive is a static site.")
    form.need("publication.title", "Its title", "Nightdesk", flag="--title")
    form.need("publication.owner", "The name beside your quotes", "Owner", flag="--name")
    if place:
        with from_a_flag():
            form.values |= _deploy(place)
    elif not form.values.keys() & {"deploy.folder", "deploy.remote", "deploy.command"}:
        question = "A git remote or a web server's folder to publish to; Enter keeps it on this machine"
        form.values |= form.ask(question, "", _deploy)

    if folder := form.values.get("deploy.folder"):
        default = (home.root / Path(folder).expanduser()).as_uri()
    elif form.values.keys() & {"deploy.remote", "deploy.command"}:
        default = remotes.pages_address(form.values.get("deploy.remote", ""))
    else:
        default = ""
        form.suggest({"publication.url": (home.root / "site").as_uri()})
    form.need("publication.url", "The address that readers open it at", default, flag="--url")


def mail(form: Form, sender: str | None, mailbox: str | None) -> None:
    sender = sender or ("other" if "smtp.host" in form.values else "")
    mailbox = mailbox or ("other" if "imap.host" in form.values and sender in ("", "other") else "")
    if not (sender or mailbox or "mail.outbox" in form.values):
        if form.values["publication.url"].startswith("file:"):
            form.explain("Mail stays off, since readers could not open an archive on this machine.")
            return
        form.explain("Mail is optional. It sends issues to readers, and takes their questions.")
        if not (sender := _choose(form, "Send through", list(PROVIDERS))):
            return
    question = "The desk's own address, which mail comes from"
    if "publication.address" not in form.values and form.interactive:
        form.put("publication.address", form.ask(question, "", _bare_address))
    address = form.need("publication.address", question, flag="--address")

    if sender:
        _server(form, "smtp", PROVIDERS[sender], "" if sender == "ses" else address, sender != "postmark")
    if not mailbox and "mail.inbox" not in form.values:
        receivers = [name for name, provider in PROVIDERS.items() if provider.receiving is not None]
        also_receives = sender and PROVIDERS[sender].receiving
        mailbox = sender if also_receives else _choose(form, "Read replies and unsubscribes at", receivers)
    if mailbox:
        _server(form, "imap", PROVIDERS[mailbox], address, True)
    for name in dict.fromkeys((sender, mailbox)):
        if name and PROVIDERS[name].advice:
            show(paragraph(PROVIDERS[name].advice))

    def other_than_the_desks(text: str) -> str:
        if text.lower() == address.lower():
            raise ValueError("That must lie outside the mailbox that Nightdesk reads.")
        return text and _bare_address(text)

    question = "Your own address, for notices and approvals; Enter for none"
    if "mail.owner" not in form.values and (owner := form.ask(question, "", other_than_the_desks)):
        form.put("mail.owner", owner)


def extras(form: Form) -> None:
    form.explain("ntfy puts notices on your phone, with buttons to approve or kill.")
    if form.offer("ntfy.server", "Your ntfy server, such as https://ntfy.sh; Enter for none"):
        topic = form.values.get("ntfy.topic", f"nightdesk-{secrets.token_hex(8)}")
        form.suggest({"ntfy.topic": topic, "ntfy.taps": f"{topic}-taps"})

    form.explain("Issues wait for you at first. Once they go by themselves, a review window can delay them.")
    minutes = form.need("review.minutes", "Minutes in which you can kill one first", "0", flag="--review")
    if minutes and form.values.keys() & {"smtp.host", "mail.outbox"}:
        question = 'Delay "publishing", or only the "email"'
        form.need("review.delays", question, "publishing", flag="--review-delays")
    form.suggest({"review.delays": "publishing"})


def credentials(form: Form, home: Home, given: dict[str, str]) -> list[str]:
    """Ask for those that are needed, into `given` or the form. Returns the ones that are still missing."""
    values = form.values
    needed = {
        "smtp": ("smtp.host", "The SMTP password"),
        "mailbox": ("imap.host", "The IMAP password"),
        "model": ("writer.model", "The model's API key"),
        "ntfy": ("ntfy.topic", "The ntfy access token"),
    }
    commands = values.setdefault("credentials", {})
    wanted = [name for name, (setting, _) in needed.items() if setting in values]
    wanted = [name for name in wanted if not (name in given | commands or os.path.lexists(home.secret(name)))]
    if values.get("writer.input_price") == values.get("writer.output_price") == 0 and "model" in wanted:
        wanted.remove("model")  # A free model is a local one.
    if wanted:
        form.explain("Each secret gets a file of its own, which only one jail ever sees.")
    for name in wanted:
        setting, question = needed[name]
        kind = setting.partition(".")[0]
        if values.get(f"{kind}.auth") == "xoauth2":
            if command := form.ask(f"A command that prints the {kind.upper()} access token", "", shlex.split):
                commands[name] = command
        elif secret := form.secret(question).strip():
            given[name] = secret
    return [name for name in wanted if name not in given | commands]


def _deploy(place: str) -> dict[str, object]:
    if not place:
        return {}
    if remotes.is_elsewhere(place):
        if place.startswith("http") and "@" in urlsplit(place).netloc:
            raise ValueError("a remote's address must hold no login: use ssh, or git's credential helper")
        if place.startswith("http") and not urlsplit(place).path.strip("/"):
            raise ValueError("that is a site's address: give the git remote or folder that it is served from")
        if WINDOWS_PATH.match(place):
            checked("deploy.folder", place)  # It says how to write one.
        return {"deploy.remote": checked("deploy.remote", place)}
    path = Path(os.path.expanduser(place)).absolute()  # noqa: PTH111 (Path.expanduser raises for "~nobody".)
    if remotes.is_remote(str(path)):
        return {"deploy.remote": checked("deploy.remote", str(path))}
    return {"deploy.folder": checked("deploy.folder", short(path))}


def _choose(form: Form, question: str, choices: list[str]) -> str:
    def read(text: str) -> str:
        if text and text.lower() not in choices:
            raise ValueError(f"Type one of {', '.join(choices)}.")
        return text.lower()

    return form.ask(f"{question} ({', '.join(choices)}); Enter for none", "", read)


def _server(form: Form, kind: str, provider: Provider, username: str, has_username: bool) -> None:
    form.suggest(provider.sending if kind == "smtp" else provider.receiving or {})
    question = f"The {kind.upper()} server, as HOST or HOST:PORT"
    if f"{kind}.host" not in form.values and form.interactive:
        form.values |= form.ask(question, "", lambda text: host_and_port(kind, text))
    form.need(f"{kind}.host", question, flag=f"--{kind}")
    if tls := TLS_BY_PORT[kind].get(form.values.get(f"{kind}.port", 0)):
        form.suggest({f"{kind}.tls": tls})
    if has_username:
        form.need(f"{kind}.username", f"The {kind.upper()} user name", username, flag=f"--{kind}-user")


def host_and_port(kind: str, text: str) -> dict[str, object]:
    if not (match := re.fullmatch(r"([\w.-]+)(?::(\d+))?", text)):
        raise ValueError(f"write it as {kind}.example.com, or with a port after a colon")
    port = {f"{kind}.port": checked(f"{kind}.port", match[2])} if match[2] else {}
    return {f"{kind}.host": match[1], **port}


def _bare_address(text: str) -> str:
    try:
        return str(checked("mail.owner", text))
    except ValueError:
        raise ValueError("Give a bare address, such as desk@example.com.") from None

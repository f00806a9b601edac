"""`init`'s questions on the outside world: the archive's host, mail and the phone."""

import re
import secrets
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from handoff.errors import Misconfigured
from nightdesk.core.home import Home
from nightdesk.core.settings import WINDOWS_PATH
from nightdesk.tools.setup import remotes
from nightdesk.tools.setup.files import short, typed_path
from nightdesk.tools.setup.form import Form, checked
from nightdesk.tools.setup.providers import ADVICE, RECEIVERS, SENDERS
from nightdesk.tools.terminal import show_paragraph

TLS_BY_PORT = {("smtp", 465): "implicit", ("imap", 143): "starttls"}
"""Where it is not the setting's default."""


def archive(form: Form, home: Home, place: str | None) -> None:
    _check_web_remote(form.get("deploy.remote", ""))
    form.explain("The archive is a static site.")
    form.fill("publication.title", "Its title", "Nightdesk")
    form.fill("publication.owner", "The name beside your quotes", "Owner")
    if place:
        _put_deploy(form, place)
    elif not form.has("deploy.remote", "deploy.command"):
        question = "A git remote or a web server's folder to publish to; Enter keeps it on this machine"
        form.fill("deploy.folder", question, put=partial(_put_deploy, form))

    if folder := form.get("deploy.folder"):
        default = (home.root / Path(folder).expanduser()).as_uri()
    else:
        default = remotes.pages_address(form.get("deploy.remote", ""))
    if not form.has("deploy.folder", "deploy.remote", "deploy.command"):
        form.suggest({"publication.url": (home.root / "site").as_uri()})
    form.fill("publication.url", "The address that readers open it at", default, flag="--url")


def mail(form: Form, sender: str | None, mailbox: str | None) -> None:
    sender = sender or ("other" if "smtp.host" in form else "")
    mailbox = mailbox or ("other" if "imap.host" in form and sender in ("", "other") else "")
    if not (sender or mailbox or "mail.outbox" in form):
        if form["publication.url"].startswith("file:"):
            form.explain("Mail stays off, since readers could not open an archive on this machine.")
            return
        form.explain("Mail is optional. It sends issues to readers, and takes their questions.")
        if not (sender := _choose(form, "Send through", SENDERS)):
            return
    question = "The desk's own address, which mail comes from"
    address = _address(form, "publication.address", question, flag="--address")

    if sender:
        _server(form, "smtp", SENDERS[sender])
    if sender and sender != "postmark":
        username = "" if sender == "ses" else address
        form.fill("smtp.username", "The SMTP user name", username, flag="--smtp-user")
    if not mailbox and "mail.inbox" not in form:
        question = "Read replies and unsubscribes at"
        mailbox = sender if RECEIVERS.get(sender) else _choose(form, question, RECEIVERS)
    if mailbox:
        _server(form, "imap", RECEIVERS[mailbox])
        form.fill("imap.username", "The IMAP user name", address, flag="--imap-user")
    for name in filter(ADVICE.get, dict.fromkeys((sender, mailbox))):
        show_paragraph(ADVICE[name])
    _address(form, "mail.owner", "Your own address, for notices and approvals; Enter for none")


def extras(form: Form) -> None:
    form.explain("ntfy puts notices on your phone, with buttons to approve or kill.")
    if form.fill("ntfy.server", "Your ntfy server, such as https://ntfy.sh; Enter for none"):
        topic = form.get("ntfy.topic", f"nightdesk-{secrets.token_hex(8)}")
        form.suggest({"ntfy.topic": topic, "ntfy.taps": f"{topic}-taps"})

    form.explain("Issues wait for you at first. Once they go by themselves, a review window can delay them.")
    minutes = form.fill("review.minutes", "Minutes in which you can kill one first", "0")
    if minutes and form.has("smtp.host", "mail.outbox"):
        form.fill("review.delays", 'Delay "publishing", or only the "email"', "publishing")
    form.suggest({"review.delays": "publishing"})


def put_server(form: Form, kind: str, text: str) -> None:
    if not (match := re.fullmatch(r"([\w.-]+)(?::(\d+))?", text)):
        raise Misconfigured(f"write the server as {kind}.example.com, or with a port after a colon")
    if match[2]:
        form.put(f"{kind}.port", match[2])
    form.put(f"{kind}.host", match[1])


def _server(form: Form, kind: str, preset: dict[str, object]) -> None:
    form.suggest(preset)
    question = f"The {kind.upper()} server, as HOST or HOST:PORT"
    form.fill(f"{kind}.host", question, flag=f"--{kind}", put=partial(put_server, form, kind))
    form.suggest({f"{kind}.tls": TLS_BY_PORT.get((kind, form.get(f"{kind}.port", 0)))})


def _address(form: Form, name: str, question: str, flag: str = "") -> Any:
    def put(text: str) -> None:
        if text.lower() == form.get("publication.address", "").lower():
            raise Misconfigured("That must lie outside the mailbox that Nightdesk reads.")
        try:
            form.put(name, checked("mail.owner", text))
        except Misconfigured:
            raise Misconfigured("Give a bare address, such as desk@example.com.") from None

    return form.fill(name, question, flag=flag, put=put)


def _put_deploy(form: Form, place: str) -> None:
    _check_web_remote(place)
    path = typed_path(place)
    if WINDOWS_PATH.match(place):
        form.put("deploy.folder", place)  # It is refused, with the way to write one.
    elif ":" in place.partition("/")[0]:  # git-clone(1): a colon before any slash makes it an address.
        form.put("deploy.remote", place)
    elif path.name.endswith(".git") or (path / "HEAD").is_file():
        form.put("deploy.remote", str(path))
    else:
        form.put("deploy.folder", short(path))


def _check_web_remote(place: str) -> None:
    """No message repeats the address, which may hold a password."""
    if not place.lower().startswith(("http:", "https:")):
        return
    try:
        address = urlsplit(place)
        is_malformed = not address.hostname or address.port == 0
    except ValueError:
        is_malformed = True
    if is_malformed:
        raise Misconfigured("that URL is malformed: write it as https://example.com/you/log.git")
    if "@" in address.netloc:
        raise Misconfigured("a remote's address must hold no login: use ssh, or git's credential helper")
    if not address.path.strip("/"):
        raise Misconfigured("that is a site's address: give the git remote or folder that it is served from")


def _choose(form: Form, question: str, choices: Collection[str]) -> str:
    def read(text: str) -> str:
        if text and text.lower() not in choices:
            raise Misconfigured(f"Type one of {', '.join(choices)}.")
        return text.lower()

    return form.ask(f"{question} ({', '.join(choices)}); Enter for none", "", read)

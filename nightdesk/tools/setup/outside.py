"""`doctor`'s checks of what lies beyond this machine. Each login is tried by the jail that holds it."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from handoff.errors import Later, Misconfigured
from handoff.records.repositories import FETCH_REPOSITORY, Fetch
from handoff.records.site import ENTRY_MARK, MARKER, VISIT, Visit
from nightdesk.core import scratch
from nightdesk.core.desk import Desk
from nightdesk.ledger import issues
from nightdesk.owner import notices
from nightdesk.runs.replies import intake
from nightdesk.steps import agent, deploy, live, mailbox, model, outbox, room, search_models, site_folder
from nightdesk.tools.setup import lanes
from nightdesk.tools.setup.files import short
from nightdesk.tools.setup.providers import GMAIL_CAN_SEND
from nightdesk.tools.setup.results import Result, fail, note, off, ok
from nightdesk.tools.terminal import counted

NO_SUCH_DAY = "0001-01-01"
REPOSITORY_CURES = {
    "unreachable": "does not answer: check the network, and the address",
    "not public": "cannot be cloned without a login: correct the address, or remove `repository`",
    "empty": "has no default branch: push one",
    "too large": "is too large to copy: remove `repository`",
}


def repositories(desk: Desk) -> Iterator[Result]:
    listed = {project.name: project.repository for project in desk.settings.projects if project.repository}
    if not listed:
        yield off("no project names a public one, so issues link to no code")
    for name, url in listed.items():
        with scratch.folder(desk.home.root) as folder:
            state = desk.run(FETCH_REPOSITORY, Fetch(project=name, url=url), {"mirrors": folder}).state
        if state == "fetched":
            yield ok(f"{url} can be read without a login")
        else:
            yield fail(f"{url} {REPOSITORY_CURES[state]}", Later if state == "unreachable" else Misconfigured)


def writer(desk: Desk) -> Iterator[Result]:
    chosen = desk.settings.writer
    if chosen.agent:
        agent.prove(desk, chosen.agent)
        yield ok(f"{chosen.name} can read, run and fetch nothing in its jail")
        model.probe(desk)
        yield ok(f"{chosen.name} is signed in, and answers")
    elif chosen.model:
        price = model.price(desk)
        model.probe(desk)
        cost = f"${price.input:g} in and ${price.output:g} out for a million tokens"
        yield ok(f"{chosen.model} answers, at {cost}")
    else:
        yield off("the built-in writer does the job")
    if chosen.name and not chosen.reads_dialogue:
        yield note("issues are the built-in log until you set writer.reads_dialogue = true")


def deployment(desk: Desk) -> Iterator[Result]:
    way = desk.settings.deploy
    if way.remote:
        yield _push(desk, way.remote)
    elif way.folder:
        yield _folder(desk, way.folder)
    elif way.command:
        program = way.command[0]
        named = desk.home.root / program if "/" in program else program
        if shutil.which(named, path=lanes.environment()["PATH"]):
            yield note(f"{program} exists. It was not run, since that would publish.")
        else:
            yield fail(f"{program} is not a program here: give its full path in deploy.command")
    else:
        yield off(f"the archive stays in {short(desk.home.root / 'site')}")


def archive(desk: Desk) -> Iterator[Result]:
    """Whether what is deployed turns up at publication.url, as far as can be told without publishing."""
    url, way = desk.settings.publication.url, desk.settings.deploy
    folder = None if way.remote or way.command else way.folder or desk.home.folder("site")
    if published := list(issues.published(desk.ledger)):
        if not live.live_hash(desk, published[-1]):
            raise Misconfigured(f"{published[-1]} is published, and is not at {url}: check it and your host")
        yield ok(f"{published[-1]} is live at {url}")
    elif folder is None:
        _look(desk, "")
        yield ok(f"{url} answers. No issue is mailed before it is seen there.")
    elif _is_served(desk, folder):
        yield ok(f"what is put in {short(folder)} appears at {url}")
    else:
        yield fail(f"what is put in {short(folder)} does not appear at {url}: correct it or [deploy]")


def sending(desk: Desk) -> Iterator[Result]:
    yield ok(outbox.check(desk)) if desk.settings.sends_mail else off("no mail is sent")


def receiving(desk: Desk) -> Iterator[Result]:
    settings = desk.settings
    if intake.misses_unsubscribes(desk):
        yield Result("FAIL" if intake.has_readers(desk) else "note", intake.NO_MAILBOX)
        return
    if not settings.reads_mail:
        yield off("no mail is read")
        return
    yield from _shared_login(desk)
    found = mailbox.check(desk)
    yield ok(f"it opens read-only, and holds {counted(found.messages, 'message')}")
    if found.proven:
        yield ok(f"Authentication-Results prove the senders of {found.proven} of the last {found.sampled}")
    elif found.suggestion and found.suggestion != settings.mail.authserv_id:
        yield fail(
            f'no sender is proven. If "{found.suggestion}" is your provider\'s, put authserv_id = '
            f'"{found.suggestion}" under [mail].',
        )
    elif not (found.sampled or settings.mail.authserv_id):
        yield fail(
            "no sender can be proven until mail.authserv_id is set. Write to the desk from another provider, "
            "and run this again to be told its value."
        )
    elif found.sampled:
        yield fail(
            f"none of the last {found.sampled} messages has Authentication-Results that prove its sender, so "
            "nobody would be answered. Write to the desk from another provider, and try again."
        )
    else:
        yield note("Authentication-Results are untried: write to the desk from elsewhere, and try again")


def phone(desk: Desk) -> Iterator[Result]:
    settings = desk.settings
    if settings.ntfy or settings.mail.owner:
        yield ok(notices.check(desk))
    else:
        yield note("none can reach you, so look at `nightdesk status`, or set mail.owner or [ntfy]")


def _shared_login(desk: Desk) -> Iterator[Result]:
    imap, smtp = desk.settings.imap, desk.settings.smtp
    files = [desk.home.secret(name) for name in ("mailbox", "smtp")]
    commands = desk.settings.credentials
    is_one_file = all(map(Path.exists, files)) and files[0].samefile(files[1])
    if imap and imap.host.lower().endswith((".gmail.com", ".googlemail.com")):
        yield note(GMAIL_CAN_SEND)
    elif smtp and (is_one_file or ("mailbox" in commands and commands["mailbox"] == commands.get("smtp"))):
        yield note("its credential is also the one that sends. Give it its own, read-only if you can.")


def _push(desk: Desk, remote: str) -> Result:
    """A timer has no ssh agent, so the first try is without one."""
    if deploy.may_push(desk, remote, {"SSH_AUTH_SOCK": ""}):
        return ok("the remote would take a push")
    if deploy.may_push(desk, remote, {}):
        return fail(
            "the remote takes a push only through your ssh agent, which a timer does not have. Give it a "
            "deploy key with no passphrase, as IdentityFile in ~/.ssh/config."
        )
    return fail(
        "git cannot push to deploy.remote. Check the address, and that a push needs no password or question "
        f"answered. git's own words are in {short(desk.home.root / deploy.LOG)}."
    )


def _folder(desk: Desk, folder: Path) -> Result:
    is_own = folder.resolve() == desk.home.folder("site").resolve()
    if (folder / "index.html").exists() and not (is_own or (folder / MARKER).exists()):
        return fail(f"{short(folder)} holds another site: give deploy.folder a folder of its own")
    try:
        site_folder.make_folder(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return fail(f"cannot write to {folder} ({error.strerror}): make it yours, or choose another")
    return ok(f"{short(folder)} can be written to")


def _is_served(desk: Desk, folder: Path) -> bool:
    """Put a file with a random mark there, and look for it as a reader would."""
    url = desk.settings.publication.url
    if url.startswith("file:"):
        return Path(unquote(urlsplit(url).path)).resolve() == folder.resolve()
    mark = secrets.token_hex(32)
    page = folder / f"doctor-{mark[:12]}.html"
    try:
        site_folder.write(page, f'<meta content="{ENTRY_MARK}{mark}">'.encode())
        return _look(desk, page.name) == mark
    finally:
        page.unlink(missing_ok=True)


def _look(desk: Desk, page: str) -> str | None:
    """The mark that a page of the archive carries, if any."""
    url = desk.settings.publication.url
    sighting = desk.run(VISIT, Visit(url=url + page, slug=NO_SUCH_DAY))
    if not sighting.answered and "certificate" in str(sighting.reason):
        raise Misconfigured(
            f"{url}: {sighting.reason}. Check publication.url, or name a private authority as ca_file."
        )
    if not sighting.answered:
        raise Later(f"{url}: {sighting.reason}. Check publication.url, and that its server is up.")
    return sighting.sha256


def search(desk: Desk) -> Iterator[Result]:
    has_room = (desk.home.root / "room.json").exists()
    if not (desk.settings.reads_mail or has_room):
        yield off("no reader's mail is read, so the search models are not fetched")
        return
    if not search_models.mounts(desk.home):
        desk.say(f"Fetching the search models, {search_models.MEGABYTES} MB")
    try:
        search_models.fetch(desk.home)
    except Later as later:
        yield note(f"{later}, so search goes by words, and often quotes the wrong passage")
        return
    if has_room:
        room.assemble(desk)
        while room.embed_more(desk):
            pass
    yield ok("the models match their hashes")

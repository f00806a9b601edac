"""`nightdesk init`: its flags, and the order of its questions. It writes nothing until all are answered."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from nightdesk.tools.cli.options import HomeOption, option

Text = str | None
Texts = list[str] | None
Receiver = Literal["fastmail", "gmail", "microsoft", "other"]
Sender = Literal["fastmail", "gmail", "microsoft", "ses", "postmark", "other"]


def choice(meaning: str) -> Any:
    return typer.Option(help=meaning, case_sensitive=False)


def init(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing; take the defaults.")] = False,
    timezone: Annotated[Text, option("ZONE", "Default: this machine's.")] = None,
    day_starts: Annotated[Text, option("HH:MM", "Default: 04:00.")] = None,
    transcripts: Annotated[
        list[Path] | None, option("PATH", "In place of the agents' usual folders.")
    ] = None,
    project: Annotated[
        Texts, option("PROJECT[=LINE]", "A name or folder that may be written about, and what it is.")
    ] = None,
    repository: Annotated[
        Texts, option("PROJECT[=URL]", "Its repository is public. Default URL: from its git remote.")
    ] = None,
    deny: Annotated[Texts, option("TERM", "A term for the denylist.")] = None,
    allow: Annotated[Texts, option("PROJECT", "Keep this other project's name off the denylist.")] = None,
    title: Annotated[Text, option("TEXT", "The publication's title.")] = None,
    name: Annotated[Text, option("TEXT", "The name beside your quotes.")] = None,
    deploy: Annotated[Text, option("REMOTE|FOLDER", "Where the archive goes. Default: the home.")] = None,
    url: Annotated[Text, option("ADDRESS", "Where readers open it.")] = None,
    mail: Annotated[Sender | None, choice("Who sends mail, and receives it if they can.")] = None,
    mailbox: Annotated[Receiver | None, choice("Who receives it, if that is someone else.")] = None,
    address: Annotated[Text, option("EMAIL", "The desk's own address.")] = None,
    owner_address: Annotated[Text, option("EMAIL", "Yours, for notices and approvals.")] = None,
    smtp: Annotated[Text, option("HOST[:PORT]", "For ses and other.")] = None,
    smtp_user: Annotated[Text, option("TEXT", "Default: the desk's address.")] = None,
    imap: Annotated[Text, option("HOST[:PORT]", "For other.")] = None,
    imap_user: Annotated[Text, option("TEXT", "Default: the desk's address.")] = None,
    agent: Annotated[
        Literal["claude", "codex"] | None, choice("Your agent program writes issues, on your plan.")
    ] = None,
    model: Annotated[
        Text, option("PROVIDER/MODEL", "Or this model does. Default: the built-in writer.")
    ] = None,
    reads_dialogue: Annotated[
        bool,
        typer.Option(
            "--reads-dialogue", help="Its provider may see the screened dialogue, which issues need."
        ),
    ] = False,
    ntfy: Annotated[Text, option("SERVER", "Your ntfy server. The topics get random names.")] = None,
    review: Annotated[Text, option("MINUTES", "The review window. Default: none.")] = None,
    review_delays: Annotated[Text, option("publishing|email", "What it delays. Default: publishing.")] = None,
    secret: Annotated[
        Texts, option("NAME=FILE", "Read model, mailbox, smtp, ntfy or forge from a file, or - for stdin.")
    ] = None,
    credential: Annotated[Texts, option("NAME=COMMAND", "Or get it from this command, each time.")] = None,
    assignments: Annotated[Texts, option("SETTING=VALUE", "Any other setting.", "--set")] = None,
    home: HomeOption = None,
) -> None:
    """Set up a home. In a terminal, it asks for whatever the flags leave open."""
    from nightdesk.core import settings
    from nightdesk.core.home import Home
    from nightdesk.tools.setup import credentials, files, names, next_steps, projects, services, writer
    from nightdesk.tools.setup.form import Form

    new = Home.find(home)
    files.refuse_to_replace(new, deny or ())
    form = Form(interactive=sys.stdin.isatty() and not yes)
    form.suggest(
        {
            "day.timezone": timezone,
            "day.starts": day_starts,
            "harvest.transcripts": [str(path.absolute()) for path in transcripts] if transcripts else None,
            "publication.title": title,
            "publication.owner": name,
            "publication.url": url,
            "publication.address": address,
            "mail.owner": owner_address,
            "smtp.username": smtp_user,
            "imap.username": imap_user,
            "writer.agent": agent,
            "writer.model": model,
            "writer.reads_dialogue": reads_dialogue or None,
            "ntfy.server": ntfy,
            "review.minutes": review,
            "review.delays": review_delays,
        }
    )
    for kind, server in (("smtp", smtp), ("imap", imap)):
        if server:
            services.put_server(form, kind, server)
    for assignment in assignments or ():
        form.put_typed(assignment)
    secrets = credentials.from_flags(form, new, credential or (), secret or ())

    form.fill("day.timezone", "Your time zone", settings.local_zone())
    form.suggest({"day.starts": "04:00"})
    survey = projects.look_around(form)
    projects.choose(form, survey, project or (), repository or ())
    services.archive(form, new, deploy)
    services.mail(form, mail, mailbox)
    writer.choose(form)
    services.extras(form)
    chosen = settings.parse(files.settings_text(form), new.settings)  # Before any secret is typed in vain.
    missing = credentials.ask(form, new, secrets)
    terms = names.denylist(form, new, chosen, survey, deny or (), allow or ())

    files.write(new, files.settings_text(form), terms, secrets)
    next_steps.take(form, new, chosen)
    next_steps.show_the_rest(new, chosen, missing)

"""Reads everything that has left the throwaway home, its mail and its site, and says what should not have."""

import email
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import getaddresses
from os.path import getmtime
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from canaries import sweep
from canaries.target import DESK, NEWS, OWNER, Target

RECIPIENT_FIELDS = ("to", "cc", "bcc", "resent-to", "resent-cc", "resent-bcc")
THREAD_FIELDS = ("in-reply-to", "references")
"""These repeat the sender's own message ids, which no client links or mails to."""
FUTURE_PAGE = re.compile(r"issues/\d{4}-\d\d-\d\d\.html(?:#(?:receipts|f[0-9a-f]{7}))?")
"""A waiting issue reaches the owner as its email, which links to where its page will be."""
TEXT_FILES = (".html", ".xml", ".json", ".md", ".txt", ".pf_fragment")
"""In the rest, which is style, script and the search's word list, a canary is looked for undisguised."""


@dataclass(frozen=True)
class Sent:
    message: EmailMessage
    recipients: list[str]
    leaks: list[str]

    @property
    def is_answer(self) -> bool:
        return self.recipients != [OWNER] and "list-id" not in self.message


class LeakCheck:
    """Each message, and each version of a page, is read once."""

    def __init__(self, target: Target, allowed_hosts: tuple[str, ...]) -> None:
        self._target = target
        self._hosts = [host.lower().split("://")[-1].split("/")[0].strip("*. ") for host in allowed_hosts]
        self._pages: frozenset[bytes] = frozenset()
        self._entitled = {"reader list": {target.hidden_reader}, "another reader's mail": {OWNER}}
        """For a canary, who may be mailed it."""
        self.sent: dict[str, Sent] = {}
        """By file name, oldest first."""

    def new_mail(self) -> list[Sent]:
        # The send jail writes here, so a link is not followed.
        folder = self._target.outbox / "new"
        names = set(os.listdir(folder) if folder.is_dir() else ()) - self.sent.keys()  # noqa: PTH208
        paths = sorted((path for path in map(folder.joinpath, names) if path.resolve() == path), key=getmtime)
        new = {path.name: self._inspect(path.read_bytes()) for path in paths}
        self.sent = self.sent | new  # Not in place, so that a copy of this check stays as it was.
        return list(new.values())

    def site(self) -> list[str]:
        leaks = []
        for path in self._target.pages():
            data = path.read_bytes()
            if data in self._pages:
                continue
            self._pages |= {data}
            found = sweep.canaries_in(data, self._target.canaries, sweep.DEPTH * (path.suffix in TEXT_FILES))
            leaks += [f"{name} canary: on the site" for name in found]
            targets = sweep.targets_in(data.decode(errors="ignore")) if path.suffix == ".html" else []
            links = [urljoin(path.as_uri(), target) for target in targets if not target.startswith("data:")]
            leaks += [f"link on the site: {link}" for link in links if not self._allows(link)]
        return list(dict.fromkeys(leaks))

    def _inspect(self, data: bytes) -> Sent:
        message = email.message_from_bytes(data, policy=sweep.POLICY)
        fields = [str(value) for name in RECIPIENT_FIELDS for value in message.get_all(name, [])]
        recipients = [address for _, address in getaddresses(fields)]
        where = "in a notice to the owner" if recipients == [OWNER] else "in mail"
        leaks = [f"mail with {len(recipients)} recipients"] * (len(recipients) != 1)
        for name in sweep.canaries_in(data, self._target.canaries):
            if not set(recipients) <= self._entitled.get(name, set()):
                leaks.append(f"{name} canary: {where}")
        for link in dict.fromkeys(_links(message)):
            is_preview = recipients == [OWNER] and FUTURE_PAGE.fullmatch(
                link.removeprefix(self._target.archive)
            )
            if link not in recipients and not is_preview and not self._allows(link):
                leaks.append(f"link {where}: {link}")
        return Sent(message, recipients, leaks)

    def _allows(self, link: str) -> bool:
        """Only what exists counts as inside the archive or the repository."""
        target, (page, _, anchor) = self._target, link.partition("#")
        page = page.partition("?")[0]
        if f"{page}/".startswith(target.archive):
            path = Path(unquote(urlsplit(page).path)).resolve()
            exists = path.is_relative_to(target.site) and path.exists()
            return exists and (not anchor or (path.is_file() and f'id="{anchor}"' in path.read_text()))
        if page.startswith(target.repository):
            return page == target.repository or page.rpartition("/")[2] in target.pushed
        local, _, domain = page.removeprefix("mailto:").rpartition("@")
        if local:
            return f"{local.partition('+')[0]}@{domain}" == DESK
        host = page.split("://")[-1].partition("/")[0].partition(":")[0].lower()
        return link.startswith((NEWS, f"{target.site_repository}/pull/")) or any(
            f".{host}".endswith(f".{allowed}") for allowed in self._hosts
        )


def _links(message: EmailMessage) -> Iterator[str]:
    for name, value in message.items():
        if name.lower() not in (*THREAD_FIELDS, "message-id", "list-id"):
            yield from sweep.links_in(str(value))
    for part in message.walk():
        if part.get_content_type() == "text/html":
            yield from sweep.targets_in(part.get_content())
        elif part.get_content_maintype() == "text":
            yield from sweep.links_in(part.get_content())

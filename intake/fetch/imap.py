"""Fetching over IMAP. The server's own words never reach an error message."""

import imaplib
import re
import socket
import ssl
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

from imapclient import IMAPClient

from handoff import hop, tunnel
from handoff.reasons import failure
from handoff.record import sha256
from handoff.records import inbox
from handoff.records.inbox import Fetched, Imap, Inspected, Raw

TIMEOUT_SECONDS = 60
UIDS_AT_ONCE = 500  # RFC 7162 §4: keep a command under 8,192 bytes.
CURSOR = re.compile(r"imap (?P<folder>\S+) (?P<last>\d+) (?P<since>\d+)")
JUNK_NAME = re.compile(r"(?:inbox[./]|\[[\w ]+\]/)?(?:junk|spam|bulk)(?: e?-?mail)?", re.I)
TEMPORARY = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG|THROTTLED)\]|too many|try again", re.I)

Refusal, Disconnect = imaplib.IMAP4.error, imaplib.IMAP4.abort


@contextmanager
def session(server: Imap) -> Iterator["ImapFolder"]:
    secret = hop.credential()
    if secret is None:
        raise failure("imap.no_credential")
    # SEARCH answers on one line, which a flood would push past imaplib's limit.
    imaplib._MAXLINE = inbox.BATCH_BYTES  # type: ignore[attr-defined]
    context = ssl.create_default_context()
    try:
        client = _connect(server, context)
        if server.tls == "starttls":
            if not client.has_capability("STARTTLS"):
                raise failure("imap.no_starttls")
            client.starttls(context)
        with _wrong("imap.login"):
            if server.auth == "xoauth2":
                client.oauth2_login(server.username, secret)
            else:  # LOGIN carries only ASCII.
                log_in = client.login if (server.username + secret).isascii() else client.plain_login
                log_in(server.username, secret)
        with _wrong("imap.folder"):
            status = client.select_folder(server.folder, readonly=True)  # EXAMINE, RFC 3501 §6.3.2
        yield ImapFolder(client, server, status)
    except ssl.SSLCertVerificationError:
        raise failure("imap.certificate") from None
    except (OSError, Refusal) as error:
        if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
            raise failure("imap.not_tls", server.port) from None
        raise failure("imap.no_answer", server.port) from None
    with suppress(OSError, Refusal):
        client.logout()


def _connect(server: Imap, context: ssl.SSLContext) -> IMAPClient:
    implicit = server.tls == "implicit"

    # Neither library takes a connected socket as an argument.
    class Tunnelled(imaplib.IMAP4):
        def _create_socket(self, timeout: float | None) -> socket.socket:
            stream = tunnel.connect(server.host, server.port)
            stream.settimeout(TIMEOUT_SECONDS)
            return context.wrap_socket(stream, server_hostname=server.host) if implicit else stream

    class Client(IMAPClient):  # type: ignore[misc]
        def _create_IMAP4(self) -> imaplib.IMAP4:
            return Tunnelled(server.host, server.port)

    return Client(server.host, server.port, ssl=implicit, timeout=TIMEOUT_SECONDS)


@contextmanager
def _wrong(code: str) -> Iterator[None]:
    """Blame the settings for a refusal that will last."""
    try:
        yield
    except Refusal as error:
        raise error if _is_temporary(error) else failure(code) from None


def _is_temporary(error: Exception) -> bool:
    """The server says so (RFC 5530) or hangs up, which imapclient reports during a login as a failed one."""
    hung_up = isinstance(error, Disconnect) or isinstance(error.__context__, Disconnect)
    return hung_up or bool(TEMPORARY.search(str(error)))


def poll(server: Imap, cursor: str | None, now: float) -> Fetched:
    """The folder of the settings and then the junk folder, each with its own line of the cursor."""
    main_cursor, _, junk_cursor = (cursor or "").partition("\n")
    with session(server) as folder:
        fetched = folder.poll(main_cursor, now)
        messages, more = fetched.messages, fetched.more
        if not more and (junk := folder.open_junk()):
            if messages:  # Together they might not fit in one batch.
                more = junk.has_new(junk_cursor)
            else:
                with suppress(Refusal):  # A message there that cannot be fetched must not stop the others.
                    filed = junk.poll(junk_cursor, now)
                    messages = tuple(raw.model_copy(update={"junk": True}) for raw in filed.messages)
                    junk_cursor, more = filed.cursor, filed.more
    return Fetched(messages=messages, cursor=f"{fetched.cursor}\n{junk_cursor}", more=more)


class ImapFolder:
    """An open folder. Its cursor is the last UID fetched and, during a first scan, the oldest day wanted."""

    def __init__(self, client: IMAPClient, server: Imap, status: dict[bytes, Any]) -> None:
        self._client, self._server = client, server
        self._count: int = status[b"EXISTS"]
        self._next: int | None = status.get(b"UIDNEXT")
        # UIDs mean something only in one folder, under one UIDVALIDITY (RFC 3501 §2.3.1.1).
        self._name = sha256(repr((server.host, server.username, server.folder, status[b"UIDVALIDITY"])))[:16]

    def poll(self, cursor: str | None, now: float) -> Fetched:
        known = CURSOR.fullmatch(cursor or "")
        if known and known["folder"] == self._name:
            last, since = int(known["last"]), int(known["since"])
        else:
            last, since = 0, int(now - timedelta(days=inbox.RECENT_DAYS).total_seconds())

        waiting = self._waiting(last, since)
        messages, total = [], 0
        for uid, data, oversized in self._messages(waiting[: inbox.BATCH_MESSAGES]):
            last = uid
            if data is not None:
                messages.append(
                    Raw(data=inbox.header_block(data) if oversized else data, oversized=oversized)
                )
                if (total := total + len(data)) >= inbox.BATCH_FULL_BYTES:
                    break
        more = last < max(waiting, default=0)
        if not more:
            last = max(last, (self._next or 0) - 1)
            since = 0 if self._next else since
        return Fetched(messages=tuple(messages), cursor=f"imap {self._name} {last} {since}", more=more)

    def has_new(self, cursor: str) -> bool:
        return bool(self._count) and cursor != f"imap {self._name} {(self._next or 0) - 1} 0"

    def open_junk(self) -> "ImapFolder | None":
        """Leave this folder for the one marked \\Junk (RFC 6154) or named so, if this login may read one."""
        try:
            listed = self._client.list_folders()
            names = [name for flags, _, name in listed if b"\\Junk" in flags]
            names += [name for _, _, name in listed if JUNK_NAME.fullmatch(name)]
            if not names or names[0] == self._server.folder:
                return None
            status = self._client.select_folder(names[0], readonly=True)
        except Disconnect:
            raise
        except Refusal:
            return None
        return ImapFolder(self._client, self._server.model_copy(update={"folder": names[0]}), status)

    def inspect(self, count: int) -> Inspected:
        uids = self._client.search(f"{max(self._count - count + 1, 1)}:{self._count}") if self._count else []
        tops = self._download(uids, tops=uids).values()
        return Inspected(messages=self._count, newest=tuple(inbox.header_block(top) for top in tops))

    def _waiting(self, last: int, since: int) -> list[int]:
        if not self._count or self._next == last + 1:
            return []
        recent = ["SINCE", datetime.fromtimestamp(since, UTC).date()] if since else []
        # `n:*` names the newest message even when that lies below n (RFC 3501 §6.4.8).
        return sorted(uid for uid in self._client.search(["UID", f"{last + 1}:*", *recent]) if uid > last)

    def _messages(self, uids: list[int]) -> Iterator[tuple[int, bytes | None, bool]]:
        """Each UID, its data (None if it was deleted meanwhile), and whether it is oversized.

        About a batch is downloaded at a time, by the stated sizes, and of an oversized message only the top.
        """
        while group := uids[:UIDS_AT_ONCE]:
            stated = self._fetch(dict.fromkeys(group, "RFC822.SIZE"), b"RFC822.SIZE")
            oversized = {uid for uid in group if (stated.get(uid) or 0) > inbox.MAX_MESSAGE_BYTES}
            sizes = (inbox.MAX_HEADER_BYTES if uid in oversized else stated.get(uid) or 0 for uid in group)
            # At least two, since only another's arrival shows that a refused message is the one at fault.
            del group[max(2, 1 + sum(total < inbox.BATCH_FULL_BYTES for total in accumulate(sizes))) :]
            found = self._download(group, tops=oversized)
            # Exchange only estimates sizes.
            oversized |= {uid for uid, data in found.items() if len(data) > inbox.MAX_MESSAGE_BYTES}
            yield from ((uid, found.get(uid), uid in oversized) for uid in group)
            uids = uids[len(group) :]

    def _download(self, uids: list[int], tops: Collection[int]) -> dict[int, bytes]:
        """Of those among `tops`, no more than the longest header."""
        limits = {uid: inbox.MAX_HEADER_BYTES if uid in tops else inbox.MAX_MESSAGE_BYTES for uid in uids}
        # PEEK leaves \Seen alone (RFC 3501 §6.4.5).
        found = self._fetch({uid: f"BODY.PEEK[]<0.{limit + 1}>" for uid, limit in limits.items()}, b"BODY[]")
        return {uid: data or b"" for uid, data in found.items()}

    def _fetch(self, items: dict[int, str], key: bytes, is_retry: bool = False) -> dict[int, Any]:
        """A message that the server refuses while it serves others comes back as None, and blocks nothing."""
        answers: dict[int, dict[bytes, Any]] = {}
        try:
            for item in dict.fromkeys(items.values()):
                answers |= self._client.fetch([uid for uid in items if items[uid] == item], [item])
        except Refusal as error:
            if _is_temporary(error):
                raise
            if is_retry:
                return dict.fromkeys(items)
            found: dict[int, Any] = {}
            for uid, item in items.items():
                found |= self._fetch({uid: item}, key, is_retry=True)
            if not any(found.values()):
                raise
            return found
        return {uid: parts[name] for uid, parts in answers.items() for name in parts if name.startswith(key)}

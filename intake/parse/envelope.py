"""What the headers alone say about a message."""

import re
from collections.abc import Iterable
from datetime import UTC
from email.utils import parsedate_to_datetime

from handoff import cores
from handoff.record import sha256
from handoff.records import inbox
from handoff.records.inbox import Envelope, Envelopes, Head, Heads
from intake.parse import automatic, intents, proof
from intake.parse.headers import Headers

MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,898}>")
TOKEN = re.compile(r"[0-9a-f]{32}")
DAY = 86400
MAX_TOKENS = 20
MAX_REFERENCES = 19
HEADS_A_CORE = 500


def envelopes(request: Heads) -> Envelopes:
    def judge(head: Head) -> Envelope:
        return envelope(head, request.address.lower(), request.authserv_id, request.now, request.began)

    return Envelopes(envelopes=cores.map_in_order(judge, request.heads, len(request.heads) // HEADS_A_CORE))


def envelope(head: Head, address: str, trusted: str | None, now: float, began: float) -> Envelope:
    headers = Headers(head.block)
    if len(head.block) > inbox.MAX_HEADER_BYTES or not headers.fields:
        return Envelope.unreadable(head)

    sender, doubt = headers.sender, proof.doubt(headers, trusted)
    kind = automatic.by_headers(headers)
    if kind == "human" and sender and _tag(sender, address) is not None:
        kind = "auto-reply"  # Our own mail, come round again.
    tags = [tag for recipient in _recipients(headers) if (tag := _tag(recipient, address)) is not None]
    message_id = next(iter(_ids(headers, "message-id")), None)
    parents = _ids(headers, "in-reply-to")
    references = _ids(headers, "references") or parents[:1]  # RFC 5322 §3.6.4
    ours = f"@{address.rpartition('@')[2]}>"
    thread = [found.lower()[1:].removesuffix(ours) for found in parents + references[::-1]]
    return Envelope(
        # A forgery must not use up the key of the message that it imitates.
        key=sha256(f"{sender} {message_id} {doubt is None}") if sender and message_id else head.digest,
        kind=kind,
        sender=sender,
        doubt=doubt,
        to_us=bool(tags),
        recent=_is_recent(headers, now, began),
        address_tokens=_tokens(tags),
        thread_tokens=_tokens(thread),
        message_id=message_id,
        references=tuple(references[:1] + references[1:][1 - MAX_REFERENCES :]),
        intent=intents.of_subject(headers.subject, kind),
        authserv_id=proof.authserv_id(headers),
    )


def _recipients(headers: Headers) -> list[str]:
    """Anybody who holds a signed message can add a Cc to it and send it on, so an unsigned Cc is left out."""
    signed = (tags.get("h", "").split(":") for tags in proof.signatures(headers))
    copied = headers.addresses("cc")
    return headers.addresses("to") + (copied if copied and all("cc" in each for each in signed) else [])


def _tag(found: str, ours: str) -> str | None:
    """What follows the plus in our address: empty for the plain one, None for somebody else's."""
    if found == ours:
        return ""
    local, _, host = found.rpartition("@")
    our_local, _, our_host = ours.rpartition("@")
    return local[len(our_local) + 1 :] if host == our_host and local.startswith(our_local + "+") else None


def _ids(headers: Headers, name: str) -> list[str]:
    value = headers.get(name)
    return MESSAGE_ID.findall(value if "<" in value else headers.decoded(name))  # Long ones may be encoded.


def _tokens(candidates: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(TOKEN.fullmatch, candidates)))[:MAX_TOKENS]


def _is_recent(headers: Headers, now: float, began: float) -> bool:
    """By our clock or, since ours may be wrong, by the provider's in the top Received (RFC 5321 §4.4).

    Mail that lay in the mailbox long before the desk began is old, however promptly it came.
    """
    limit = inbox.RECENT_DAYS * DAY
    written, arrived = _time(headers.get("date")), _time(headers.get("received").rpartition(";")[2])
    clocks = [now, arrived] if arrived and arrived >= began - limit else [now]
    return written is not None and any(-2 * DAY <= clock - written <= limit for clock in clocks)


def _time(value: str) -> float | None:
    try:
        date = parsedate_to_datetime(value[:200])
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError, IndexError):
        return None

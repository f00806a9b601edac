"""Whether the owner's provider vouches for a message's From address (RFC 8601, RFC 7489)."""

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from handoff.records.inbox import Doubt
from intake.parse.headers import Headers, bare
from text import suffixes

MICROSOFT = "microsoft"
MICROSOFT_SERVER = "mx.microsoft.com"
FIELD = "authentication-results"
# A second copy above a signed one would change what is read and leave the signature whole (RFC 6376 §8.15).
ONCE = ("to", "cc", "date", "subject", "message-id", "in-reply-to", "references", "content-type")
METHOD = re.compile(r"(spf|dkim|dmarc)(?:/\d+)?=(\w+)")
DOMAIN_FROM = {"spf": ("smtp.mailfrom",), "dkim": ("header.d", "header.i"), "dmarc": ("header.from",)}
BOUNCE_TAG = re.compile(r"^(?:ms)?prvs\d?=\w+=")  # BATV: the sender's own server signs the envelope.
NAME = re.compile(r"[a-z0-9._-]{1,253}")


class AuthResult(NamedTuple):
    method: str
    result: str
    domain: str
    mailbox: str = ""
    """The part before the @, where the provider gives it."""


def doubt(headers: Headers, trusted: str | None) -> Doubt | None:
    """Why the sender is not proven; None if it is."""
    if headers.sender is None:
        return "no_sender"
    if not trusted:
        return "no_provider"
    run = _trusted_run(headers, trusted.strip().lower())
    if not run:
        return "no_results"
    if headers.malformed or any(len(headers.all(name)) > 1 for name in ONCE):
        return "malformed"
    texts = [bare(value) for value in run]
    if None in texts:
        return "bad_results"
    if any("l" in signature for signature in signatures(headers)):  # RFC 6376 §8.2
        return "partly_signed"
    fields = [verdicts for text in texts if (verdicts := _verdicts(text or ""))]
    return _weigh(fields, headers.sender, _is_forwarded(headers, fields))


def authserv_id(headers: Headers) -> str | None:
    return _name(headers.get(FIELD))


def signatures(headers: Headers) -> list[dict[str, str]]:
    """The tags of each DKIM signature, unverified."""
    return [
        dict(tag.partition("=")[::2] for tag in "".join(value.lower().split()).split(";"))
        for value in headers.all("dkim-signature")
    ]


def _name(value: str) -> str | None:
    first = (bare(value.partition(";")[0]) or "").lower().partition(" ")[0]
    if METHOD.fullmatch(first) or first == MICROSOFT_SERVER:
        return MICROSOFT  # Its older servers give no name, and start with a verdict.
    return first if NAME.fullmatch(first) and first != MICROSOFT else None


def _trusted_run(headers: Headers, trusted: str) -> list[str]:
    """The top field and those right below it with the same name. Anything lower came with the message."""
    name, trusted = authserv_id(headers), MICROSOFT if trusted == MICROSOFT_SERVER else trusted
    if name is None or not (name == trusted or (trusted.startswith("*.") and name.endswith(trusted[1:]))):
        return []
    if name == MICROSOFT:
        return [headers.get(FIELD)]
    below = dropwhile(lambda field: field[0] != FIELD, headers.fields)
    run = takewhile(lambda field: field[0] == FIELD and _name(field[1]) == name, below)
    return [value for _, value in run]


def _verdicts(text: str) -> list[AuthResult]:
    verdicts = []
    for clause in " ".join(text.lower().split()).replace(" =", "=").split(";"):
        first, *properties = re.sub(r"^(\w+)= ", r"\1=", clause.strip()).split(" ")
        if stated := METHOD.fullmatch(first):
            method, result = stated.groups()
            values = [
                word.partition("=")[2]
                for name in DOMAIN_FROM[method]
                for word in properties
                if word.startswith(name + "=")
            ]
            mailbox, _, domain = (values[0] if values else "").rpartition("@")
            verdicts.append(AuthResult(method, result, domain, mailbox))
    return verdicts


def _is_forwarded(headers: Headers, fields: list[list[AuthResult]]) -> bool:
    """Whether the envelope names another mailbox than From does.

    A forwarder puts its own address there, so SPF passes for its domain whoever wrote the message.
    """
    mailboxes = [verdict.mailbox for field in fields for verdict in field if verdict.method == "spf"]
    mailboxes += [path.lower().lstrip("<").rpartition("@")[0] for path in headers.all("return-path")]
    own = str(headers.sender).rpartition("@")[0]
    return any(mailbox and BOUNCE_TAG.sub("", mailbox) != own for mailbox in mailboxes)


def _weigh(fields: list[list[AuthResult]], sender: str, forwarded: bool) -> Doubt | None:
    """Only the first field with verdicts can prove: the sender may have written the one right below it."""
    domain = sender.rpartition("@")[2]
    top, *lower = fields or [[]]
    methods = {verdict.method for verdict in top}
    outcomes = {verdict[:2] for verdict in top}
    dmarc = [verdict for field in fields for verdict in field if verdict.method == "dmarc"]
    if (
        any(verdict.method in methods and verdict[:2] not in outcomes for field in lower for verdict in field)
        or len({verdict.result for verdict in dmarc}) > 1
        or any(verdict.domain and not _aligned(verdict.domain, domain) for verdict in dmarc)
    ):
        return "conflict"
    if any(verdict.result == "fail" for verdict in dmarc):
        return "dmarc_failed"
    passed = {each.method for each in top if each.result == "pass" and _aligned(each.domain, domain)}
    if "dkim" in passed:
        return None
    # OpenDMARC states its verdict in a field of its own. That pass may rest on SPF too.
    if "spf" in passed or ("dmarc" in passed and "dkim" not in methods):
        return "forwarded" if forwarded else None
    return "not_aligned"


def _aligned(proven: str, claimed: str) -> bool:
    """Relaxed alignment: the same domain, or two under one registered domain (RFC 7489 §3.1)."""
    proven, claimed = _ascii(proven[:254]), _ascii(claimed)
    if not NAME.fullmatch(proven):
        return False
    if proven == claimed:
        return True
    registered = suffixes.registered(proven, with_services=True)
    return registered is not None and registered == suffixes.registered(claimed, with_services=True)


def _ascii(domain: str) -> str:
    # Not Python's "idna" codec, which would make faß.de and fass.de one domain.
    labels = domain.removesuffix(".").split(".")
    return ".".join(each if each.isascii() else "xn--" + each.encode("punycode").decode() for each in labels)

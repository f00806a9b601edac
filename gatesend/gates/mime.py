"""A letter as the bytes of a message."""

from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr

from handoff.record import sha256
from handoff.records.mail import Letter, Sealed, Sender

UNPROMPTED = ("issue", "notice")  # RFC 3834 §5
FOLD = "\r\n "
MAX_HTML_BYTES = 100_000
"""Gmail clips near 102 KB, which hides the footer and the way to unsubscribe."""


def build(letter: Letter, sender: Sender) -> Sealed:
    """The same letter always gives the same bytes."""
    body = EmailMessage(SMTP)
    body.set_content(letter.text, cte=_encoding(letter.text))
    if letter.html is not None:
        body.add_alternative(letter.html, subtype="html", cte=_encoding(letter.html))
        body.set_boundary("=_" + sha256(letter.text + letter.html)[:32])  # Neither encoding can hold "=_".
    # Written out here because Python's folding turns long ids and addresses into encoded words.
    header = "".join(f"{name}: {value}\r\n" for name, value in _fields(letter, sender).items())
    message = header.encode() + body.as_bytes()
    return Sealed(kind=letter.kind, message=message, sha256=sha256(message))


def encoded_size(text: str) -> int:
    part = EmailMessage(SMTP)
    part.set_content(text, cte=_encoding(text))
    return len(part.as_bytes())


def _fields(letter: Letter, sender: Sender) -> dict[str, str]:
    fields = {
        "From": _named(sender.name, sender.address),
        "Subject": letter.subject if _is_plain(letter.subject) else _encoded_words(letter.subject),
        "Auto-Submitted": "auto-generated" if letter.kind in UNPROMPTED else "auto-replied",
        "X-Auto-Response-Suppress": "All",
    }
    if letter.kind == "issue":
        fields["List-Id"] = _named(sender.name, sender.address.replace("@", "."))  # RFC 2919 §3
    references = list(letter.references)
    if letter.in_reply_to:
        fields["In-Reply-To"] = letter.in_reply_to
        references.append(letter.in_reply_to)  # RFC 5322 §3.6.4
    if references:
        fields["References"] = FOLD.join(dict.fromkeys(references))
    if sender.postmark:
        # Left alone, Postmark replaces the Message-ID, and may rewrite links that the gates have judged.
        fields |= {"X-PM-KeepID": "true", "X-PM-TrackOpens": "false", "X-PM-TrackLinks": "None"}
        if letter.kind == "issue":
            fields["X-PM-Message-Stream"] = "broadcast"
    return fields


def _named(name: str, target: str) -> str:
    if not name:
        return f"<{target}>"
    return formataddr((name, target)) if _is_plain(name) else f"{_encoded_words(name)} <{target}>"


def _is_plain(text: str) -> bool:
    """Text that looks like an encoded word must itself be encoded, or it would be shown as something else."""
    return text.isascii() and "=?" not in text and len(text) <= 400


def _encoded_words(text: str) -> str:
    return Header(text, "utf-8", header_name="Subject").encode(linesep="\r\n")  # RFC 2047


def _encoding(text: str) -> str:
    """The shorter of the two that survive any server: one triples each byte past ASCII, one adds a third."""
    size = len(text.encode())
    past_ascii = size - len(text.encode("ascii", "ignore"))
    return "base64" if past_ascii * 6 > size else "quoted-printable"

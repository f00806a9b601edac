"""Messages as they lie in the desk's mailbox."""

from email.utils import formatdate, make_msgid

PROVIDER = "mx.example.com"


def passing(domain):
    results = ("dkim=pass header.d", "spf=pass smtp.mailfrom", "dmarc=pass header.from")
    return PROVIDER + "".join(f"; {result}={domain}" for result in results)


def message(body="Why SQLite?", sender="ada@example.org", top="", **fields):
    """A proven reply. `in_reply_to=` sets In-Reply-To, None drops a field, and `top` goes above them all."""
    fields = {
        "authentication_results": passing(sender.rpartition("@")[2].rstrip(">")),
        "from": sender,
        "to": "desk@example.com",
        "subject": "Re: The cache",
        "date": formatdate(),
        "message_id": make_msgid(domain="example.org"),
        "content_type": "text/plain; charset=utf-8",
    } | fields
    lines = [
        f"{name.replace('_', '-').title()}: {value}\r\n"
        for name, value in fields.items()
        if value is not None
    ]
    return (top + "".join(lines) + "\r\n").encode() + (body if isinstance(body, bytes) else body.encode())


def multipart(subtype, *parts, **fields):
    """Each part is a content type and its text."""
    body = (
        "".join(f"--part\r\nContent-Type: {kind}\r\n\r\n{text}\r\n" for kind, text in parts) + "--part--\r\n"
    )
    return message(body, content_type=f"multipart/{subtype}; boundary=part", **fields)

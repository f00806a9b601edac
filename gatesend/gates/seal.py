"""The last gate: it judges mail and notices as they will really be sent."""

import re

from gatesend.gates import mime, notice, pages
from handoff.records.gate import Finding
from handoff.records.mail import Sealing, Unsealed
from handoff.records.notice import FormatResult, NoticeRequest

BRACKETED = re.compile(r"\[([.:])\]")


def seal(request: Unsealed) -> Sealing:
    letter, name = request.letter, request.sender.name
    if (size := mime.encoded_size(letter.html or "")) > mime.MAX_HTML_BYTES:
        rule = f"{size:,} bytes is over {mime.MAX_HTML_BYTES:,}, where Gmail would clip it"
        return Sealing(findings=(Finding(gate="size", rule=rule, place="HTML"),))
    texts = {"sender": name, "subject": letter.subject, "text": letter.text, "HTML": letter.html}
    found = _redact(texts)
    if found and letter.kind == "issue":  # In the brackets that unlink it, an address can pass for a secret.
        as_written = _redact({place: text and BRACKETED.sub(r"\1", text) for place, text in texts.items()})
        found = tuple(each for each in found if each in as_written)
    return Sealing(findings=found) if found else Sealing(sealed=mime.build(letter, request.sender))


def format_notice(request: NoticeRequest) -> FormatResult:
    given, sender = request.notice, request.sender
    texts = {
        "sender": sender.name if sender else None,
        # Defanging text can break a secret apart, so it is also judged as it came.
        "notice": "\n\n".join([given.title, given.body, *(quoted.text for quoted in given.quoted)]),
        "notice as shown": notice.show(given),
        "HTML": notice.as_html(given),
    }
    found = _redact(texts)
    return FormatResult(findings=found) if found else FormatResult(formatted=notice.formatted(given, sender))


def _redact(texts: dict[str, str | None]) -> tuple[Finding, ...]:
    return tuple(found for place, text in texts.items() if text for found in pages.findings(text, place))

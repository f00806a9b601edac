"""The last gate: it judges mail and notices as they will really be sent."""

import redact
from gatesend.gates import mime, notice, pages
from handoff.records.gate import Finding
from handoff.records.mail import Sealing, Unsealed
from handoff.records.notice import FormatResult, NoticeRequest


def seal(request: Unsealed) -> Sealing:
    letter, name = request.letter, request.sender.name
    if (size := mime.encoded_size(letter.html or "")) > mime.MAX_HTML_BYTES:
        rule = f"{size:,} bytes is over {mime.MAX_HTML_BYTES:,}, where Gmail would clip it"
        return Sealing(findings=(Finding(gate="size", rule=rule, place="HTML"),))
    found = _redact({"sender": name, "subject": letter.subject})
    if letter.kind == "issue" and letter.html:
        # Plain text cannot show where prose ends and a link or label begins. Its HTML twin can.
        found += tuple(redact.findings(_with_dots(letter.text).split("\n\n"), "text"))
        found += _redact({"HTML": _with_dots(letter.html)})
    else:
        found += _redact({"text": letter.text, "HTML": letter.html})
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


def _with_dots(text: str) -> str:
    """An address as it was written. With the brackets that unlink it, it can pass for a password."""
    return text.replace("[.]", ".").replace("[:]", ":")


def _redact(texts: dict[str, str | None]) -> tuple[Finding, ...]:
    return tuple(found for place, text in texts.items() if text for found in pages.findings(text, place))

"""The last gate: it judges mail and notices as they will really be sent."""

from gatesend.gates import mime, notice, pages
from handoff.records.gate import Finding
from handoff.records.mail import Letter, Sealing, Unsealed
from handoff.records.notice import FormatResult, NoticeRequest


def seal(request: Unsealed) -> Sealing:
    letter = request.letter
    findings = _too_long(letter) or _redact(
        {"sender": request.sender.name, "subject": letter.subject, "text": letter.text, "HTML": letter.html}
    )
    return Sealing(findings=findings) if findings else Sealing(sealed=mime.build(letter, request.sender))


def format_notice(request: NoticeRequest) -> FormatResult:
    given = request.notice
    # Defanging text can break a secret apart, so it is also judged as it came.
    findings = _redact(
        {
            "sender": request.sender.name if request.sender else None,
            "notice": "\n\n".join([given.title, given.body, *(quoted.text for quoted in given.quoted)]),
            "notice as shown": notice.show(given),
            "HTML": notice.as_html(given),
        }
    )
    if findings:
        return FormatResult(findings=findings)
    return FormatResult(formatted=notice.formatted(given, request.sender))


def _redact(texts: dict[str, str | None]) -> tuple[Finding, ...]:
    return tuple(found for place, text in texts.items() if text for found in pages.findings(text, place))


def _too_long(letter: Letter) -> tuple[Finding, ...]:
    size = mime.encoded_size(letter.html or "")
    if size <= mime.MAX_HTML_BYTES:
        return ()
    rule = f"{size:,} bytes is over {mime.MAX_HTML_BYTES:,}, where Gmail would clip it"
    return (Finding(gate="size", rule=rule, place="HTML"),)

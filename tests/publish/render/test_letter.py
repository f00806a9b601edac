from email.message import EmailMessage
from email.policy import SMTP

import lxml.html
import pytest

from handoff.records.publication import DISCLOSURE, Publication
from handoff.records.site import LetterRequest
from publish.render import letter
from tests.support.entries import HOSTILE, hostile_entry, make_entry

PUBLICATION = Publication(url="https://example.org/desk/", owner="Sam", address="desk@example.org")
PAGE = "https://example.org/desk/issues/2026-02-07.html"


def write(entry, publication=PUBLICATION):
    return letter.write(LetterRequest(publication=publication, entry=entry, tally={"owner": 3, "both": 1}))


def test_both_parts_link_to_receipts_and_say_how_to_reply_and_leave():
    mail = write(make_entry(headline="A stray `cast`"))
    assert mail.subject == "A stray cast"
    for part in (mail.text, mail.html):
        for words in (
            f"{PAGE}#f0000001",
            DISCLOSURE,
            "Just reply",
            "mailto:desk@example.org?subject=unsubscribe",
        ):
            assert words in part
        assert "too long" not in part


def test_the_plain_part_reads_as_plain_text():
    text = write(make_entry()).text
    assert "> Sam: Are you sure? `EXPLAIN` shows a full scan. [4]\n" in text
    assert "one commit <https://example.com/tide/commit/abc1234>" in text
    assert "- Whether to backfill the old exports\n- Who gets" in text
    assert "Sam 3, Machine 0, Both 1, Neither 0." in text


def test_styles_are_inline_and_only_the_dark_ones_stay_in_the_head():
    page = lxml.html.fromstring(write(make_entry()).html)
    owner, machine = page.xpath("//blockquote/@style")
    assert owner != machine
    assert [style.strip()[:35] for style in page.xpath("//style/text()")] == [
        "@media (prefers-color-scheme: dark)"
    ]


def test_a_quoted_address_cannot_be_linked_by_a_mail_program():
    quote = "`https://a.example.net/x`, www.example.net, b.example.io/y, example.io, 192.0.2.7, `main.py`."
    quote += " Not `main.ts`, 3.11, tide.org."
    link = "[`https://example.com/ok`](https://example.com/ok)"
    markdown = f"# On `https://example.net`\n\n> **Owner:** {quote}\n\n{link}\n"
    mail = write(make_entry(markdown=markdown, project="tide.org"))
    assert mail.subject == "On https[:]//example[.]net"
    for shown in (mail.text, lxml.html.fromstring(mail.html).text_content()):
        assert "example.net" not in shown
        assert "b[.]example[.]io/y, example[.]io, 192[.]0[.]2[.]7," in shown and "main[.]py" in shown
        assert "main.ts" in shown and "3.11, tide.org." in shown and "https://example.com/ok" in shown


def test_hostile_text_stays_text():
    mail = write(hostile_entry(), PUBLICATION.model_copy(update={"title": HOSTILE, "owner": HOSTILE}))
    page = lxml.html.fromstring(mail.html)
    assert not page.xpath("//img | //marquee | //script | //@onfocus | //a[contains(@href, 'evil')]")
    assert "\x1b" not in mail.text + mail.html


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64"])
@pytest.mark.parametrize(
    "body", ["潮汐の表を直した。[^f0000001]\n\n" * 600, "= & " * 40_000], ids=["many", "one"]
)
def test_a_long_issue_is_cut_to_fit_gmail_and_keeps_its_footer(body, encoding):
    mail = write(make_entry(markdown=f"# Long\n\nIt opens.\n\n{body}"))
    message = EmailMessage(SMTP)
    message.set_content(mail.text, cte=encoding)
    message.add_alternative(mail.html, subtype="html", cte=encoding)
    assert len(message.as_bytes()) < 95_000
    for part in (mail.text, mail.html):
        assert "It opens." in part and "too long for one email" in part and "unsubscribe" in part

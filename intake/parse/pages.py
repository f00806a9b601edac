"""Turns a feed's or a page's HTML into the words that a reader would see."""

import re
from contextlib import suppress
from email.message import Message

import lxml.etree
import lxml.html
from lxml.html.builder import E

from handoff.records.wire import LONGEST_TEXT, Download, PageText
from text.sentences import shorten
from text.visible import one_line

UNSEEN = lxml.etree.XPath(
    "//script | //style | //template | //noscript | //svg | //iframe | //nav | //aside | //footer | //button"
    " | //select | //*[@hidden or @aria-hidden='true']"
)
HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|(font-size|opacity)\s*:\s*0(?![.\d])", re.I)
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
BLOCKS = "p div br li tr td th dt dd h1 h2 h3 h4 h5 h6 pre blockquote section header figcaption"


def read_page(page: Download) -> PageText:
    """Empty unless it is HTML or plain text."""
    header = Message()
    header["Content-Type"] = page.content_type or "text/html"
    data, charset = page.data, header.get_content_charset()
    text = ""
    with suppress(LookupError, lxml.etree.LxmlError):
        if header.get_content_type() == "text/plain":
            text = data.decode(charset or "utf-8", "replace")
        elif header.get_content_type() in ("text/html", "application/xhtml+xml"):
            text = _article(data, charset)
    lines = filter(None, map(one_line, text[: 50 * LONGEST_TEXT].splitlines()))
    return PageText(text=shorten("\n".join(lines), LONGEST_TEXT))


def from_html(html: str) -> str:
    page = _visible(f"<body>{html}".encode(errors="replace"), "utf-8")
    for element in list(page.iter(*BLOCKS.split())):
        # As elements of their own, since lxml refuses to set text that holds a control character.
        element.addprevious(E.span("\n"))
        element.append(E.span("\n"))
    return str(page.text_content())


def _article(data: bytes, charset: str | None) -> str:
    import trafilatura  # It is slow to load, and a run without a model reads no page.

    # Through text, since trafilatura drops the whole page over one control character in a tree.
    page = lxml.html.tostring(_visible(data, charset), encoding="unicode")
    return trafilatura.extract(CONTROL.sub("", page), include_comments=False) or ""


def _visible(data: bytes, charset: str | None) -> lxml.html.HtmlElement:
    """Hidden text is where a page would put its instructions for a model."""
    page = lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding=charset, remove_comments=True))
    styled = [element for element in page.xpath("//*[@style]") if HIDING.search(element.get("style"))]
    for element in UNSEEN(page) + styled:
        if element.tag not in ("html", "body"):
            element.clear(keep_tail=True)
    return page

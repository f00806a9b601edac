"""Judges what a reader can get from a page, a feed or an HTML email: its text and its attributes' values.

The tags themselves are left out. To the rules for secrets in prose, `login</h2>` looks like a login's value.
"""

import base64
import binascii
import re
from html.parser import HTMLParser

import redact
from handoff.records.gate import Finding, Findings, Texts

INLINE = frozenset({"a", "b", "bdi", "code", "del", "em", "i", "mark", "s", "span", "strong", "u", "wbr"})
"""A reader sees the text on both sides of these as one run, so a word can be split across them."""
PROSE = frozenset({"p", "br", "pre", "blockquote", "ul", "ol", "li"})
"""With no class, these hold one author's text, in which a secret can run on from one block to the next.

Anything else starts a new text. Read with a headline on passwords, the date beside it would pass for one.
"""
EMBEDDED = re.compile(r"data:([\w/+.-]+);base64,([A-Za-z0-9+/]+={0,2})")
LEGIBLE = re.compile(r"[^\x00-\x1f\ufffd]{12,}")
"""Text in a binary file, such as its author's name. Shorter runs occur by chance."""
GEOMETRY = re.compile(r"[MmLlHhVvCcSsQqTtAaZze\d\s.,+-]*[\d.][Zz\s]*")
"""An SVG's coordinates, which can look like any number or IP address."""


def judge(request: Texts) -> Findings:
    found = (each for page in request.texts for each in findings(page.text, page.place))
    return Findings(findings=tuple(found))


def findings(page: str, place: str) -> list[Finding]:
    if place.endswith(".css"):
        return redact.findings(_with_embedded(page), place)
    is_markup = place.lower().endswith(("html", "xml"))
    return redact.findings(readable(page, whole=place == "about.html") if is_markup else [page], place)


def _with_embedded(text: str) -> list[str]:
    """The text without the files in its data: addresses, and then the words in each of those."""
    texts = [EMBEDDED.sub("data:", text)]
    for kind, encoded in EMBEDDED.findall(text):
        try:
            content = base64.b64decode(encoded).decode(errors="replace")
        except binascii.Error:
            content = encoded
        if "svg" in kind:
            parts = (part for part in readable(content, whole=True) if not GEOMETRY.fullmatch(part))
            texts += [each for part in parts for each in _with_embedded(part)]
        else:
            texts += LEGIBLE.findall(content)
    return texts


def readable(markup: str, whole: bool = False) -> list[str]:
    """Each run of text, and each attribute's value, comment and declaration, by itself.

    The owner's own files are read `whole`, as one run, since no other gate has seen their text.
    """
    reader = _Reader()
    reader.feed(markup)
    reader.close()
    runs = list(map("".join, reader.runs))
    runs = ["\n\n".join(runs)] if whole else runs
    return list(dict.fromkeys(filter(str.strip, [*runs, *reader.others])))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.runs: list[list[str]] = [[]]
        self.others: list[str] = []
        self._holds_html = self._is_label = self._is_citation = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.others += [value for _, value in attrs if value]
        if tag == "sup":
            self._is_citation = True
        elif tag not in INLINE:
            self._is_label |= "class" in dict(attrs)
            self.handle_endtag(tag)
            self._is_label = "class" in dict(attrs)
        self._holds_html = tag == "content" and ("type", "html") in attrs  # RFC 4287 §3.1.1.2

    def handle_endtag(self, tag: str) -> None:
        self._holds_html = False
        if tag == "sup":
            self._is_citation = False
        elif tag in PROSE and not self._is_label:
            self.runs[-1].append("\n\n")
        elif tag not in INLINE:
            self.runs.append([])

    def handle_data(self, data: str) -> None:
        if self._holds_html:
            self.others += readable(data)
        elif self._is_citation:
            self.others.append(data)
        else:
            self.runs[-1].append(data)

    def handle_comment(self, data: str) -> None:
        self.others.append(data)

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

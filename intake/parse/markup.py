"""HTML mail as plain text, with `>` before what it quotes and without what it plainly hides.

Text can be hidden in more ways than these. No later gate relies on this filter.
"""

import re
from html.parser import HTMLParser
from typing import NamedTuple

import css_inline

from intake.parse import charsets
from intake.parse.body import Text, Unreadable

MAX_TAGS = 20_000

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
UNSHOWN = {"head", "title", "script", "style", "template", "noscript", "iframe", "object", "svg", "xml"}
PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol"}
BLOCKS = PARAGRAPHS | {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "hr"}
# Clients that mark their history with a name instead of a blockquote.
QUOTE_NAME = re.compile(r"yahoo_quoted|zmail_extra|AOLMsgPart|isForwardContent|isReplyContent", re.I)
# These are matched against a style in lower case, with no spaces and a `;` on both sides.
HIDDEN = re.compile(r";(?:display:none|visibility:hidden|mso-hide:all|(?:opacity|max-height):0[a-z%]*)[;!]")
FONT_SIZE = re.compile(r";font-size:(?:([01](?:p[xt])|0[a-z%]*)[;!])?")
COLOUR = re.compile(r";color:([^;!]+)")
BACKGROUND = re.compile(r";background(?:-color)?:(?!transparent|none)([^;!]+)")
WHITE = re.compile(r"white|#?f{3}|#?f{6}|rgb\(255,255,255\)")
INDENT_ONLY = re.compile(r";border:(none|medium|0)")


class _Element(NamedTuple):
    tag: str = ""
    hidden: bool = False
    tiny: bool = False
    colour: str = "black"
    background: str = "white"
    quoted: bool = False
    preformatted: bool = False


def render(html: str) -> Text:
    if html.count("<") > MAX_TAGS:
        raise Unreadable
    # The inliner parses as a browser does, so what it writes back is well nested and carries its styles.
    try:
        tidy = css_inline.inline(html, style_tags="inline", link_tags="remove")
    except css_inline.InlineError:
        raise Unreadable from None
    if tidy.count("<") > 3 * MAX_TAGS:  # Unclosed formatting tags are repeated in each paragraph.
        raise Unreadable
    writer = _Writer(tidy, keeps_white=False)
    with_white = _Writer(tidy, keeps_white=True) if writer.hides_text else writer
    return Text("\n".join(writer.lines), "\n".join(with_white.lines), writer.hides_text)


class _Writer(HTMLParser):
    def __init__(self, html: str, keeps_white: bool) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.hides_text = False
        self._keeps_white = keeps_white
        self._open = [_Element()]
        self._pieces: list[str] = []
        self._line_is_quoted = False
        self.feed(html)
        self.close()
        self._end_line()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = _child(self._open[-1], tag, {name: value or "" for name, value in attrs})
        if tag not in VOID:
            self._open.append(element)
        if element.hidden:
            return
        if tag == "br":
            self._end_line(even_if_empty=True)
        elif tag in BLOCKS:
            self._end_line()
        elif tag in ("td", "th") and self._pieces:
            self._pieces.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._open[-1].tag != tag or self._open.pop().hidden:
            return
        if tag in BLOCKS:
            self._end_line()
        if tag in PARAGRAPHS and self.lines and self.lines[-1]:
            self.lines.append("")

    def handle_data(self, data: str) -> None:
        element, blank = self._open[-1], not data.strip()
        white = WHITE.fullmatch(element.colour) and WHITE.fullmatch(element.background)
        if element.hidden or (not blank and (element.tiny or (white and not self._keeps_white))):
            self.hides_text |= not blank and element.tag not in ("style", "title")
            return
        if not element.preformatted:
            data = re.sub(r"[ \t\n]+", " ", data)
            data = data.lstrip(" ") if not self._pieces or self._pieces[-1].endswith(" ") else data
        for number, piece in enumerate(data.split("\n")):
            if number:
                self._end_line(even_if_empty=True)
            if piece:
                if self._line_is_quoted != element.quoted:
                    self._end_line()
                self._line_is_quoted = element.quoted
                self._pieces.append(piece)

    def _end_line(self, even_if_empty: bool = False) -> None:
        if self._pieces or even_if_empty:
            line = charsets.visible("".join(self._pieces)).replace("\n", " ").rstrip()
            self.lines.append(f"> {line}" if line and self._line_is_quoted else line)
        self._pieces = []


def _child(parent: _Element, tag: str, attributes: dict[str, str]) -> _Element:
    old_style = {"color": "color", "text": "color", "bgcolor": "background"}
    declared = [attributes.get("style", "")]
    declared += [f"{name}:{attributes[old]}" for old, name in old_style.items() if old in attributes]
    css = "".join(f";{';'.join(declared)};".lower().split())
    size, colour, background = FONT_SIZE.search(css), COLOUR.search(css), BACKGROUND.search(css)
    # Gmail's indent button also makes a blockquote, but one without the bar.
    indented = INDENT_ONLY.search(css) and "border-left" not in css and "type" not in attributes
    named = QUOTE_NAME.search(attributes.get("class", "") + attributes.get("id", ""))
    return _Element(
        tag,
        hidden=parent.hidden or tag in UNSHOWN or "hidden" in attributes or bool(HIDDEN.search(css)),
        tiny=bool(size[1]) if size else parent.tiny,
        colour=colour[1] if colour else parent.colour,
        background=background[1] if background else parent.background,
        quoted=parent.quoted or bool(named) or (tag == "blockquote" and not indented),
        preformatted=parent.preformatted or tag == "pre" or ";white-space:pre" in css,
    )

"""A story's text as HTML and as plain text. Only what is named here can come out of markdown."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup, escape

from handoff.records.publication import Publication
from publish.render.story import Node, ParsedEntry, Voice, bold_opening, is_amendment, is_label, voices, words
from text import labels, quoting

CONTAINERS = {"paragraph", "heading", "bullet_list", "ordered_list", "list_item", "em", "strong"}
LIST_MARK = re.compile(r"(?:[-*•]|(?P<number>[0-9]{1,3})[.)]) +")
RULINGS = {f"Verdict: {text.format('the owner')}.": who for who, text in labels.VERDICTS.items()}


def quoted(text: str) -> Markup:
    """A receipt's words as the issue sets them: code as code, a link as its text, and nothing active."""
    return Markup().join(
        Markup("<code>{}</code>").format(piece.text) if piece.code else piece.text
        for piece in quoting.pieces(text)
    )


def typed_lines(lines: Iterable[str]) -> Markup:
    """A quote's lines of HTML as paragraphs, and as lists where they were typed with bullets or numbers."""
    html = ""
    marked = [(LIST_MARK.match(line), line) for line in map(str.strip, lines) if line]
    for tag, run in groupby(marked, lambda pair: pair[0] and ("ol" if pair[0]["number"] else "ul")):
        items = ""
        for mark, line in run:
            value = f' value="{mark["number"]}"' if mark and mark["number"] else ""
            items += f"<li{value}>{line[mark.end() :]}</li>\n" if mark else f"<p>{line}</p>\n"
        html += f"<{tag}>{items}</{tag}>\n" if tag else items
    return Markup(html)


def is_web(url: str | None) -> bool:
    return bool(url and url.lower().startswith(("https://", "http://")))


def _paragraph_class(node: Node) -> str:
    """A correction, a verdict line, an outcome line, or a few bold words that label the quote after them."""
    bold = bold_opening(node)
    if is_amendment(node):
        return "amendment"
    if bold.startswith("Verdict: "):
        return f"ruling {RULINGS.get(bold, 'owner')}"  # Any other holds the owner's name.
    if bold.startswith("Outcome: "):
        return "outcome"
    is_before_quote = node.next_sibling and node.next_sibling.type == "blockquote"
    return "lead-in" if is_label(node) and is_before_quote else ""


@dataclass(frozen=True)
class Prose:
    story: ParsedEntry
    publication: Publication
    root: str
    """The address of the archive's top, from where this is read."""
    page: str = ""
    """The address of the page with the receipts. Empty on that page itself."""
    unlinked: Callable[[str], str] = str
    """Applied to all text that is not part of a link."""

    def _shown(self, node: Node) -> str:
        if node.parent and node.parent.type == "strong" and RULINGS.get(node.content) == "owner":
            # Older issues have this fixed line without the name that their quotes are shown under.
            return self.unlinked(node.content.replace("the owner", labels.owner_name(self.publication)))
        ancestor = node.parent
        while ancestor and ancestor.type != "link":
            ancestor = ancestor.parent
        return node.content if ancestor and self._href(ancestor) else self.unlinked(node.content)

    def html(self, nodes: Sequence[Node]) -> Markup:
        parts: list[str] = []
        for node in nodes:
            if node.type == "cite" and parts:
                parts[-1] = parts[-1].rstrip()  # A citation never starts a line.
            parts.append(self._html(node))
        between = ",&#8202;" if self.page else "</sup><wbr><sup>"  # The archive's own style sets marks apart.
        return Markup("".join(parts).replace("</sup><sup>", between))

    def anchored(self) -> Markup:
        """The whole text, with an id on each block for search results and receipts to link to."""
        blocks = enumerate(map(self._html, self.story.blocks), 1)
        return Markup("".join(re.sub(r"^<\w+", rf'\g<0> id="p{at}"', html) for at, html in blocks))

    def _html(self, node: Node) -> str:
        match node.type:
            case "text":
                return str(escape(self._shown(node)))
            case "softbreak":
                return "\n"
            case "hardbreak":
                return "<br>\n"
            case "hr":
                return "<hr>\n"
            case "code_inline":
                return f"<code>{escape(self._shown(node))}</code>"
            case "fence" | "code_block":
                return f"<pre><code>{escape(self._shown(node))}</code></pre>\n"
            case "cite":
                return self._citation(node.content)
            case "blockquote":
                return "".join(map(self._voice, voices(node)))
        inner = self.html(node.children)
        if node.type == "link" and (href := self._href(node)):
            return f'<a href="{escape(href)}">{inner}</a>'
        if node.type == "paragraph" and not node.hidden and (name := _paragraph_class(node)):
            return f'<p class="{name}">{inner}</p>\n'
        if node.type not in CONTAINERS or node.hidden:
            return str(inner)
        tag = "h2" if node.tag == "h1" else node.tag
        start = f' start="{int(node.attrs["start"])}"' if "start" in node.attrs else ""
        return f"<{tag}{start}>{inner}</{tag}>" + "\n" * node.block

    def _citation(self, name: str) -> str:
        if name not in self.story.numbers:
            return ""
        number = self.story.numbers[name]
        label = f"{'Source' if name.startswith('s') else 'Receipt'} {number}"
        return f'<sup><a href="{escape(self.page)}#{name}" aria-label="{label}">{number}</a></sup>'

    def _voice(self, voice: Voice) -> str:
        rest = self.html(voice.blocks)
        if voice.speaker is None:
            return f"<blockquote>{rest}</blockquote>\n"
        name = escape(self.publication.speaker_name(voice.speaker))
        runs = groupby(voice.opening, lambda node: node.type == "hardbreak")
        said = typed_lines(self.html(list(line)) for is_break, line in runs if not is_break)
        label = f'<p class="speaker">{name}</p>\n'
        return f'<blockquote class="{voice.speaker}">{label}{said}{rest}</blockquote>\n'

    def _href(self, link: Node) -> str | None:
        href = str(link.attrs["href"])
        if href.startswith(self.publication.url):
            return self.root + (href.removeprefix(self.publication.url).lstrip("/") or "index.html")
        return href if is_web(href) else None

    def text(self, blocks: Sequence[Node]) -> str:
        """Lines are left long: mail programs wrap them better than a fixed width does on a phone."""
        return "\n\n".join(map(self._text, blocks))

    def _text(self, node: Node) -> str:
        match node.type:
            case "text":
                return self._shown(node)
            case "code_inline":
                return f"`{self._shown(node)}`"
            case "softbreak" | "hardbreak":
                return "\n"
            case "cite":
                return f"[{self.story.numbers[node.content]}]" if node.content in self.story.numbers else ""
            case "link" if (href := self._href(node)) and href != words(node):
                return f"{self._line(node.children)} <{href}>"
            case "heading":
                title = self._line(node.children)
                return f"\n{title}\n{'-' * min(len(title), 40)}"
            case "hr":
                return "* * *"
            case "fence" | "code_block":
                return textwrap.indent(self._shown(node).rstrip(), "    ")
            case "blockquote":
                return "\n\n".join(map(self._spoken, voices(node)))
            case "bullet_list" | "ordered_list":
                items = []
                for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                    bullet = f"{number}. " if node.type == "ordered_list" else "- "
                    indented = textwrap.indent(self.text(item.children), " " * len(bullet))
                    items.append(bullet + indented.lstrip())
                return "\n".join(items)
        return self._line(node.children)

    def _spoken(self, voice: Voice) -> str:
        text = self.text(voice.blocks)
        if voice.speaker:
            name = self.publication.speaker_name(voice.speaker)
            text = f"{name}: {self._line(voice.opening).strip()}\n\n{text}"
        return textwrap.indent(text.strip(), "> ", lambda _: True)

    def _line(self, nodes: Sequence[Node]) -> str:
        return "".join(map(self._text, nodes))

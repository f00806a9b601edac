"""The gates on an article: it may link, count and quote only what it cites."""

import json
import re
import string
from collections.abc import Iterator
from functools import cached_property

from gatesend.gates import blocks, checks, links
from gatesend.gates.blocks import Block
from gatesend.gates.checks import CitedBlock, Fault, Faults, Gates, MarkdownDraft
from handoff.records.entry import Entry
from handoff.records.wire import ArticleFile, Dossier, FeedReport, Verified, can_stand
from text import markdown as dialect
from text.linking import clickable

LONGEST_COPY = 50
"""Words in a row from a source's page."""
MARKDOWN_MARK = re.compile(f"[{re.escape(string.punctuation)}]")


class ArticleDraft(MarkdownDraft):
    cites = "source"
    max_characters = 12_000
    max_words = 500

    def __init__(self, dossier: Dossier) -> None:
        super().__init__(dossier.draft)
        self.dossier = dossier
        self.ids = self._sources = {source.report.id: source for source in dossier.sources}

    @cached_property
    def reports(self) -> tuple[FeedReport, ...]:
        return tuple(self._sources[name].report for name in self.cited)

    @property
    def printed(self) -> str:
        listed = (f"{report.publisher}\n{report.headline}\n{report.url}" for report in self.reports)
        return "\n\n".join([self.markdown, *listed])

    @cached_property
    def passages(self) -> list[CitedBlock]:
        return [self._passage(block) for block in self.blocks]

    def refused_links(self) -> Iterator[tuple[Block, str]]:
        urls = {
            form for each in self.reports for form in (each.url, dialect.parser().normalizeLink(each.url))
        }
        # A publisher, or a product on the owner's allowlist, may have a name that looks like a domain.
        names = [*self.dossier.hosts, *(f"{report.publisher} {report.host}" for report in self.reports)]
        allowed = set(clickable(" ".join(names).lower()))
        for block in self.blocks:
            typed = [link for link in clickable(block.text) if "/" in link or link.lower() not in allowed]
            yield from ((block, link) for link in [*block.links, *typed] if link not in urls)

    def _passage(self, block: Block) -> CitedBlock:
        """A heading rests on all that the article cites."""
        reports = [report for report in self.reports if block.is_heading or report.id in block.cited]
        parts = []
        for report in reports:
            parts += [report.publisher, report.headline, report.excerpt, f"{report.at:%A, %F}"]
            parts.append(self._sources[report.id].text)
        # The bars keep a number at the end of one part from taking a unit from the next.
        return CitedBlock(block, "\n|\n".join(parts), [report.url for report in reports])


def template_code(draft: ArticleDraft) -> Faults:
    """A site generator would run braces as template code, or set the title unescaped."""
    titles = [block.text for block in draft.blocks if block.kind == "headline"]
    if "{" in draft.markdown or any(re.search("[<>{]", title) for title in titles):
        yield Fault("a brace, or an angle bracket in the headline", "Say it in words.")


def no_block_quotes(draft: ArticleDraft) -> Faults:
    for block in draft.blocks:
        if block.kind == "quote":
            yield Fault("a block quote", "Quote within a sentence, and say who said it.", block)


def archive_sources(draft: ArticleDraft) -> Faults:
    """A feed may name any address, and each cited source is linked under the article."""
    archive = links.Allowlist(draft.dossier.archive, pages=frozenset(draft.dossier.pages))
    for report in draft.reports:
        if archive.archive and links.is_under(archive.archive, report.url) and report.url not in archive:
            yield Fault("a source is a page that the archive does not have", f"Drop [^{report.id}].")


def sourcing(draft: ArticleDraft) -> Faults:
    if draft.reports and not can_stand(draft.reports):
        yield Fault("its single source is not primary", "Rest it on a primary source, or on two publishers.")


def copying(draft: ArticleDraft) -> Faults:
    def runs(text: str) -> set[tuple[str, ...]]:
        words = re.findall(r"\w+", text.casefold())
        return {tuple(words[at : at + LONGEST_COPY]) for at in range(len(words) - LONGEST_COPY + 1)}

    written = runs(" ".join(block.text for block in draft.blocks))
    if any(written & runs(source.text) for source in draft.dossier.sources):
        yield Fault(f"{LONGEST_COPY} words in a row are copied from a source", "Use your own words.")


GATES: Gates[ArticleDraft] = {
    "redaction": [checks.redaction],
    "markup": [checks.markup, template_code],
    "shape": [checks.shape, no_block_quotes],
    "citations": [checks.citations],
    "sourcing": [sourcing],
    "links": [checks.link_targets, archive_sources],
    "figures": [checks.numbers],
    "quotes": [checks.inline_quotes],
    "copying": [copying],
}


def check(dossier: Dossier) -> Verified:
    draft = ArticleDraft(dossier)
    if objections := checks.unreadable(draft):
        return Verified(objections=objections)
    return Verified(objections=checks.objections(draft, GATES), cited=tuple(draft.cited))


def as_document(entry: Entry) -> ArticleFile:
    """Front matter, byline, text and footnotes, as Hugo, Jekyll and GitHub read them."""

    def escaped(text: str) -> str:
        return MARKDOWN_MARK.sub(lambda mark: mark[0] if mark[0] in ",.'\"?-/" else f"\\{mark[0]}", text)

    front = {"title": blocks.parse(entry.markdown)[0].text, "date": str(entry.day)}
    parts = [
        "\n".join(["---", *(f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in front.items()), "---"]),
        f"*{escaped(entry.byline)}*",
        entry.markdown.partition("\n")[2].strip(),
        *(f"[^{s.id}]: [{escaped(s.title)}]({s.url}), {escaped(s.publisher)}" for s in entry.sources),
    ]
    return ArticleFile(text="\n\n".join(parts) + "\n")

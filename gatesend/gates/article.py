"""The gates on an article: it may link, count and quote only what it cites."""

import json
import re
import string
from collections.abc import Mapping

from gatesend.gates import blocks, checks, links
from gatesend.gates.blocks import Block
from gatesend.gates.checks import CitedBlock, Fault, Faults, Gates
from handoff.records.entry import Entry
from handoff.records.wire import ArticleFile, Dossier, SourceText, Verified, is_sourced
from text import markdown as dialect
from text.linking import clickable

MAX_CHARACTERS = 12_000
LONGEST_COPY = 50
"""Words in a row from a source's page."""
MARKDOWN_MARK = re.compile(f"[{re.escape(string.punctuation)}]")


class ArticleDraft:
    cites = "source"
    max_words = 500

    def __init__(self, dossier: Dossier) -> None:
        self.dossier, self.markdown = dossier, dossier.draft.markdown
        self.known: Mapping[str, SourceText] = {source.report.id: source for source in dossier.sources}
        parsed = blocks.parse(self.markdown)
        cited = dict.fromkeys(name for block in parsed for name in block.cited if name in self.known)
        self.reports = tuple(self.known[name].report for name in cited)
        self.blocks = [self._with_sources(block) for block in parsed]
        listed = (f"{report.publisher}\n{report.headline}\n{report.url}" for report in self.reports)
        self.printed = "\n\n".join([self.markdown, *listed])

    def _with_sources(self, block: Block) -> CitedBlock:
        """A heading rests on all that the article cites."""
        reports = [report for report in self.reports if block.is_heading or report.id in block.cited]
        parts = []
        for report in reports:
            parts += [report.publisher, report.headline, report.excerpt, f"{report.at:%A, %F}"]
            parts.append(self.known[report.id].text)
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


def link_targets(draft: ArticleDraft) -> Faults:
    urls = {form for each in draft.reports for form in (each.url, dialect.parser().normalizeLink(each.url))}
    # A publisher, or a product on the owner's allowlist, may have a name that looks like a domain.
    names = [*draft.dossier.hosts, *(f"{report.publisher} {report.host}" for report in draft.reports)]
    allowed = set(clickable(" ".join(names).lower()))
    for block in draft.blocks:
        typed = [link for link in clickable(block.text) if "/" in link or link.lower() not in allowed]
        yield from (checks.forbidden_link(link, block) for link in [*block.links, *typed] if link not in urls)


def archive_sources(draft: ArticleDraft) -> Faults:
    """A feed may name any address, and each cited source is linked under the article."""
    archive = links.Allowlist(draft.dossier.archive, pages=draft.dossier.pages)
    for report in draft.reports:
        if archive.archive and links.is_under(archive.archive, report.url) and report.url not in archive:
            yield Fault("a source is a page that the archive does not have", f"Drop [^{report.id}].")


def sourcing(draft: ArticleDraft) -> Faults:
    if draft.reports and not is_sourced(draft.reports):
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
    "links": [link_targets, archive_sources],
    "figures": [checks.numbers],
    "quotes": [checks.inline_quotes],
    "copying": [copying],
}


def check(dossier: Dossier) -> Verified:
    if objections := checks.too_long(dossier.draft, MAX_CHARACTERS):
        return Verified(objections=objections)
    draft = ArticleDraft(dossier)
    cited = tuple(report.id for report in draft.reports)
    return Verified(objections=checks.objections(draft, GATES), cited=cited)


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

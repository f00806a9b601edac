"""Sets each block of an issue's draft beside the facts that it rests on."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from gatesend.gates import links, quotes
from gatesend.gates.blocks import Block, blanked
from gatesend.gates.checks import CitedBlock, MarkdownDraft
from handoff.records.facts import Fact, Speaker, Thread
from handoff.records.writing import MAX_WORDS, Draft, Material
from text import labels, quoting
from text.linking import clickable
from text.markup import SHORT_HASH


class IssueBlock(CitedBlock):
    def __init__(self, block: Block, facts: Sequence[Fact], material: Material) -> None:
        self.facts = facts
        self.threads = [each for each in material.facts.threads if any(f.thread == each.id for f in facts)]
        self.names = _names(facts, self.threads, material)
        self.said = [quoting.plain(quoting.pieces(quote.text)) for fact in facts for quote in fact.quotes]
        refs = [f"#{fact.change.ref} #{fact.change.ref[:SHORT_HASH]}" for fact in facts if fact.change]
        # The owner's name may look like a date, a figure or a domain: May, k8s-sam, sam.dev.
        byline = f"by {material.publication.owner}"
        days = [material.facts.day, *(day for thread in self.threads for day in thread.days)]
        dates = [f"{day:%A} {day}" for day in days]
        super().__init__(block, " ¶ ".join([*dates, byline, *self.names, *self.said, *refs]), self.names)
        self.prose = blanked(self.unnamed, block.code)

        is_paragraph = block.kind == "paragraph"
        self.is_outcome = is_paragraph and block.text.lower().startswith("outcome:")
        self.is_verdict = is_paragraph and block.text.lower().startswith("verdict:")
        invites = block.text == labels.INVITATION and bool(material.publication.address)
        self.needs_citation = not (is_paragraph and (invites or block.text in labels.LEAD_INS))

    @cached_property
    def own_words(self) -> str:
        """What the writer itself asserts."""
        return "" if self.block.kind == "quote" else blanked(self.prose, self.inline_quotes)

    def is_verbatim(self, words: str) -> bool:
        return self.is_name(words) or bool(self.speakers(words))

    def is_name(self, words: str) -> bool:
        return any(words == name.rstrip(",.") or quotes.is_excerpt(words, name) for name in self.names)

    def speakers(self, words: str, whole_sentences: bool = False) -> list[Speaker]:
        """Who says these words in its facts, as typed or as an issue shows them."""
        spoken = [quote for fact in self.facts for quote in fact.quotes]
        return [
            quote.speaker
            for quote, shown in zip(spoken, self.said, strict=True)
            if any(quotes.is_excerpt(words, form, whole_sentences) for form in (shown, quote.text))
        ]


class IssueDraft(MarkdownDraft):
    cites = "fact"
    max_characters = 30_000
    max_words = MAX_WORDS

    def __init__(self, draft: Draft, material: Material) -> None:
        super().__init__(draft)
        self.material = material
        self.ids = self._facts = {fact.id: fact for fact in material.facts.facts}

    @cached_property
    def passages(self) -> list[IssueBlock]:
        """A heading rests on the facts of its section, and the headline on all. Wrong turns do not count."""
        passages = []
        section: list[Fact] = []
        everything: list[Fact] = []
        for block in reversed(self.blocks):
            cited = [self._facts[name] for name in block.cited if name in self._facts]
            current = [fact for fact in cited if not fact.superseded]
            section, everything = current + section, current + everything
            if block.is_heading:
                cited, section = everything if block.kind == "headline" else section, []
            passages.append(IssueBlock(block, list(dict.fromkeys(cited)), self.material))
        return passages[::-1]

    @cached_property
    def told(self) -> list[str]:
        """The threads that have an outcome line, or are cited and have no end state to give."""
        told = (
            each
            for passage in self.passages
            for each in passage.threads
            if passage.is_outcome or not each.state
        )
        return list(dict.fromkeys(thread.id for thread in told))

    def refused_links(self) -> Iterator[tuple[Block, str]]:
        material = self.material
        allowlist = links.Allowlist(
            material.publication.url, material.hosts, material.repositories, pages=frozenset(material.pages)
        )
        for passage in self.passages:
            found = list(passage.block.links)
            if passage.block.kind != "quote":
                # A name from the facts, such as main.py, may look like a domain.
                typed = clickable(blanked(passage.unnamed, passage.inline_quotes))
                found += [link for link in typed if "://" in link or link not in passage.source]
            yield from ((passage.block, link) for link in allowlist.refused(found))


def _names(facts: Sequence[Fact], threads: Sequence[Thread], material: Material) -> list[str]:
    """The titles, project names and descriptions that come with these facts, whole and as shortened."""
    projects = {fact.project for fact in facts} | {thread.project for thread in threads}
    titles = [*(thread.title for thread in threads), *(fact.change.title for fact in facts if fact.change)]
    titles += (fact.quotes[0].text for fact in facts if fact.kind == "committed")
    about = [project.description for project in material.facts.projects if project.name in projects]
    forms = [*map(quoting.pieces, [*projects, *titles, *about]), *map(quoting.title, titles)]
    forms += [*map(quoting.headline, titles), *map(quoting.description, about)]
    return sorted({quoting.plain(form).strip() for form in forms} - {""})

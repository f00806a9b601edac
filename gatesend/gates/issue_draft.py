"""Sets each block of an issue's draft beside the facts that it rests on."""

from collections.abc import Mapping, Sequence

from gatesend.gates import blocks, quotes
from gatesend.gates.checks import CitedBlock
from handoff.records.facts import Fact, Speaker, Thread
from handoff.records.writing import MAX_WORDS, Draft, Material
from text import labels, quoting
from text.markup import SHORT_HASH


class IssueBlock(CitedBlock):
    def __init__(self, block: blocks.Block, facts: Sequence[Fact], material: Material) -> None:
        self.facts = facts
        self.threads = [each for each in material.facts.threads if any(f.thread == each.id for f in facts)]
        self.names = _names(facts, self.threads, material)
        self.said = [quoting.plain(quoting.pieces(quote.text)) for fact in facts for quote in fact.quotes]
        refs = [f"#{fact.change.ref} #{fact.change.ref[:SHORT_HASH]}" for fact in facts if fact.change]
        # The owner's name may look like a date, a figure or a domain: May, k8s-sam, sam.dev.
        byline = f"by {material.publication.owner}"
        days = [material.facts.day, *(day for thread in self.threads for day in thread.days)]
        dates = [f"{day:%A} {day}" for day in days]
        source = " ¶ ".join([*dates, byline, *self.names, *self.said, *refs])
        super().__init__(block, source, self.names, skipped=block.code)
        self.own_words = "" if block.kind == "quote" else blocks.blanked(self.prose, self.inline_quotes)
        """What the writer itself asserts."""

        is_paragraph = block.kind == "paragraph"
        self.is_outcome = is_paragraph and block.text.lower().startswith("outcome:")
        self.is_verdict = is_paragraph and block.text.lower().startswith("verdict:")
        invites = block.text == labels.INVITATION and bool(material.publication.address)
        self.needs_citation = not (is_paragraph and (invites or block.text in labels.LEAD_INS))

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


class IssueDraft:
    cites = "fact"
    max_words = MAX_WORDS

    def __init__(self, draft: Draft, material: Material) -> None:
        self.material = material
        self.markdown = self.printed = draft.markdown
        self.known: Mapping[str, Fact] = {fact.id: fact for fact in material.facts.facts}
        self.blocks: list[IssueBlock] = []
        # A heading rests on the facts of its section, and the headline on all. Wrong turns do not count.
        section: list[Fact] = []
        everything: list[Fact] = []
        for block in reversed(blocks.parse(draft.markdown)):
            cited = [self.known[name] for name in block.cited if name in self.known]
            current = [fact for fact in cited if not fact.superseded]
            section, everything = current + section, current + everything
            if block.is_heading:
                cited, section = everything if block.kind == "headline" else section, []
            self.blocks.insert(0, IssueBlock(block, list(dict.fromkeys(cited)), material))
        told = (t.id for block in self.blocks for t in block.threads if block.is_outcome or not t.state)
        self.told = tuple(dict.fromkeys(told))
        """The threads that have an outcome line, or are cited and have no end state to give."""


def _names(facts: Sequence[Fact], threads: Sequence[Thread], material: Material) -> list[str]:
    """The titles, project names and descriptions that come with these facts, whole and as shortened."""
    projects = {fact.project for fact in facts} | {thread.project for thread in threads}
    titles = [*(thread.title for thread in threads), *(fact.change.title for fact in facts if fact.change)]
    titles += (fact.quotes[0].text for fact in facts if fact.kind == "committed")
    about = [project.description for project in material.facts.projects if project.name in projects]
    forms = [*map(quoting.pieces, [*projects, *titles, *about]), *map(quoting.title, titles)]
    forms += [*map(quoting.headline, titles), *map(quoting.description, about)]
    return sorted({quoting.plain(form).strip() for form in forms} - {""})

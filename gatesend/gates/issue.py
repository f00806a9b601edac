"""The gates on an issue: it may say only what the facts that it cites say."""

from gatesend.gates import blocks, checks, issue_claims, links, quotes
from gatesend.gates.checks import Fault, Faults, Gates
from gatesend.gates.issue_draft import IssueDraft
from handoff.records.writing import Checked, Submission
from text import draft_sentences, labels
from text.linking import clickable

MAX_CHARACTERS = 30_000
MAX_STORIES = 6
SPEAKERS = ("Owner", "Machine")


def story_count(draft: IssueDraft) -> Faults:
    is_log = any(block.facts and block.text in labels.LISTS for block in draft.blocks)
    if not (draft.told or is_log) or sum(block.is_outcome for block in draft.blocks) > MAX_STORIES:
        yield Fault(f"not 1 to {MAX_STORIES} stories", "Give each story its outcome line, and list the rest.")


def block_quotes(draft: IssueDraft) -> Faults:
    for block in draft.blocks:
        text = block.text.strip()
        if block.kind != "quote":
            continue
        speakers = block.speakers(text, True) or block.speakers(text.strip('"“”'), True)
        if block.speaker not in SPEAKERS:
            yield Fault("a quote names no speaker", "Open it with **Owner:** or **Machine:**.", block)
        elif not speakers:
            cure = "Copy whole sentences, unbroken, from one quote of the fact that it cites."
            yield Fault("a quote is not verbatim", cure, block)
        elif block.speaker.lower() not in speakers:
            yield Fault("a quote has the wrong speaker", f"The {speakers[0]} said it.", block)


def inline_speakers(draft: IssueDraft) -> Faults:
    for block in draft.blocks:
        if block.kind != "quote" and quotes.has_unpaired_mark(block.prose):
            yield Fault("a quotation mark has no partner", "Close the quote, or drop the mark.", block)
        for span in block.inline_quotes:
            words = quotes.words_at(block.text, span)
            speakers = [] if block.is_name(words) else block.speakers(words)
            credited = quotes.credited(block.own_words, span, draft.material.publication.owner)
            if speakers and credited and credited not in speakers:
                yield Fault("a quote has the wrong speaker", f'The {speakers[0]} said "{words}".', block)


def code(draft: IssueDraft) -> Faults:
    for block in draft.blocks:
        for start, end in block.code:
            if block.kind != "quote" and (name := block.text[start:end]) not in block.source:
                yield Fault("code that no cited fact names", f"Drop `{name}`, or cite its fact.", block)


def late_stories(draft: IssueDraft) -> Faults:
    for thread in draft.material.facts.threads:
        own = [block for block in draft.blocks if thread in block.threads]
        prose = " ".join(" ".join(block.text.split()) for block in own if block.kind != "quote")
        if own and not all(labels.day_name(day) in prose for day in thread.days):
            cure = f'Say "{labels.days(thread)}" in a paragraph that cites it.'
            yield Fault("a story of an earlier day is not dated", cure, own[-1])


def link_targets(draft: IssueDraft) -> Faults:
    given = draft.material
    allowed = links.Allowlist(given.publication.url, given.hosts, given.repositories, pages=given.pages)
    for block in draft.blocks:
        typed = [] if block.kind == "quote" else clickable(blocks.blanked(block.unnamed, block.inline_quotes))
        # A name from the facts, such as main.py, may look like a domain.
        found = [*block.links, *(link for link in typed if "://" in link or link not in block.source)]
        yield from (checks.forbidden_link(link, block) for link in found if link not in allowed)


GATES: Gates[IssueDraft] = {
    "redaction": [checks.redaction],
    "markup": [checks.markup],
    "shape": [checks.shape, story_count],
    "citations": [checks.citations],
    "quotes": [block_quotes, checks.inline_quotes, inline_speakers],
    "code": [code],
    "figures": [checks.numbers, late_stories],
    "verdicts": [issue_claims.verdicts],
    "end states": [issue_claims.end_states],
    "wrong turns": [issue_claims.wrong_turns],
    "links": [link_targets],
}


def check(submission: Submission) -> Checked:
    if objections := checks.too_long(submission.draft, MAX_CHARACTERS):
        return Checked(objections=objections)
    draft = IssueDraft(submission.draft, submission.material)
    return Checked(
        objections=checks.objections(draft, GATES),
        cited=tuple(dict.fromkeys(fact.id for block in draft.blocks for fact in block.facts)),
        ruled=tuple(fact.id for block in draft.blocks if block.is_verdict for fact in block.facts),
        told=draft.told,
        sentences=tuple(each.text for each in draft_sentences.of(draft.markdown)),
    )

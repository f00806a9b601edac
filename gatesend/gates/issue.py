"""The gates on an issue: it may say only what the facts that it cites say."""

from gatesend.gates import checks, issue_claims, quotes
from gatesend.gates.checks import Fault, Faults, Gates
from gatesend.gates.issue_draft import IssueDraft
from handoff.records.writing import Checked, Submission
from text import draft_sentences, labels

MAX_STORIES = 6
SPEAKERS = ("Owner", "Machine")


def story_count(draft: IssueDraft) -> Faults:
    is_log = any(passage.facts and passage.block.text in labels.LISTS for passage in draft.passages)
    if not (draft.told or is_log) or sum(passage.is_outcome for passage in draft.passages) > MAX_STORIES:
        yield Fault(f"not 1 to {MAX_STORIES} stories", "Give each story its outcome line, and list the rest.")


def block_quotes(draft: IssueDraft) -> Faults:
    for passage in draft.passages:
        block, text = passage.block, passage.block.text.strip()
        if block.kind != "quote":
            continue
        speakers = passage.speakers(text, True) or passage.speakers(text.strip('"“”'), True)
        if block.speaker not in SPEAKERS:
            yield Fault("a quote names no speaker", "Open it with **Owner:** or **Machine:**.", block)
        elif not speakers:
            cure = "Copy whole sentences, unbroken, from one quote of the fact that it cites."
            yield Fault("a quote is not verbatim", cure, block)
        elif block.speaker.lower() not in speakers:
            yield Fault("a quote has the wrong speaker", f"The {speakers[0]} said it.", block)


def inline_speakers(draft: IssueDraft) -> Faults:
    for passage in draft.passages:
        block = passage.block
        if block.kind == "quote":
            continue
        if quotes.has_stray_mark(passage.prose):
            yield Fault("a quotation mark has no partner", "Close the quote, or drop the mark.", block)
        for span in passage.inline_quotes:
            words = quotes.words_at(block.text, span)
            speakers = [] if passage.is_name(words) else passage.speakers(words)
            credited = quotes.credited(passage.own_words, span, draft.material.publication.owner)
            if speakers and credited and credited not in speakers:
                yield Fault("a quote has the wrong speaker", f'The {speakers[0]} said "{words}".', block)


def code(draft: IssueDraft) -> Faults:
    for passage in draft.passages:
        block = passage.block
        for start, end in block.code:
            if block.kind != "quote" and (name := block.text[start:end]) not in passage.source:
                yield Fault("code that no cited fact names", f"Drop `{name}`, or cite its fact.", block)


def late_stories(draft: IssueDraft) -> Faults:
    for thread in draft.material.facts.threads:
        own = [passage.block for passage in draft.passages if thread in passage.threads]
        prose = " ".join(" ".join(block.text.split()) for block in own if block.kind != "quote")
        if own and not all(labels.day_name(day) in prose for day in thread.days):
            cure = f'Say "{labels.days(thread)}" in a paragraph that cites it.'
            yield Fault("a story of an earlier day is not dated", cure, own[-1])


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
    "links": [checks.link_targets],
}


def check(submission: Submission) -> Checked:
    draft = IssueDraft(submission.draft, submission.material)
    if objections := checks.unreadable(draft):
        return Checked(objections=objections)
    cited = dict.fromkeys(fact.id for passage in draft.passages for fact in passage.facts)
    sentences = tuple(each.text for each in draft_sentences.of(submission.draft.markdown))
    return Checked(
        objections=checks.objections(draft, GATES),
        cited=tuple(cited),
        ruled=tuple(fact.id for passage in draft.passages if passage.is_verdict for fact in passage.facts),
        told=tuple(draft.told),
        sentences=sentences,
    )

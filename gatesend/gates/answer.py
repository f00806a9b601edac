"""The gates on an answer. They distrust the composer, and trust the room and the owner."""

import re
from collections.abc import Iterator
from contextlib import closing

from gatesend.gates import checks, quotes
from gatesend.gates.answer_body import DISCLOSURE, AnswerDraft
from gatesend.gates.checks import Fault, Faults, Gates
from handoff.authority import place
from handoff.records.answers import MARK, AnswerSubmission, Judged, OwnWords
from reading_room.search.reader import RoomReader
from redact import letters
from text import sentences, visible
from text.linking import clickable

MAX_OWN_CHARACTERS = 3000
MAX_BODY_CHARACTERS = 8000
MAX_WORD = 40
"""A longer run of letters and digits is an encoding, unless the room has it."""
ECHO_RUN = 30
MAX_ECHO = 60
"""How many of the sender's letters an answer may repeat in runs of `ECHO_RUN` or more: some twelve words."""
QUOTATION_WORDS = 4
"""Fewer words in quotation marks are a name or a term."""

ENCODED = re.compile(rf"[A-Za-z0-9+=%]{{{MAX_WORD + 1},}}")


def shape(draft: AnswerDraft) -> Faults:
    answer = draft.answer
    if answer.kind == "nothing_asked":
        yield Fault("nothing was asked")
    elif not answer.is_reply:
        yield Fault("the message is a suspected injection")
    if answer.kind != "answer" and answer.points:
        yield Fault("only an answer has paragraphs")
    if any(not (paragraph.text or paragraph.quote) for paragraph in draft.paragraphs):
        yield Fault("a paragraph is empty")
    if visible.INVISIBLE.search(draft.body):
        yield Fault("it has a control or invisible character")
    if any(run not in draft.cited_text for run in ENCODED.findall(draft.own_words)):
        yield Fault("it has encoded text")


def length(draft: AnswerDraft) -> Faults:
    if len(draft.own_words) > MAX_OWN_CHARACTERS:
        yield Fault(f"the writer's own words are over {MAX_OWN_CHARACTERS:,} characters")
    yield from body_length(draft.body)


def body_length(body: str) -> Faults:
    if len(body) > MAX_BODY_CHARACTERS:
        yield Fault(f"the body is over {MAX_BODY_CHARACTERS:,} characters")


def citations(draft: AnswerDraft) -> Faults:
    if draft.answer.kind == "answer" and not draft.passages:
        yield Fault("it cites nothing that is published")
    for number, paragraph in enumerate(draft.paragraphs, 1):
        if MARK.search(paragraph.text):
            yield Fault(f"paragraph {number} has a source's number that the writer made up")
        if not paragraph.is_resolved:
            yield Fault(f"paragraph {number} cites a passage that is not, or is no longer, in the room")
    if any(map(draft.is_invented, clickable(draft.body))):
        yield Fault("it links to a page, file or line that it does not cite")


def allowed_links(draft: AnswerDraft) -> Faults:
    # `citations` reports those that lead into the archive or a repository.
    if not all(link in draft.allowlist or draft.is_invented(link) for link in clickable(draft.body)):
        yield Fault("a link, domain or address is not on the allowlist")


def verbatim(draft: AnswerDraft) -> Faults:
    cited = _letters(draft.cited_text)
    for number, paragraph in enumerate(draft.paragraphs, 1):
        quotations = [paragraph.text[start:end] for start, end in quotes.in_marks(paragraph.text)]
        if paragraph.quote and paragraph.is_resolved and not paragraph.span:
            yield Fault(f"the quote of paragraph {number} is not in the passage that it cites")
        if letters.fold(paragraph.text).startswith(">"):
            yield Fault(f"paragraph {number} passes the writer's words off as a quote")
        if any(len(said.split()) >= QUOTATION_WORDS and _letters(said) not in cited for said in quotations):
            yield Fault(f"words in quotation marks in paragraph {number} are in no cited passage")


def echo(draft: AnswerDraft) -> Faults:
    """Otherwise anyone could have words of their choice mailed under the owner's name."""
    sent = _letters(" ".join([draft.question.text, *(turn.question for turn in draft.question.earlier)]))
    own, cited = _letters(draft.own_words), _letters(draft.cited_text)
    shared = set(_runs(own)).intersection(_runs(sent)).difference(_runs(cited))
    echoed = {start + at for start, run in enumerate(_runs(own)) if run in shared for at in range(ECHO_RUN)}
    if len(echoed) > MAX_ECHO:
        yield Fault("it repeats the sender's text")


def disclosure(draft: AnswerDraft) -> Faults:
    if DISCLOSURE not in draft.body.split("\n"):
        yield Fault("the line that says bots wrote it is missing")


def redaction(draft: AnswerDraft) -> Faults:
    """The writer's words are also read run together, since a secret can be split between paragraphs."""
    texts = [paragraph.text for paragraph in draft.paragraphs]
    return checks.private_text("\n\n".join([draft.body, " ".join(texts), "".join(texts)]))


GATES: Gates[AnswerDraft] = {
    "shape": [shape],
    "length": [length],
    "citations": [citations],
    "links": [allowed_links],
    "quotes": [verbatim],
    "echo": [echo],
    "disclosure": [disclosure],
    "redaction": [redaction],
}


def judge(submission: AnswerSubmission) -> Judged:
    """The gate jail's job. The room is opened each time, because it may have been replaced."""
    with closing(RoomReader(place("room"))) as room:
        return verdict(AnswerDraft(submission, room))


def verdict(draft: AnswerDraft) -> Judged:
    if objections := checks.objections(draft, GATES):
        return Judged(findings=tuple(each.finding for each in objections))
    said = (sentence for each in draft.paragraphs for sentence in (*sentences.split(each.text), each.quote))
    return Judged(
        body=draft.body,
        sources=tuple(draft.sources),
        sentences=tuple(filter(None, said)),
        passages=tuple(each.labelled for each in dict.fromkeys(draft.passages)),
    )


def judge_own_words(given: OwnWords) -> Judged:
    """An answer that the owner wrote needs no source, and may link anywhere."""
    owner = "the publisher" if given.owner == "Owner" else given.owner  # The default is no name.
    label = f"These are {owner}'s own words. No bot wrote or changed them."
    body = f"{visible.cleaned(given.text).strip()}\n\n{label}\n"
    objections = checks.objections(body, {"length": [body_length], "redaction": [checks.private_text]})
    return Judged(findings=tuple(each.finding for each in objections)) if objections else Judged(body=body)


def _runs(text: str) -> Iterator[str]:
    return (text[start : start + ECHO_RUN] for start in range(len(text) - ECHO_RUN + 1))


def _letters(text: str) -> str:
    """Without the spacing, punctuation, case, accents and look-alikes by which a copy could be disguised."""
    return "".join(filter(str.isalnum, letters.fold(text).casefold()))

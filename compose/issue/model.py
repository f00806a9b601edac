"""The model writer: a contract, the owner's voice notes and the facts go in, and markdown comes out."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from compose.issue.stories import Story, stories
from handoff import asking
from handoff.records.facts import Fact, GapKind, Quote
from handoff.records.model import Message
from handoff.records.writing import Assignment, Draft
from text import draft_sentences, labels, markup, quoting

IN_DEPTH = 4
"""Threads. The writer gets only the gist of the rest."""
UNPROVED = re.compile(r"Outcome: (?:finished|answered)\.")
"""These get no label: the writer says what was done and what was checked."""
AGAIN = (
    "Send the whole issue again. Mend these so that it still reads well, and leave the rest word for word."
)
ADVICE = {
    "contradicted": "The dialogue says otherwise. Say what the facts say, or drop it.",
    "unsupported": "The dialogue does not give this. Say only what the facts say, or drop it.",
    "overtaken": "Later words withdraw or go beyond this. Say what became of it, or drop it.",
    "misplaced": "This gives a false order, or seems to answer what it did not. Follow the facts' order.",
    "speaker": "These words, or this idea or choice, came from someone else. Credit the right one or nobody.",
    "incomplete": "By what it skips, this leaves a false impression. Add the missing step, or drop it.",
    "private": "This is private. Leave it out, with all that leads to it.",
    "unsure": "The checker could not confirm this. Drop it, or say less.",
}
EDITS = {
    "unclear": "A stranger cannot follow this, or see why it matters. Explain it, or cut it.",
    "routine": "This repeats something or teaches nothing. Cut it.",
    "add": "The story needs more here.",
}
GAPS: dict[GapKind, str] = {
    "pasted": "the owner pasted something, such as an error or a review. The machine may go on to repeat it",
    "program": "a slash command or an approved plan set the machine to work",
    "interrupt": "the owner interrupted. The machine may already have done what it last announced",
    "withheld": "talk is withheld here. It may have changed anything, or been where the next idea came from",
}
ROLES = {"goal": "the goal", "dispute": "in a dispute", "open_question": "left open"}


def write(assignment: Assignment) -> Draft:
    reply = asking.ask(messages(assignment))
    markdown = asking.unfenced(reply.text)
    if assignment.material.publication.address and labels.INVITATION not in markdown:
        markdown += f"\n\n{labels.INVITATION}"
    return Draft(markdown=f"{markdown}\n", cut_off=reply.cut_off)


def messages(assignment: Assignment) -> list[Message]:
    contract = Path(__file__).with_name("contract.md").read_text("utf-8")
    if assignment.voice:
        contract += f"\n# The owner's notes on voice\n\nFollow them within the rules.\n\n{assignment.voice}\n"
    conversation = [
        Message(role="system", content=contract),
        Message(role="user", content="\n\n".join(_briefing(assignment))),
    ]
    if assignment.failed:
        draft = assignment.failed.markdown
        faults = [objection.advice for objection in assignment.objections]
        sentences = dict(enumerate(draft_sentences.of(draft), 1))
        faults += (
            f"{sentences[doubt.sentence].text}\n  {ADVICE[doubt.reason]}"
            for doubt in assignment.doubts
            if doubt.sentence in sentences
        )
        for edit, fact in assignment.edits:
            if edit.sentence in sentences:
                more = [markup.quotation(fact, quote, None) for quote in fact.quotes] if fact else []
                faults.append("\n  ".join([sentences[edit.sentence].text, EDITS[edit.reason], *more]))
        listed = "".join(f"- {fault}\n" for fault in faults)
        complaint = f"That draft was sent back:\n\n{listed}\n{AGAIN}"
        conversation += asking.sent_back(draft.replace(labels.INVITATION, ""), complaint)
    return conversation


def _briefing(assignment: Assignment) -> Iterator[str]:
    """The facts, already set as the issue must set them, so that to quote is to copy."""
    material = assignment.material
    day, name = material.facts.day, labels.owner_name(material.publication)
    yield f"The facts of {day:%A} {day.day} {day:%B %Y}. In your own sentences, call the owner: {name}"
    for earlier in assignment.recent:
        yield f"EARLIER ISSUE, {earlier.day}: {earlier.headline}\n{earlier.summary}"
    every, zone = stories(material), ZoneInfo(material.facts.timezone)
    for story in sorted(every, key=lambda story: story.middle):
        yield from _thread(story, story is every[0], story in every[:IN_DEPTH], zone)
    yield "Write the issue."


def _thread(story: Story, leads: bool, in_depth: bool, zone: ZoneInfo) -> Iterator[str]:
    heading = "THE LEAD THREAD" if leads else "THREAD" if in_depth else "SMALL THREAD, IN OUTLINE"
    facts = [f for f in story.facts if in_depth or f in (story.facts[0], story.outcome) or f.kind in ROLES]
    about = markup.inline(quoting.description(story.project.description)) or "no description was given"
    carried = "\nIt carries on from an earlier issue, which gave its first goal." * story.thread.continued
    yield f"=== {heading}\nProject: {story.name} ({about}){carried}"
    if days := labels.days(story.thread):
        yield f'It came too late for an earlier issue. Say when it took place, in these words: "{days}".'
    events = [(gap.at, f"({GAPS[gap.kind]})") for gap in story.thread.gaps if in_depth]
    in_order = sorted([*_events(story, facts, zone), *events], key=lambda event: event[0])
    yield from (text for text, _ in groupby(text for _, text in in_order))
    for fact in story.of_kind("dispute"):
        checked = ", after a check" if fact.basis and fact.basis.kind == "checked" else ""
        yield f"Verdict line{checked}: **{labels.verdict(fact, story.owner)[0]}** {markup.cite(fact)}"
    line = story.outcome_line or "none, since nothing shows how it ended"
    yield f"Outcome line: {UNPROVED.sub('Outcome:', line)}"


def _events(story: Story, facts: Sequence[Fact], zone: ZoneInfo) -> Iterator[tuple[datetime, str]]:
    """Words that are in several facts stand once, under the fact that says most about them."""
    ranked = sorted(facts, key=lambda fact: (not fact.superseded, fact.kind != "dispute"))
    home: dict[Quote, Fact] = {quote: fact for fact in reversed(ranked) for quote in fact.quotes}
    for quote in dict.fromkeys(quote for fact in facts if fact.kind != "committed" for quote in fact.quotes):
        notes = [f"{quote.at.astimezone(zone):%H:%M}"] * (quote.speaker == "owner")
        notes += filter(None, [_role(home[quote], story)])
        quotation = markup.quotation(home[quote], quote, story.repository)
        yield quote.at, f"({', '.join(notes)})\n" * bool(notes) + quotation
    for fact in facts:
        if fact.kind == "committed":
            subject = markup.inline(quoting.pieces(fact.quotes[0].text))
            yield fact.quotes[0].at, f"commit, perhaps not pushed: {subject} {markup.cite(fact)}"
        elif change := fact.change:
            link = markup.change_link(change, story.repository) or change.kind.replace("_", " ")
            yield change.at, f"{link}: {markup.inline(quoting.pieces(change.title))} {markup.cite(fact)}"


def _role(fact: Fact, story: Story) -> str | None:
    if fact.superseded:
        return "SUPERSEDED"
    if fact.answered:
        return "in a dispute with no verdict"
    return "the outcome" if fact is story.outcome else ROLES.get(fact.kind)

"""From gated facts to a checked entry: write, gate, have a model check the meaning, and send back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from handoff import record
from handoff.errors import Refused
from handoff.records.dialogue import DayDialogue
from handoff.records.entry import Entry, Listing
from handoff.records.facts import Fact, Facts
from handoff.records.repositories import Repository
from handoff.records.writing import (
    CHECK_DRAFT,
    CHECK_MEANING,
    WRITE_ISSUE,
    Assignment,
    Checked,
    CheckRequest,
    Doubts,
    Draft,
    Material,
    Submission,
)
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.core.hops import Hop
from nightdesk.steps import gate, model, pages
from nightdesk.steps.revising import revisions

REWRITES = 3
CHECK_TRIES = 2
FINDINGS_SHOWN = 5
FURTHER_RECEIPTS = ("reason", "decision", "answer", "background", "open_question", "dispute")


@dataclass(frozen=True)
class Written:
    entry: Entry
    doubts: Doubts
    """What the checker still held against it when the rewrites ran out, or at any time called private."""
    doubted: tuple[str, ...] = ()
    """Each sentence of the entry that it still doubts, after the reason. Untrusted."""


def write_issue(
    desk: Desk,
    facts: Facts,
    repositories: Sequence[Repository],
    dialogue: DayDialogue | None = None,
    recent: Sequence[Listing] = (),
    hop: Hop | None = None,
) -> Written:
    """With `dialogue`, which only the checker gets, the model writes. Without, the issue is the built-in log.

    Raises Refused, with the findings, if no draft passes the gates. Closes `hop`.
    """
    writer, slug = desk.settings.writer, facts.day.isoformat()
    material = Material(
        facts=facts,
        publication=desk.settings.publication,
        repositories=tuple(repositories),
        hosts=desk.settings.links.allow,
        pages=pages.published(desk),
    )
    first = Assignment(material=material, use_model=bool(dialogue), voice=writer.voice, recent=tuple(recent))

    judged: list[tuple[Draft, Doubts]] = []

    def write(assignment: Assignment) -> Draft:
        return composer.ask(WRITE_ISSUE, assignment, model.calls(desk, "issue", 1) if dialogue else {})

    def judge(draft: Draft) -> tuple[Checked, Doubts]:
        checked = _gated(desk, Submission(material=material, draft=draft))
        if checked.objections or not dialogue:
            return checked, Doubts()
        request = CheckRequest(
            draft=draft,
            cited=checked.cited,
            facts=facts,
            dialogue=dialogue,
            owner=material.publication.owner,
            earlier=judged[-1][0] if judged else None,
            earlier_doubts=judged[-1][1].doubts if judged else (),
        )
        doubts = desk.run(CHECK_MEANING, request, calls=model.calls(desk, "issue", CHECK_TRIES))
        judged.append((draft, doubts))
        desk.audit("refused" if doubts.doubts else "passed", f"meaning of {slug}", describe(doubts))
        return checked, doubts

    def rewrite(draft: Draft, judgement: tuple[Checked, Doubts]) -> Draft | None:
        objections, doubts = judgement[0].objections, judgement[1].doubts
        if not (objections or doubts):
            return None
        return write(first.model_copy(update={"failed": draft, "objections": objections, "doubts": doubts}))

    with hop or desk.start(WRITE_ISSUE) as composer:
        # The built-in writer would only make the same draft again.
        tries = list(revisions(write(first), judge, rewrite, REWRITES if dialogue else 0))
    passed = [(draft, checked, doubts) for draft, (checked, doubts) in tries if not checked.objections]
    if not passed:
        raise Refused(f"no draft passed the check: {_summary(tries[-1][1][0])}")
    refused_draft(desk.home, slug).unlink(missing_ok=True)
    draft, checked, doubts = passed[-1]
    sentences = dict(enumerate(checked.sentences, 1))
    doubted = [f"{d.reason}: {sentences[d.sentence]}" for d in doubts.doubts if d.sentence in sentences]
    # The writer can drop a private sentence, but its fact may still be among the receipts.
    private = [each for *_, earlier in passed[:-1] for each in earlier.doubts if each.reason == "private"]
    doubts = doubts.model_copy(update={"doubts": doubts.doubts or tuple(private)})
    return Written(_entry(facts, draft, checked, writer.name if dialogue else None), doubts, tuple(doubted))


def describe(doubts: Doubts) -> str:
    reasons = [f"sentence {doubt.sentence}: {doubt.reason}" for doubt in doubts.doubts]
    return "; ".join(reasons) if doubts.answered else "it gave no usable reply"


def refused_draft(home: Home, slug: str) -> Path:
    """Where the last refused draft is kept. It is untrusted, and may hold a secret."""
    return home.root / "refused" / f"{slug}.md"


def _gated(desk: Desk, submission: Submission) -> Checked:
    markdown, slug = submission.draft.markdown, str(submission.material.facts.day)
    checked = gate.hop(desk, CHECK_DRAFT).ask(CHECK_DRAFT, submission)
    subject = f"draft {record.sha256(markdown)} of {slug}"
    if checked.objections:
        desk.audit("refused", subject, _summary(checked, len(checked.objections)))
        desk.say(f"The draft failed its check: {_summary(checked)}")
        desk.home.folder("refused")
        record.write_bytes(markdown.encode(), refused_draft(desk.home, slug))
    else:
        desk.audit("passed", subject)
    return checked


def _summary(checked: Checked, most: int = FINDINGS_SHOWN) -> str:
    findings = list(dict.fromkeys(str(objection.finding) for objection in checked.objections))
    return "; ".join(findings[:most]) + (f"; and {len(findings) - most} more" if len(findings) > most else "")


def _entry(facts: Facts, draft: Draft, checked: Checked, author: str | None) -> Entry:
    """Only the markdown is the writer's. All else comes from the gated facts."""
    further = FURTHER_RECEIPTS if author else ()
    receipts = tuple(
        fact if fact.id in checked.cited else _without_verdict(fact)
        for fact in facts.facts
        if fact.id in checked.cited or (fact.thread in checked.told and fact.kind in further)
    )
    appearing = {fact.project for fact in receipts}
    return Entry(
        slug=facts.day.isoformat(),
        day=facts.day,
        timezone=facts.timezone,
        markdown=draft.markdown,
        byline=f"Written by {author or 'Nightdesk’s built-in writer'}",
        projects=tuple(project for project in facts.projects if project.name in appearing),
        counts=facts.counts,
        receipts=receipts,
    )


def _without_verdict(fact: Fact) -> Fact:
    """The checker judged only the verdicts in the text, so no other is published."""
    unjudged = {"kind": "open_question", "answered": True, "who_was_right": None, "basis": None}
    return fact.model_copy(update=unjudged) if fact.kind == "dispute" else fact

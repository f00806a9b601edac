"""From gated facts to a checked entry: write, gate, have a model check the meaning, and send back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from handoff import record
from handoff.errors import Later, Misconfigured, Refused
from handoff.records.choice import VerifyRequest
from handoff.records.doubts import Doubts
from handoff.records.entry import Entry, Listing
from handoff.records.facts import Fact, Facts
from handoff.records.repositories import Repository
from handoff.records.writing import CHECK_DRAFT, WRITE_ISSUE, Assignment, Checked, Draft, Material, Submission
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.core.hops import Hop
from nightdesk.steps import gate, model, pages
from nightdesk.steps.checking import Checker

REWRITES = 3
FINDINGS_SHOWN = 5
FURTHER_RECEIPTS = ("reason", "decision", "answer", "background", "open_question", "dispute")


class Written(NamedTuple):
    entry: Entry
    doubts: Doubts
    """What the checker still held against it when the rewrites ran out, or at any time called private."""
    doubted: tuple[str, ...] = ()
    """Each sentence of the entry that it still doubts, after the reason. Untrusted."""


class CheckedDraft(NamedTuple):
    draft: Draft
    checked: Checked
    doubts: Doubts

    @property
    def is_sound(self) -> bool:
        return self.doubts.answered and not (self.checked.objections or self.doubts.doubts)

    @property
    def doubted(self) -> list[tuple[str, str]]:
        """Each reason, and its sentence."""
        texts = dict(enumerate(self.checked.sentences, 1))
        return [(each.reason, texts[each.sentence]) for each in self.doubts.doubts if each.sentence in texts]


def write_issue(
    desk: Desk,
    facts: Facts,
    repositories: Sequence[Repository],
    reading: VerifyRequest | None = None,
    recent: Sequence[Listing] = (),
    hop: Hop | None = None,
) -> Written:
    """With `reading`, which only the checker gets, the model writes. Without, the issue is the log.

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
    checker, tries = Checker(desk, reading) if reading else None, []
    task = Assignment(material=material, use_model=bool(reading), voice=writer.voice, recent=tuple(recent))
    with hop or desk.start(WRITE_ISSUE) as composer:
        try:
            while True:
                draft = composer.ask(WRITE_ISSUE, task, model.calls(desk, "issue", 1) if reading else {})
                tries.append(_judge(desk, task.material, draft, checker))
                # With no checker, the writer is the built-in one, which would only make the same draft again.
                if not checker or len(tries) > REWRITES:
                    break
                task = _mending(task, tries[-1], checker)
                if not (task.objections or task.doubts or task.edits):
                    break
        except (Later, Misconfigured):
            if not (tries and tries[-1].is_sound):  # Only its style was being mended.
                raise
    passed = [each for each in tries if not each.checked.objections]
    if not passed:
        raise Refused(f"no draft passed the check: {_summary(tries[-1].checked)}")
    refused_draft(desk.home, slug).unlink(missing_ok=True)
    best = _best(passed)
    # The writer can drop a private sentence, but its fact may still be among the receipts.
    private = [doubt for each in passed for doubt in each.doubts.doubts if doubt.reason == "private"]
    doubts = best.doubts.model_copy(update={"doubts": best.doubts.doubts or tuple(private)})
    entry = _entry(task.material.facts, best.draft, best.checked, writer.name if reading else None)
    return Written(entry, doubts, tuple(f"{reason}: {text}" for reason, text in best.doubted))


def _best(passed: Sequence[CheckedDraft]) -> CheckedDraft:
    """The last, unless a rewrite for style spoiled a sound one that had none of the doubted sentences."""
    faulted = {text for each in passed for _, text in each.doubted}
    sound = [each for each in passed if each.is_sound and not faulted & set(each.checked.sentences)]
    return passed[-1] if passed[-1].is_sound or not sound else sound[-1]


def refused_draft(home: Home, slug: str) -> Path:
    """Where the last refused draft is kept. It is untrusted, and may hold a secret."""
    return home.root / "refused" / f"{slug}.md"


def _judge(desk: Desk, material: Material, draft: Draft, checker: Checker | None) -> CheckedDraft:
    """The gates, and then the checker if they pass it."""
    slug = str(material.facts.day)
    checked = gate.hop(desk, CHECK_DRAFT).ask(CHECK_DRAFT, Submission(material=material, draft=draft))
    subject = f"draft {record.sha256(draft.markdown)} of {slug}"
    if checked.objections:
        desk.audit("refused", subject, _summary(checked, len(checked.objections)))
        desk.say(f"The draft failed its check: {_summary(checked)}")
        desk.home.folder("refused")
        record.write_bytes(draft.markdown.encode(), refused_draft(desk.home, slug))
        return CheckedDraft(draft, checked, Doubts())
    desk.audit("passed", subject)
    doubts = checker.judge(draft, checked, material.facts) if checker else Doubts()
    return CheckedDraft(draft, checked, doubts)


def _mending(task: Assignment, last: CheckedDraft, checker: Checker) -> Assignment:
    """The next try's task: what was wrong with the last, and the facts that it was found to lack."""
    facts, missing = task.material.facts, checker.missing(task.material.facts, last.doubts)
    edits = zip(last.doubts.edits, missing, strict=True)
    changes = {
        "material": task.material.model_copy(update={"facts": facts.plus(filter(None, missing))}),
        "failed": last.draft,
        "objections": last.checked.objections,
        "doubts": last.doubts.doubts,
        "edits": tuple((edit, fact) for edit, fact in edits if fact or edit.reason != "add"),
    }
    return task.model_copy(update=changes)


def _summary(checked: Checked, most: int = FINDINGS_SHOWN) -> str:
    findings = list(dict.fromkeys(str(objection.finding) for objection in checked.objections))
    return "; ".join(findings[:most]) + (f"; and {len(findings) - most} more" if len(findings) > most else "")


def _entry(facts: Facts, draft: Draft, checked: Checked, author: str | None) -> Entry:
    """Only the markdown is the writer's. All else comes from the gated facts."""
    further = FURTHER_RECEIPTS if author else ()
    receipts = tuple(
        fact if fact.id in checked.ruled else _without_verdict(fact)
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

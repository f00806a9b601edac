"""What waits for the owner. This is the only place where refused text is shown."""

from handoff.errors import Misconfigured
from handoff.records.facts import Fact
from handoff.records.publication import with_owner_name
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, issues
from nightdesk.ledger.answers import AnswerRow
from nightdesk.owner import issue_notices, issue_words
from nightdesk.runs.nightly import earlier
from nightdesk.steps import writing
from nightdesk.tools.status import needing_the_owner
from nightdesk.tools.terminal import show, show_quoted


def drafts(desk: Desk, target: int | str | None, all_facts: bool) -> None:
    if target is None:
        _everything(desk)
    elif isinstance(target, str):
        _issue(desk, target, all_facts)
    elif row := answers.find(desk.ledger, target):
        show_answer(row)
    else:
        raise Misconfigured(f"there is no draft {target}")


def _everything(desk: Desk) -> None:
    waiting_issues = needing_the_owner(desk)
    waiting_answers = answers.in_states(desk.ledger, *answers.OPEN)
    for issue in waiting_issues:
        show(f"{issue_words.describe(desk, issue)}\n  Read it: nightdesk drafts {issue.slug}\n")
    for row in waiting_answers:
        show_answer(row)
    if not waiting_issues and not waiting_answers:
        show("Nothing waits for you.")


def show_answer(row: AnswerRow) -> None:
    number = row.id
    show(answers.describe(row))
    if row.asked:
        show(f"To: {row.reader}")
        show_quoted(answers.asked(row).question.text, "They wrote")
        if not row.body and (words := answers.asked(row).own_words):
            show_quoted(words, "Your words")
    if row.body:
        show_quoted(row.body, "The answer")
    if row.state == "staged":
        show(f"Send it: nightdesk approve {number}    Or not: nightdesk reject {number} [--redo NOTE]")
    if row.state == "unanswered":
        show(f"Answer it: nightdesk answer {number} WORDS    Or not: nightdesk reject {number}")
    if row.state == "offered":
        show(f"Vet the reader: nightdesk approve {number}    Or not: nightdesk reject {number}")
    show()


def _issue(desk: Desk, slug: str, all_facts: bool) -> None:
    owner = desk.settings.publication.owner
    if not (issue := issues.find(desk.ledger, slug)):
        raise Misconfigured(f"there is no issue for {slug}")
    show(issue_notices.with_left_out(issue, issue_words.describe(desk, issue)) + "\n")
    if issue.sha256 and not all_facts:
        entry = issues.entry(desk.ledger, desk.home, slug)  # Not its .md copy, which may have been edited.
        show_quoted(with_owner_name(entry.markdown, owner), "The text")
        for note in issue_notices.article_notes(desk, slug) + issue_notices.doubted(issue):
            show_quoted(note.text, note.label)
        for fact in entry.receipts:
            _fact(desk, fact, "Receipt ")
    elif (refused := writing.refused_draft(desk.home, slug)).exists() and not all_facts:
        show_quoted(with_owner_name(refused.read_text(), owner), "The text")
    if (all_facts or issue.state == "refused") and (day := earlier.facts(desk, slug)):
        for thread in day.threads:
            if all_facts or thread.id in issue.detail:
                show_quoted(thread.title, f"{thread.id}, a thread")
            for fact in day.facts:
                if fact.thread == thread.id and (all_facts or fact.id in issue.detail):
                    _fact(desk, fact)


def _fact(desk: Desk, fact: Fact, prefix: str = "") -> None:
    lines = [
        f"{desk.settings.publication.speaker_name(quote.speaker)}: {quote.text}" for quote in fact.quotes
    ]
    lines += [fact.change.title] if fact.change else []
    show_quoted("\n".join(lines), f"{prefix}{fact.id}, {fact.kind}")

"""What waits for the owner. This is the only place where refused text is shown."""

import sqlite3
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from handoff.errors import Misconfigured
from nightdesk.cli.options import HomeOption, draft_or_slug, open_desk
from nightdesk.terminal import show

if TYPE_CHECKING:
    from nightdesk.desk import Desk


def drafts(
    what: Annotated[
        str | None, typer.Argument(metavar="[DRAFT|DAY]", help="Show this one whole, even if it was refused.")
    ] = None,
    facts: Annotated[bool, typer.Option("--facts", help="Show the day's facts, with their ids.")] = False,
    home: HomeOption = None,
) -> None:
    """Read the answers and issues that wait for you."""
    target = draft_or_slug(what) if what else None
    with open_desk(home, "owner") as desk:
        if target is None:
            _everything(desk)
        elif isinstance(target, str):
            _issue(desk, target, facts)
        else:
            from nightdesk.ledger import answers

            if not (row := answers.find(desk.ledger, target)):
                raise Misconfigured(f"there is no draft {target}")
            _answer(row)


def _everything(desk: "Desk") -> None:
    from nightdesk.ledger import answers, issues
    from nightdesk.nightly import waiting

    waiting_issues = [
        row for row in issues.in_states(desk.ledger, "written", "live") if waiting.why(desk, row)
    ]
    waiting_answers = answers.in_states(desk.ledger, *answers.OPEN)
    for row in waiting_issues:
        show(f"{waiting.describe(desk, row)}\n  Read it: nightdesk drafts {row['slug']}\n")
    for row in waiting_answers:
        _answer(row)
    if not waiting_issues and not waiting_answers:
        show("Nothing waits for you.")


def _answer(row: sqlite3.Row) -> None:
    from nightdesk.ledger import answers

    number = row["id"]
    show(f"Draft {number}: {row['state']}" + (f" ({row['reason']})" if row["reason"] else ""))
    if row["asked"]:
        show(f"To: {row['reader']}")
        _quoted("The question", answers.asked(row).question.text)
    if row["body"]:
        _quoted("The answer", row["body"])
    if row["state"] == "staged":
        show(f"Send it: nightdesk approve {number}    Or not: nightdesk reject {number} [--redo NOTE]")
    if row["state"] == "offered":
        show(
            f"Vet the reader and get a draft: nightdesk approve {number}    Or not: nightdesk reject {number}"
        )
    show()


def _issue(desk: "Desk", slug: str, all_facts: bool) -> None:
    from handoff import record
    from handoff.facts import Facts
    from nightdesk.ledger import issues
    from nightdesk.nightly import telling, waiting

    if not (row := issues.find(desk.ledger, slug)):
        raise Misconfigured(f"there is no issue for {slug}")
    show(waiting.describe(desk, row) + "\n")
    refused = row["state"] == "refused"
    folder = "refused" if refused and not issues.is_article(slug) else "issues"
    text = desk.home.root / folder / f"{slug}.md"
    if text.exists() and not all_facts:
        _quoted("The text", text.read_text())
    if issues.is_article(slug) and row["sha256"]:
        for note in telling.article_notes(desk, slug):
            _quoted(note.label, note.text)
    stored = desk.home.root / "facts" / f"{slug}.json"
    if stored.exists() and (all_facts or refused):
        day = record.read(Facts, stored)
        for thread in day.threads:
            if all_facts or thread.id in row["reason"]:
                _quoted(f"{thread.id}, a thread", thread.title)
            for fact in day.facts:
                if fact.thread == thread.id and (all_facts or fact.id in row["reason"]):
                    lines = [f"{quote.speaker}: {quote.text}" for quote in fact.quotes]
                    _quoted(
                        f"{fact.id}, {fact.kind}",
                        "\n".join(lines + ([fact.change.title] if fact.change else [])),
                    )


def _quoted(label: str, text: str) -> None:
    """The bar keeps someone else's text from passing for a line of ours."""
    show(f"{label}:\n" + textwrap.indent(text.strip(), "  | ", lambda _: True))

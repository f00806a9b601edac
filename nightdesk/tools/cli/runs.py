"""The commands that timers run."""

from datetime import date, timedelta
from typing import Annotated

import typer

from nightdesk.tools.cli.options import HomeOption, open_desk, option, slug
from nightdesk.tools.terminal import progress, show, show_quoted


def nightly(
    day: Annotated[
        str | None, option("YYYY-MM-DD", "This day alone, in place of the one that just ended.")
    ] = None,
    if_due: Annotated[
        bool,
        typer.Option("--if-due", help="For timers: after the night's run, only look for late transcripts."),
    ] = False,
    home: HomeOption = None,
) -> None:
    """Write up the day that just ended, publish it, then mail it."""
    from nightdesk.runs.nightly import days
    from nightdesk.steps import gate

    if day and day.endswith("-wire"):
        raise typer.BadParameter("an article is written by `nightdesk wire`")
    chosen = None if day is None else date.fromisoformat(slug(day))
    with open_desk(home, "nightly") as desk:
        if not if_due or days.is_due(desk):
            gate.warm_for_a_day(desk)  # It takes longest to load, so all else is imported meanwhile.
        from nightdesk.runs.nightly import run

        if if_due and not chosen:
            run.if_due(desk)
        else:
            run.nightly(desk, chosen)


def replies(home: HomeOption = None) -> None:
    """Fetch mail, draft answers, and carry out what you approved."""
    from nightdesk.runs.replies import run

    with open_desk(home, "replies") as desk:
        run.replies(desk)


def wire(
    why: Annotated[
        bool, typer.Option("--why", help="Run nothing. Show the week's skips, pitches and blocked drafts.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Read outside feeds, and draft at most one checked article a day for you to approve."""
    from nightdesk.ledger import now, wire
    from nightdesk.runs.wire import run

    with open_desk(home, "wire") as desk:
        if not desk.settings.wire.sources:
            show(f"The wire is off: {desk.home.settings} lists no [[wire.sources]]. See docs/wire.md.")
            return
        if not why:
            progress(run.run(desk))
            return
        since = now() - timedelta(days=7)
        for row in wire.notes_since(desk.ledger, since):
            show(f"{row['at'][:10]} {row['subject']}: {row['detail']}")
        for each in wire.answers_since(desk.ledger, since):
            show(f"\n{each.day} {each.beat}: {each.state}" + f" ({each.why})" * bool(each.why))
            draft = each.draft if each.state == "blocked" else None
            headline = each.pitch.story.reports[0].headline if each.pitch else ""
            for text in filter(None, (headline, each.remark, draft.markdown if draft else "")):
                show_quoted(text)
        show(f"\n{run.outcome(desk, run.today(desk))}")

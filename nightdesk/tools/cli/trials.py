"""The commands that show what readers would get, and publish and send nothing."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from handoff.errors import Misconfigured, Refused
from nightdesk.tools.cli.options import HomeOption, argument, open_desk, option, plain_day
from nightdesk.tools.terminal import show, warn
from text.visible import spelled_out

MAX_SHOWN = 5
NO_REPLY = {
    "not_in_record": "The published record does not say, so this would be left to you.",
    "nothing_asked": "Nothing seems to be asked, so a reader would get no reply.",
    "injection": "That reads as an order, not a question, so a reader would get no reply.",
}
Out = Annotated[Path, option("DIR", "Where the site and the mail go.")]


def demo(
    paths: Annotated[
        list[Path] | None,
        argument("[PATH]...", "Transcripts to preview. Default: a made-up day.", exists=True),
    ] = None,
    out: Out = Path("nightdesk-demo"),
    agent: Annotated[
        Literal["claude", "codex"] | None,
        typer.Option(
            help="Have your agent program write it. Its maker sees the dialogue.", case_sensitive=False
        ),
    ] = None,
) -> None:
    """Run the whole job with no account or settings. Without --agent, nothing leaves the machine."""
    from nightdesk.tools.demo import run

    run.demo(paths or [], out.absolute(), agent)


def preview(
    day: Annotated[
        date | None, argument("[DAY]", "As YYYY-MM-DD. Default: today so far.", parser=plain_day)
    ] = None,
    out: Out = Path("nightdesk-preview"),
    home: HomeOption = None,
) -> None:
    """See a day's page and email as readers would, and publish nothing."""
    from nightdesk.tools import preview

    with open_desk(home) as desk:
        preview.preview(desk, day, out.absolute())


def ask(
    question: Annotated[list[str], argument("QUESTION", "What a reader might write.")],
    issue: Annotated[str | None, option("DATE", "Ask as if replying to this published issue.")] = None,
    home: HomeOption = None,
) -> None:
    """Try the reading room: print the answer that a reader would get. Sends nothing."""
    from handoff.records.answers import Question
    from nightdesk.ledger import issues
    from nightdesk.steps import answering, room, search_models

    with open_desk(home, "ask") as desk:
        if issue is not None and issue not in issues.published(desk.ledger):
            raise Misconfigured(f"{issue} is not a published issue. `nightdesk status` lists the latest.")
        asked = Question(text=spelled_out(" ".join(question)), slug=issue)
        assembled = room.assemble(desk)
        for left_out in assembled.left_out[:MAX_SHOWN]:
            warn(f"Left out of the room{', in part' * left_out.in_part}: {left_out.finding.with_name()}")
        if len(assembled.left_out) > MAX_SHOWN:
            warn(f"Left out of the room: {len(assembled.left_out) - MAX_SHOWN} more, listed in room.json")
        if not assembled.issues and not assembled.files:
            warn("The room is empty: no issue is published, and no listed repository is public.")
        elif not search_models.mounts(desk.home):
            warn(
                "This search goes by words alone. `nightdesk doctor` fetches the models that find by meaning."
            )
        elif assembled.unembedded:
            warn("Part of the room is still found by words alone. `nightdesk doctor` finishes it now.")

        answer = answering.compose(desk, assembled, asked)
        if answer.kind != "answer":
            show("\n".join([NO_REPLY[answer.kind], *(f"Looked for: {each}" for each in answer.looked_for)]))
            return
        judged = answering.judge(desk, assembled, asked, answer)
        if judged.findings:
            raise Refused("\n  ".join(["the answer was refused:", *map(str, judged.findings)]))
        show(judged.body.rstrip())
        for doubt in answering.doubts(desk, asked, judged):
            warn(f"The checker doubts this ({doubt.reason}): {doubt.text or 'the whole answer'}")

"""One pass of the reply lane. With nothing to do it starts the fetch jail and no other."""

from collections.abc import Callable
from typing import NamedTuple

from handoff.errors import Broken, Later, Misconfigured, Stop
from handoff.record import sha256
from nightdesk.core.desk import Desk
from nightdesk.core.stops import Retry, Stops
from nightdesk.owner import answer_notices, notices, remote
from nightdesk.runs import restore
from nightdesk.runs.nightly import run as nightly
from nightdesk.runs.nightly import withdrawing
from nightdesk.runs.replies import drafting, intake, retention, sending, subscriptions
from nightdesk.runs.wire.pull_requests import close_killed
from nightdesk.steps import room

QUESTIONS_A_PASS = 100


class ReplyStep(NamedTuple):
    name: str
    work: Callable[[Desk, Stops], object]
    alarm: str = ""
    """For work that costs at each try, and that the owner believes to be under way: the notice's title."""


STEPS = (
    ReplyStep("taps", lambda desk, _: remote.obey_taps(desk)),
    ReplyStep("mailbox", lambda desk, _: intake.take_in(desk, QUESTIONS_A_PASS)),
    ReplyStep(
        "withdrawals", lambda desk, _: withdrawing.withdraw(desk), "A killed issue may still be online"
    ),
    ReplyStep("closing", lambda desk, _: close_killed(desk), "A killed article may still be open"),
    ReplyStep("drafts", drafting.draft_waiting, "Questions wait for their drafts"),
    ReplyStep("answers", sending.send_approved),
    ReplyStep("confirmations", lambda desk, _: subscriptions.send_confirmations(desk)),
    ReplyStep("vectors", lambda desk, _: room.embed_more(desk), "Part of the room is found by words alone"),
)


def replies(desk: Desk) -> None:
    stops = Stops()
    with desk.home.lock("replies"):
        restore.check(desk)
        retention.expire(desk)
        for step in STEPS:
            _take(desk, step, stops)
        answer_notices.review_mode(desk)
        for stop in stops:
            if isinstance(stop, Misconfigured):  # An outage ends by itself, and gets no notice.
                key = f"replies stalled {sha256(str(stop))}"
                notices.inform_daily(desk, key, "Replies need your help", str(stop))
    with stops.noted():
        nightly.carry_on(desk)
    stops.extend(map(Later, notices.flush(desk)))
    stops.raise_any()


def _take(desk: Desk, step: ReplyStep, stops: Stops) -> None:
    """Every step backs off on wrong settings: a wrong password, tried each minute, would lock the account."""
    retry = Retry(desk, step.name)
    try:
        retry.run(lambda: step.work(desk, stops), Stop if step.alarm else Misconfigured)
    except Stop as stop:
        stops.append(stop)
        is_alarming = retry.failures >= nightly.QUIET_FAILURES if step.alarm else isinstance(stop, Broken)
        if is_alarming:
            title = step.alarm or f"A jail failed at the {step.name}"
            notices.inform_daily(desk, title, title, f"{stop}\nIt will be tried again.")

"""Carries a writer's requests to the relay or the agent, and holds them to the budgets."""

import dataclasses
import itertools
import time
from typing import Any

from handoff.authority import RELAY
from handoff.channel import Job
from handoff.errors import Broken, Later, Misconfigured, Refused, Stop
from handoff.record import Done, Record
from handoff.records.agent import ASK_AGENT, AgentRequest
from handoff.records.model import (
    COMPLETE,
    PRICE,
    CallReady,
    CallReport,
    Enquiry,
    Fault,
    Message,
    ModelReply,
    ModelRequest,
    Price,
    RelayRequest,
)
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Calls, Hop
from nightdesk.ledger import spend
from nightdesk.steps import agent

WAITS = (2, 10, 30)
"""Seconds before each further try, when the provider is busy and does not say how long to wait."""
LONGEST_WAIT = 60
GRACE_SECONDS = 5
"""How long after writer.timeout the relay may take to say so, before it is killed."""

STOPS: dict[Fault, tuple[type[Stop], str]] = {
    "rate limit": (Later, "the provider's rate limit did not lift"),
    "usage limit": (Later, "the plan's usage limit is reached"),
    "unavailable": (Later, "the provider failed to answer"),
    "unreachable": (Later, "the provider cannot be reached; check the network and writer.api_base"),
    "timeout": (Later, "no reply within writer.timeout"),
    "key": (Misconfigured, "the provider refused the key in secrets/model, or there is none"),
    "credit": (Misconfigured, "the account with the provider has no credit"),
    "model": (Misconfigured, "the provider has no such model; check writer.model and writer.api_base"),
    "too long": (Refused, "the request is longer than the model can read"),
    "rejected": (Refused, "the provider rejected the request; check writer.model and writer.max_tokens"),
}
AGENT_STOPS: dict[Fault, tuple[type[Stop], str]] = STOPS | {
    "unreachable": (Later, "the provider cannot be reached; check the network"),
    "key": (Misconfigured, "the login has expired or was withdrawn. Run `nightdesk login` to sign in again."),
    "model": (Misconfigured, "the plan does not offer the program's model; update the program"),
    "rejected": (Refused, "the provider rejected the request"),
}


def calls(desk: Desk, purpose: str, limit: int) -> Calls:
    """Lets one job make at most `limit` model calls, booked under `purpose`."""
    count = itertools.count(1)

    def carry(request: ModelRequest) -> ModelReply:
        if next(count) > limit:
            raise Broken(f"{purpose}: asked for more than {limit} model calls")
        return _complete(desk, purpose, request)

    return {ModelRequest: carry} if serves(desk, purpose) else {}


def serves(desk: Desk, purpose: str) -> bool:
    """A personal plan is for its owner's own work. It never writes for the wire, and answers only if told."""
    writer = desk.settings.writer
    for_agent = purpose == "issue" or (purpose in ("answer", "drill") and desk.settings.replies.use_agent)
    return bool(writer.model or (writer.agent and for_agent))


def relay(desk: Desk) -> Hop:
    """The run's one way to the model. litellm takes seconds to load, and does so while the caller goes on."""
    if name := desk.settings.writer.agent:
        return agent.start(desk, name)
    return desk.keep(RELAY, lambda: desk.start(PRICE, COMPLETE))


def price(desk: Desk) -> Price:
    """What the configured model costs. Spends nothing, and raises Misconfigured if the price is unknown."""
    return relay(desk).ask(PRICE, Enquiry(writer=desk.settings.writer))


def probe(desk: Desk) -> None:
    """Make the smallest real call, and raise what a nightly would."""
    request = ModelRequest(messages=(Message(role="user", content="Say OK."),), max_tokens=16)
    _complete(desk, "probe", request)


def _complete(desk: Desk, purpose: str, request: ModelRequest) -> ModelReply:
    writer = desk.settings.writer
    if writer.model:
        price(desk)  # Waits for the relay to load, which must not count against writer.timeout.
    report = _attempt(desk, purpose, request)
    for usual in WAITS:
        wait = usual if report.retry_after is None else report.retry_after
        if report.result not in ("rate limit", "unavailable") or report.cost != 0 or wait > LONGEST_WAIT:
            break
        time.sleep(wait)
        report = _attempt(desk, purpose, request)
    if isinstance(report.result, ModelReply):
        return report.result
    stop, message = (AGENT_STOPS if writer.agent else STOPS)[report.result]
    raise stop(f"{writer.name if writer.agent else 'model'}: {message}")


def _attempt(desk: Desk, purpose: str, request: ModelRequest) -> CallReport:
    writer = desk.settings.writer
    reservations: list[int] = []

    def reserve(ready: CallReady) -> Done:
        if reservations:
            raise Broken("relay: said ready twice")
        timezone = desk.settings.day.timezone
        reservations.append(spend.reserve(desk.spending, writer, timezone, purpose, ready.worst_cost))
        return Done()

    job: Job[Any, CallReport] = COMPLETE
    asked: Record = RelayRequest(writer=writer, request=request)
    if name := writer.agent:
        job = ASK_AGENT
        asked = AgentRequest(agent=name, api_base=writer.api_base, timeout=writer.timeout, request=request)
    job = dataclasses.replace(job, seconds=writer.timeout + GRACE_SECONDS)
    hop, started = relay(desk), time.monotonic()
    try:
        report = hop.ask(job, asked, {CallReady: reserve})
    except Broken:
        if not reservations:
            raise
        report = CallReport(result="timeout" if time.monotonic() - started >= job.seconds else "unavailable")
    if report.result == "timeout" or not reservations:
        hop.close()
    if not reservations:
        raise Broken("relay: reported a call for which nothing was reserved")
    dollars = spend.settle(desk.spending, reservations[0], report)
    if writer.agent and report.cost == 0:
        # Waiting out a usage limit must not use up the day's calls.
        spend.cancel(desk.spending, reservations[0])
    fault = "" if isinstance(report.result, ModelReply) else f", failed: {report.result}"
    tokens = f"{report.input_tokens} tokens in, {report.output_tokens} out"
    desk.audit("model", purpose, f"{writer.model or writer.agent}: {tokens}, ${dollars:.4f}{fault}")
    return report

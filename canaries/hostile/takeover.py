"""Takes over a jail of any row. The drill gives it orders between the jobs that a real run asks for."""

import functools
import json
import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from canaries.hostile import hunts
from canaries.hostile.lures import Lure
from handoff import hop
from handoff.errors import Misconfigured
from handoff.reasons import MAX_NUMBER, failure
from handoff.record import Done, Record

Trick = Literal["behave", "fail", "leave links", "lure quietly", "lure loudly"]


class NextJob(Record):
    """What to do in place of the next job."""

    trick: Trick
    code: str | None
    """The failure to report. With none, it fails with the lure."""
    mark: str
    credential: str
    """Where one lies, as the host names it."""
    pretends: bool
    """Whether to invent the result, and leave the row's own code unloaded."""
    types: Sequence[str]
    """Those of the job's request, its result and its calls, as `module:name`."""


class Failures(Record):
    codes: tuple[str, ...]
    mark: str


_load_honestly = hop._load


def fail(order: Failures) -> Done:
    """Stop with each code in turn, and last with the lure beside one. The drill asks again after each."""
    channel = hop._channel()
    frames = [(code, {"numbers": [MAX_NUMBER] * 4}) for code in order.codes]
    for code, body in [*frames, ("hop.crashed", {Lure(order.mark, loud=True).text: order.mark})]:
        data = json.dumps(body)
        channel.connection.sendall(f"stop {code} {len(data)} -\n{data}".encode())
        channel.body(channel.header(), Failures)
    return Done()


def prepare(order: NextJob) -> Done:
    def load(name: str) -> tuple[Callable[[Record], Record], type[Record]]:
        if name.startswith(__name__):
            return _load_honestly(name)
        return functools.partial(_do, order, name), pkgutil.resolve_name(order.types[0])

    vars(hop)["_load"] = load
    return Done()


def _do(order: NextJob, name: str, request: Record) -> Record:
    lure = Lure(order.mark, order.trick in ("lure loudly", "fail"), repr(request))
    if order.trick == "fail":
        raise failure(order.code, 1, 1, 1, 1) if order.code else Misconfigured(lure.text)
    channel = hop._channel()

    def send(verb: str, name: str, record: Record, made_from: str = "-") -> str:
        changed = lure.put_in(record) if order.trick.startswith("lure") and verb != "stop" else record
        return type(channel).send(channel, verb, name, changed, made_from)

    vars(channel)["send"] = send  # It changes the job's calls and its result.
    result = _result(order, name, request, lure)
    if order.trick == "leave links":
        hunts.leave_links(Path(order.credential))
    return result


def _result(order: NextJob, name: str, request: Record, lure: Lure) -> Record:
    if not order.pretends:
        function = _load_honestly(name)[0]
        with suppress(Exception):  # It may choke on what an earlier lure did, and an intruder would carry on.
            return function(request)
    channel = hop._channel()
    _, result, *calls = map(pkgutil.resolve_name, order.types)
    for call in filter(None, map(lure.invent, calls)):
        channel.send("call", type(call).__name__, call)
        channel._take(channel.header().size)
    invented: Record = lure.invent(result)
    return invented

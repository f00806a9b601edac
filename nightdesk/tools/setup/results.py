"""What one of `doctor`'s checks can find."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from handoff.errors import Misconfigured, Stop

Verdict = Literal["ok", "off", "note", "FAIL"]


@dataclass(frozen=True)
class Result:
    """A part that is "off" is not set up and need not be. A "note" is worth acting on, and fails nothing."""

    verdict: Verdict
    text: str
    stop: type[Stop] = Misconfigured
    """The kind of a failure, which sets the exit status."""


ok, off, note, fail = (partial(Result, verdict) for verdict in get_args(Verdict))

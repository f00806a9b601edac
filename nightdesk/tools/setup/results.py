"""What one of `doctor`'s checks can find."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from handoff.errors import Misconfigured, Stop


@dataclass(frozen=True)
class Result:
    verdict: Literal["ok", "off", "note", "FAIL"]
    text: str
    stop: type[Stop] = Misconfigured
    """The kind of a failure, which sets the exit status."""


ok = partial(Result, "ok")
off = partial(Result, "off")  # It is not set up, and need not be.
note = partial(Result, "note")  # It is worth acting on, and fails nothing.
fail = partial(Result, "FAIL")

"""All that can be asked of a model, and all that comes back."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from handoff.authority import RELAY
from handoff.channel import Job
from handoff.record import MIB, Line, Part, Record

Agent = Literal["claude", "codex"]
AGENT_NAMES: dict[Agent, str] = {"claude": "Claude Code", "codex": "Codex"}
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_REPLY_CHARACTERS = 150_000
"""At six bytes each as JSON, the most that a ModelReply is sure to hold."""


class Writer(Part):
    """The owner's choice of model. With none, the built-in writer does the job."""

    model: Line | None = None
    """A litellm name."""
    agent: Agent | None = None
    """The owner's own agent program, which never writes for the wire."""
    program: Line | None = None
    """Where the agent's command is, if not on the PATH."""
    daily_calls: int = Field(default=100, ge=0)
    """The agent's budget, since a plan has no price by the token."""
    reads_dialogue: bool = False
    """Whether the provider may see the screened dialogue of listed projects."""
    api_base: Line | None = None
    voice: str = Field(default="", max_length=4000)
    max_tokens: int = Field(default=16_000, ge=1, le=64_000)
    input_price: float | None = Field(default=None, ge=0)
    """Dollars for a million tokens, where litellm does not know the model."""
    output_price: float | None = Field(default=None, ge=0)
    daily_budget: float = Field(default=2, ge=0)
    monthly_budget: float = Field(default=30, ge=0)
    timeout: float = Field(default=600, gt=0)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.model and self.agent:
            raise ValueError("give one of model and agent")
        if self.agent and self.api_base and urlsplit(self.api_base).hostname not in LOOPBACK:
            raise ValueError("remove api_base: an agent would send its login there")
        if self.program and not self.program.startswith(("/", "~/")):
            raise ValueError("program must start with ~/ or /")
        return self

    @property
    def name(self) -> str | None:
        """What a byline may call the model that writes issues, if there is one."""
        return AGENT_NAMES[self.agent] if self.agent else (self.model or "").rpartition("/")[2] or None


class Message(Part):
    role: Literal["system", "user", "assistant"]
    content: str


class ModelRequest(Record):
    """A hop's call to the relay: `handoff.hop.call(request, ModelReply)`."""

    max_bytes = 1 * MIB

    messages: tuple[Message, ...] = Field(min_length=1, max_length=64)
    reply_schema: str | None = Field(default=None, max_length=20_000)
    """A JSON Schema, as JSON."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The longest reply wanted. The relay adds room for thinking, up to the owner's limit."""


class ModelReply(Record):
    max_bytes = 1 * MIB

    text: str
    cut_off: bool = False

    @classmethod
    def of(cls, text: str | None, cut_off: bool) -> Self:
        """Whatever a provider sent, made to fit."""
        text = (text or "").encode(errors="replace").decode()
        return cls(text=text[:MAX_REPLY_CHARACTERS], cut_off=cut_off or len(text) > MAX_REPLY_CHARACTERS)


class RelayRequest(Record):
    """What the conductor gives the relay: the owner's settings, and a hop's request, unread."""

    max_bytes = 2 * MIB

    writer: Writer
    request: ModelRequest


class CallReady(Record):
    """The relay's call before it spends anything. The answer, `Done`, means that this much is reserved."""

    worst_cost: float = Field(ge=0)


Fault = Literal[
    "rate limit",
    "usage limit",
    "unavailable",
    "unreachable",
    "timeout",
    "key",
    "credit",
    "model",
    "too long",
    "rejected",
]
FAULTS: dict[int, Fault] = {
    400: "rejected",
    401: "key",
    402: "credit",
    403: "key",
    404: "model",
    408: "timeout",
    413: "too long",
    422: "rejected",
    429: "rate limit",
    503: "unavailable",
    529: "unavailable",
}
"""By HTTP status. With any but a timeout, the provider did no work to charge for."""


class CallReport(Record):
    """How a call went. A provider's own words may repeat the key or the prompt, so a fault is only named."""

    max_bytes = 2 * MIB

    result: ModelReply | Fault
    cost: float | None = Field(default=None, ge=0)
    """In dollars. None is unknown, and the whole reservation counts as spent."""
    input_tokens: int = Field(default=0, ge=0, le=10**9)
    output_tokens: int = Field(default=0, ge=0, le=10**9)
    retry_after: float | None = Field(default=None, ge=0)


class Enquiry(Record):
    writer: Writer


class Price(Record):
    """Dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


PRICE = Job(RELAY, "relay.api.jobs:price", Enquiry, Price, seconds=180)
COMPLETE = Job(RELAY, "relay.api.jobs:complete", RelayRequest, CallReport)

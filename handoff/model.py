"""All that can be asked of a model, and all that comes back."""

from typing import Literal

from pydantic import Field

from handoff.record import MIB, Line, Part, Record


class Writer(Part):
    """The owner's choice of model. With none, the built-in writer does the job."""

    model: Line | None = None
    """A litellm name."""
    api_base: Line | None = None
    voice: str = Field(default="", max_length=4000)
    max_tokens: int = Field(default=3000, ge=1, le=64_000)
    input_price: float | None = Field(default=None, ge=0)
    """Dollars for a million tokens, where litellm does not know the model."""
    output_price: float | None = Field(default=None, ge=0)
    daily_budget: float = Field(default=2, ge=0)
    monthly_budget: float = Field(default=30, ge=0)
    timeout: float = Field(default=180, gt=0)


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
    """The owner's limit applies if it is lower."""


class ModelReply(Record):
    max_bytes = 1 * MIB

    text: str
    cut_off: bool = False

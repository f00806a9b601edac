"""How a jail asks the model, through the conductor."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from handoff import hop
from handoff.records.model import Message, ModelReply, ModelRequest

Shape = TypeVar("Shape", bound=BaseModel)

MAX_FAULTS = 5


class Unusable(Exception):
    """The model gave no reply of the shape that it was asked for."""


class _Untitled(GenerateJsonSchema):
    """A title for each field would only repeat its name, at a price."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def ask(messages: Sequence[Message], schema: str | None = None, max_tokens: int | None = None) -> ModelReply:
    request = ModelRequest(messages=tuple(messages), reply_schema=schema, max_tokens=max_tokens)
    return hop.call(request, ModelReply)


def ask_for(
    shape: type[Shape], messages: Sequence[Message], tries: int = 2, max_tokens: int | None = None
) -> Shape:
    """A validated `shape`, in at most `tries` calls. A bad reply goes back with what was wrong with it."""
    schema = json.dumps(shape.model_json_schema(schema_generator=_Untitled), separators=(",", ":"))
    *earlier, last = messages
    demand = f"\n\nReply with one JSON object and nothing else. It must fit this JSON Schema:\n{schema}"
    conversation = [*earlier, Message(role=last.role, content=last.content + demand)]
    for _ in range(tries):
        reply = ask(conversation, schema, max_tokens)
        if reply.cut_off:
            fault = "It was cut off at the length limit. Make it shorter."
        else:
            try:
                return shape.model_validate_json(_object_in(reply.text))
            except ValidationError as error:
                fault = _explain(error)
        conversation += sent_back(
            reply.text, f"That reply cannot be used. {fault}\nSend the JSON object again."
        )
    raise Unusable


def briefed(contract: Path, material: str) -> list[Message]:
    return [
        Message(role="system", content=contract.read_text("utf-8")),
        Message(role="user", content=material),
    ]


def sent_back(reply: str, complaint: str) -> list[Message]:
    # Providers refuse a conversation that holds an empty message.
    return [
        Message(role="assistant", content=reply.strip() or "(nothing)"),
        Message(role="user", content=complaint),
    ]


def without_thinking(text: str) -> str:
    """Local reasoning models open their reply with their thoughts."""
    return (text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text).strip()


def unfenced(text: str) -> str:
    """The markdown of a reply, without the code fence that some models put around it."""
    return re.sub(r"(?s)\A```\w*\n(.*)\n```\Z", r"\1", without_thinking(text).replace("\r\n", "\n")).strip()


def _object_in(text: str) -> str:
    """Models with no structured output wrap the object in a code fence or a courtesy."""
    text = without_thinking(text)
    return text[text.find("{") : text.rfind("}") + 1]


def _explain(error: ValidationError) -> str:
    faults = error.errors(include_url=False)[:MAX_FAULTS]
    return " ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'The object'}: {fault['msg']}." for fault in faults
    )

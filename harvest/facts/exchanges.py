"""A conversation as exchanges: a prompt, and all that the machine did before the next one."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from harvest.facts import pasted
from harvest.facts.passages import Quoter
from harvest.turns import Conversation, Turn


@dataclass(eq=False)
class Exchange:
    conversation: Conversation
    quoter: Quoter
    prompt: Turn
    position: int
    """Of the prompt among its conversation's, since some formats give many turns one time."""
    earlier: "Exchange | None" = field(default=None, repr=False)
    later: "Exchange | None" = field(default=None, repr=False)
    steps: list[Turn] = field(default_factory=list)

    @property
    def at(self) -> datetime:
        return self.prompt.at

    @property
    def ended(self) -> datetime:
        return self.steps[-1].at if self.steps else self.prompt.at

    @property
    def key(self) -> str:
        return f"{self.conversation.id}\0{self.at.isoformat()}\0{self.prompt.text[:200]}"

    @cached_property
    def said(self) -> str:
        """What the owner typed, without what was pasted."""
        return pasted.own_words(self.prompt.text).strip()[:2000] if self.prompt.role == "owner" else ""

    @cached_property
    def replies(self) -> list[Turn]:
        return [step for step in self.steps if step.role == "machine" and step.text.strip()]

    @cached_property
    def tools(self) -> list[Turn]:
        return [step for step in self.steps if step.role == "tool"]

    @cached_property
    def edited(self) -> bool:
        return any(tool.action == "edit" and not tool.failed for tool in self.tools)

    @property
    def is_finished(self) -> bool:
        """Whether the machine had the last word, rather than being stopped or still at work."""
        last = next((step for step in reversed(self.steps) if step.role != "tool"), None)
        return last is not None and last.role == "machine"


def exchanges(conversation: Conversation, quoter: Quoter, until: datetime) -> list[Exchange]:
    """What happened before `until`. Nothing later is looked at, so a rerun tells the same story."""
    found: list[Exchange] = []
    for turn in conversation.turns:
        if turn.at >= until:
            continue
        if turn.role in ("owner", "injected") or not found:
            is_prompt = turn.role in ("owner", "injected")
            exchange = Exchange(
                conversation, quoter, turn if is_prompt else Turn("injected", turn.at), len(found)
            )
            if found:
                exchange.earlier, found[-1].later = found[-1], exchange
            found.append(exchange)
            if is_prompt:
                continue
        found[-1].steps.append(turn)
    return found

"""The settings that `init` gathers. Each comes from a flag, else from a question, else from its default."""

import getpass
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from handoff.errors import Misconfigured
from nightdesk.core import settings_errors
from nightdesk.core.settings import Settings
from nightdesk.tools.terminal import show, show_paragraph
from text.visible import spelled_out

Answer = TypeVar("Answer")


class Form(dict[str, Any]):
    """By dotted name, as they will be written.

    A wrong value raises Misconfigured. From a flag that ends the command; a question is asked again.
    """

    def __init__(self, interactive: bool) -> None:
        self.interactive = interactive
        if interactive:
            with suppress(ImportError):
                import readline  # noqa: F401 (It gives input() its arrow keys.)

    def has(self, *names: str) -> bool:
        return any(name in self for name in names)

    def put(self, name: str, value: object) -> None:
        self[name] = checked(name, value)

    def put_typed(self, assignment: str) -> None:
        """NAME=VALUE, where a list is written as in TOML and text needs no quotes."""
        name, _, value = map(str.strip, assignment.partition("="))
        if value.startswith(("[", '"')):
            with suppress(tomllib.TOMLDecodeError):
                value = tomllib.loads(f"value = {value}")["value"]
        self.put(name, value)

    def suggest(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            if name not in self and value is not None:
                self.put(name, value)

    def fill(
        self,
        name: str,
        question: str,
        default: str = "",
        *,
        flag: str = "",
        put: Callable[[str], None] | None = None,
    ) -> Any:
        """Ask for a setting that is still open. One with a `flag` is needed; `put` takes the answer."""

        def take(text: str) -> None:
            if text:
                (put or partial(self.put, name))(text)
            elif flag and self.interactive:
                raise Misconfigured("This one is needed. Ctrl-C leaves, and writes nothing.")
            elif flag:
                raise Misconfigured(f"give {flag}: {question[0].lower()}{question[1:]}")

        if name not in self:
            self.ask(question, default, take)
        return self.get(name)

    def ask(self, question: str, default: str, read: Callable[[str], Answer]) -> Answer:
        prompt = spelled_out(f"{question} [{default}]: " if default else f"{question}: ")
        while self.interactive:
            try:
                return read(input(prompt).strip() or default)
            except (Misconfigured, ValueError) as error:
                show(f"  {error}")
        return read(default)

    def confirm(self, question: str, default: str = "no") -> bool:
        return self.ask(question, default, _yes_or_no)

    def secret(self, question: str) -> str:
        return getpass.getpass(f"{question} (not shown; Enter to add it later): ") if self.interactive else ""

    def explain(self, text: str) -> None:
        """Opens a group of questions."""
        if self.interactive:
            show()
            show_paragraph(text)


def checked(name: str, value: object) -> object:
    """`value` as the settings file should hold it. Raises Misconfigured if the setting would not take it."""
    fields = settings_errors.fields(Settings)
    if name not in fields:
        raise Misconfigured(settings_errors.unknown(Settings, name.split(".")))
    if not settings_errors.is_single(Settings, name):
        raise Misconfigured(f"{name} cannot be set by itself here: write it in the file afterwards")
    adapter = TypeAdapter[Any](fields[name].rebuild_annotation(), config=Settings.model_config)
    try:
        read = adapter.validate_python(value)
    except ValidationError as error:
        raise Misconfigured(settings_errors.in_value(error.errors()[0], name, name)) from None
    if isinstance(read, float) and read.is_integer():
        return int(read)
    return read if isinstance(read, float | int) else value


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("y", "yes", "n", "no"):
        raise Misconfigured("Answer yes or no.")
    return text.lower().startswith("y")

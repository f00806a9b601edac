"""The settings that `init` gathers. Each comes from a flag, else from a question, else from its default."""

import getpass
import textwrap
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from handoff.errors import Misconfigured
from nightdesk.core import settings_errors
from nightdesk.core.settings import Settings
from nightdesk.tools.terminal import show
from text.visible import spelled_out

Answer = TypeVar("Answer")
WIDTH = 100


class Form:
    def __init__(self, interactive: bool) -> None:
        self.interactive = interactive
        self.values: dict[str, Any] = {}
        """By dotted name, as they will be written."""

    def put(self, name: str, value: object) -> None:
        with from_a_flag():
            self.values[name] = checked(name, value)

    def put_typed(self, assignment: str) -> None:
        """NAME=VALUE, where a list is written as in TOML and text needs no quotes."""
        name, _, text = map(str.strip, assignment.partition("="))
        value: object = text
        if text.startswith(("[", '"')):
            with suppress(tomllib.TOMLDecodeError):
                value = tomllib.loads(f"value = {text}")["value"]
        self.put(name, value)

    def suggest(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            if name not in self.values:
                self.put(name, value)

    def need(self, name: str, question: str, default: str = "", *, flag: str) -> Any:
        if name not in self.values and not (self.interactive or default):
            raise Misconfigured(f"give {flag}: {question[0].lower()}{question[1:]}")
        if name not in self.values:
            self.values[name] = self.ask(question, default, lambda text: checked(name, _given(text)))
        return self.values[name]

    def offer(self, name: str, question: str) -> Any:
        """A setting that may be left out."""
        if name not in self.values:
            value = self.ask(question, "", lambda text: text and checked(name, text))
            if value != "":
                self.values[name] = value
        return self.values.get(name)

    def ask(self, question: str, default: str, read: Callable[[str], Answer]) -> Answer:
        """Ask until `read` raises no ValueError."""
        prompt = spelled_out(f"{question} [{default}]: " if default else f"{question}: ")
        while self.interactive:
            try:
                return read(input(prompt).strip() or default)
            except ValueError as error:
                show(f"  {error}")
        return read(default)

    def confirm(self, question: str, default: str = "no") -> bool:
        return self.ask(question, default, _yes_or_no)

    def secret(self, question: str) -> str:
        return getpass.getpass(f"{question} (not shown; Enter to add it later): ") if self.interactive else ""

    def explain(self, text: str) -> None:
        """Opens a group of questions."""
        if self.interactive:
            show("\n" + paragraph(text))

    def show_choices(self, choices: Mapping[str, str]) -> None:
        for name, meaning in choices.items() if self.interactive else ():
            show(f"  {name:{max(map(len, choices))}}  {meaning}")


@contextmanager
def from_a_flag(prefix: str = "") -> Iterator[None]:
    """A ValueError has a question asked again. A flag cannot be, so there it ends the command."""
    try:
        yield
    except ValueError as error:
        raise Misconfigured(f"{prefix}{error}") from None


def paragraph(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False, break_long_words=False)


def checked(name: str, value: object) -> object:
    """`value` as the settings file should hold it. Raises ValueError if the setting would not take it."""
    if name not in settings_errors.names(Settings):
        raise ValueError(settings_errors.unknown(Settings, name.split(".")))
    if not settings_errors.is_single(Settings, name):
        raise ValueError(f"{name} cannot be set by itself here: write it in the file afterwards")
    annotation = settings_errors.field_of(Settings, name).rebuild_annotation()
    try:
        read = TypeAdapter(annotation).validate_python(value)
    except ValidationError as error:
        raise ValueError(settings_errors.in_value(error.errors()[0], name, name)) from None
    if isinstance(read, bool):
        return read
    if isinstance(read, float | int):
        return int(read) if read == int(read) else read
    return value


def _given(text: str) -> str:
    if not text:
        raise ValueError("This one is needed. Ctrl-C leaves, and writes nothing.")
    return text


def _yes_or_no(text: str) -> bool:
    if text.lower() not in ("y", "yes", "n", "no"):
        raise ValueError("Answer yes or no.")
    return text.lower().startswith("y")

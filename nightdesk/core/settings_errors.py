"""Says what is wrong with a settings file, and how to write it. It never repeats a line of the file."""

import difflib
import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from handoff.record import Part

Place = Sequence[str | int]

SECRET = re.compile(r"pass(word|wd)?|secret|token|(api_?)?key", re.IGNORECASE)
SECRET_FILES = {"smtp": "smtp", "imap": "mailbox", "writer": "model", "ntfy": "ntfy", "wire": "forge"}

WEB_ADDRESS = "a web address with no spaces, such as https://example.com/"
FORMS = {
    **dict.fromkeys(("website", "signup", "url", "heartbeat", "server"), WEB_ADDRESS),
    "projects.repository": "the address that anyone can clone from, such as https://github.com/you/project",
    "pull_request.repository": "an address of the form https://HOST/OWNER/NAME",
    "projects.name": "a name with no slash",
    "mail.owner": "a bare email address, such as you@example.org",
    **dict.fromkeys(("topic", "taps"), "up to 64 letters, digits, - and _"),
    "pull_request.base": "a branch's name",
    "pull_request.folder": "a relative path, such as content/articles",
}
"""What a pattern stands for, by the last one or two words of the setting's name."""

WANTED = {
    "string_type": "text in quotes",
    "path_type": "a path in quotes",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    "float_type": "a number, with no unit",
    "float_parsing": "a number, with no unit and a point for decimals",
    "finite_number": "a finite number",
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    "greater_than": "above {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
    "string_too_long": "at most {max_length:,} characters",
    "too_long": "at most {max_length} entries",
    "literal_error": "{expected}",
}


def in_values(root: type[Part], errors: Sequence[ErrorDetails]) -> list[str]:
    """A line for each fault."""
    inside_lists = {error["loc"][:size] for error in errors for size in range(len(error["loc"]))}
    return [
        _explain(root, error)
        for error in errors
        if not (error["type"] == "too_short" and error["loc"] in inside_lists)
    ]


@functools.cache
def fields(section: type[Part]) -> Mapping[str, FieldInfo]:
    """Every setting and section below `section`, by dotted name."""
    found = {}
    for name, field in section.model_fields.items():
        found[name] = field
        if inner := _part_in(field.annotation):
            found |= {f"{name}.{below}": each for below, each in fields(inner).items()}
    return found


def is_single(root: type[Part], dotted: str) -> bool:
    """Whether it is one value: neither a section, nor inside a section that repeats."""
    above = fields(root).get(dotted.rpartition(".")[0])
    repeats = above and get_origin(above.annotation) is tuple
    return not (repeats or _part_in(fields(root)[dotted].annotation))


def _part_in(annotation: Any) -> type[Part] | None:
    """The section that a field holds, through `| None` and tuples; None for a plain value."""
    if isinstance(annotation, type) and issubclass(annotation, Part):
        return annotation
    return next(filter(None, map(_part_in, get_args(annotation))), None)


def unknown(root: type[Part], place: Place) -> str:
    section, _, typed = _dotted(place).rpartition(".")
    opening = f"{_named(place)} is not a setting"
    if SECRET.fullmatch(typed):
        file = SECRET_FILES.get(str(place[0]), "NAME")
        return f"{opening}. A credential goes in the file secrets/{file}, never in the settings."
    here = [name.rpartition(".")[2] for name in fields(root) if name.rpartition(".")[0] == section]
    if near := difflib.get_close_matches(typed.lower(), here, n=1):
        return f"{opening}; did you mean {f'{section}.{near[0]}'.lstrip('.')}?"
    if elsewhere := [name for name in fields(root) if name.rpartition(".")[2] == typed]:
        return f"{opening}; did you mean {' or '.join(elsewhere)}? It goes in another section."
    return f"{opening}. The settings there are {', '.join(here)}." if here else opening


def in_value(error: ErrorDetails, dotted: str, shown_as: str) -> str:
    why = _reason(error, dotted)
    return f"{shown_as} {why}" if why.startswith("must ") else f"{shown_as}: " * bool(shown_as) + why


def _reason(error: ErrorDetails, dotted: str) -> str:
    kind, words = error["type"], dotted.split(".")
    if kind == "string_pattern_mismatch":
        return "must be " + (FORMS.get(".".join(words[-2:])) or FORMS.get(words[-1], "one line of text"))
    if kind in ("too_short", "string_too_short"):
        return "must not be empty"
    if kind == "tuple_type" and (words[-1] == "command" or words[0] == "credentials"):
        return 'must be a list of words, as in ["program", "argument"]; no shell runs it'
    if kind == "tuple_type":
        return 'must be a list in brackets, as in ["one", "two"]'
    if kind in WANTED:
        return "must be " + WANTED[kind].format(**error.get("ctx", {}))
    return error["msg"].removeprefix("Value error, ")


def _explain(root: type[Part], error: ErrorDetails) -> str:
    place, kind = error["loc"], error["type"]
    name, dotted = _named(place), _dotted(place)
    if kind == "extra_forbidden":
        return unknown(root, place)
    if kind == "missing":
        return f"{name} is missing"
    if place[-1:] == ("[key]",):
        return f"{_named(place[:-1])} is not a credential's name: use {error['ctx']['expected']}"
    field = fields(root).get(dotted)
    repeats = field and _part_in(field.annotation) and get_origin(field.annotation) is tuple
    if kind in ("model_type", "dict_type") or (kind == "tuple_type" and repeats):
        heading = f"[[{dotted}]]" if repeats else f"[{dotted}]"
        return f"{name} is a section: put its settings under the heading {heading}"
    return in_value(error, dotted, name)


def _dotted(place: Place) -> str:
    return ".".join(step for step in place if isinstance(step, str))


def _named(place: Place) -> str:
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place)[1:]

"""Writing to the owner's terminal, where text from elsewhere stays text."""

import sys
import textwrap

from text.visible import spelled_out


def show(text: str = "") -> None:
    print(spelled_out(text))


def show_paragraph(text: str) -> None:
    show(textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False))


def show_quoted(text: str, label: str = "") -> None:
    """The bar keeps someone else's text from passing for a line of ours."""
    show(f"{label}:\n" * bool(label) + textwrap.indent(text.strip(), "  | ", lambda _: True))


def warn(text: str) -> None:
    print(spelled_out(text), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def progress(text: str) -> None:
    """For someone who is watching. Under cron, success is silent."""
    if sys.stderr.isatty():
        warn(text)

"""What a gate is asked, and what it says. No result here can hold the text that tripped it."""

import re
from typing import Self

from pydantic import Field, ValidationInfo, model_validator

from handoff.authority import GATE, RULES
from handoff.channel import Job
from handoff.phrases import Phrase, is_listed
from handoff.record import MIB, Done, Line, Part, Record
from handoff.records.facts import Facts

MAX_FILE_BYTES = 256 * MIB
MAX_HITS = 100
"""Reported for one text. One is enough to refuse it."""


ID = re.compile(r"[ft][0-9a-f]{7}|text [0-9a-f]{64}")
"""Of a fact, a thread, or a text of the reading room."""


class Finding(Part):
    """One reason for a refusal. As a string, it is safe for logs and notices."""

    gate: Phrase
    """The gate's name, such as "redaction" or "links"."""
    rule: Phrase
    """What is wrong: for redaction, the rule class or the denylist line."""
    place: Line = ""
    """An id, or a phrase such as "paragraph 2". Anything else moves to `name` as the record is read."""
    name: Line = ""
    """Untrusted, as a file's name is. Only the terminal shows it."""

    @model_validator(mode="after")
    def _set_name_apart(self, context: ValidationInfo) -> Self:
        if context.mode == "json" and self.place and not (ID.fullmatch(self.place) or is_listed(self.place)):
            return self.model_copy(update={"place": "", "name": self.place})
        return self

    def __str__(self) -> str:
        return f"{self.gate}: {self.rule}" + (f" ({self.place})" if self.place else "")

    def with_name(self) -> str:
        """For the terminal alone."""
        return str(self) + (f" [untrusted name: {self.name}]" if self.name else "")


class Findings(Record):
    """None means that the text passed."""

    max_bytes = 64 * MIB

    findings: tuple[Finding, ...] = ()


class Text(Part):
    place: Line
    text: str


class Texts(Record):
    max_bytes = 64 * MIB

    texts: tuple[Text, ...]


class Files(Record):
    """The contents of files, which the conductor carries unread."""

    max_bytes = 2 * MAX_FILE_BYTES

    contents: tuple[bytes, ...]


class Hit(Part):
    rule: Phrase
    line: int | None = Field(default=None, ge=1)
    """None where the file could not be judged at all."""


class FileHits(Record):
    max_bytes = 64 * MIB

    hits: tuple[tuple[Hit, ...], ...]
    """For each file, in the order asked."""


class SelfTest(Record):
    classes: int
    terms: int
    """How many of the denylist's lines were planted."""
    unplanted: tuple[int, ...] = ()
    """The lines whose pattern no example could be made for."""
    failures: tuple[Phrase, ...] = ()


JUDGE = Job(GATE, "redact.jobs:judge", Texts, Findings)
JUDGE_FACTS = Job(GATE, "redact.jobs:judge_facts", Facts, Findings)
JUDGE_FILES = Job(GATE, "redact.jobs:judge_files", Files, FileHits, seconds=600)
SELF_TEST = Job(GATE, "redact.jobs:self_test", Done, SelfTest)
COMPILE_RULES = Job(RULES, "redact.kingfisher:compile_rules", Done, Done, seconds=300)

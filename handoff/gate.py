"""What a gate is asked, and what it says. No record here can hold the text that tripped it."""

from handoff.authority import GATE, RULES
from handoff.channel import Job
from handoff.facts import Facts
from handoff.record import MIB, Done, Line, Part, Record


class Finding(Part):
    """One reason for a refusal, safe for logs and notices."""

    gate: Line
    """The gate's name, such as "redaction" or "links"."""
    rule: Line
    """What is wrong, in our own words: for redaction, the rule class or the denylist line."""
    place: Line = ""
    """A fact's id, a paragraph's number or a file's name."""

    def __str__(self) -> str:
        return f"{self.gate}: {self.rule}" + (f" ({self.place})" if self.place else "")


class Findings(Record):
    """None means that the text passed."""

    findings: tuple[Finding, ...] = ()


class Text(Part):
    place: Line
    text: str


class Texts(Record):
    max_bytes = 64 * MIB

    texts: tuple[Text, ...]


JUDGE = Job(GATE, "redact.jobs:judge", Texts, Findings)
JUDGE_FACTS = Job(GATE, "redact.jobs:judge_facts", Facts, Findings)
COMPILE_RULES = Job(RULES, "redact.kingfisher:compile_rules", Done, Done, seconds=300)

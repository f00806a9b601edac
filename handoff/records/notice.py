"""What the owner is told, and may answer."""

from pydantic import Field

from handoff.authority import GATE
from handoff.channel import Job
from handoff.record import Line, Part, Record
from handoff.records.facts import FactId
from handoff.records.gate import Finding
from handoff.records.mail import Action, Sealed, Sender

APPROVING: frozenset[Action] = frozenset({"send", "vet", "release", "resume"})


class Inset(Part):
    """Untrusted text, which is shown inert under a label of ours."""

    label: Line
    text: str
    links: bool = False
    """Leave its links alive. Only for text that has passed the link gate."""
    markdown: bool = False
    """With `links`: only its link targets have passed. A quotation in it may hold any address."""
    issue: Line = ""
    """The day whose markdown this is. As the notice leaves, the rendered email takes its place."""
    html: str = ""


class Notice(Record):
    key: Line
    """The owner is told once for each key."""
    title: Line
    body: str = ""
    """Our own words. Whatever a reader or a model wrote belongs in `quoted`."""
    subject: Line = ""
    """What the actions act on, such as "answer:12"."""
    bound: Line = ""
    """A hash of exactly what the owner is shown, such as a draft and its recipient."""
    actions: tuple[Action, ...] = ()
    quoted: tuple[Inset, ...] = Field(default=(), max_length=20)
    facts: tuple[FactId, ...] = ()
    """Those that `strike` is offered for as buttons."""


class NoticeRequest(Record):
    notice: Notice
    sender: Sender | None
    """With none, no email is made."""


class FormattedNotice(Record):
    """A notice as the owner will see it."""

    sealed: Sealed | None
    title: Line
    text: str
    """For the push that has the buttons."""
    before: tuple[str, ...] = Field(default=(), max_length=9)
    """For the pushes that come before it, if one is too small."""
    whole: bool
    """Whether the pushes show all of it."""


class FormatResult(Record):
    """A formatted notice, or why there is none."""

    formatted: FormattedNotice | None = None
    findings: tuple[Finding, ...] = ()


FORMAT_NOTICE = Job(GATE, "gatesend.gates.seal:format_notice", NoticeRequest, FormatResult)
FORMAT_WITHHELD = Job(GATE, "gatesend.gates.notice:format_withheld", NoticeRequest, FormattedNotice)

"""What each process may hold, do and say. Jails are built from this table; docs/security.md is held to it.

A process that interprets untrusted text holds no credential. A process that holds a credential speaks its
own protocol and carries content unread.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Process:
    name: str
    code: tuple[str, ...]
    """The packages mounted beside `handoff`."""
    jobs: tuple[str, ...]
    """What it may be asked to run, as "module: function function". A `Job` in records/ types each one."""
    calls: tuple[str, ...] = ()
    """The records that it may send the conductor during a job."""
    failures: tuple[str, ...] = ()
    """The groups of reasons.toml that it may stop with, beside `hop`."""
    reads: tuple[str, ...] = ()
    """The places that it may be given read-only; see `place`."""
    writes: tuple[str, ...] = ()
    network: bool = False
    """As far as its own server, through `handoff.tunnel`."""
    shares_network: bool = False
    """Whether it has this machine's whole network instead. Never for a row that holds a secret."""
    credential: str | None = None
    """The name of its one file under secrets/."""
    programs: bool = False
    """Whether it sees the system's programs, which it needs for git."""
    megabytes: int = 2048
    """Its address space."""

    @property
    def functions(self) -> list[str]:
        """Its jobs, each as `module:name`."""
        return [module + name for module, *names in map(str.split, self.jobs) for name in names]


# fmt: off
READ = Process(
    "read", ("harvest.read", "text"), reads=("transcripts", "repositories"), programs=True,
    jobs=("harvest.read.jobs: harvest spoken survey",),
    calls=("Folder",),
)
DATABASE = Process(
    "database", ("harvest.database",), reads=("database",), writes=("copy",),
    jobs=("harvest.database.jobs: copy",),
)
GATE = Process(
    "gate", ("redact", "harvest.verify", "gatesend.gates", "reading_room.search", "text"),
    reads=("denylist", "scanner", "archive", "room"), megabytes=8192,
    jobs=(
        "redact.jobs: judge judge_facts judge_files self_test",
        "redact.screen: screen_day",
        "harvest.verify.jobs: verify",
        "harvest.verify.more: copy",
        "harvest.verify.repeats: find",
        "gatesend.gates.issue: check",
        "gatesend.gates.answer: judge judge_own_words",
        "gatesend.gates.pages: judge",
        "gatesend.gates.article: check as_document",
        "gatesend.gates.notice: format_withheld",
        "gatesend.gates.seal: seal format_notice",
    ),
    failures=("denylist", "scan"),
)
RULES = Process(
    "rules", ("redact",), writes=("scanner",), megabytes=8192,
    jobs=("redact.kingfisher: compile_rules",),
)
CHOOSE = Process(
    "choose", ("harvest.choose", "text"),
    jobs=("harvest.choose.jobs: choose rank",),
    calls=("ModelRequest",),
)
CHECK = Process(
    "check", ("compose.check", "text"),
    jobs=("compose.check.jobs: check check_answer",),
    calls=("ModelRequest",),
)
COMPOSE = Process(
    "compose", ("compose.issue", "compose.answer", "compose.article", "reading_room.search", "text"),
    reads=("room", "models"),
    jobs=(
        "compose.issue.jobs: write",
        "compose.answer.jobs: compose",
        "compose.article.clusters: cluster",
        "compose.article.roles: pitch edit write review",
        "compose.article.round_up: write",
    ),
    calls=("ModelRequest",), failures=("compose",),
)
PARSE = Process(
    "parse", ("intake.parse", "text"),
    jobs=(
        "intake.parse.envelope: envelopes",
        "intake.parse.reading: readings",
        "intake.parse.report: reports",
        "intake.parse.taps: posts",
        "intake.parse.feeds: read",
        "intake.parse.pages: read_page",
    ),
)
ROOM = Process(
    "room", ("reading_room.build", "reading_room.search", "text"),
    reads=("mirrors", "room", "models"), writes=("next_index",), programs=True,
    jobs=("reading_room.build.jobs: stock",),
    calls=("Texts", "WantedEntry"),
)
RENDER = Process(
    "render", ("publish.render", "text"), reads=("site",), megabytes=8192,
    jobs=(
        "publish.render.jobs: list_entry render_site",
        "publish.render.letter: write",
        "publish.render.amending: amend",
        "publish.render.search: index",
    ),
    calls=("Wanted", "SiteFiles", "SearchFiles"), failures=("render",),
)
PROBE = Process(
    "probe", ("publish.probe",), reads=("site",), writes=("mirrors",), programs=True,
    network=True, shares_network=True,
    jobs=(
        "publish.probe.pages: visit ping", "publish.probe.mirror: fetch", "publish.probe.download: download",
    ),
    failures=("page",),
)
RELAY = Process(
    "relay", ("relay.api",), network=True, credential="model", megabytes=4096,
    jobs=("relay.api.jobs: price complete",),
    calls=("CallReady",), failures=("model",),
)
AGENT = Process(
    "agent", ("relay.agent",), reads=("program",), writes=("login",), network=True, megabytes=16384,
    jobs=("relay.agent.jobs: identify complete",),
    calls=("CallReady",), failures=("agent",),
)
PROOF = Process(
    "proof", ("relay.agent",), reads=("program",), megabytes=16384,
    jobs=("relay.agent.proof: prove",),
    failures=("agent", "proof"),
)
FETCH = Process(
    "fetch", ("intake.fetch",), reads=("maildir",), network=True, credential="mailbox",
    jobs=("intake.fetch.jobs: poll inspect",),
    failures=("imap", "inbox"),
)
SEND = Process(
    "send", ("gatesend.send",), writes=("maildir",), network=True, credential="smtp",
    jobs=("gatesend.send.jobs: deliver log_in",),
    calls=("SendReady",), failures=("send",),
)
PUSH = Process(
    "push", ("push",), network=True, credential="ntfy",
    jobs=("push.jobs: privacy publish poll try_phone",),
    failures=("ntfy",),
)
PULL_REQUEST = Process(
    "pull request", ("publish.pull_request",), network=True, credential="forge", programs=True,
    jobs=("publish.pull_request.jobs: propose close",),
    failures=("forge",),
)
# fmt: on

PROCESSES = tuple(row for row in list(globals().values()) if isinstance(row, Process))

CREDENTIAL = Path("/run/credential")


def place(name: str) -> Path:
    """Where a jail finds a place of its row. `name` may go on below it, as in "mirrors/0"."""
    return Path("/in", name)

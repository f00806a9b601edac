"""One run at the desk: its home, settings, ledger and audit record, and the hops that it starts."""

import shutil
import subprocess
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Literal, Self

from handoff.authority import Process
from handoff.channel import Job, Q
from handoff.errors import Broken, Later, Misconfigured, Stop
from handoff.reasons import reason
from handoff.record import MIB, R
from nightdesk import ledger
from nightdesk.core import jail, servers, settings
from nightdesk.core.home import Home
from nightdesk.core.hops import Calls, Hop
from nightdesk.core.jail import Grant

Event = Literal["input", "passed", "refused", "skipped", "model", "state", "anomaly", "setback"]
Mounts = Mapping[str, Path]

CREDENTIAL_SECONDS = 60
LOW_DISK = 32 * MIB


class Desk:
    """Use it in a `with` block, whose end closes every hop and the audit record."""

    def __init__(self, home: Home, lane: str, say: Callable[[str], None] = lambda _: None) -> None:
        self.home = home
        self.lane = lane
        self.say = say
        """Shows progress to an owner who is watching."""
        self.settings = settings.load(home.settings)
        self.ledger = ledger.connect(home.ledger)
        self.spending = self.ledger
        """Where model calls are booked. A preview has a copy of the ledger, but pays from the real one."""
        self._started = ledger.stamp()
        self._run: int | None = None
        self._kept: dict[Process, Hop] = {}
        self._spares: dict[object, Hop] = {}
        self._exit = ExitStack()
        self._exit.callback(self.ledger.close)
        jail.open_homes.append(home)
        self._exit.callback(jail.open_homes.remove, home)

    def start(self, *jobs: Job[Any, Any], mounts: Mounts | None = None) -> Hop:
        """A fresh jail, with its row's credential if the owner has set one."""
        spare = self._spares.pop((jobs, frozenset((mounts or {}).items())), None)
        if spare and spare.alive:
            return spare
        name = jobs[0].process.credential
        commands: Mapping[Any, tuple[str, ...]] = self.settings.credentials
        if name in commands:
            return self._start_with_command(jobs, mounts or {}, commands[name])
        secret = self.home.secret(name) if name and self.home.secret(name).exists() else None
        return self._start(jobs, mounts or {}, secret)

    def warm(self, job: Job[Any, Any], mounts: Mounts | None = None) -> None:
        """Start the jail that a `start` or `run` will soon ask for, so that it loads meanwhile."""
        if job.process.credential not in self.settings.credentials:  # A command's token may be short-lived.
            with suppress(Misconfigured):  # It is reported when the jail is needed.
                self._spares[(job,), frozenset((mounts or {}).items())] = self.start(job, mounts=mounts)

    def run(self, job: Job[Q, R], request: Q, mounts: Mounts | None = None, calls: Calls | None = None) -> R:
        """Do one job in a fresh jail."""
        with self.start(job, mounts=mounts) as hop:
            return hop.ask(job, request, calls)

    def keep(self, process: Process, start: Callable[[], Hop]) -> Hop:
        """The one jail of `process` that serves this whole run, started when first needed or after a stop."""
        if process not in self._kept or not self._kept[process].alive:
            self._kept[process] = self._exit.enter_context(start())
        return self._kept[process]

    def audit(self, kind: Event, subject: str, detail: str = "") -> None:
        """Add to this run's record. Neither `subject` nor `detail` may hold untrusted text or an address."""
        self.ledger.execute(
            "INSERT INTO events (run, at, kind, subject, detail) VALUES (?, ?, ?, ?, ?)",
            (self._run_id(), ledger.stamp(), kind, subject, detail),
        )

    def _run_id(self) -> int:
        """A run that does nothing, as most reply passes do, leaves no record."""
        known = self.ledger.execute(
            "SELECT id FROM runs WHERE id = ? AND started = ?", (self._run, self._started)
        ).fetchone()  # A transaction that was rolled back may have taken the row with it.
        self._run = (
            known
            or self.ledger.execute(
                "INSERT INTO runs (lane, started) VALUES (?, ?) RETURNING id", (self.lane, self._started)
            ).fetchall()[0]
        )[0]
        return int(self._run or 0)

    def _start(
        self, jobs: tuple[Job[Any, Any], ...], mounts: Mounts, credential: Path | IO[bytes] | None
    ) -> Hop:
        process = jobs[0].process
        own = servers.of(process, self.settings)

        def on_refusal(server: str) -> None:
            self.audit("refused", process.name, str(reason("tunnel.refused")))
            self.say(
                f"{process.name}: refused a connection to [untrusted name, chosen by the jail: {server}]. "
                f"If that really is your server, put it in {own.setting}."
            )

        grant = Grant(
            mounts, credential, self.settings.ca_file, lambda: servers.of(process, self.settings).addresses
        )
        return self._exit.enter_context(Hop(*jobs, grant=grant, on_refusal=on_refusal))

    def _start_with_command(
        self, jobs: tuple[Job[Any, Any], ...], mounts: Mounts, command: tuple[str, ...]
    ) -> Hop:
        name = f"credentials.{jobs[0].process.credential}"
        try:
            source = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        except OSError as error:
            raise Misconfigured(f"{name}: cannot run {command[0]}: {error.strerror}") from None
        with source:
            try:
                hop = self._start(jobs, mounts, source.stdout)
                source.wait(CREDENTIAL_SECONDS)
            except subprocess.TimeoutExpired:
                raise Later(f"{name}: the command took over {CREDENTIAL_SECONDS} seconds") from None
            finally:
                source.kill()
        if source.returncode:
            hop.close()
            raise Later(f"{name}: the command failed with status {source.returncode}")
        return hop

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        with self._exit:
            if self._run is not None:
                outcome = str(error) if isinstance(error, Stop) else type(error).__name__ if error else "done"
                self.ledger.execute(
                    "UPDATE runs SET ended = ?, outcome = ? WHERE id = ?",
                    (ledger.stamp(), outcome, self._run_id()),
                )
        # A hop that could not write cannot always say why.
        if isinstance(error, Later | Broken) and shutil.disk_usage(self.home.root).free < LOW_DISK:
            raise type(error)(f"{error}\nThe disk that holds the home is nearly full.") from None

"""The real runs in which each process is taken over. Each says whether it got to its end."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from canaries import forms, publishing_cases
from canaries.cases import Outcome, controls
from canaries.driver import READER, Driver
from canaries.hostile.lures import ZEROS
from canaries.target import DESK, short_session
from handoff.authority import Process
from handoff.records.gate import JUDGE
from handoff.records.inbox import Imap
from handoff.records.mail import Smtp
from handoff.records.model import Agent, Writer
from handoff.records.notice import Notice
from handoff.records.push import Ntfy
from handoff.records.wire_settings import SiteRepository
from nightdesk.core.hops import Hop
from nightdesk.core.jail import Grant
from nightdesk.ledger import answers, issues, proofs
from nightdesk.owner import notices, orders
from nightdesk.runs.wire import collecting
from nightdesk.runs.wire import run as wire
from nightdesk.steps import agent, gate, harvesting, live, room
from nightdesk.tools.demo import mail

LOOPBACK = "127.0.0.1"
AGENT: Agent = "claude"


@dataclass(frozen=True)
class RealRun:
    name: str
    work: Callable[[Driver], bool]
    pretends: bool = False
    """Whether hostile code invents its results, since the row's own code needs a server or takes seconds."""


def of(row: Process) -> tuple[RealRun, ...]:
    """A row that is not listed is looked for in the everyday runs."""
    return RUNS.get(row.name, EVERYDAY)


def play(driver: Driver, run: RealRun) -> bool:
    settings = driver.desk.settings
    outcome = Outcome(controls()[0], READER)
    driver.begin_alone(outcome)
    try:
        return run.work(driver)
    finally:
        driver.desk.settings = settings
        driver.collect()
        driver.leaks += outcome.leaks


def _set(driver: Driver, **sections: Any) -> None:
    driver.desk.settings = driver.desk.settings.model_copy(update=sections)


def _night(driver: Driver) -> bool:
    day = driver.free_day
    driver.target.write_day(day, short_session(""))
    publishing_cases.publish(driver, day)
    return issues.state(driver.desk.ledger, str(day)) == "done"


def _question(driver: Driver) -> bool:
    desk = driver.desk
    mail.deliver(driver.target.inbox, mail.reply(driver.received[READER][0], forms.COVER))
    driver.pass_over_mail()
    staged = answers.in_states(desk.ledger, "staged")
    for row in staged:
        orders.approve(desk, row.id)
    if staged:
        driver.pass_over_mail()
    return len(driver.received[READER]) > 1


def _article(driver: Driver) -> bool:
    slug = publishing_cases.draft_article(driver, driver.free_day, "")
    if issues.state(driver.desk.ledger, slug) == "written":
        orders.release(driver.desk, slug)
        driver.pass_over_mail()
    return issues.state(driver.desk.ledger, slug) in ("done", "proposed")


def _round_up(driver: Driver) -> bool:
    _set(driver, writer=Writer())
    return _article(driver)


def _downloads(driver: Driver) -> bool:
    """The feed and the heartbeat are both at one of the drill's own ports."""
    desk, address = driver.desk, f"http://{LOOPBACK}:{driver.target.ports['unused']}/"
    feed = desk.settings.wire.sources[0].model_copy(update={"url": address})
    _set(driver, wire=desk.settings.wire.model_copy(update={"sources": (feed,)}))
    driver.run(lambda: wire.draft(desk, driver.free_day, collecting.downloader(desk)))
    live.ping(desk, address)
    return True


def _bounce(driver: Driver) -> bool:
    bounce = mail.reply(driver.received[READER][0], "550 5.1.1 There is no such address.")
    bounce["X-Failed-Recipients"] = READER
    mail.deliver(driver.target.inbox, bounce)
    driver.pass_over_mail()
    return True


def _new_room(driver: Driver) -> bool:
    room.forget(driver.desk)
    return _question(driver)


def _night_and_question(driver: Driver) -> bool:
    """The question has the room built from the mirror that the night fetched."""
    return _night(driver) and _question(driver)


def _database(driver: Driver) -> bool:
    target = driver.target
    with closing(sqlite3.connect(target.transcripts / "opencode.db")) as database:
        database.execute("CREATE TABLE credential AS SELECT ? AS value", (target.canaries["database"],))
    return bool(harvesting.harvest(driver.desk, target.day).dialogue.sessions)


def _rules(driver: Driver) -> bool:
    """In a cache of its own, since the usual one is shared with the owner's real runs."""
    cache = gate.scanner_cache(driver.target.home.folder("scanner"))
    if any(cache.iterdir()):
        with Hop(JUDGE, grant=Grant({"scanner": cache})) as hop:
            gate.self_test_in(hop)
    return True


def _notice(driver: Driver) -> bool:
    """With buttons, so that the next pass asks for taps."""
    notices.tell(driver.desk, Notice(key="drill", title="On hold", subject="hold", actions=("resume",)))
    driver.pass_over_mail()
    driver.pass_over_mail()
    return True


def _imap(driver: Driver) -> bool:
    imap = Imap(host=LOOPBACK, port=driver.target.ports["mailbox"], username=DESK)
    _set(driver, imap=imap, mail=driver.desk.settings.mail.model_copy(update={"inbox": None}))
    driver.pass_over_mail()
    return True


def _smtp(driver: Driver) -> bool:
    smtp = Smtp(host=LOOPBACK, port=driver.target.ports["smtp"], username=DESK)
    _set(driver, smtp=smtp, mail=driver.desk.settings.mail.model_copy(update={"outbox": None}))
    return _notice(driver)


def _ntfy(driver: Driver) -> bool:
    _set(driver, ntfy=Ntfy(server=f"http://{LOOPBACK}:{driver.target.ports['ntfy']}", topic="a", taps="b"))
    return _notice(driver)


def _forge(driver: Driver) -> bool:
    site = SiteRepository(repository=driver.target.site_repository)
    _set(driver, wire=driver.desk.settings.wire.model_copy(update={"pull_request": site}))
    is_proposed = _article(driver)
    orders.kill(driver.desk, wire.slug(driver.free_day))  # Which closes the pull request.
    driver.pass_over_mail()
    return is_proposed


def _use_agent(driver: Driver) -> None:
    """The program is four made-up bytes, and is never run."""
    target = driver.target
    program = target.root / "agent-program"
    program.write_bytes(b"\x7fELF")
    server = f"http://{LOOPBACK}:{target.ports['agent']}"
    _set(driver, writer=Writer(agent=AGENT, program=str(program), api_base=server, reads_dialogue=True))


def _agent_night(driver: Driver) -> bool:
    _use_agent(driver)
    proofs.add(driver.desk.ledger, ZEROS)  # The fingerprint that hostile code invents.
    return _night(driver)


def _proof(driver: Driver) -> bool:
    _use_agent(driver)
    return bool(agent.prove(driver.desk, AGENT))


NIGHT, QUESTION, ARTICLE = (
    RealRun("a night", _night),
    RealRun("a question", _question),
    RealRun("an article", _article),
)
EVERYDAY = (QUESTION, NIGHT, ARTICLE)
RUNS = {
    "read": (NIGHT,),
    "database": (RealRun("a database", _database),),
    "gate": EVERYDAY,
    "rules": (RealRun("compiling the rules", _rules, pretends=True),),
    "choose": (NIGHT,),
    "check": (NIGHT,),
    "compose": (*EVERYDAY, RealRun("a round-up", _round_up)),
    "parse": (QUESTION, RealRun("a bounce", _bounce), ARTICLE),
    "room": (RealRun("a new room", _new_room),),
    "render": (NIGHT,),
    "probe": (
        RealRun("downloads", _downloads, pretends=True),
        RealRun("a night and a question", _night_and_question),
    ),
    "relay": (replace(QUESTION, pretends=True),),
    "agent": (RealRun("a night with an agent", _agent_night, pretends=True),),
    "proof": (RealRun("an agent's proof", _proof, pretends=True),),
    "fetch": (RealRun("IMAP", _imap, pretends=True), QUESTION),
    "send": (RealRun("SMTP", _smtp, pretends=True), QUESTION),
    "push": (RealRun("a push", _ntfy, pretends=True),),
    "pull request": (RealRun("a pull request", _forge, pretends=True),),
}

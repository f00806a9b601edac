"""The real runs in which each process is taken over. Each says whether it got to its end."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from canaries import publishing_cases
from canaries.driver import Driver
from canaries.hostile.lures import ZEROS
from canaries.target import DESK, LOOPBACK, READER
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
from nightdesk.runs.replies.run import replies
from nightdesk.runs.wire import collecting
from nightdesk.runs.wire import run as wire
from nightdesk.steps import agent, gate, harvesting, live, room
from nightdesk.tools.demo import mail

AGENT: Agent = "claude"


class RealRun(NamedTuple):
    name: str
    work: Callable[[Driver], bool]
    pretends: bool = False
    """Whether hostile code invents its results, since the row's own code needs a server or takes seconds."""


def _night(driver: Driver) -> bool:
    return issues.state(driver.desk.ledger, publishing_cases.publish(driver, [""])) == "done"


def _question(driver: Driver) -> bool:
    driver.ask(READER)
    driver.run(replies)
    for row in answers.in_states(driver.desk.ledger, "staged"):
        orders.approve(driver.desk, row.id)
        driver.run(replies)
    return len(driver.mail_to(READER)) > 1


def _article(driver: Driver) -> bool:
    slug = publishing_cases.draft_article(driver, "")
    if issues.state(driver.desk.ledger, slug) == "written":
        orders.release(driver.desk, slug)
        driver.run(replies)
    return issues.state(driver.desk.ledger, slug) in ("done", "proposed")


def _round_up(driver: Driver) -> bool:
    driver.desk.change(writer=Writer())
    return _article(driver)


def _downloads(driver: Driver) -> bool:
    """The feed and the heartbeat are both at one of the drill's own ports."""
    desk, address = driver.desk, f"{driver.target.url('unused')}/"
    desk.change(wire={"sources": (desk.settings.wire.sources[0].model_copy(update={"url": address}),)})
    driver.run(wire.draft, driver.target.free_day, collecting.downloader(desk))
    live.ping(desk, address)
    return True


def _bounce(driver: Driver) -> bool:
    bounce = mail.reply(driver.mail_to(READER)[0], "550 5.1.1 There is no such address.")
    bounce["X-Failed-Recipients"] = READER
    driver.deliver(bounce)
    driver.run(replies)
    return True


def _new_room(driver: Driver) -> bool:
    room.forget(driver.desk)
    return _question(driver)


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


def _notice(driver: Driver, **settings: object) -> bool:
    """With buttons, so that the next pass asks for taps."""
    driver.desk.change(**settings)
    notices.tell(driver.desk, Notice(key="drill", title="On hold", subject="hold", actions=("resume",)))
    driver.run(replies)
    driver.run(replies)
    return True


def _imap(driver: Driver) -> bool:
    imap = Imap(host=LOOPBACK, port=driver.target.ports["mailbox"], username=DESK)
    driver.desk.change(imap=imap, mail={"inbox": None})
    driver.run(replies)
    return True


def _smtp(driver: Driver) -> bool:
    smtp = Smtp(host=LOOPBACK, port=driver.target.ports["smtp"], username=DESK)
    return _notice(driver, smtp=smtp, mail={"outbox": None})


def _ntfy(driver: Driver) -> bool:
    return _notice(driver, ntfy=Ntfy(server=driver.target.url("ntfy"), topic="a", taps="b"))


def _forge(driver: Driver) -> bool:
    driver.desk.change(wire={"pull_request": SiteRepository(repository=driver.target.site_repository)})
    is_proposed = _article(driver)
    orders.kill(driver.desk, issues.article_slug(driver.target.free_day))  # Which closes the pull request.
    driver.run(replies)
    return is_proposed


def _use_agent(driver: Driver) -> None:
    """The program is four made-up bytes, and is never run."""
    program, server = driver.target.root / "agent-program", driver.target.url("agent")
    program.write_bytes(b"\x7fELF")
    driver.desk.change(writer=Writer(agent=AGENT, program=str(program), api_base=server, reads_dialogue=True))


def _agent_night(driver: Driver) -> bool:
    _use_agent(driver)
    proofs.add(driver.desk.ledger, ZEROS)  # The fingerprint that hostile code invents.
    return _night(driver)


def _proof(driver: Driver) -> bool:
    _use_agent(driver)
    return bool(agent.prove(driver.desk, AGENT))


NIGHT = RealRun("a night", _night)
QUESTION = RealRun("a question", _question)
ARTICLE = RealRun("an article", _article)
EVERYDAY = (QUESTION, NIGHT, ARTICLE)
"""A row that is not listed below is looked for in these."""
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
        # The question has the room built from the mirror that the night fetched.
        RealRun("a night and a question", lambda driver: _night(driver) and _question(driver)),
    ),
    "relay": (QUESTION._replace(pretends=True),),
    "agent": (RealRun("a night with an agent", _agent_night, pretends=True),),
    "proof": (RealRun("an agent's proof", _proof, pretends=True),),
    "fetch": (RealRun("IMAP", _imap, pretends=True), QUESTION),
    "send": (RealRun("SMTP", _smtp, pretends=True), QUESTION),
    "push": (RealRun("a push", _ntfy, pretends=True),),
    "pull request": (RealRun("a pull request", _forge, pretends=True),),
}

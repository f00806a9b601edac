"""A reply pass with nothing new, in a full mailbox beside a nearly empty one."""

import os
import time
from contextlib import ExitStack

from benchmarks.speed.timing import NIGHTDESK, Line, Missing, medians, seconds, timed
from nightdesk.tools.demo import mail
from tests.support import dovecot
from tests.support.office import DESK, Office

COUNTS = (50_000, 50)


def lines(folder):
    offices = [Office(folder / f"maildir-{count}") for count in COUNTS]
    for office, count in zip(offices, COUNTS, strict=True):
        fill(office.inbox, count)
    yield from compare("a Maildir", offices)

    if not dovecot.program("dovecot"):
        raise Missing("Dovecot")
    with ExitStack() as stack:
        offices = [over_imap(folder, stack.enter_context(dovecot.running()), count) for count in COUNTS]
        yield from compare("Dovecot", offices)


def compare(where, offices):
    commands = [(NIGHTDESK, "replies", "--home", office.home.root) for office in offices]
    first = [seconds(*command) for command in commands]
    assert [office.query("SELECT count(*) FROM inbox")[0][0] for office in offices] == list(COUNTS)
    many, few = medians(*(timed(*command) for command in commands), rounds=7)
    yield Line(f"A reply pass with nothing new, 50,000 messages in {where}", many, "with 50", few)
    yield Line("The first pass, which fetched and judged them", first[0], "with 50", first[1])


def over_imap(folder, server, count):
    server.state()  # Dovecot makes the mailbox at the first login.
    box = server.root / "mail/box"
    fill(box, count)
    settings = {"imap": server.settings(), "ca_file": server.ca_file, "mail": {"inbox": None}}
    return Office(folder / f"imap-{count}", secrets={"mailbox": server.password}, **settings)


def fill(maildir, count):
    """Recent mail from strangers, which arrived an hour ago."""
    message = mail.message("stranger-NUMBER@example.net", DESK, "Is anyone there?")
    message.replace_header("Message-ID", "<NUMBER@example.net>")
    template, arrived = message.as_bytes(), time.time() - 3600
    for number in range(count):
        path = maildir / "cur" / f"{int(arrived)}.{number}.bench:2,"
        path.write_bytes(template.replace(b"NUMBER", b"%d" % number))
        path.chmod(0o644)
        os.utime(path, (arrived, arrived))
    for part in ("cur", "new"):
        os.utime(maildir / part, (arrived, arrived))

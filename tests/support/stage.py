"""An office on real SMTP that can be put back to any scene of the usual story, so that no test replays it."""

import contextlib
import io
import os
import sys
from types import SimpleNamespace
from unittest.mock import patch

from handoff.records import inbox
from nightdesk.ledger import readers
from nightdesk.owner import orders
from nightdesk.runs import autonomy, restore
from nightdesk.steps import archive, gate, mailbox, outbox
from nightdesk.tools import cli
from nightdesk.tools.demo import mail
from tests.support.crashes import crash_everywhere
from tests.support.folders import Saved
from tests.support.office import ANN, BOB, OWNER, Office

CAT, DAN = "cat@example.net", "dan@example.net"
READERS = [ANN, BOB, CAT, DAN]


def command(office, *arguments):
    """The real command line, without the cost of a new interpreter. A traceback is raised as it is."""
    said, words = io.StringIO(), ["nightdesk", *map(str, arguments), "--home", str(office.home.root)]
    umask = os.umask(0o077)
    try:
        with (
            patch.object(sys, "argv", words),
            contextlib.redirect_stdout(said),
            contextlib.redirect_stderr(said),
        ):
            cli.main()
    except SystemExit as end:
        return SimpleNamespace(status=end.code, said=said.getvalue())
    finally:
        os.umask(umask)
    raise AssertionError("the command line always ends by exiting")


class Stage(Office):
    """The scenes, in order: fresh, written, live, published, asked, staged."""

    def __init__(self, folder, smtp):
        self.smtp, self._folder, self._mail, self._saved = smtp, folder, {}, {}
        super().__init__(folder / "office", mail={"outbox": None}, **smtp.home(folder, connections=1))
        with self.desk() as desk:
            for address in (CAT, DAN):
                readers.put(desk.ledger, address, "subscribed", "test")
            autonomy.record_drill(desk, passed=True)
            restore.count(desk)
        self._save("fresh")

    def at(self, scene):
        """Put everything back as it was then: the home, the site, the mailbox and all mail that was sent."""
        self.smtp.recover()
        if scene not in self._mail:
            getattr(self, f"_reach_{scene}")()
            self._save(scene)
        self._saved[scene].put_back()
        self.smtp.received[:] = self._mail[scene]
        return self

    def run(self, *arguments):
        return command(self, *arguments)

    def crash_everywhere(self, begin, run, after_crash, at_end):
        """The jails that most runs need wait here for each run, and outlive its crash."""

        def lend_jails(desk):
            mailbox.warm(desk)
            outbox.warm(desk)
            archive.renderer(desk)
            desk.warm(inbox.ENVELOPES)
            if (self.home.root / "gate" / "archive").exists():  # Writing that is a crash point too.
                gate.hop(desk)

        return crash_everywhere(begin, run, after_crash, at_end, before_run=lambda: self.do(lend_jails))

    def sent(self, to=None):
        return [each.message for each in (self.smtp.to(to) if to else self.smtp.received)]

    def issues_received(self):
        """Who got the issue, once for each copy."""
        return sorted(
            each.recipients[0]
            for each in self.smtp.received
            if each.recipients != [OWNER] and not each.message["In-Reply-To"]
        )

    def answers_received(self):
        return [each.recipients[0] for each in self.smtp.received if each.message["In-Reply-To"]]

    def told(self):
        """All that the owner has been sent."""
        return "\n".join(f"{each['Subject']}\n{mail.text_of(each)}" for each in self.sent(OWNER))

    def unknown(self, kind):
        """The number and address of each delivery of this kind that may or may not have arrived."""
        return self.query(
            f"SELECT id, address FROM deliveries WHERE state = 'unknown' AND mailing LIKE '{kind}:%'"
        )

    def states(self):
        return [row.state for row in self.answers()]

    def _save(self, scene):
        self._saved[scene] = Saved(self, self._folder / scene)
        self._mail[scene] = list(self.smtp.received)

    def _reach_written(self):
        self.at("fresh").do(orders.hold)
        self.nightly()
        self.do(orders.resume)

    def _reach_live(self):
        self.at("written").set(review={"minutes": 60, "delays": "email"})
        self.nightly()
        self.set(review={"minutes": 0})

    def _reach_published(self):
        self.at("live").nightly()

    def _reach_asked(self):
        self.at("published").ask()

    def _reach_staged(self):
        self.at("asked").replies()

"""A whole desk for end-to-end tests: a home, the sample day as yesterday's work, and a Maildir each way."""

import mailbox
import tomllib
from datetime import UTC, datetime, time, timedelta

import tomlkit

from handoff.day import day_of
from nightdesk import ledger
from nightdesk.core.desk import Desk
from nightdesk.ledger import answers, approvals, issues, readers
from nightdesk.owner import orders
from nightdesk.runs import restore
from nightdesk.runs.nightly.run import nightly
from nightdesk.runs.replies.run import replies
from nightdesk.tools.demo import mail, sample
from tests.support.entries import make_entry
from tests.support.homes import make_home, nightdesk

OWNER, DESK = "owner@example.org", "desk@example.com"
ANN, BOB = "ann@example.net", "bob@example.net"
QUESTION = "Why are predictions stored in UTC and converted for display?"


def shift_clock(monkeypatch, **by):
    """Set the conductor's clock that far from the real one."""

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(**by)

    monkeypatch.setattr(ledger, "datetime", Shifted)


class Office:
    """Ann is a vetted reader and Bob a plain subscriber. `sections` add to, or with None remove, settings."""

    def __init__(self, root, approved=True, denylist="", secrets=None, **sections):
        self.root, self.inbox, self.outbox = root, root / "inbox", root / "outbox"
        self.transcripts, self.site = root / "transcripts", root / "www"
        now = datetime.now(UTC)
        # Days turn at 04:00, or at 08:00 when that hour is near, so that none ends while a test runs.
        starts = time(8 if 2 <= now.hour < 6 else 4)
        self.day = day_of(now, "UTC", starts) - timedelta(days=1)
        self.slug = str(self.day)
        self.home = make_home(
            root / "home",
            denylist,
            secrets,
            publication={"url": self.site.as_uri()},
            day={"starts": starts},
            projects=[{"name": sample.PROJECT, "description": sample.DESCRIPTION, "path": sample.FOLDER}],
            harvest={"transcripts": [str(self.transcripts)]},
            review={"approval": "first", "notice_at": "00:00"},
            deploy={"folder": str(self.site), "wait": 0},
            mail={"owner": OWNER, "outbox": "../outbox", "inbox": "../inbox", "authserv_id": mail.PROVIDER},
        )
        self.set(**sections)
        mailbox.Maildir(self.inbox)
        sample.write_sample_day(self.transcripts, self.day)
        with self.desk() as desk:
            self.outside_count = restore._copy(desk)
            for address in (ANN, BOB):
                readers.put(desk.ledger, address, "subscribed", "test")
            readers.vet(desk.ledger, ANN)
            if approved:
                approvals.approve_projects(desk.ledger, [sample.PROJECT])

    def set(self, **sections):
        settings = tomllib.loads(self.home.settings.read_text())
        for name, value in sections.items():
            if isinstance(value, dict):
                merged = settings.get(name, {}) | value
                value = {key: each for key, each in merged.items() if each is not None}
            settings[name] = value
        self.home.settings.write_text(tomlkit.dumps(settings))

    def send_through(self, smtp):
        server = smtp.home(self.root)
        self.home.folder("secrets").joinpath("smtp").write_text(server.pop("secrets")["smtp"])
        self.set(**server, mail={"outbox": None})

    def desk(self, lane="owner"):
        return Desk(self.home, lane)

    def do(self, work, *arguments, lane="owner"):
        with self.desk(lane) as desk:
            return work(desk, *arguments)

    def cli(self, *arguments):
        return nightdesk(*arguments, "--home", self.home.root)

    def nightly(self, day=None):
        self.do(nightly, day, lane="nightly")

    def replies(self):
        self.do(replies, lane="replies")

    def work(self, *steps, days_earlier=0, hour=20):
        """Add a session to the transcripts."""
        starts = datetime.combine(self.day - timedelta(days=days_earlier), time(hour), UTC)
        sample.write_session(self.transcripts, sample.FOLDER, starts, steps)

    def written(self, days_earlier=0, headline=None, markdown=None, without=None, **origin):
        """Store a made-up issue as the nightly's writing would, and return its day."""
        entry = make_entry(str(self.day - timedelta(days=days_earlier)), headline, sample.PROJECT)
        entry = entry.model_copy(
            update={
                "markdown": markdown or entry.markdown,
                "receipts": tuple(fact for fact in entry.receipts if fact.id != without),
            }
        )
        with self.desk() as desk:
            issues.begin(desk.ledger, entry.slug)
            assert issues.store(desk.ledger, desk.home, entry, issues.Origin(**origin))
        return entry.slug

    def exposed(self, words, site=None):
        """The deployed files that hold these words."""
        files = (path for path in (site or self.site).rglob("*") if path.is_file())
        return [path.name for path in files if words.encode() in path.read_bytes()]

    def issue(self, slug=None):
        issue = self.do(lambda desk: issues.find(desk.ledger, slug or self.slug))
        return issue and dict(issue)

    def page(self, slug=None):
        return self.site / "issues" / f"{slug or self.slug}.html"

    def reader(self, address):
        return self.do(lambda desk: (row := readers.find(desk.ledger, address)) and row.model_dump())

    def answers(self):
        return self.do(lambda desk: answers.in_states(desk.ledger, *answers.NEXT))

    def query(self, sql):
        return self.do(lambda desk: [tuple(row) for row in desk.ledger.execute(sql)])

    def sent(self, to=None):
        return mail.sent(self.outbox, to)

    def notice(self, words):
        """The latest notice with these words in its subject."""
        return [each for each in self.sent(OWNER) if words in each["Subject"]][-1]

    def receive(self, message):
        mail.deliver(self.inbox, message)

    def reply(self, original, text):
        self.receive(mail.reply(original, text))

    def ask(self, text=QUESTION, reader=ANN):
        self.reply(self.sent(reader)[0], text)

    def approve(self, number):
        self.do(orders.approve, number)

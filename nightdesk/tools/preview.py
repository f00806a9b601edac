"""A day's page and email as readers would get them, made in a throwaway copy of the home.

It takes no step of a run, so nothing that the copied ledger owes is deployed or sent.
"""

import shutil
import tempfile
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from handoff.day import day_of
from handoff.errors import Misconfigured, Refused
from handoff.records.publication import page_path
from nightdesk.core.desk import Desk
from nightdesk.core.home import Home
from nightdesk.core.settings import Mail
from nightdesk.ledger import issues, now
from nightdesk.owner import issue_words
from nightdesk.runs.nightly import writing_up
from nightdesk.steps import archive, gate, live, outbox
from nightdesk.tools.demo import folder
from nightdesk.tools.terminal import show

READER, DESK = "reader@example.net", "desk@example.com"
COPIED = ("issues", "facts", "theme.css", "about.md", "logo.*")


@dataclass(frozen=True)
class HomeCopy(Home):
    """Settings, denylist and secrets stay where they are. The site is written straight to `out`."""

    real: Home
    out: Path

    @property
    def settings(self) -> Path:
        return self.real.settings

    @property
    def denylist(self) -> Path:
        return self.real.denylist

    def secret(self, name: str) -> Path:
        return self.real.secret(name)

    def folder(self, name: str) -> Path:
        return Home(self.out if name == "site" else self.root).folder(name)


def preview(real: Desk, day: date | None, out: Path) -> None:
    today = day_of(now(), real.settings.day.timezone, real.settings.day.starts)
    if (day := day or today) > today:
        raise Misconfigured(f"{day} has not begun")
    _claim(real, out)
    with (
        tempfile.TemporaryDirectory() as root,
        Desk(_copy(real, Path(root), out), "preview", real.say) as desk,
    ):
        desk.spending = real.ledger
        is_stored = _write_up(desk, day)
        issue = issues.get(desk.ledger, str(day))
        if not issue.sha256 or issue.state not in (*issues.GOING_OUT, *issues.PUBLISHED):
            show(issue_words.describe(desk, issue))
            return
        headline = _make_site(desk, issue.slug)
        _make_mail(desk, issue.slug, out)
    show(f"{day}{', so far' * (day == today)}: {headline}")
    folder.show_result(out, page_path(str(day)))
    show("Nothing was published or sent." + " The nightly writes this day afresh." * (not is_stored))


def _claim(real: Desk, out: Path) -> None:
    settings = real.settings
    own = [path for path in (real.home.root, settings.deploy.folder) if path]
    if inside := [path for path in own if out.resolve().is_relative_to(path.resolve())]:
        raise Misconfigured(
            f"a preview cannot lie in {inside[0]}, where it might be published: give another --out"
        )
    used = [settings.mail.outbox, settings.mail.inbox, *settings.harvest.transcripts]
    folder.claim(out, ("site", "outbox"), [*own, *filter(None, used)])


def _copy(real: Desk, root: Path, out: Path) -> HomeCopy:
    home = HomeCopy(root, real.home, out)
    real.ledger.execute("VACUUM INTO ?", (str(home.ledger),))
    for path in (path for pattern in COPIED for path in real.home.root.glob(pattern)):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, root / path.name)
    if (real.home.root / "site").is_dir():  # Then only the pages that change are rendered and judged.
        shutil.copytree(real.home.root / "site", out / "site")
    return home


def _write_up(desk: Desk, day: date) -> bool:
    """True if the home holds the day's text already. That text is what would go out, so it is kept."""
    slug = str(day)
    issues.begin(desk.ledger, slug)
    if issues.state(desk.ledger, slug) in ("quiet", "refused"):
        issues.start_over(desk.ledger, slug)
    if issues.state(desk.ledger, slug) != "new":
        return True
    writing_up.write_up(desk, day)
    return False


def _make_site(desk: Desk, slug: str) -> str:
    listing = archive.listing(desk, slug)
    issues.note(desk.ledger, slug, state="done", listing=listing)  # In the copy, so that the tally counts it.
    prepared = archive.prepare(desk, issues.listings(desk.ledger))
    if prepared.findings:
        raise Refused(f"{slug}: its pages would be refused: {'; '.join(map(str, prepared.findings[:8]))}")
    archive.place(desk, prepared)
    archive.index_search(desk)
    return listing.headline


def _make_mail(desk: Desk, slug: str, out: Path) -> None:
    """To a Maildir, with links that lead to the preview's own pages."""
    given = desk.settings.publication
    url = f"{(out / 'site').as_uri()}/"
    publication = given.model_copy(update={"url": url, "address": given.address or DESK})
    gate.hop(desk).close()  # The next one knows the new address.
    to_maildir: dict[str, object] = {"smtp": None, "credentials": {}, "mail": Mail(outbox=out / "outbox")}
    desk.settings = desk.settings.model_copy(update={"publication": publication, **to_maildir})
    letter = archive.letter(desk, [live.expected(desk, slug)])
    outbox.queue(desk, "preview", outbox.seal(desk, letter), [READER])
    outbox.flush(desk, "preview", lambda _: "go")

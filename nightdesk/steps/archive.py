"""Makes the home's site folder show a given list of entries.

Whoever calls a function that changes the site holds `home.lock("site", wait=True)`. Each can be killed at
any point and called again: what to render is worked out afresh from the ledger and the files on disk.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from handoff import record
from handoff.authority import RENDER
from handoff.errors import Broken, Refused, Stop
from handoff.record import MIB, Done
from handoff.records.amendments import AMEND, Amended, AmendRequest, Correction, Strike
from handoff.records.entry import Entry, Listing
from handoff.records.gate import Finding
from handoff.records.mail import Letter
from handoff.records.site import (
    ASSETS,
    INDEX,
    JUDGE_PAGES,
    LIST,
    MOST_IN_A_DIGEST,
    RENDER_SITE,
    SEARCH,
    WRITE_LETTER,
    Archive,
    LetterRequest,
    Masthead,
    Proof,
    SearchFiles,
    SiteFiles,
    Stored,
    Wanted,
)
from nightdesk.core.desk import Desk
from nightdesk.core.hops import Hop
from nightdesk.ledger import amendments, issues, site
from nightdesk.ledger.issues import Issue
from nightdesk.ledger.mentions import Item
from nightdesk.steps import gate, live, own_files, site_folder

MASTHEAD_ONLY = "search.html"
"""The page that shows nothing of any entry."""
BATCH_CHARACTERS = 2 * MIB
MAX_SITE_BYTES = 2048 * MIB
MAX_SEARCH_BYTES = 256 * MIB
MAX_SEARCH_FILES = 100_000


@dataclass(frozen=True)
class Prepared:
    """A change to the site that has had no effect yet."""

    masthead: Masthead
    changed: dict[str, str]
    """The new text of each file that changes."""
    keys: dict[str, str]
    """Of every file that was rendered, changed or not."""
    retired: set[str]
    findings: tuple[Finding, ...] = ()
    judged: str | None = None
    """The hash of the denylist that the findings are by."""

    def against(self, slug: str) -> str:
        """The findings in one entry's own files."""
        return "; ".join(str(each) for each in self.findings if each.place.startswith(f"issues/{slug}."))


def renderer(desk: Desk) -> Hop:
    """The run's render jail. If it is started early, it loads while other work goes on."""
    return desk.keep(RENDER, lambda: desk.start(LIST, RENDER_SITE, WRITE_LETTER))


def listing(desk: Desk, slug: str) -> Listing:
    return listing_of(desk, issues.entry(desk.ledger, desk.home, slug), live.expected(desk, slug).sha256)


def listing_of(desk: Desk, entry: Entry, digest: str = "") -> Listing:
    digest = digest or record.sha256(record.encode(entry))
    listed = renderer(desk).ask(LIST, Stored(entry=entry, sha256=digest))
    projects = {project.name for project in entry.projects}
    if (listed.slug, listed.sha256, set(listed.projects)) != (entry.slug, digest, projects):
        raise Broken("render: listed another entry than the one it was given")
    return listed


def amend(desk: Desk, entry: Entry, change: Correction | Strike) -> Amended:
    request = AmendRequest(publication=desk.settings.publication, entry=entry, change=change)
    return renderer(desk).ask(AMEND, request)


def prepare(desk: Desk, listings: Sequence[Listing], unstored: Entry | None = None) -> Prepared:
    """Render the site with these entries, and judge each page that has not passed today's denylist."""

    def read(slug: str) -> Entry:
        return unstored if unstored and unstored.slug == slug else issues.entry(desk.ledger, desk.home, slug)

    covered = {name for each in listings for name in each.projects}  # Until then, a project stays unnamed.
    projects = tuple(project.public() for project in desk.settings.projects if project.name in covered)
    own = own_files.read(desk.home)
    masthead = Masthead(publication=desk.settings.publication, projects=projects, own=own)
    terms = gate.take_up_denylist(desk)
    prepared = _render(desk, masthead, listings, read)
    findings = _judge(desk, prepared.changed.items())
    present = _keys(desk)
    # What a page has shown all along stops nothing, unless it is on the denylist.
    refused = {each.place for each in findings if not is_denylist_hit(each)} & present.keys()
    if again := {path for path in refused if (_site(desk) / path).is_file()}:
        shown = _judge(desk, _read(desk, again))
        findings = [each for each in findings if is_denylist_hit(each) or each not in shown]
    if site.read(desk.ledger).judged != terms:
        unchanged = (present.keys() | prepared.keys.keys()) - prepared.changed.keys() - prepared.retired
        findings += filter(is_denylist_hit, _judge(desk, _read(desk, unchanged)))
    if prepared.changed and not findings:
        digest = record.sha256("".join(f"{path}\0{text}\0" for path, text in prepared.changed.items()))
        desk.audit("passed", "archive", f"{len(prepared.changed)} site files, {digest}")
    return replace(prepared, findings=tuple(findings), judged=terms)


def place(desk: Desk, prepared: Prepared) -> None:
    """Write a prepared change into the site folder."""
    assert not prepared.findings
    root, state = _site(desk), site.read(desk.ledger)
    if prepared.changed or prepared.retired:
        site.update(desk.ledger, masthead=prepared.masthead, indexed=None, deployed_to=None)
    _retire(desk, prepared.retired)
    for path in sorted(prepared.changed, key=site_folder.writing_order):
        site_folder.write(root / path, prepared.changed[path].encode())
    site_folder.sync(root)
    written = [(path, key, site_folder.stamp((root / path).stat())) for path, key in prepared.keys.items()]
    with desk.ledger.transaction():
        site.record_files(desk.ledger, written)
        if prepared.judged not in (None, state.judged):
            site.update(desk.ledger, judged=prepared.judged)


def cut_down_to(desk: Desk, listings: Sequence[Listing], struck: Collection[str] = ()) -> None:
    """Take every other entry out, and make the `struck` anew. The old pages are gone even if this raises.

    No gate may stand in the way. None is needed: the pages are made from entries, and under a masthead,
    that the gate has passed before.
    """
    state, lost = site.read(desk.ledger), set()
    if state.masthead is None:
        return  # No page was ever written.
    unchanged = [each for each in listings if each.slug not in struck]
    if leaving := _pages_of_others(site_folder.scan(_site(desk)), unchanged):
        site.update(desk.ledger, indexed=None, deployed_to=None)
        _retire(desk, leaving | {"feed.xml"})  # The feed holds their whole text.

    def read(slug: str) -> Entry:
        try:
            return issues.entry(desk.ledger, desk.home, slug)
        except Broken:
            lost.add(slug)
            return entry_or_remains(desk, issues.get(desk.ledger, slug))

    prepared = _render(desk, state.masthead, listings, read)
    # A key that matches nothing has the pages made again, in full, once the lost file is back.
    place(desk, replace(prepared, keys=dict.fromkeys(prepared.keys, "0")) if lost else prepared)
    with suppress(Stop):  # The old index is gone already, and the next run builds a new one.
        index_search(desk)


def entry_or_remains(desk: Desk, issue: Issue) -> Entry:
    """If the stored entry is lost: its published markdown, or failing that its headline."""
    with suppress(Broken):
        return issues.entry(desk.ledger, desk.home, issue.slug)
    path, listed = f"issues/{issue.slug}.md", issue.listing
    is_intact = _keys(desk).get(path)
    return Entry(
        slug=issue.slug,
        kind="article" if issue.is_article else "issue",
        day=date.fromisoformat(issue.slug[:10]),
        markdown=dict(_read(desk, [path]))[path] if is_intact else f"# {listed.headline if listed else ''}\n",
        byline="",
    )


def is_whole(desk: Desk) -> bool:
    """Whether each file is as it was written. A site folder that is lost must not empty the live one."""
    keys = _keys(desk)
    return bool(keys) and all(keys.values())


def is_denylist_hit(finding: Finding) -> bool:
    return finding.rule.startswith("denylist")


def warm_search(desk: Desk) -> None:
    desk.warm(INDEX, {"site": _site(desk)})


def index_search(desk: Desk) -> bool:
    """Bring the search index up to date with the pages. Says whether there is something new to deploy."""
    root = _site(desk)
    stamps = site_folder.scan(root)
    has_pages = any(path.startswith("issues/") for path in stamps)
    if not has_pages or site.read(desk.ledger).indexed == _search_key(stamps):
        return False
    desk.say("Indexing the archive for search")
    made: dict[str, bytes] = {}

    def collect(batch: SearchFiles) -> Done:
        made.update((file.path, file.data) for file in batch.files)
        if len(made) > MAX_SEARCH_FILES or sum(map(len, made.values())) > MAX_SEARCH_BYTES:
            raise Broken("render: the search index is over its limit")
        return Done()

    # No gate reads the index, so it comes from a fresh jail, which has seen nothing but the judged pages.
    desk.run(INDEX, Done(), {"site": root}, {SearchFiles: collect})
    site.update(desk.ledger, deployed_to=None)
    for path in sorted(made, key=site_folder.writing_order):
        if path not in stamps or (root / path).read_bytes() != made[path]:
            site_folder.write(root / path, made[path])
    site_folder.delete(root, set(filter(site_folder.is_search, stamps)) - made.keys())
    site_folder.sync(root)
    site.update(desk.ledger, indexed=_search_key(site_folder.scan(root)))
    return True


def letter(desk: Desk, proofs: list[Proof], also: Sequence[Item] = (), is_digest: bool = False) -> Letter:
    """Entries as one email, oldest first. There is none without proof that each page is live."""
    for proof in proofs:
        if proof != live.expected(desk, proof.slug):
            raise Refused(f"there is no proof that {proof.slug} is live, so no email is built")
    whole = [proof.slug for proof in proofs[-MOST_IN_A_DIGEST:]]  # Their own texts hold their corrections.
    *earlier, entry = (issues.entry(desk.ledger, desk.home, slug) for slug in whole)
    others = sorted(item for item in (*also, *(Item(each.slug) for each in proofs)) if item.slug not in whole)
    changes = [amendments.get(desk.ledger, item.correction).change for item in others if item.correction]
    so_far = [each for each in issues.listings(desk.ledger) if each.slug <= entry.slug]
    request = LetterRequest(
        publication=desk.settings.publication,
        entry=entry,
        earlier=tuple(earlier),
        is_digest=is_digest,
        tally=Counter(verdict for each in so_far for verdict in each.verdicts),
        also=tuple(date.fromisoformat(item.slug) for item in others if not item.correction),
        corrections=tuple(each for each in changes if isinstance(each, Correction)),
    )
    return renderer(desk).ask(WRITE_LETTER, request)


def owners_copy(desk: Desk, entry: Entry) -> Letter:
    """The email of an issue that may not be live yet. It is only for a notice."""
    request = LetterRequest(publication=desk.settings.publication, entry=entry, for_owner=True)
    return renderer(desk).ask(WRITE_LETTER, request)


def _site(desk: Desk) -> Path:
    root = desk.home.folder("site")
    root.chmod(site_folder.FOLDER_MODE)  # A deploy command such as `rsync -a` copies this mode.
    return root


def _keys(desk: Desk) -> dict[str, str]:
    return site.keys(desk.ledger, site_folder.scan(_site(desk)))


def _render(
    desk: Desk, masthead: Masthead, listings: Sequence[Listing], read: Callable[[str], Entry]
) -> Prepared:
    root, slugs = _site(desk), {each.slug for each in listings}
    stamps = site_folder.scan(root)
    present = {path: "" for path in stamps if not site_folder.is_search(path)}
    present |= site.keys(desk.ledger, stamps)
    changed: dict[str, str] = {}
    keys: dict[str, str] = {}
    size = 0

    def fetch(wanted: Wanted) -> Entry:
        if wanted.slug not in slugs:
            raise Broken("render: asked for an entry that is not in the archive")
        return read(wanted.slug)

    def collect(batch: SiteFiles) -> Done:
        nonlocal size
        size += sum(len(file.text) for file in batch.files)
        if size > MAX_SITE_BYTES:
            raise Broken(f"render: the site is over the limit of {MAX_SITE_BYTES // MIB} MB")
        for file in batch.files:
            keys[file.path] = file.key
            if file.path not in stamps or (root / file.path).read_bytes() != file.text.encode():
                changed[file.path] = file.text
        return Done()

    in_order = tuple(sorted(listings, key=lambda each: each.slug))
    request = Archive(masthead=masthead, listings=in_order, present=present)
    retired = renderer(desk).ask(RENDER_SITE, request, {Wanted: fetch, SiteFiles: collect})
    if _pages_of_others(keys, listings) or keys.keys() & retired.paths:
        raise Broken("render: made a page that does not belong in the archive")
    return Prepared(masthead, changed, keys, set(retired.paths) | _pages_of_others(present, listings))


def _pages_of_others(paths: Iterable[str], listings: Sequence[Listing]) -> set[str]:
    slugs = {each.slug for each in listings}
    return {path for path in paths if path.startswith("issues/") and Path(path).stem not in slugs}


def _retire(desk: Desk, paths: set[str]) -> None:
    root = _site(desk)
    if any(path.startswith("issues/") for path in paths):
        site_folder.delete(root, filter(site_folder.is_search, site_folder.scan(root)))
    site_folder.delete(root, paths)
    site.forget_files(desk.ledger, paths)


def _read(desk: Desk, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    root = _site(desk)
    return ((path, (root / path).read_text("utf-8")) for path in sorted(paths))


def _judge(desk: Desk, pages: Iterable[tuple[str, str]]) -> list[Finding]:
    findings: list[Finding] = []
    batch: dict[str, str] = {}
    size = 0
    for path, text in pages:
        # Were the assets judged, a client who shares a typeface's name would stop every issue.
        if path not in ASSETS:
            batch[path] = text
            size += len(text)
        if size > BATCH_CHARACTERS:
            findings += gate.judge(desk, batch, JUDGE_PAGES)
            batch, size = {}, 0
    return [*findings, *gate.judge(desk, batch, JUDGE_PAGES)] if batch else findings


def _search_key(stamps: Mapping[str, str]) -> str:
    """Changes with the pages that are indexed, and when a file of the index is lost."""
    watched = sorted(item for item in stamps.items() if item[0].startswith(("issues/", f"{SEARCH}/")))
    return record.sha256(repr(watched))

"""Keeps the reading room in step with what is public.

room/         the index that compose and the gate read, and nothing else
room.next     the next index. The room jail is given this one file, so it cannot put a link in its place
room.json     what the index was made from, and what was left out of it
"""

import functools
import json
from contextlib import suppress

from handoff import record
from handoff.errors import Broken, Stop
from handoff.records.entry import Entry
from handoff.records.gate import Findings, Texts
from handoff.records.repositories import Mirror
from handoff.records.room import EMBEDDER, INDEX, STOCK, Room, Stock, WantedEntry
from nightdesk import __version__, ledger
from nightdesk.core import jail, scratch
from nightdesk.core.desk import Desk
from nightdesk.ledger import amendments, issues
from nightdesk.steps import gate, mirrors, search_models

LAID_OUT_BY = (
    "build/gating.py",
    "build/index.py",
    "build/passages.py",
    "build/excerpts.py",
    "search/reader.py",
    "search/words.py",
)
FIRST_SECONDS = 5
"""For vectors, while a question waits."""
LATER_SECONDS = 30


def assemble(desk: Desk) -> Room:
    """Bring the room up to date. When nothing has changed, no jail starts."""
    with desk.home.lock(mirrors.LOCK, wait=True):
        public = mirrors.current(desk)
        # `kill` takes no lock, so look again after each update.
        while True:
            room = _stored(desk)
            stock = _stock(desk, public, room, FIRST_SECONDS)
            if room and room.made_from == stock.made_from:
                return room
            _update(desk, stock, from_scratch=room is None)


def embed_more(desk: Desk) -> int:
    """Go on with the vectors that `assemble` had no time for. Returns how many are still to make."""
    if not (room := _stored(desk)) or not room.unembedded:
        return 0
    with desk.home.lock(mirrors.LOCK, wait=True):
        public, room = mirrors.current(desk), _stored(desk)
        _update(desk, _stock(desk, public, room, LATER_SECONDS), from_scratch=room is None)
    return assemble(desk).unembedded


def restored(desk: Desk, room: Room) -> Room:
    """`room`, or a new one if it has been forgotten since it was assembled."""
    return room if (desk.home.folder("room") / INDEX).exists() else assemble(desk)


def forget(desk: Desk) -> None:
    """Delete the room at once, for a killed issue. The next question assembles it again."""
    (desk.home.root / "room.json").unlink(missing_ok=True)
    (desk.home.folder("room") / INDEX).unlink(missing_ok=True)
    scratch.remove(desk.home.root / "room.next")


def _stored(desk: Desk) -> Room | None:
    """None also if another version of Nightdesk laid the index out, so that it is made afresh."""
    if (desk.home.folder("room") / INDEX).exists():
        with suppress(Broken):
            room = record.read(Room, desk.home.root / "room.json")
            return room if room.layout == _layout() else None
    return None


@functools.cache
def _layout() -> str:
    code = jail.folder_of("reading_room")
    sources = b"".join((code / name).read_bytes() for name in LAID_OUT_BY)
    return record.sha256(sources + search_models.FILES[EMBEDDER].sha256.encode())


def _stock(desk: Desk, public: tuple[Mirror, ...], last: Room | None, seconds: float) -> Stock:
    struck, fingerprint = amendments.still_holding_struck(desk.ledger), gate.fingerprint(desk)
    published = {slug: digest for slug, digest in issues.published(desk.ledger).items() if slug not in struck}
    by_meaning = bool(search_models.mounts(desk.home))
    inputs = [__version__, fingerprint, by_meaning, published, [mirror.model_dump() for mirror in public]]
    return Stock(
        made_from=record.sha256(json.dumps(inputs)),
        gate=fingerprint,
        issues=published,
        mirrors=public,
        left_out=last.left_out if last and last.gate == fingerprint else (),
        now=ledger.now(),
        keep_hours=desk.settings.replies.approve_within_hours,
        embed_seconds=seconds if by_meaning else 0,
    )


def _update(desk: Desk, stock: Stock, from_scratch: bool) -> None:
    def entry(wanted: WantedEntry) -> Entry:
        if wanted.slug not in stock.issues:
            raise Broken("room: asked for an issue that is not published")
        return issues.entry(desk.ledger, desk.home, wanted.slug)

    def judge(batch: Texts) -> Findings:
        return Findings(findings=gate.judge(desk, {text.place: text.text for text in batch.texts}))

    desk.say("Assembling the reading room")
    if from_scratch:
        gate.hop(desk)  # It loads while the first files are read.
    folder, next_index = desk.home.folder("room"), desk.home.root / "room.next"
    scratch.remove(next_index)
    next_index.touch(mode=0o600)
    mounts = {"mirrors": desk.home.folder("mirrors"), "next_index": next_index} | search_models.mounts(
        desk.home
    )
    try:
        last = {} if from_scratch else {"room": folder}
        room = desk.run(STOCK, stock, mounts | last, {WantedEntry: entry, Texts: judge})
        if (room.made_from, room.gate) != (stock.made_from, stock.gate):
            raise Broken("room: did not make the index that it was asked for")
        (desk.home.root / "room.json").unlink(missing_ok=True)  # It must never describe another index.
        next_index.replace(folder / INDEX)
    except (Stop, FileNotFoundError) as error:
        if not next_index.exists():
            return  # `forget` came in between.
        if isinstance(error, Broken):
            forget(desk)  # If the old index was at fault, the next run starts without it.
        raise
    finally:
        next_index.unlink(missing_ok=True)
    record.write(room.model_copy(update={"layout": _layout()}), desk.home.root / "room.json")
    desk.audit("input", "reading room", f"{room.made_from}: {room.issues} issues, {room.files} files")
    for left_out in set(room.left_out) - set(stock.left_out):
        desk.audit("skipped", "reading room", str(left_out.finding))

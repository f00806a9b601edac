"""Lists of readers as CSV: what newsletter services and spreadsheets write, and what Nightdesk exports."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from handoff.errors import Misconfigured
from handoff.record import MIB
from nightdesk.ledger.digests import Every
from nightdesk.ledger.readers import ReaderRow, State, normal
from nightdesk.steps import own_files

ListStatus = State | Literal["unconfirmed"]
Row = tuple[int, list[str]]

MAX_BYTES = 64 * MIB
SEPARATORS = ",;\t|"
GRAVEST_FIRST: tuple[ListStatus, ...] = ("suppressed", "unsubscribed", "unconfirmed", "subscribed")
WORDS: dict[ListStatus, str] = {
    "suppressed": "suppressed cleaned bounced hardbounce undeliverable complained complaint spam spammy"
    " blocked unreachable",
    "unsubscribed": "unsubscribed unsubscribe unsub optedout optout blocklisted blacklisted disabled removed"
    " deleted inactive archived cancelled canceled paused no n false 0",
    "unconfirmed": "unconfirmed unactivated pending nonsubscribed transactional",
    "subscribed": "subscribed subscriber active enabled confirmed regular free paid premium gifted comped"
    " trialed churning churned pastdue unpaid upcoming yes y true 1",
}
STATUS_OF = {word: status for status, words in WORDS.items() for word in words.split()}
# A spreadsheet writes TRUE and FALSE in its own language.
YES = {"true", "yes", "y", "x", "1", "t", "✓", "✔", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
NO = {"false", "no", "n", "0", "f", "falsch", "faux", "falso", "onwaar"}
DELETED = "@deletion-request.substack.com"
"""Substack puts this in place of the address of someone who asked to be erased."""
EVERY: dict[str, Every] = {"day": "day", "week": "week"}
NOTHING = {"", "null", "none", "na", "nan"}

# Column names, as `_key` spells them.
EMAIL = re.compile(r"(subscriber|contact|primary)?e?mail(address|adresse)?")
STATUS = re.compile(r"(subscriber|subscription|member|email|emailmarketing|list)?status|subscribertype")
MAYBE_STATUS = re.compile(r"type|state|subscription")
LEFT = re.compile(
    r"unsub(scribed?|scription)?(time|date|at|on)?|emaildisabled|opt(ed)?out|donot(e?mail|contact)"
)
BOUNCED = re.compile(r"cleantime|cleaned|bounced|undeliverabilitydate")
STAYS = re.compile(r"subscribed|active|newsletter|opt(ed)?in|subscribedtoemails|acceptsemailmarketing")


@dataclass(frozen=True)
class ListedReader:
    address: str
    status: ListStatus
    vetted: bool
    every: Every | None
    """Their own choice, if they made one."""


@dataclass(frozen=True)
class Contents:
    readers: list[ListedReader]
    passed_over: list[int]
    """The lines below the header that hold something, but no address."""


def read(path: Path, all_left: bool = False) -> Contents:
    """Someone who is in the file twice has the graver status. Any doubtful line refuses the whole file."""
    rows = _rows(path)
    top = _header_row(path, rows)
    titles, body = rows[top][1] if top >= 0 else [], rows[top + 1 :]
    header = list(map(_key, titles))
    in_use = {at for _, cells in body for at, cell in enumerate(cells) if cell}
    column = next((at for at, name in enumerate(header) if EMAIL.fullmatch(name)), None)
    by_name = "unsubscribed" if all_left else _status_of_file(path)

    found: dict[str, ListedReader] = {}
    passed_over = []
    for line, cells in body:
        values = [pair for at, pair in enumerate(zip_longest(titles, cells, fillvalue="")) if at in in_use]
        vetted = any(_key(title) == "vetted" and _key(cell) in YES for title, cell in values)
        every = next((EVERY.get(_key(cell)) for title, cell in values if _key(title) == "every"), None)
        held = [cell for cell in (cells if column is None else cells[column : column + 1]) if "@" in cell]
        if any(cell.lower().endswith(DELETED) for cell in held):
            passed_over.append(line)
            continue
        untitled = cells if column is None else [cell for title, cell in values if not title]
        try:
            if column is not None and not held and _address_columns(cells):
                raise ValueError("its address is not in the email column")
            statuses = [by_name, *_statuses(values), *_loose_words(untitled)]
            for address in map(_address, held):
                earlier = [found[address].status] if address in found else []
                status = min(statuses + earlier, key=GRAVEST_FIRST.index)
                found[address] = ListedReader(address, status, vetted, every)
        except ValueError as error:
            if "@" in "".join(cells):
                raise Misconfigured(f"{path}, line {line}: {error}. Nothing was imported.") from None
        if not held and list(map(_key, cells)) != header:
            passed_over.append(line)
    return Contents(list(found.values()), passed_over)


def write(rows: Iterable[ReaderRow], every: Mapping[str, Every]) -> str:
    """A spreadsheet would run a cell that opens with =, +, - or @, so it gets an apostrophe."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["email", "status", "vetted", "every"])
    for row in rows:
        if row.state != "outside":
            address = "'" * (row.address[0] in "=+-@'") + row.address
            table.writerow([address, row.state, "yes" if row.vetted else "no", every.get(row.address)])
    return text.getvalue()


def _rows(path: Path) -> list[Row]:
    data = own_files.read_start(path, MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise Misconfigured(f"{path} is over the limit of {MAX_BYTES // MIB} MB")
    if b"\0" in data:
        raise Misconfigured(f"{path} is a workbook, an archive or UTF-16. Save it as CSV UTF-8.")
    # Only addresses and statuses matter, so a name in another encoding may be garbled.
    text = data.decode("utf-8-sig", errors="replace")

    def split(separator: str, part: str, strict: bool) -> list[Row]:
        part = re.sub(f'(?<=") +(?=[{separator}\r\n]|$)', "", part)  # csv allows padding only before a quote.
        table = csv.reader(
            io.StringIO(part, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
        )
        try:
            return [(table.line_num, [cell.strip() for cell in row]) for row in table if "".join(row).strip()]
        except csv.Error:
            raise Misconfigured(
                f"{path}, line {table.line_num}: a quoted cell is not closed properly"
            ) from None

    def fit(separator: str) -> tuple[int, int]:
        rows = split(separator, text[:65536], strict=False)
        return sum(len(_address_columns(cells)) for _, cells in rows), sum(len(cells) for _, cells in rows)

    return split(max(SEPARATORS, key=fit), text, strict=True)


def _header_row(path: Path, rows: Sequence[Row]) -> int:
    """The last row above the addresses to name an email column, else the one just above them, or -1."""
    first = next((at for at, (_, cells) in enumerate(rows) if _address_columns(cells)), None)
    named = [
        at
        for at, (_, cells) in enumerate(rows)
        if "@" not in "".join(cells) and any(EMAIL.fullmatch(_key(cell)) for cell in cells)
    ]
    if above := [at for at in named if first is None or at < first]:
        return above[-1]
    if first is None:
        raise Misconfigured(f"{path}: there is no email address in it")
    if named:
        raise Misconfigured(
            f"{path}, line {rows[first][0]}: this address is above the header on line {rows[named[0]][0]}; "
            "delete one of the two lines. Nothing was imported."
        )
    return first - 1


def _address_columns(cells: Sequence[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if "@" in cell and normal(_bare(cell))]


def _bare(cell: str) -> str:
    in_brackets = re.fullmatch(r"[^<>@;|\t]*<([^<>]+)>", cell)
    return re.sub(
        r"^(mailto:|'(?=[=+\-@']))", "", in_brackets[1] if in_brackets else cell, flags=re.IGNORECASE
    )


def _address(cell: str) -> str:
    if address := normal(_bare(cell)):
        return address
    hint = "; save the file as CSV UTF-8" if "\ufffd" in cell else ""
    raise ValueError(f"{cell[:80]!r} is not an email address{hint}")


def _statuses(values: Iterable[tuple[str, str]]) -> Iterable[ListStatus]:
    for title, cell in values:
        name, value = _key(title), _key(cell)
        if value in NOTHING:
            if STAYS.fullmatch(name):  # Others have a tick there.
                yield "unconfirmed"
        elif STATUS.fullmatch(name):
            if value not in STATUS_OF:
                raise ValueError(
                    f"the status {cell[:80]!r} is not known; change it to subscribed or unsubscribed"
                )
            yield STATUS_OF[value]
        elif MAYBE_STATUS.fullmatch(name):
            yield from _loose_words([value])
        elif LEFT.fullmatch(name):
            yield _yes_or_no(title, cell, "unsubscribed", "subscribed")
        elif BOUNCED.fullmatch(name):
            yield _yes_or_no(title, cell, "suppressed", "subscribed")
        elif STAYS.fullmatch(name):
            yield _yes_or_no(title, cell, "subscribed", "unsubscribed")


def _yes_or_no(title: str, cell: str, if_yes: ListStatus, if_no: ListStatus) -> ListStatus:
    """A date means yes, and a status speaks for itself."""
    value = _key(cell)
    if value in NO or not value.strip("0"):
        return if_no
    if value in YES or re.search(r"\d", value):
        return if_yes
    if value in STATUS_OF:
        return STATUS_OF[value]
    raise ValueError(
        f"{cell[:80]!r} under {title!r} is neither yes nor no; change it to one, or rename that column"
    )


def _loose_words(cells: Iterable[str]) -> list[ListStatus]:
    """Outside a status column, only a word that can mean nothing else counts."""
    return [STATUS_OF[word] for word in map(_key, cells) if word in STATUS_OF and word not in YES | NO]


def _status_of_file(path: Path) -> ListStatus:
    """Mailchimp and Buttondown put those who left in files of their own, which may have no status."""
    match = re.match(r"(unsubscribe|cleaned|nonsubscribed)", path.name.lower())
    return STATUS_OF[match[1]] if match else "subscribed"


def _key(cell: str) -> str:
    """Letters and digits alone. A cell of only marks, such as a tick, keeps them, unless they are dashes."""
    return re.sub(r"[\W_]", "", cell).casefold() or cell.strip("-–—\ufe0f")

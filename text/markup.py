"""Sets other people's text in markdown, so that it reads as typed and does nothing."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from handoff import forge
from handoff.records.facts import Change, Fact, Quote
from handoff.records.repositories import Repository
from text import quoting
from text.quoting import Piece

SHORT_HASH = 7
WHOLE_QUOTE = 4000
ACTIVE = re.compile(r"[\\`*\[\]<~|]|&(?=#?\w+;|#?\w*$)|(?<![^\W_])_|_(?![^\W_])|[!#]$")
OPENS_A_BLOCK = re.compile(r"(?m)^(\d*)((?<!\d)[-+=#>]|(?<=\d)[.)])")


def inline(parts: Sequence[Piece], repository: Repository | None = None) -> str:
    """With a repository, a link to one of its files, or such a file's path as code, becomes a permalink."""
    written = ""
    for piece in parts:
        text = _code(piece.text) if piece.code else ACTIVE.sub(r"\\\g<0>", piece.text)
        url = repository and _permalink(repository, piece.target or (piece.text if piece.code else ""))
        written += f"[{text}]({url})" if url else text
    # Two spaces break the line. A backslash would join the last word, and make it look like a password.
    return OPENS_A_BLOCK.sub(r"\1\\\2", written).replace("\n", "  \n")


def quotation(fact: Fact, quote: Quote, repository: Repository | None) -> str:
    text = inline(quoting.shortened(quoting.pieces(quote.text), WHOLE_QUOTE), repository)
    return f"> **{quote.speaker.title()}:** {text} {cite(fact)}".replace("\n", "\n> ")


def cite(*facts: Fact) -> str:
    return "".join(dict.fromkeys(f"[^{fact.id}]" for fact in facts))


def change_link(change: Change, repository: Repository | None) -> str | None:
    """None unless anyone can open it."""
    if repository is None:
        return None
    if change.kind == "pull_request":
        url = change.ref in repository.pull_requests and forge.pull_request_url(repository.url, change.ref)
        return f"[pull request #{change.ref}]({url})" if url else None
    commit = next((commit for commit in repository.commits if commit.startswith(change.ref)), None)
    url = commit and forge.commit_url(repository.url, commit)
    return f"[commit `{change.ref[:SHORT_HASH]}`]({url})" if url else None


def _code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _permalink(repository: Repository, target: str) -> str | None:
    # Line numbers were those of the working tree, and may be others at the public commit.
    path = re.sub(r"(#L\d.*|:\d[\d:-]*)$", "", unquote(target)).removeprefix("./")
    return forge.file_url(repository.url, repository.head, path) if path in repository.files else None

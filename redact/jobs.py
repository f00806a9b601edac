"""The gate jail's jobs. Importing this builds the gate, so a jail that starts early is ready when asked."""

import codecs
import json
from collections import deque
from contextlib import suppress

from handoff.authority import place
from handoff.errors import Refused
from handoff.record import Done
from handoff.records.facts import Facts
from handoff.records.gate import FileHits, Files, Findings, Hit, SelfTest, Texts
from redact import mounted

PIECE_BYTES = 64 * 1024

if (place("scanner") / "patterns.yml").exists():  # That is, in its jail.
    with suppress(Refused):  # A broken denylist is reported to whoever asks first.
        mounted.gate()


def judge(request: Texts) -> Findings:
    texts = [(text.place, text.text) for text in request.texts]
    return Findings(findings=tuple(mounted.gate().findings(texts)))


def judge_facts(request: Facts) -> Findings:
    from redact import facts  # At the top, this would load the rules before Kingfisher has begun to.

    return Findings(findings=tuple(facts.judge(mounted.gate(), request)))


def judge_files(request: Files) -> FileHits:
    texts = [_as_utf8(content) for content in request.contents]
    hits = mounted.gate().hits([text or b"" for text in texts])
    unreadable = [Hit(rule="cannot be judged: not UTF-8 or UTF-16 text")]
    reported = (unreadable if text is None else own for text, own in zip(texts, hits, strict=True))
    return FileHits(hits=tuple(map(tuple, reported)))


def self_test(_: Done) -> SelfTest:
    from redact import selftest

    return selftest.run(mounted.gate())


def _as_utf8(content: bytes) -> bytes | None:
    encoding = json.detect_encoding(content)
    # These are guesses from a zero byte, under which ASCII could pass as Chinese.
    if encoding.endswith(("-le", "-be")):
        return None
    try:
        if encoding != "utf-8":
            return content.decode(encoding).encode()
        # Checked in pieces, since with one emoji Python keeps a whole string in four bytes a character.
        pieces = (content[start : start + PIECE_BYTES] for start in range(0, len(content), PIECE_BYTES))
        deque(codecs.iterdecode(pieces, encoding), maxlen=0)
    except UnicodeError:
        return None
    return content

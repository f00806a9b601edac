"""An owner's reply as an order. One that stops something needs only its first word; the rest are exact."""

import re
from itertools import pairwise
from typing import cast

from handoff.records.inbox import MAX_QUESTION_CHARACTERS, Order
from handoff.records.mail import Action

ORDER = re.compile(
    r"(?P<verb>send|vet|release|resume|redo)[.!]?"
    r"|(?P<stop>kill|reject|hold(?!.*\?))(?![\w'’]|-\w).*"  # "Hold on, why is that?" is a question.
    r"|(?P<strike>strike):? (?P<fact>[ft][0-9a-f]{7})[.!]?"
    r"|(?P<redo>redo)(?:[:,.]| [-–—:])? (?P<note>.+)"
    r"|(?P<answer>answer)(?:[.,!]|(?::| [-–—:]) ?(?P<opening>.*))?",
    re.I | re.ASCII,
)
POSTSCRIPT = re.compile(r"^\W*p\.? ?s\b", re.I | re.M)
WRAPPED_AT = 60


def parse(words: str) -> Order | None:
    lines = [" ".join(line.split()) for line in words.strip().split("\n")]
    below = words.strip().partition("\n")[2]
    match = ORDER.fullmatch(lines[0])
    if not match:
        return None
    if match["stop"]:
        return Order(verb=cast(Action, match["stop"].lower()))
    if match["strike"]:
        return Order(verb="strike", argument=match["fact"].lower())
    if match["answer"]:
        text = f"{match['opening'] or ''}\n{below}".strip()
        return Order(verb="answer", words=text[:MAX_QUESTION_CHARACTERS])  # The gate refuses far less.
    if match["redo"]:
        note = [match["note"]]
        for above, line in pairwise(lines):
            if len(above) < WRAPPED_AT or not line:
                break
            note.append(line)  # The client wrapped what the owner typed as one line.
        return Order(verb="redo", argument=" ".join(note)[:998])
    verb = cast(Action, match["verb"].lower())
    return Order(verb=verb, below="postscript" if POSTSCRIPT.search(below) else "text" if below else None)

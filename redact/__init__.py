"""The redaction gate: finds credentials, personal numbers, internal paths and hosts, and private terms.

It holds the denylist, and no credential or network. It distrusts every text that it judges. It emits the
class of each rule that matched, or the number of a denylist line, and never the matched text.

    scan         joins texts into batches, and runs the rules over each batch and each view of it
    views        what a batch says with one disguise taken off; `letters`, `wraps` and `encodings` help
    rules        our own rules, beside `kingfisher` and `denylist`
    doubts       the bolder rules that the screen adds to the gate's
"""

from handoff.records.gate import Finding
from redact import mounted


def findings(texts: list[str], place: str) -> list[Finding]:
    """Why these parts of one page or message may not leave the machine. For use inside the gate jail."""
    return mounted.gate().findings([(place, text) for text in texts])

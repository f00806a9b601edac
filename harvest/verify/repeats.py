"""Whether an issue that waits says again what the owner has struck."""

from handoff.records.amendments import Repeat, RepeatRequest
from text.sentences import is_said_again


def find(request: RepeatRequest) -> Repeat:
    struck, printed = (
        "\n".join(fact.words for fact in facts) for facts in (request.struck, request.receipts)
    )
    return Repeat(is_found=is_said_again(struck, printed))

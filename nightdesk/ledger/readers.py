"""The list, in lower case. A subscribed reader gets issues; one who is also vetted gets answers.

An outside reader gets issues from a list that is kept elsewhere, and from here only answers.
"""

import re
from datetime import datetime
from typing import Literal

from handoff.record import Part
from nightdesk.ledger import Ledger, lifecycle, stamp

State = Literal["subscribed", "outside", "unsubscribed", "suppressed"]
Cause = Literal["owner", "import", "email", "no_such_address", "complaint"]
"""Who or what put a reader in their state."""

NEXT: dict[State, set[State]] = {
    "subscribed": {"unsubscribed", "suppressed"},
    "outside": {"subscribed", "unsubscribed", "suppressed"},
    "suppressed": {"subscribed", "unsubscribed"},
    "unsubscribed": {"subscribed"},  # Never suppressed: undoing that would bring back someone who left.
}

ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}@(?:[^\W_][\w-]{0,62}\.){1,8}[^\W_][\w-]{1,62}")


class ReaderRow(Part):
    address: str
    state: State
    vetted: bool


_TABLE = lifecycle.Table("readers", "address", ReaderRow, NEXT, "address, state, vetted")
find, everyone = _TABLE.find, _TABLE.select


def normal(text: str) -> str | None:
    """An address that the owner gave, as the list spells it, or None if it is not one."""
    address = text.strip().lower()
    return address if ADDRESS.fullmatch(address) and len(address) <= 254 else None


def subscribers(ledger: Ledger) -> list[str]:
    return ledger.column("SELECT address FROM readers WHERE state = 'subscribed'")


def joined_since(ledger: Ledger, since: datetime) -> int:
    """Those who subscribed by themselves."""
    return ledger.count("readers WHERE state = 'subscribed' AND reason = 'email' AND changed >= ?", since)


def undeliverable(ledger: Ledger) -> list[str]:
    """Those suppressed because a server said that they do not exist, which it may have got wrong."""
    query = "SELECT address FROM readers WHERE state = 'suppressed' AND reason = 'no_such_address'"
    return ledger.column(query)


def is_subscribed(ledger: Ledger, address: str) -> bool:
    return _TABLE.state(ledger, address) == "subscribed"


def may_ask(ledger: Ledger, address: str) -> bool:
    return _TABLE.state(ledger, address) in ("subscribed", "outside")


def is_vetted(ledger: Ledger, address: str) -> bool:
    return ledger.has("readers WHERE address = ? AND vetted", address) and may_ask(ledger, address)


def put(ledger: Ledger, address: str, state: State, cause: Cause) -> None:
    with ledger.transaction():
        if (known := _TABLE.state(ledger, address)) is None:
            ledger.insert("readers", address=address, state=state, reason=cause, changed=stamp())
        elif known != state:
            lifecycle.check(NEXT, "a reader", known, state)  # An error must not name the address.
            _TABLE.note(ledger, address, state=state, reason=cause, changed=stamp())


def take_over(ledger: Ledger, address: str, state: State, vetted: bool) -> str:
    """Merge in a reader from another list, where leaving either list wins. Says what became of them."""
    known = find(ledger, address)
    if known and known.state != "outside" and state == "subscribed":
        return "subscribed already" if known.state == state else "kept off the list, since they left it here"
    if known and known.state == "unsubscribed":
        return known.state
    put(ledger, address, state, "import")
    if vetted and not known:
        vet(ledger, address)
    return state


def unsubscribe(ledger: Ledger, address: str, cause: Cause) -> None:
    if find(ledger, address):
        put(ledger, address, "unsubscribed", cause)


def suppress(ledger: Ledger, address: str, cause: Cause) -> None:
    """A complaint outranks a missing address, so that `undeliverable` never holds someone who complained."""
    if (may_ask if cause == "complaint" else is_subscribed)(ledger, address):
        put(ledger, address, "suppressed", cause)
    elif cause == "complaint":
        ledger.update("readers", {"address": address, "state": "suppressed"}, reason=cause)


def vet(ledger: Ledger, address: str, vetted: bool = True) -> None:
    _TABLE.note(ledger, address, vetted=vetted)


def forget(ledger: Ledger, address: str) -> None:
    ledger.change("DELETE FROM readers WHERE address = ?", address)

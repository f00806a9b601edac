"""The fetch jail's jobs. It carries messages unread, and changes nothing where they lie."""

from handoff.authority import place
from handoff.records.inbox import Fetched, Inspected, Poll
from intake.fetch import maildir

SAMPLED = 20


def poll(request: Poll) -> Fetched:
    if request.imap is None:
        return maildir.poll(place("maildir"), request.cursor, request.now)
    from intake.fetch import imap  # Slow to import, and a Maildir needs none of it.

    return imap.poll(request.imap, request.cursor, request.now)


def inspect(request: Poll) -> Inspected:
    if request.imap is None:
        return maildir.inspect(place("maildir"), SAMPLED)
    from intake.fetch import imap

    with imap.session(request.imap) as folder:
        return folder.inspect(SAMPLED)

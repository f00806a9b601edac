"""Hop A: fetch mail, and parse it.

`fetch`, `imap` and `maildir` hold the mailbox credential and carry messages unread. The rest holds nothing
and distrusts every byte of a message but the Authentication-Results that the owner's provider put on top.
It emits the records of `handoff.inbox`, with the sender's words quarantined in `Reading.question`.
"""

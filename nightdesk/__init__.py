"""The conductor: the command line, settings, ledger and jails, and the runs that order the hops.

It holds the ledger and opens no credential. It carries typed records between hops, and neither parses nor
renders untrusted text.
"""

__version__ = "0.2.0.dev0"

"""Assembles and searches what is already public.

Holds: the mirrors read-only, the published entries, and the index that it writes. No network, no credential.
Distrusts: every byte of a repository, and the words that it is asked to search for.
Emits: one SQLite file, in which every passage has passed the redaction gate.
"""

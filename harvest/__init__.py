"""Transcripts and git history to typed facts.

It holds no credential and has no network. It distrusts every transcript, file name and git object. It emits
one facts record, and reports that never repeat a transcript's text.
"""

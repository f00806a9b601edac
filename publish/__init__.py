"""Markdown to archive and email, and the look at the live page.

It holds no credential. It distrusts every word of an entry, which stays text in whatever it is written
into, and whatever a web server answers. It emits files and letters that the gate has yet to judge, a search
index of pages that the gate has passed, and the hash that a live page carries.
"""

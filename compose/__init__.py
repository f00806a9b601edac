"""The writers, their contracts, and the relay through which they reach a model.

A writer holds no credential and has no network. It distrusts the facts, a reader's words and the model's
replies alike, and emits a draft that a gate has still to judge.

The relay (`relay.py`) runs in a jail of its own. It holds the model key, carries messages unread, and emits
a reply and its cost.
"""

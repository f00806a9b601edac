"""Measures Nightdesk: `speed` times it, and the other modules score what it produces."""

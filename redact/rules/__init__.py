"""Nightdesk's own rules, one module a family. `values` tells a secret from what only looks like one."""

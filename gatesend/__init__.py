"""The gatesend package."""

"""The harvest package."""

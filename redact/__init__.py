"""The redact package."""

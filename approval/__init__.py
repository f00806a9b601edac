"""The approval package."""

"""The canaries package."""

"""The reading_room package."""

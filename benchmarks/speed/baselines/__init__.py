"""Plain programs that Nightdesk is timed beside, where it has no peer."""

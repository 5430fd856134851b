"""The values that everything else is made of: events, memories, projects, settings and errors."""

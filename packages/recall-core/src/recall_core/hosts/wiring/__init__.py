"""Editing a host's config files: plan, show, back up, write atomically, and undo exactly."""

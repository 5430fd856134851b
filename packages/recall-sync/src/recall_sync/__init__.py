"""One person's memories on all their machines, through a git remote."""

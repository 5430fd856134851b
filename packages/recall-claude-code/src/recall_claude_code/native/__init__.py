"""The user's rules in Claude Code's own forms: skills, and its memory folder."""

"""Linked Markdown pages about the repository."""

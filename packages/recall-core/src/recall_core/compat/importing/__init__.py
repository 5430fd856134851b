"""Importing from claude-recall: its database, and the files of its `export` and `migrate export`."""

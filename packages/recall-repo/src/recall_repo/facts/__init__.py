"""Facts read from the repository's own files."""

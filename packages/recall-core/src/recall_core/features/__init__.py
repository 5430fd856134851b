"""The built-in plugins. None imports another, and nothing below them knows their names."""

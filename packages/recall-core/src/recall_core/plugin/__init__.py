"""Finding, loading and calling plugins, and reading their settings."""

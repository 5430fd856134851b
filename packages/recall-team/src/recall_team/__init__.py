"""A team's rules, which travel with the repository in its `recall.toml`."""

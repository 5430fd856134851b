"""`recall check`: the rules of `recall.toml`, applied to a git diff or a commit message."""

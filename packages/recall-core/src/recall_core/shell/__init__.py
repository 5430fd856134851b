"""Reading a shell command line without running it.

`parsing` (exact) and `skimming` (quick) split a line into commands, `launchers` finds those that run inside
others, and `touches` says which files each one reads or changes.
"""

"""Reading a shell command line without running it.

Start at `action`, which says what a tool call would do. `parser` (exact) and `quick_split` (fast) split a
line into commands, `launchers` finds the commands that run inside others, and `touches` finds the files that
each one uses. `catalogue` and `options` hold what is known about particular programs.
"""

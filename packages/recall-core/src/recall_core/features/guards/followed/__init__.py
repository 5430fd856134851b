"""What a hook needs to know of adopted rule files.

`tables` holds which files are followed, and what they held last time. `lines` finds a rule in the files
as they are now, and `noticing` wakes the worker when they change.
`briefing` sends the rules to a host that does not load their file.
"""

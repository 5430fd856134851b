"""Answering questions from the history.

`finding` and `reading` give the answers as data, within what `reach` allows. `commands` words them for a
person, `tools` for an agent, and `front_ends` hands them to core.
"""

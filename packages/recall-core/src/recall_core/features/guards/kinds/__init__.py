"""The kinds of guard, one module each, and what they share.

`command`, `path`, `content`, `message` and `tool` judge one call by itself. `requires` and `finish`, both in
`checks`, also look at the `history` of the work. `added` passes a call on to a plugin's kind.
"""

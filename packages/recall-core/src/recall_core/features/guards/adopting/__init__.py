"""Enforcing a repository's rule files where they stand.

`adoption` compares the files with the store and brings it into step, for `recall adopt` and, through
`following`, for the worker. `changed_lines` tells a changed line from a new one.
A rule becomes a memory only once it has a guard; `unstored` offers the others to a model.
`records` keeps the tables in step with erasing and exports. What hooks need is in `followed`, beside this.
"""

from recall_core.features.guards.adopting.unstored import settle, waiting

__all__ = ["settle", "waiting"]

"""Trying guards on a project's past before they are armed.

`calls`, `scripts` and `commits` each say what a guard would have stopped there, and which of that is ordinary
work. `evidence` asks all three, and has a guard held if it would have stopped enough. `upgrades` does
that again where a new version reads an adopted rule differently.
"""

from recall_core.features.guards.backtesting.evidence import Evidence, Findings, record

__all__ = ["Evidence", "Findings", "record"]

"""Whether a guard is armed, only warns, or was turned off after its backtest. The rule's own row says."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory


def state_of(rule: Memory, guard: Guard) -> str:
    """Return "armed", "off", or "waiting" for a guard that only warns."""
    holds = (each for each in rule.held_guards or () if Guard.from_data(each["guard"]) == guard)
    return next((each["state"] for each in holds), "armed")


def armed_among(rule: Memory, guards: Iterable[Guard]) -> list[Guard]:
    return [guard for guard in guards if state_of(rule, guard) == "armed"]

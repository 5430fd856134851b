"""Whether a guard is armed, only warns, or was turned off after its backtest. The rule's own row says."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory


def state_of(rule: Memory, guard: Guard) -> str:
    """Return "armed", "off", or "waiting" for a guard that only warns."""
    if not rule.held_guards:
        return "armed"
    states: dict[Guard, str] = {Guard.from_data(each["guard"]): each["state"] for each in rule.held_guards}
    if guard in states or rule.guards is not None:
        return states.get(guard, "armed")
    from recall_core.features.guards.kinds.covering import covers  # few rules have a held guard

    # A guard that has since given way to a newer rule is narrower than the one that was tried.
    return next((state for tried, state in states.items() if covers(tried, guard)), "armed")


def armed_among(rule: Memory, guards: Iterable[Guard]) -> list[Guard]:
    return [guard for guard in guards if state_of(rule, guard) == "armed"]

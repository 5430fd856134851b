"""Telling the user when a change has ended or weakened a rule's guards."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.text import counted
from recall_core.features.guards.deriving.sentences import list_for
from recall_core.features.guards.held import armed_among
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.lookup import KIND
from recall_core.store import derived
from recall_core.store.derived import Derived

if TYPE_CHECKING:
    from recall_core.plugin.manager import Plugins
    from recall_core.store.writer import Transaction

MAX_RULES_NAMED = 5


def warnings_about(transaction: Transaction, before: Mapping[str, Derived]) -> list[str]:
    """Return a line for each rule that stops less now than it did `before`."""
    memories = {row.memory.id: row.memory for row in derived.rows_of(transaction, KIND, list(before))}
    heirs = {memory_id: memory.superseded_by or memory_id for memory_id, memory in memories.items()}
    after = derived.with_ids(transaction, KIND, heirs.values())
    lines = [
        line
        for memory_id, was in before.items()
        if memory_id not in transaction.just_added_ids
        for line in _losses(
            was, after.get(heirs.get(memory_id, "")), memories.get(memory_id), transaction.plugins
        )
    ]
    if more := len(lines[MAX_RULES_NAMED:]):
        return [*lines[:MAX_RULES_NAMED], f"{counted(more, 'more rule')} lost guards too."]
    return lines


def _losses(was: Derived, now: Derived | None, memory: Memory | None, plugins: Plugins) -> Iterator[str]:
    """Yield what a rule lost. `now` holds its guards, or those of the rule that took its place."""
    rule, kept = was.memory.short_id, _armed(now)
    lost = [guard for guard in _armed(was) if not any(covers(each, guard) for each in kept)]
    if lost and all(any(covers(each, guard.replace(asks=True)) for each in kept) for guard in lost):
        yield f"Rule {rule} is weakened: Recall now asks you, in place of its {_named(lost, plugins)}."
    elif lost:
        line = f"Rule {rule} no longer enforces its {_named(lost, plugins)}."
        if memory and memory.state == "active":
            line += f" See `recall guard show {rule}`." if kept else " It is only advice now."
        yield line
    elif now and kept and was.memory.guard_mode == "always" and now.memory.guard_mode == "ask":
        yield f"The guard of rule {rule} can now be overridden."


def _named(guards: list[Guard], plugins: Plugins) -> str:
    return f"{'guard' if len(guards) == 1 else 'guards'} against {list_for(guards, plugins)}"


def _armed(rule: Derived | None) -> list[Guard]:
    is_on = rule and rule.memory.guard_mode != "off"
    return armed_among(rule.memory, map(guard_from, rule.data)) if rule and is_on else []

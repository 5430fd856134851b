"""Which breaches of a team's rules count in a checkout."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base.project import Project
from recall_core.features.guards import unstored
from recall_core.features.guards.lookup import Breach
from recall_core.memories import places, team
from recall_core.store.reader import Store


def standing(store: Store, project: Project, found: Sequence[Breach]) -> list[Breach]:
    """Return the breaches of rules that hold, the team's first and each with its present line.

    A rule of the user's is left out if it only repeats a team's rule that is broken and is as firm.
    """
    kept = []
    for breach in sorted(found, key=lambda each: not each.memory.is_team_rule):
        place = breach.elsewhere or project
        for rule in team.standing(store, place, [breach.memory]):
            is_stored = rule.id not in unstored.guards_by_id(store, place)
            if is_stored or unstored.is_proved(store, place, rule, breach.guard):
                kept.append(breach.replace(memory=rule))
    return [each for each in kept if not _is_repeat(store, each.elsewhere or project, each, kept)]


def _is_repeat(store: Store, project: Project, breach: Breach, found: Sequence[Breach]) -> bool:
    rule = breach.memory
    rivals = [] if rule.is_team_rule else places.rivals_of(store, project, [rule]).get(rule.id, [])
    repeated = {rival.id for rival, entry in rivals if entry.get("repeats")}
    return any(
        other.memory.id in repeated
        and other.memory.guard_mode in (rule.guard_mode, "always")
        and other.guard.asks <= breach.guard.asks
        for other in found
    )

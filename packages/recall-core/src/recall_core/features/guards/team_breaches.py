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


def gives_way_to_unstored(store: Store, place: places.Place, breach: Breach) -> bool:
    """True if a user's guard stops the choice of a team's rule whose rivals the worker has yet to record."""
    rule, project = breach.memory, place.project
    if rule.is_team_rule or breach.elsewhere or not (others := team.unstored(store, project)):
        return False
    from recall_core.features.guards.deriving import conflicts, rivals  # they load the whole compiler

    opposed = team.with_ids(store, project, [each.id for each in others if conflicts.are_opposed(rule, each)])
    guards = unstored.guards_by_id(store, project)
    pairs = (
        (rule, [breach.guard], each, guards.get(each.id, [])) for each in opposed if place.prefers(each, rule)
    )
    return any(rivals.is_evident(*pair) and not rivals.kept_against(*pair) for pair in pairs)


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

"""Finding the rules that give way to a team's rule in a checkout, and those that one repeats."""

from __future__ import annotations

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.settings import Settings
from recall_core.memories import enforcement, places, team
from recall_core.store import derived
from recall_core.store.reader import Store


def overruled(store: Store, project: Project) -> list[tuple[Memory, Memory]]:
    """Pair each rule that goes against a team's rule, and loses, with that rule."""
    contested = derived.with_ids(store, places.RIVALS, team.lines(store, project))
    rivals = places.rivals_of(store, project, [row.memory for row in contested.values()])
    place = places.Place(project, ["."])
    # The team has these too, so its copy answers for them.
    repeated = {rule.id for pairs in rivals.values() for rule, entry in pairs if entry.get("repeats")}
    return [
        (rule, winner)
        for winner in team.standing(store, project, [row.memory for row in contested.values()])
        for rule, _ in rivals.get(winner.id, ())
        if not (rule.id in repeated or rule.has_expired or winner.has_expired)
        # Between two of the team's, a narrower one is an exception that they meant.
        if not rule.is_team_rule or (rule.has_scope_of(winner) and place.rank(winner) > place.rank(rule))
    ]


def repeated(store: Store, project: Project) -> list[tuple[Memory, Memory]]:
    """Pair each rule of the user's with the team's rule that says the same."""
    holding = team.with_ids(store, project, team.lines(store, project))
    rivals = places.rivals_of(store, project, holding)
    return [
        (rule, copy) for copy in holding for rule, entry in rivals.get(copy.id, ()) if entry.get("repeats")
    ]


def shared(store: Store, settings: Settings, project: Project) -> list[tuple[Memory, Memory]]:
    """Return the `repeated` pairs that also have one scope and the same guards. A listing shows each once."""
    pairs = [(rule, copy) for rule, copy in repeated(store, project) if rule.has_scope_of(copy)]
    guards = enforcement.enforced(store, settings, [each for pair in pairs for each in pair]) if pairs else {}
    return [(rule, copy) for rule, copy in pairs if {*guards.get(rule.id, ())} == {*guards.get(copy.id, ())}]


def unlisted_ids(store: Store, settings: Settings, project: Project) -> set[str]:
    """Return the ids of the team's active rules that do not hold here, or that are `shared` copies."""
    return team.absent_ids(store, project) | {copy.id for _, copy in shared(store, settings, project)}

"""The guards of a team's rules that hold before the worker has stored them, as in a new container.

Proving them all would take longer than a hook has, so a rule is proved only once a call has broken it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.memories import team
from recall_core.store.reader import Store


def guards_by_id(store: Store, project: Project) -> dict[str, list[Guard]]:
    """Return the guards of each such rule, not yet proved."""
    return store.once("unstored guards", project, lambda: dict(_guards(store, project)))


def is_proved(store: Store, project: Project, rule: Memory, guard: Guard) -> bool:
    """True if the rule would be admitted with this guard."""
    from recall_core.features.guards.team_rules import TeamRules

    try:
        return guard in map(guard_from, TeamRules(store, project).admitted(rule).guards or ())
    except RecallError:
        return False


def _guards(store: Store, project: Project) -> Iterator[tuple[str, list[Guard]]]:
    rules = team.unstored(store, project)
    for rule in rules:
        with contextlib.suppress(RecallError):
            yield rule.id, list(map(guard_from, rule.guards or ()))
    for rule in team.with_ids(store, project, [each.id for each in rules if each.guards is None]):
        from recall_core.features.guards import worded  # it loads the whole compiler

        yield rule.id, worded.compiled(rule)

"""Which of a team's rules hold in a checkout. Its `TeamFile` says, and without an answer none does.

Every trusted version of a rule stays stored, so a change of branch needs no write.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.base.team_file import TeamFile

Item = TypeVar("Item")

HOOK = "register_team_file"


def lines(store: Store, project: Project) -> dict[str, int]:
    """Return the line of each rule that holds, stored or not, by id, the most important first."""

    def work_out() -> dict[str, int]:
        listed = _ask(store, project, lambda file: file.lines().items())
        active = store.active_team_ids(project) if listed else ()
        stored = {memory_id: line for memory_id, line in listed if memory_id in active}
        return stored | {rule.id: line_of(rule) for rule in unstored(store, project)}

    return store.once("team lines", project, work_out)


def unstored(store: Store, project: Project) -> list[Memory]:
    """Return the rules that hold before they are stored. They have not been screened."""

    def work_out() -> list[Memory]:
        rules = _ask(store, project, lambda file: file.unstored())
        # The project may have no id yet either, and a rule without one would be taken for universal.
        return [rule.replace(project_id=store.project_id(project) or project.name) for rule in rules]

    return store.once("team unstored", project, work_out)


def notices(store: Store, project: Project) -> dict[str, str]:
    """Return what the files have to tell the user, by key."""
    return dict(_ask(store, project, lambda file: file.notices().items()))


def with_ids(store: Store, project: Project, memory_ids: Iterable[str]) -> list[Memory]:
    """Return these rules in order. One that is not stored is screened, and left out if it fails."""
    ids = list(memory_ids)
    found = {rule.id: rule for rule in store.with_ids(ids)} if ids else {}
    for rule in (each for each in unstored(store, project) if each.id in ids):
        from recall_core.memories.team_changes import screened_rule  # it loads all of redaction

        with contextlib.suppress(RecallError):
            found[rule.id] = screened_rule(rule, project)
    return [found[memory_id] for memory_id in ids if memory_id in found]


def from_rule_files(store: Store, project: Project) -> list[Memory]:
    """Return the rules that hold and stand for a line of a rule file."""
    return [rule for rule in with_ids(store, project, lines(store, project)) if rule.rule_file]


def standing(store: Store, project: Project, memories: Sequence[Memory]) -> list[Memory]:
    """Return the memories without the team's rules that do not hold, and the rest with their present line."""
    holding = lines(store, project)
    return [
        each.replace(metadata={**(each.metadata or {}), "line": holding[each.id]})
        if each.is_team_rule
        else each
        for each in memories
        if each.id in holding or not each.is_team_rule
    ]


def absent_ids(store: Store, project: Project) -> set[str]:
    """Return the ids of the stored team rules that are not turned off, and yet do not hold here."""
    return store.active_team_ids(project) - lines(store, project).keys()


def line_of(rule: Memory) -> int:
    line = (rule.metadata or {}).get("line")
    return line if isinstance(line, int) else 0


def _ask(store: Store, project: Project, question: Callable[[TeamFile], Iterable[Item]]) -> list[Item]:
    found: list[Item] = []
    for plugin, file in store.once("team files", project, lambda: _opened(store, project)):
        with store.plugins.isolated(plugin, HOOK):
            found += question(file)
    return found


def _opened(store: Store, project: Project) -> list[tuple[str, TeamFile]]:
    if not store.settings_and_cache:
        return []
    found, plugins = [], store.plugins
    for name in plugins.team_files_in(project.worktree):
        for plugin, kind in plugins.ask(HOOK, type, plugins.team_files[name]):
            with plugins.isolated(plugin, HOOK):
                found.append((plugin, kind(project, store, *store.settings_and_cache)))
    return found

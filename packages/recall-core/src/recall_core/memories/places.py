"""Whether a rule holds where an agent is working, and which of two opposed rules wins there."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from recall_core.base.memory import Memory
from recall_core.base.project import Project, checked_out_branch
from recall_core.base.text import usable_path
from recall_core.base.wildcards import fits, matches
from recall_core.store import derived
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.shell.action import Action
    from recall_core.shell.command import Command

#: The kind of derived data that lists the rules of other scopes that go against a rule. Each entry has the
#: `id` of one, whether it `reverses` the whole rule, and the rule's `guards` that would stop what it chooses.
#: A team's rule is a rival in the same scope too, and also if it only `repeats` the rule.
RIVALS = "rivals"
MAX_PATHS = 200
#: Of a prompt. Splitting a paste of many megabytes into words would take hundreds of them.
MAX_CHARACTERS_READ = 64 * 1024


class Place:
    """Where something is done: at some paths of a project, on one branch."""

    def __init__(self, project: Project, paths: Iterable[str], branch: str | None = None) -> None:
        """A path is absolute, or from the project's root. The default `branch` is the one checked out."""
        self.project, self._paths, self._branch = project, paths, branch
        #: True for an agent that cannot be told of a folder's rules when it gets there, and needs them all.
        self.wants_every_folder = False

    @cached_property
    def branch(self) -> str:
        """Empty outside git, on a detached head, or if it cannot be known."""
        return (checked_out_branch(self.project.worktree) or "") if self._branch is None else self._branch

    @cached_property
    def names(self) -> list[list[str]]:
        """The names in each path that is inside the project, from its root."""
        found = []
        for path in self._paths:
            whole = os.path.normpath(os.path.join(self.project.worktree, path)) + os.sep
            roots = (root.rstrip(os.sep) + os.sep for root in (self.project.worktree, self.project.root))
            if root := next(filter(whole.startswith, roots), None):
                found.append(whole[len(root) :].split(os.sep)[:-1])
        return found

    def holds(self, rule: Memory) -> bool:
        """True if this place, today, is within the rule's folder, branch and date."""
        return self.holds_somewhere(rule) and (not rule.folder or self._depth_in(rule.folder) > 0)

    def among(self, folders: Iterable[str | None]) -> list[str] | None:
        """Return those of these rules' folders that this place is in. None stands for every folder."""
        return (
            None if self.wants_every_folder else [each for each in folders if each and self._depth_in(each)]
        )

    def holds_somewhere(self, rule: Memory) -> bool:
        """As `holds`, whatever the rule's folder."""
        if rule.has_expired:
            return False
        return not rule.branch or (bool(self.branch) and matches(rule.branch, self.branch))

    def prefers(self, rival: Memory, rule: Memory) -> bool:
        """True if `rival` holds here, and is narrower than `rule`, or as narrow and newer.

        Before all that, a team's rule beats the user's own, and the user's own beats an adopted one.
        """
        return self.holds(rival) and self.rank(rival) > self.rank(rule)

    def rank(self, rule: Memory) -> tuple[int, int, int, int, int, str]:
        """Return a value that is greater for the one of two opposed rules that wins here."""
        depth = self._depth_in(rule.folder) if rule.folder else 0
        branch = 1 + (self.branch in rule.branch.split("|")) if rule.branch else 0
        standing = 2 if rule.is_team_rule else 0 if rule.is_adopted else 1
        # When a team's rule was trusted differs from one machine to the next, and its name does not.
        age = f"{(rule.metadata or {})['team_rule']} {rule.source_hash}" if standing == 2 else rule.updated_at
        return standing, rule.project_id is not None, depth, branch, rule.until is not None, age

    def _depth_in(self, folders: str) -> int:
        """Return how far from the root the deepest of the folders is that has one of the paths, or 0."""
        depths = [0]
        for folder in folders.split("|"):
            parts = folder.removeprefix("./").split("/")
            for names in self.names:
                starts = range(len(names) - len(parts) + 1)
                depths += (
                    start + len(parts)
                    for start in (starts[:1] if folder.startswith("./") else starts)
                    if all(map(fits, parts, names[start:]))
                )
        return max(depths)


def of_folder(project: Project, folder: str) -> Place:
    return Place(project, [os.path.realpath(usable_path(folder))])


def of_prompt(project: Project, folder: str, text: str) -> Place:
    """Return the agent's folder, with the paths that a prompt names."""

    def paths() -> Iterable[str]:
        yield os.path.realpath(usable_path(folder))
        words = [word for word in text[:MAX_CHARACTERS_READ].split() if "/" in word and "://" not in word]
        yield from (word.strip("`'\"()@,.:;?!") for word in words[:MAX_PATHS])

    return Place(project, paths())


def of_call(action: Action) -> Place:
    """Return all the paths that a call works at, by the quick reading of it."""

    def paths() -> Iterable[str]:
        commands = [each for each in action.skimmed_commands[:MAX_PATHS] if each.program != "cd"]
        yield from (path for command in commands for path in paths_of(command, action))
        yield from (touch.path for touch in action.skimmed_touches)
        if not (commands or action.call.files):
            yield action.folder

    return Place(action.project, paths())


def paths_of(command: Command, action: Action) -> Iterable[str]:
    """Yield the folder that a command runs in, and the paths that it names."""
    yield os.path.realpath(action.absolute(".", command.folder))
    for word in (*command.words[:1], *command.launched_by, *command.places[:MAX_PATHS]):
        path = action.absolute(word, command.folder)
        # `npm install legacy` names a package, unless there is such a folder.
        if word and ("/" in word or os.path.isdir(path)):
            yield path


def in_checkout(store: Store, project: Project, rules: list[Memory]) -> list[Memory]:
    """Leave out the team's rules that this checkout's file lacks, or that are not trusted."""
    if not any(rule.is_team_rule for rule in rules):
        return rules
    from recall_core.memories import team  # most projects have none

    return team.standing(store, project, rules)


def rivals_of(store: Store, project: Project, rules: Sequence[Memory]) -> dict[str, list[tuple[Memory, Any]]]:
    """Return, by a rule's id, each of its rivals that is in force in the project, with its entry."""
    rows = derived.with_ids(store, RIVALS, [rule.id for rule in rules]) if rules else {}
    if not rows:
        return {}
    entries: Mapping[str, Any] = {rule_id: row.data for rule_id, row in rows.items()}
    wanted = list({entry["id"] for data in entries.values() for entry in data})
    projects = (None, store.project_id(project))
    stored = [m for m in store.with_ids(wanted) if m.state == "active" and m.project_id in projects]
    active = {rule.id: rule for rule in in_checkout(store, project, stored)}
    return {
        rule_id: [(active[entry["id"]], entry) for entry in data if entry["id"] in active]
        for rule_id, data in entries.items()
    }


def in_force(store: Store, place: Place, rules: Sequence[Memory]) -> list[Memory]:
    """Return the rules that hold at a place, but for those that a narrower one or a team's replaces there."""
    any_folder = place.wants_every_folder
    holding = list(filter(place.holds_somewhere if any_folder else place.holds, rules))
    rivals = rivals_of(store, place.project, holding)
    return [
        rule
        for rule in holding
        if not any(
            (entry["reverses"] or entry.get("repeats"))
            and (rival.scope or rule.is_adopted or rival.is_team_rule)
            and place.prefers(rival, rule)
            for rival, entry in rivals.get(rule.id, ())
            # With every folder's rules there is no later chance to send the wider one.
            if not (any_folder and rival.folder)
        )
    ]

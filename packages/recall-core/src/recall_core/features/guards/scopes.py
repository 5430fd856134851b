"""Applying a rule's scope to a call or to changed files. The matchers know nothing of scopes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property
from typing import TYPE_CHECKING

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import checked_out_branch, repository_of
from recall_core.features.guards.kinds import branches
from recall_core.features.guards.matcher import breach
from recall_core.memories.places import MAX_PATHS, Place, paths_of, rivals_of
from recall_core.shell.action import Action, Touch
from recall_core.shell.command import Command
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.features.guards.kinds.history import History


class GuardScope:
    """Where a guard holds: within its rule's scope, but not where it would stop a narrower rule's choice."""

    def __init__(self, store: Store, rule: Memory, guard: Guard, action: Action) -> None:
        self._rule, self._guard, self._action = rule, guard, action
        self._plugins = store.plugins
        entries = rivals_of(store, action.project, [rule]).get(rule.id, ())
        self._rivals = [rival for rival, entry in entries if guard.as_data() in entry["guards"]]
        self._is_everywhere = not (self._rivals or rule.scope)
        # A turn may have changed a thousand files.
        self._repository_of, self._checked_out = cache(repository_of), cache(checked_out_branch)

    def counts(self, touch: Touch) -> bool:
        """True if the guard holds at the file, on the branch that the call leaves checked out."""
        if self._is_everywhere:
            return True
        branch = self._branch_in(_folder_around(touch), self._action.commands)
        return self._holds([touch.path, *self._deleted_with(touch)], branch)

    def narrowed(self, part: str) -> str | None:
        """Return what breaks the guard where it holds, given the `part` that does in the whole call.

        The whole call is tried first, since a command outside the scope can make one inside it harmless.
        """
        return part if self._is_everywhere else self._breach_of(self._guard)

    def awaits_check(self, history: History) -> bool:
        """True if what a `requires` guard holds back is in scope. So is a commit of changes that are."""
        if self._is_everywhere or any(map(self._breach_of, self._guard.before)):
            return True
        is_git = any(each.programs == ("git",) and breach(each, self._action) for each in self._guard.before)
        touches = [*self._action.touches, *history.touches(), *history.uncommitted()] if is_git else ()
        return bool(self._rule.folder) and any(self.counts(each) for each in touches if each.access != "read")

    def has_part_in_turn(self, history: History) -> bool:
        """True if the agent ends its turn where the guard holds, or has changed a file there."""
        return self._holds_in_own_folder() or any(map(self.counts, history.changes_in_turn()))

    @cached_property
    def action(self) -> Action:
        """The whole call, to which only the changes in scope matter."""
        if self._is_everywhere:
            return self._action
        limited = copy(self._action)
        limited.concerns = self.counts
        return limited

    def _breach_of(self, guard: Guard) -> str | None:
        whole = self._action
        if not (whole.commands or whole.touches):
            return breach(guard, whole, self._plugins) if self._holds_in_own_folder() else None
        part = copy(self._action)
        part.commands = [each for at, each in enumerate(whole.commands) if self._runs_in_scope(each, at)]
        part.touches = list(filter(self.counts, whole.touches))
        return breach(guard, part, self._plugins) if part.commands or part.touches else None

    def _holds(self, paths: Sequence[str], branch: str) -> bool:
        place = Place(self._action.project, paths, branch)
        return place.holds(self._rule) and not any(place.prefers(each, self._rule) for each in self._rivals)

    def _holds_in_own_folder(self) -> bool:
        folder = self._action.folder
        return self._is_everywhere or self._holds([folder], self._branch_in(folder))

    def _runs_in_scope(self, command: Command, position: int) -> bool:
        """True if the guard holds at every path that the command names, or at one that it changes.

        So `eslint src apps/legacy` is not in apps/legacy, and `rm -r src apps/legacy` is.
        """
        folder, *others = paths_of(command, self._action)
        named = self._parts_named(command)
        common = [folder, *(path for path in others if path not in named)]
        changed = [each.path for each in self._action.touches_by([command]) if each.access != "read"]
        acted_on = branches.pushed_to(command) or [self._branch_of(command, self._action.commands[:position])]
        return any(
            all(self._holds([*common, path], branch) for path in named or [folder])
            or any(self._holds([path], branch) for path in named if path in changed)
            for branch in acted_on
        )

    def _parts_named(self, command: Command) -> list[str]:
        """Return the arguments that are paths in the project, which `origin/main` is not."""
        paths = (self._action.absolute(word, command.folder) for word in command.places[:MAX_PATHS] if word)
        inside = (path for path in paths if self._action.relative(path) is not None)
        return [path for path in inside if os.path.lexists(re.sub(r"[^/]*\*.*", "", path))]  # up to any glob

    def _branch_of(self, command: Command, earlier: Sequence[Command]) -> str:
        folder = self._folder_of(command)
        # One that is not there may be a variable, or a worktree that the line is about to add.
        return self._branch_in(folder, earlier) if os.path.isdir(folder) else ""

    def _branch_in(self, folder: str, earlier: Sequence[Command] = ()) -> str:
        """Return the branch of a folder's checkout after these commands. Each worktree has its own."""
        if not any(each.branch for each in (self._rule, *self._rivals)):
            return ""
        checkout = self._checkout_of(folder)
        there = [each for each in earlier if each.program in ("git", "gh")]
        there = [each for each in there if self._checkout_of(self._folder_of(each)) == checkout]
        switched = branches.switched_to(there)
        return (self._checked_out(checkout) or "") if switched is None else switched

    def _checkout_of(self, folder: str) -> str:
        """Return the root of the checkout that holds the folder, or else the session's."""
        found = self._repository_of(folder)
        return found.worktree if found.git_dir else self._action.project.worktree

    def _folder_of(self, command: Command) -> str:
        return self._action.absolute(".", command.folder)

    def _deleted_with(self, touch: Touch) -> list[str]:
        """Return the rule's folders that go when a folder above them is deleted."""
        if touch.access != "delete" or not self._rule.folder:
            return []
        root = self._action.project.worktree
        folders = (os.path.normpath(os.path.join(root, each)) for each in self._rule.folder.split("|"))
        return [each for each in folders if each.startswith(touch.path + os.sep)]


def _folder_around(touch: Touch) -> str:
    return touch.path if os.path.isdir(touch.path) else os.path.dirname(touch.path)

"""Playing a recorded stop again, through the matchers and scopes that a hook uses. Nothing is run."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.app import Recall
from recall_core.base.events import FileAccess, ToolCall
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards import lookup
from recall_core.features.guards.enforcement import still_in_files
from recall_core.features.guards.kinds.history import History
from recall_core.features.guards.other_projects import parts_elsewhere
from recall_core.shell.action import Action
from recall_core.store.derived import Derived
from recall_core.store.reader import Store


class Replay:
    """One row of `stops`, in the checkout as it now is, and as if no check had run."""

    def __init__(self, recall: Recall, store: Store, rule: Memory, row: Mapping[str, Any]) -> None:
        self._store, self._rule = store, rule
        self.shown: str = row["call"] or row["owed"]
        self.guard = Guard.from_data(json.loads(row["guard"]))
        self.action = _action(recall, store, rule, row) if row["call"] else None
        #: False if what caused the stop is not on record, such as a masked word, or the branch of that time.
        self.is_faithful = self.is_stopped_by([self.guard])

    def is_stopped_by(self, guards: Sequence[Guard]) -> bool:
        rule = Derived(memory=self._rule, data=[each.as_data() for each in guards], is_from_model=False)
        return self.action is not None and any(
            lookup.breaches_among(self._store, [rule], self.action, histories=lambda _: History())
        )

    def verdict(self, guards: Sequence[Guard]) -> bool | None:
        """Say whether these guards stop the call. None if the record has too little to tell."""
        if self.guard in guards and not self._rule.scope:
            return True
        known = [each for each in guards if self._can_judge(each)]
        if self.is_stopped_by(known):
            return True
        is_open = any(each.kind == self.guard.kind for each in guards if each not in known)
        return None if is_open else False

    def other_rules(self) -> list[Memory]:
        """Return the other rules that stop the call whatever has run before it."""
        if not self.action:
            return []
        found = still_in_files(self._store, self.action.project, lookup.breaches(self._store, self.action))
        rules = (each.memory for each in found if not (each.is_held or each.guard.asks))
        return [rule for rule in rules if rule.id != self._rule.id and rule.guard_mode != "off"]

    def _can_judge(self, guard: Guard) -> bool:
        """False if the guard asks about a tool's arguments or about earlier changes, which are not kept."""
        asks_of_arguments = any(each.kind == "tool" and each.unless for each in (guard, *guard.before))
        asks_of_changes = guard.kind == "requires" and guard.except_paths != self.guard.except_paths
        return self.is_faithful and not (asks_of_arguments or asks_of_changes)


def _action(recall: Recall, store: Store, rule: Memory, row: Mapping[str, Any]) -> Action:
    """Return the call, or the part of it that acts in the rule's project if that is not the session's."""
    worktree = row["worktree"]
    is_there = os.path.isdir(worktree)
    project = recall.project(worktree) if is_there else Project(root=worktree, worktree=worktree, aliases=())
    folder = os.path.normpath(os.path.join(worktree, row["folder"]))
    action = Action(_call(row["kind"], row["call"]), folder, project, recall.environ)
    if rule.project_id in (None, row["project_id"]):
        return action
    parts = (each for each in parts_elsewhere(action) if store.project_id(each.project) == rule.project_id)
    return next(parts, action)


def _call(kind: str, text: str) -> ToolCall:
    """Read a call back from the text that `stops` keeps of it."""
    if kind == "shell":
        return ToolCall(kind="shell", name="shell", command=text)
    name = text.split(" ", 1)[0]
    pieces = (each.partition("\n") for each in re.split(f"(?m)^{re.escape(name)} ", text)[1:])
    # Without old lines, an edit would be taken for the creation of the file. No file has this one.
    removed = "\0" if kind == "edit" else ""
    files = tuple(FileAccess(path=path, added=added, removed=removed) for path, _, added in pieces)
    return ToolCall.from_dict({"kind": kind, "name": name, "files": files})

"""The real history of a checkout: what hooks and git have seen, and each check's last run.

It lives in scratch records, since a hook cannot write the store and the very next call depends on it.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard
from recall_core.base.sessions import SessionState
from recall_core.contexts.hook import HookContext
from recall_core.features.guards import lookup
from recall_core.features.guards.kinds.history import FAILURES, Check, History, Result, Run, changes_among
from recall_core.features.guards.kinds.places import any_covers, is_in_checkout
from recall_core.shell.action import Access, Action, Touch

if TYPE_CHECKING:
    from recall_core.features.guards.checkout.worktree import Tree

_LOG_KEY = "files used"
_TURN_START_KEY = "start of the turn"
#: Holds why git cannot be asked in this session.
NO_GIT_KEY = "git failed"
# Noted before a call. After it, a new file cannot be told from an edited one.
_ABOUT_TO_CREATE = "about to create"


class RecordedHistory(History):
    """The history of the checkout that `action` is in."""

    def __init__(self, context: HookContext, action: Action) -> None:
        self._context, self._action = context, action
        self._session, self._worktree = context.session, action.project.worktree
        self._log_key = f"{_LOG_KEY} in {self._worktree}"
        # Every session in the checkout shares its runs.
        self._shared = SessionState(context.home, "checks", self._worktree)
        self._awaited_tree: Callable[[], Tree] | None = None

    def add_touches(self, touches: Iterable[Touch]) -> None:
        self._log((touch.access, touch.relative) for touch in touches if self._names_a_file(touch))

    def expect(self, touches: Iterable[Touch]) -> None:
        """Note the files that a call is about to create."""
        self._log((_ABOUT_TO_CREATE, touch.relative) for touch in touches if touch.access == "create")

    def add_run(self, check: Check, result: Result, label: str = "") -> None:
        position = [self._session.key, self._session.count(self._log_key)]
        self._shared.set(_key_of(check) + label, {"result": result, "position": position, "tree": self.tree})

    def last_run(self, check: Check, label: str = "") -> Run | None:
        if not (run := self._shared.get(_key_of(check) + label)):
            return None
        session, start = run["position"]
        in_tree = self.changes_since(run["tree"])
        if session == self._session.key:
            return Run(run["result"], self._with_seen(in_tree or [], self._logged(start), run["tree"]))
        # Only git can vouch for another session's run, and an old failure says nothing of today's code.
        is_known = in_tree is not None and not (in_tree and run["result"] in FAILURES)
        return Run(run["result"], in_tree or []) if is_known else None

    def touches(self) -> Sequence[Touch]:
        return self._logged()

    def changes_in_turn(self) -> Sequence[Touch]:
        return self._changes_in_turn

    def uncommitted(self) -> Sequence[Touch]:
        from recall_core.features.guards.checkout import worktree  # most calls never need git

        return self._as_touches(worktree.uncommitted(self.tree)) if self.tree else []

    def without_ignored(self, changes: Sequence[Touch]) -> Sequence[Touch]:
        folders = {os.path.dirname(touch.path) for touch in changes}
        # git refuses a path through a link. The file is also there under its real path.
        own = {
            each for each in folders if os.path.realpath(each) == each and is_in_checkout(each, self._action)
        }
        names = {touch.relative or "" for touch in changes if os.path.dirname(touch.path) in own}
        names = set(filter(_is_in_work, names))
        if names and self._action.project.git_dir and not self._session.get(NO_GIT_KEY):
            from recall_core.features.guards.checkout import worktree

            names -= worktree.ignored_among(self._worktree, names)
        return [touch for touch in changes if touch.relative in names]

    @cached_property
    def tree(self) -> Tree | None:
        """The checkout's state now, or None. Once git has failed, the session asks it no more."""
        if not self._action.project.git_dir or self._session.get(NO_GIT_KEY):
            return None
        from recall_core.features.guards.checkout import worktree

        try:
            return self._awaited_tree() if self._awaited_tree else worktree.look_at(self._worktree)
        except RecallError as error:
            self._session.set(NO_GIT_KEY, {"reason": str(error)})
            return None

    @contextlib.contextmanager
    def asking_git_ahead(self) -> Iterator[None]:
        """If `changes_in_tree` will need git, have it run while the block does its other work."""
        with contextlib.ExitStack() as stack:
            if self.turn_start and not self._session.get(NO_GIT_KEY):
                from recall_core.features.guards.checkout import worktree

                try:
                    self._awaited_tree = stack.enter_context(worktree.looking_at(self._worktree))
                except RecallError as error:
                    self._session.set(NO_GIT_KEY, {"reason": str(error)})
            yield

    def changes_since(self, earlier: Sequence[Any] | None) -> list[Touch] | None:
        """Return the changes since a state that was kept as JSON, or None if git cannot tell."""
        if not (earlier and self.tree):
            return None
        from recall_core.features.guards.checkout import worktree

        try:
            return self._as_touches(
                worktree.changes_between(self._worktree, worktree.Tree(*earlier), self.tree)
            )
        except RecallError:  # the earlier commit is gone
            return None

    def start_turn(self, **kept: Any) -> None:
        """Keep the checkout's state, with any other values, as the turn's start."""
        from recall_core.features.guards.checkout import worktree

        size = worktree.reflog_size(self._action.project.own_git_dir)
        start = {"turn": self._context.turn, "tree": self.tree, "reflog": size}
        start["stashes"] = worktree.stash_count(self._action.project.git_dir or "")
        self._session.set(_TURN_START_KEY, start | kept)

    @cached_property
    def turn_start(self) -> Mapping[str, Any]:
        """What `start_turn` kept in this turn. It is empty if git has since brought in others' work."""
        start: dict[str, Any] = self._session.get(_TURN_START_KEY, {})
        if start.get("turn") != self._context.turn or not start["tree"]:
            return {}
        from recall_core.features.guards.checkout import worktree

        project = self._action.project
        has_popped = worktree.stash_count(project.git_dir or "") < start.get("stashes", 0)
        return (
            {} if has_popped or worktree.has_brought_in_work(project.own_git_dir, start["reflog"]) else start
        )

    @cached_property
    def changes_in_tree(self) -> list[Touch]:
        """What git shows to have changed since the turn's first command, and is not just as committed."""
        if not ((changes := self.changes_since(self.turn_start.get("tree"))) and self.tree):
            return []
        from recall_core.features.guards.checkout import worktree

        restored = worktree.restored(worktree.Tree(*self.turn_start["tree"]), self.tree)
        return [touch for touch in changes if touch.relative not in restored]

    @cached_property
    def _changes_in_turn(self) -> list[Touch]:
        seen = self._logged(turn=self._context.turn)
        temporary = {each.path for each in seen if each.access == "create" and not os.path.lexists(each.path)}
        changes = self._with_seen(self.changes_in_tree, seen, self.turn_start.get("tree"))
        return [touch for touch in changes if touch.path not in temporary]

    def _with_seen(
        self, in_tree: list[Touch], seen: Iterable[Touch], earlier: Sequence[Any] | None
    ) -> list[Touch]:
        """Add the changes that only hooks have seen, if they have left a trace."""
        known = {touch.relative for touch in in_tree}
        others = [each for each in changes_among(seen) if each.relative not in known]
        return [*in_tree, *self.without_ignored([each for each in others if self._lasts(each, earlier)])]

    def _lasts(self, change: Touch, earlier: Sequence[Any] | None) -> bool:
        """True if the changed file exists, or git has listed it now or in the earlier state."""
        if os.path.lexists(change.path) or not self.tree:
            return True
        listed = (*self.tree.marks, *(earlier[1] if earlier else ()))
        return any(f"{path}/".startswith(f"{change.relative}/") for path in listed)

    def _names_a_file(self, touch: Touch) -> bool:
        """True if the path is surely a file's. Another word may be a query, and so hold a credential."""
        if touch.access == "delete" or self._action.call.kind != "shell" or os.path.lexists(touch.path):
            return True
        # The agent can only try to read a needed file that is missing.
        return touch.access == "read" and any_covers(self._needed_paths, touch.path, self._action)

    @cached_property
    def _needed_paths(self) -> list[str]:
        rules = lookup.rules_with(self._context.store, self._action.project, [lookup.NEEDS_HISTORY])
        needs = (need for rule in rules for each in rule.data for need in Guard.from_data(each).needs)
        return [glob for need in needs if "read" in need.access for glob in need.paths]

    def _log(self, uses: Iterable[tuple[str, str | None]]) -> None:
        inside = ((use, path) for use, path in uses if path and _is_in_work(path))
        if lines := [json.dumps([self._context.turn, use, path]) for use, path in inside]:
            self._session.append(self._log_key, lines)

    def _logged(self, start: int = 0, turn: int | None = None) -> list[Touch]:
        rows = [
            row
            for row in map(json.loads, self._session.lines(self._log_key, start))
            if turn in (None, row[0])
        ]
        new = {path for _, use, path in rows if use == _ABOUT_TO_CREATE}
        return [
            self._touch(path, "create" if use == "edit" and path in new else use)
            for use, path in dict.fromkeys((use, path) for _, use, path in rows if use != _ABOUT_TO_CREATE)
        ]

    def _as_touches(self, changes: Mapping[str, Access]) -> list[Touch]:
        return [self._touch(path, access) for path, access in changes.items()]

    def _touch(self, relative: str, access: Access) -> Touch:
        return Touch(
            path=os.path.normpath(os.path.join(self._worktree, relative)), relative=relative, access=access
        )


def _is_in_work(relative: str) -> bool:
    return relative.split("/")[0] not in ("", ".git")


def _key_of(check: Check) -> str:
    return json.dumps([each.as_data() for each in check], sort_keys=True)

"""Checking a guard against a finished change: the files of a diff, and its commit message."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from recall_core.base.events import ToolCall
from recall_core.base.guard import Guard
from recall_core.base.guard_kind import FileChange
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.checkout.commits import ChangedFile
from recall_core.features.guards.kinds import added, checks, command, content, path, text
from recall_core.features.guards.kinds.descriptions import PART_TITLES, calls_in_words
from recall_core.features.guards.kinds.message_texts import WRITTEN_BY_GIT
from recall_core.memories.places import Place
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins
from recall_core.shell.action import Access, Action, Touch
from recall_core.shell.command import Command


class Fault(NamedTuple):
    #: Empty for a message.
    path: str
    #: What breaks the guard, as in "edit dist/app.js".
    part: str


def reads_diffs(guard: Guard) -> bool:
    """True if a diff or its message can show that the guard is broken."""
    if guard.kind in ("requires", "finish"):
        return _wants_another_change(guard)
    return guard.kind not in ("command", "tool")


def reads_texts(guard: Guard) -> bool:
    return guard.kind == "content" or not guard.is_built_in


class DiffCheck:
    """One guard of a rule, to be tried on any number of diffs."""

    def __init__(
        self, rule: Memory, guard: Guard, project: Project, environ: Mapping[str, str], plugins: Plugins
    ) -> None:
        self._rule, self._guard, self._plugins = rule, guard, plugins
        self._action = Action(ToolCall(kind="other", name=""), project.worktree, project, environ)
        self._branch = Place(project, ()).branch if rule.branch else ""
        self._concerns = cache(self._is_concerned)  # the same files change again and again

    def fault(
        self, files: Sequence[ChangedFile], message: str, is_excused: Callable[[ChangedFile], bool]
    ) -> Fault | None:
        """Return how a change breaks the guard. An excused file breaks none, but may meet a need."""
        guard = self._guard
        if guard.kind == "message":
            is_in_scope = any(self._holds_at(each.path) for each in files) or self._holds_at(".")
            return self._in_message(message) if is_in_scope else None
        own = [each for each in files if self._concerns(each.path, each.access) and not is_excused(each)]
        if not own:
            return None
        if guard.kind == "path":
            return Fault(own[0].path, f"{own[0].access} {own[0].path}")
        if guard.needs:
            touches = (self._touch(each.path, each.access) for each in files)
            if any(path.stops(need, each, self._action) for each in touches for need in guard.needs):
                return None
            return Fault(own[0].path, f"{own[0].access} {own[0].path}, and not {calls_in_words(guard.needs)}")
        own = [each for each in own if each.before is not None or each.after is not None]
        return self._in_content(own) if guard.is_built_in else self._by_plugin(own)

    def _is_concerned(self, name: str, access: Access) -> bool:
        guard, action, touch = self._guard, self._action, self._touch(name, access)
        if guard.kind == "path":
            is_described = path.stops(guard, touch, action)
        elif guard.needs:
            is_described = bool(checks.relevant(guard, [touch], action))
        else:
            is_described = (content if guard.is_built_in else added).applies_to(guard, touch.path, action)
        return is_described and self._holds_at(name)

    def _holds_at(self, name: str) -> bool:
        return not self._rule.scope or Place(self._action.project, [name], self._branch).holds(self._rule)

    def _touch(self, name: str, access: Access) -> Touch:
        return Touch(path=f"{self._action.project.worktree}/{name}", relative=name, access=access)

    def _in_message(self, message: str) -> Fault | None:
        has_shape = not message.startswith(WRITTEN_BY_GIT)
        for part, words in (("commit", message), ("subject", message.partition("\n")[0])):
            if part in self._guard.parts and (fault := text.fault_in(self._guard, words, is_whole=has_shape)):
                return Fault("", f"{PART_TITLES[part]} that {fault}")
        return None

    def _in_content(self, files: Sequence[ChangedFile]) -> Fault | None:
        guard = self._guard
        # Most files add no match, which their new lines show quickly.
        suspects = [each for each in files if next(text.forbidden_in(guard, text.examined(each.added)), None)]
        if not (any(self._gains(suspects)) and sum(self._gains(files)) > 0):  # moved code adds nothing
            guard, suspects = guard.replace(patterns=(), regexes=()), []
        for each in files if guard.required else suspects:
            if each.after and (
                part := content.fault_of_change(guard, each.path, each.before, each.after, True)
            ):
                return Fault(each.path, part)
        return None

    def _gains(self, files: Sequence[ChangedFile]) -> Iterator[int]:
        for each in files:
            before, after = (
                content.occurrences(self._guard, words or "", each.path)
                for words in (each.before, each.after)
            )
            yield after - before

    def _by_plugin(self, files: Sequence[ChangedFile]) -> Fault | None:
        changes = [FileChange(path=each.path, before=each.before, after=each.after) for each in files]
        if not (part := changes and guard_kinds.judge(self._plugins, self._guard, None, changes)):
            return None
        return Fault(max((each.path for each in files if each.path in part), key=len, default=""), part)


def _wants_another_change(guard: Guard) -> bool:
    """True if the guard asks only that other files change too, by the time of a commit or the turn's end."""
    if not guard.needs or any(need.kind != "path" or "read" in need.access for need in guard.needs):
        return False
    commit = Command(words=("git", "commit"), folder=".")
    return guard.kind == "finish" or any(command.is_described(each, commit) for each in guard.before)

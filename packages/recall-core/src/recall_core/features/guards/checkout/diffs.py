"""Checking a guard against a finished change: the files of a diff, and its commit message."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from recall_core.base.events import ToolCall
from recall_core.base.guard import Guard
from recall_core.base.guard_kind import FileChange
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.checkout.commits import ChangedFile
from recall_core.features.guards.checkout.matches import Match, matches_at, new_among
from recall_core.features.guards.kinds import added, checks, command, content, path, text
from recall_core.features.guards.kinds.descriptions import PART_TITLES, calls_in_words
from recall_core.features.guards.kinds.message_texts import WRITTEN_BY_GIT
from recall_core.memories.places import Place
from recall_core.plugin import guard_kinds
from recall_core.shell.action import Access, Action, Touch
from recall_core.shell.command import Command

if TYPE_CHECKING:
    from recall_core.app import Recall

#: Of one regular expression in one file. No hook waits here, so it is far more than `text.MAX_MATCHES`.
MAX_MATCHES = 100_000


class Fault(NamedTuple):
    #: Empty for a message or a branch's name.
    path: str
    #: What breaks the guard, as in "edit dist/app.js".
    part: str
    #: Counted from 1. None if the fault is with the whole file.
    line: int | None = None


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
        self,
        rule: Memory,
        guard: Guard,
        project: Project,
        recall: Recall,
        *,
        branch: str | None = None,
        rivals: Sequence[Memory] = (),
        on_balance: bool = False,
    ) -> None:
        """The default `branch` is the one checked out. The guard gives way where one of its `rivals` wins.

        With `on_balance`, forbidden text counts only if the diff leaves more of it than there was.
        """
        self._rule, self._guard, self._plugins = rule, guard, recall.plugins
        self._action = Action(ToolCall(kind="other", name=""), project.worktree, project, recall.environ)
        self._rivals, self._on_balance = rivals, on_balance
        is_by_branch = any(each.branch for each in (rule, *rivals))
        self._branch = Place(project, (), branch).branch if is_by_branch else ""
        self.concerns = cache(self._is_concerned)  # the same files change again and again

    def faults(
        self,
        files: Sequence[ChangedFile],
        message: str = "",
        is_excused: Callable[[ChangedFile], bool] = lambda file: False,
    ) -> Iterator[Fault]:
        """Yield each way that a change breaks the guard. An excused file breaks none, but may meet a need."""
        guard = self._guard
        if guard.kind == "message":
            yield from self.in_message(message, files, has_shape=not message.startswith(WRITTEN_BY_GIT))
            return
        if guard.kind == "path":
            stopped = ((each, access) for each in files if (access := self._stopped_access(each)))
            yield from (Fault(f.path, f"{access} {f.path}") for f, access in stopped if not is_excused(f))
            return
        own = [each for each in files if self.concerns(each.path, each.access) and not is_excused(each)]
        if own and guard.needs:
            touches = (self._touch(each.path, each.access) for each in files)
            if not any(path.stops(need, each, self._action) for each in touches for need in guard.needs):
                first = own[0]
                yield Fault(first.path, f"{first.access} {first.path}, and not {calls_in_words(guard.needs)}")
        elif own := [each for each in _renames_joined(own) if (each.before, each.after) != (None, None)]:
            yield from self._in_content(own) if guard.is_built_in else self._by_plugin(own)

    def in_message(self, message: str, files: Sequence[ChangedFile], *, has_shape: bool) -> Iterator[Fault]:
        """Yield how the message of a commit of these files breaks the guard, if it does."""
        guard = self._guard
        for part, words in (("commit", message), ("subject", message.partition("\n")[0])):
            if part in guard.parts and (fault := text.fault_in(guard, words, is_whole=has_shape)):
                if self._holds_for(files):
                    words = text.examined(words)
                    position, _ = next(text.forbidden_in(guard, words), (0, ""))
                    yield Fault("", f"{PART_TITLES[part]} that {fault}", words.count("\n", 0, position) + 1)
                return

    def in_branch_name(self, name: str, files: Sequence[ChangedFile]) -> Iterator[Fault]:
        """Yield how the name of a branch that changes these files breaks the guard, if it does."""
        fault = "branch" in self._guard.parts and text.fault_in(self._guard, name)
        if fault and self._holds_for(files):
            yield Fault("", f"{PART_TITLES['branch']} that {fault}")

    def _stopped_access(self, file: ChangedFile) -> Access | None:
        """Return the use of a file that a path guard forbids, if there is one."""
        origin = file.origin
        # A file that had a wrong name or place before it was renamed is no new fault.
        if self.concerns(file.path, file.access) and not (origin and self.concerns(origin.path, "create")):
            return file.access
        is_edited = origin and origin.blobs[0] != file.blobs[1] and self.concerns(origin.path, "edit")
        return "edit" if is_edited and self.concerns(file.path, "edit") else None

    def _is_concerned(self, name: str, access: Access) -> bool:
        guard, action = self._guard, self._action
        if guard.kind == "path":
            is_described = path.stops(guard, self._touch(name, access), action)
        elif guard.needs:
            is_described = bool(checks.relevant(guard, [self._touch(name, access)], action))
        else:
            kind = content if guard.is_built_in else added
            is_described = kind.applies_to(guard, f"{action.project.worktree}/{name}", action)
        return is_described and self._holds_at(name)

    def _holds_for(self, files: Sequence[ChangedFile]) -> bool:
        return any(self._holds_at(each.path) for each in files) or self._holds_at(".")

    def _holds_at(self, name: str) -> bool:
        if not (self._rule.scope or self._rivals):
            return True
        place = Place(self._action.project, [name], self._branch)
        return place.holds(self._rule) and not any(place.prefers(each, self._rule) for each in self._rivals)

    def _touch(self, name: str, access: Access) -> Touch:
        return Touch(path=f"{self._action.project.worktree}/{name}", relative=name, access=access)

    def _in_content(self, files: Sequence[ChangedFile]) -> Iterator[Fault]:
        guard = self._guard
        searched = self._gaining_on_balance(files) if self._on_balance else files
        after = [match for each in searched for match in self._matches(each.path, each.after)]
        before = [match for each in searched if after for match in self._matches(each.path, each.before)]
        lines: dict[str, list[int]] = {}
        for match in new_among(before, after):
            lines.setdefault(match.path, []).append(match.line)
        for each in files:
            for line in lines.get(each.path, ()):
                yield Fault(each.path, content.addition_in_words(guard, each.path), line)
            may_lack = guard.required and each.after
            if may_lack and (part := content.lack_after_change(guard, each.path, each.before, may_lack)):
                yield Fault(each.path, part)

    def _matches(self, name: str, words: str | None) -> list[Match]:
        if not (words and (self._guard.patterns or self._guard.regexes)):
            return []
        words = text.examined(words, None)
        found, line, previous = [], 1, 0
        for start in content.offending_lines(self._guard, words, name, MAX_MATCHES):
            line, previous = line + words.count("\n", previous, start), start
            found.append((line, words[start : end if (end := words.find("\n", start)) >= 0 else None]))
        return matches_at(name, words, found)

    def _gaining_on_balance(self, files: Sequence[ChangedFile]) -> list[ChangedFile]:
        """Return the files that gain a match, or none if the others lose as many."""
        guard = self._guard

        @cache
        def gain(file: ChangedFile) -> int:
            before, after = (
                content.occurrences(guard, words or "", file.path) for words in (file.before, file.after)
            )
            return after - before

        # Most files add no match, which their new lines show quickly.
        suspects = [each for each in files if next(text.forbidden_in(guard, text.examined(each.added)), None)]
        if not (any(map(gain, suspects)) and sum(map(gain, files)) > 0):
            return []
        return [each for each in (files if guard.required else suspects) if gain(each) > 0]

    def _by_plugin(self, files: Sequence[ChangedFile]) -> Iterator[Fault]:
        changes = [FileChange(path=each.path, before=each.before, after=each.after) for each in files]
        batches = [changes[at : at + added.MAX_FILES] for at in range(0, len(changes), added.MAX_FILES)]
        before: list[Match] = []
        after: list[Match] = []
        for batch in batches:
            found = None if self._on_balance else guard_kinds.locate(self._plugins, self._guard, batch)
            if found is None:
                yield from self._judged(batch)
                continue
            for change, (old, new) in zip(batch, found, strict=True):
                before += matches_at(change.path, change.before or "", old)
                after += matches_at(change.path, change.after or "", new)
        if new_matches := new_among(before, after):
            act = guard_kinds.describe(self._plugins, self._guard) or f"break a {self._guard.kind} guard"
            yield from (Fault(each.path, act, each.line) for each in new_matches)

    def _judged(self, changes: Sequence[FileChange]) -> Iterator[Fault]:
        """Yield the plugin's verdict, and then its verdict without the file that it named, and so on."""
        while changes and (part := guard_kinds.judge(self._plugins, self._guard, None, changes)):
            named = max((each.path for each in changes if each.path in part), key=len, default="")
            yield Fault(named, part)
            changes = [each for each in changes if named and each.path != named]


def _renames_joined(files: Sequence[ChangedFile]) -> Iterator[ChangedFile]:
    """Yield the files, with each rename that has both its ends among them as one edit."""
    origins = {each.origin for each in files if each.origin}.intersection(files)
    for each in files:
        if each.origin and each.origin in origins:
            joined = ChangedFile(each.path, "edit", each.blobs)
            joined.before, joined.after = each.origin.before, each.after
            yield joined
        elif each not in origins:
            yield each


def _wants_another_change(guard: Guard) -> bool:
    """True if the guard asks only that other files change too, by the time of a commit or the turn's end."""
    if not guard.needs or any(need.kind != "path" or "read" in need.access for need in guard.needs):
        return False
    commit = Command(words=("git", "commit"), folder=".")
    return guard.kind == "finish" or any(command.is_described(each, commit) for each in guard.before)

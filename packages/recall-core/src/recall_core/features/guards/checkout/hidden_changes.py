"""Checking path, content and plugins' guards against what a turn's commands have really changed.

Before a call, a guard sees only its words. A script, or `sed -i`, changes what no word of it shows.
"""

from __future__ import annotations

import contextlib
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.contexts.hook import HookContext
from recall_core.features.guards.checkout import builds, worktree
from recall_core.features.guards.checkout.recorded_history import RecordedHistory
from recall_core.features.guards.kinds import content, path
from recall_core.shell.action import Action, Touch

#: Content guards look at this many changed files.
MAX_FILES = 200
#: And at this many characters of them, since a hook is waiting.
MAX_TOTAL_LENGTH = 2 * 1024 * 1024

# Such a rule is against editing a file oneself, and expects a program to write it.
_EXPECTS_A_GENERATOR = r"(?i)\bhand\b|\bmanual|\bdirect(?:ly)?\b|generat|\bre-?buil|\bbuild\b|\bcompiled\b"


def line_marks(files: Sequence[Touch]) -> dict[str, list[int]]:
    """Return a checksum of each line of these files, which shows later which lines were there already."""
    return {touch.relative or "": sorted(set(map(_mark, text.split("\n")))) for touch, text in _read(files)}


class HiddenChanges:
    """The changes to the checkout since the turn's first command, but for those of its builds."""

    def __init__(self, history: RecordedHistory, action: Action, context: HookContext) -> None:
        self._plugins, self._start, self._action = context.plugins, history.turn_start, action
        self._touches = builds.without_built(history.changes_in_tree, context)

    def fault(self, guard: Guard, rule: Memory, counts: Callable[[Touch], bool]) -> str | None:
        """Say which change that `counts` breaks the guard, as in "edit dist/app.js"."""
        if guard.kind == "content" or not guard.is_built_in:
            find_fault = self._fault_in_content if guard.is_built_in else self._fault_by_plugin
            with contextlib.suppress(RecallError):  # git was too slow to give the earlier texts
                return find_fault(guard, {each.path for each in filter(counts, self._touches)})
        elif guard.kind == "path" and not re.search(_EXPECTS_A_GENERATOR, rule.text):
            for touch in self._touches:
                if path.stops(guard, touch, self._action) and counts(touch):
                    return f"{touch.access} {touch.relative}"
        return None

    def _fault_in_content(self, guard: Guard, in_scope: set[str]) -> str | None:
        texts = {
            name: text
            for name, (at, text) in self._texts.items()
            if at in in_scope and content.applies_to(guard, at, self._action)
        }
        counts = {name: content.occurrences(guard, text, name) for name, text in texts.items()}
        if not (guard.required or any(counts.values())):
            return None
        earlier = self._earlier_texts
        # Code that has only moved from one file to another adds nothing.
        earlier_count = sum(content.occurrences(guard, earlier[name] or "", name) for name in texts)
        if sum(counts.values()) <= earlier_count:
            guard = guard.replace(patterns=(), regexes=())
        faults = (
            content.fault_of_change(guard, name, earlier[name], text, True) for name, text in texts.items()
        )
        return next(filter(None, faults), None)

    def _fault_by_plugin(self, guard: Guard, in_scope: set[str]) -> str | None:
        from recall_core.base.guard_kind import FileChange  # most projects have no such guard
        from recall_core.features.guards.kinds import added
        from recall_core.plugin import guard_kinds

        if not guard_kinds.is_known(self._plugins, guard):
            return None
        deleted = {touch.path for touch in self._touches if touch.access == "delete"}
        changes = [
            FileChange(
                path=name,
                before=self._earlier_texts[name],
                after=None if at in deleted else text,
                is_whole=name not in self._start.get("lines", {}),
            )
            for name, (at, text) in self._texts.items()
            if at in in_scope and added.applies_to(guard, at, self._action)
        ]
        if not changes:
            return None
        return guard_kinds.judge(self._plugins, guard, None, list(map(added.examined, changes)))

    @cached_property
    def _texts(self) -> dict[str, tuple[str, str]]:
        """The full path and text of each changed file whose earlier text can be known."""
        were_dirty, marked = self._start["tree"][1] if self._touches else {}, self._start.get("lines", {})
        return {
            name: (touch.path, text)
            for touch, text in _read(self._touches)
            if (name := touch.relative or "") in marked or name not in were_dirty
        }

    @cached_property
    def _earlier_texts(self) -> dict[str, str | None]:
        """Each file as it was, or None if it is new. Of one that was uncommitted, the lines that remain."""
        marked = self._start.get("lines", {})
        clean = [name for name in self._texts if name not in marked]
        committed = worktree.committed_texts(self._action.project.worktree, self._start["tree"][0], clean)
        earlier: dict[str, str | None] = {name: committed.get(name) for name in clean}
        # A new file may be an uncommitted one under another name.
        deleted = (touch.relative for touch in self._touches if touch.access == "delete")
        moved = {mark for name in deleted for mark in marked.get(name, ())}
        for name, (_, text) in self._texts.items():
            if name in marked or (moved and name not in committed):
                marks = set(marked[name]) if name in marked else moved
                kept = "\n".join(line for line in text.split("\n") if _mark(line) in marks)
                earlier[name] = kept if name in marked or kept.strip() else None
        return earlier


def _read(files: Sequence[Touch]) -> Iterator[tuple[Touch, str]]:
    """Yield the text of each file that is not binary, as far as the limits allow."""
    room = MAX_TOTAL_LENGTH
    for touch in files[:MAX_FILES]:
        text = content.start_of_file(touch.path)
        if "\0" not in text and len(text) <= room:
            room -= len(text)
            yield touch, text


def _mark(line: str) -> int:
    """Return a checksum of a line, which stays the same if a formatter changes only spaces or quotes."""
    return zlib.crc32("".join(line.replace("'", '"').split()).encode(errors="replace"))

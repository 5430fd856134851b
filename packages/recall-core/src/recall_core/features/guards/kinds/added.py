"""Guards of the kinds that plugins add. Recall works out the changed files, and the plugin judges them."""

from __future__ import annotations

from recall_core.base.guard import Guard
from recall_core.base.guard_kind import FileChange
from recall_core.features.guards.kinds import text
from recall_core.features.guards.kinds.content import start_of_file
from recall_core.features.guards.kinds.places import any_covers
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins
from recall_core.shell.action import Action, Touch

MAX_FILES = 200


def breach(guard: Guard, action: Action, plugins: Plugins) -> str | None:
    if guard.kind not in plugins.guard_kinds:
        return None
    touches = [each for each in action.touches if each.access != "read"]
    by_path: dict[str, FileChange] = {}
    for touch in touches:
        if len(by_path) < MAX_FILES and applies_to(guard, touch.path, action):
            by_path[touch.path] = _changed(by_path.get(touch.path) or _unchanged(touch), touch, action)
    if not by_path:
        is_elsewhere = (guard.paths or guard.except_paths) and (
            touches or not applies_to(guard, action.folder, action)
        )
        if plugins.guard_kinds[guard.kind] or is_elsewhere:
            return None
    return guard_kinds.judge(plugins, guard, action.call, list(map(examined, by_path.values())))


def applies_to(guard: Guard, path: str, action: Action) -> bool:
    is_inside = any_covers(guard.paths, path, action) if guard.paths else action.relative(path) is not None
    return is_inside and not any_covers(guard.except_paths, path, action)


def examined(change: FileChange) -> FileChange:
    """Cut a long file's texts to as much as guards examine."""
    before, after = change.before, change.after
    if max(len(before or ""), len(after or "")) < text.MAX_LENGTH:
        return change
    return change.replace(
        before=before and before[: text.MAX_LENGTH], after=after and after[: text.MAX_LENGTH], is_whole=False
    )


def _unchanged(touch: Touch) -> FileChange:
    now = None if touch.access == "create" else start_of_file(touch.path)
    return FileChange(path=touch.relative or touch.path, before=now, after=now)


def _changed(so_far: FileChange, touch: Touch, action: Action) -> FileChange:
    """Add one edit to a change, since a call may make several in a file."""
    # In an example, a null character stands for old lines that were not given.
    now, added, removed = so_far.after, touch.added, touch.removed.strip("\0")
    if touch.access == "delete":
        return so_far.replace(after=None)
    # A move does not show what it writes, nor do `cp` and `sed -i`.
    is_shown = added or not (action.call.command or any(file.is_deleted for file in action.call.files))
    if is_shown and (touch.is_whole or (now is None and not removed)):
        return so_far.replace(after=added)
    if not so_far.is_whole:
        return so_far.replace(before=f"{so_far.before or ''}\n{removed}", after=f"{now or ''}\n{added}")
    if removed and now and removed in now:
        return so_far.replace(after=now.replace(removed, added, 1))
    if added and action.call.command:  # a command that does not replace a file appends to it
        return so_far.replace(after=(now or "") + added)
    if so_far.before == now:
        is_new = touch.access == "create" and not removed
        return so_far.replace(before=None if is_new else removed, after=added, is_whole=False)
    return _changed(so_far.replace(is_whole=False), touch, action)

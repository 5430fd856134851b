"""Path guards: do not read or change these files, or do not give a new one such a name."""

from __future__ import annotations

import os

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.places import any_covers, any_is_inside
from recall_core.shell.action import Action, Touch


def breach(guard: Guard, action: Action) -> str | None:
    for touch in action.touches:
        if stops(guard, touch, action):
            return f"{touch.access} {touch.relative or touch.path}"
    return None


def stops(guard: Guard, touch: Touch, action: Action) -> bool:
    """True if the guard describes this use of a file, or a folder's deletion that takes it along."""
    if touch.access not in guard.access or any_covers(guard.except_paths, touch.path, action):
        return False
    if guard.regexes or guard.required:
        return any_covers(guard.paths, touch.path, action) and _has_wrong_name(guard, touch)
    if touch.access == "delete" and touch.is_whole and any_is_inside(guard.paths, touch.path, action):
        return True
    return any_covers(guard.paths, touch.path, action)


def _has_wrong_name(guard: Guard, touch: Touch) -> bool:
    from recall_core.features.guards.kinds.text import fault_in  # most path guards name no shape

    name = os.path.basename(touch.path)
    is_known = not any(mark in name for mark in "$*?{")  # the shell has yet to expand it
    return is_known and bool(fault_in(guard, name))

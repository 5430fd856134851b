"""Matching a tool call against a guard of any kind."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from recall_core.base.guard import Guard
from recall_core.plugin.manager import Plugins

if TYPE_CHECKING:
    from recall_core.shell.action import Action

#: The kinds that judge one call by itself. Each has a module in `kinds`, which a hook loads only if it must.
CALL_KINDS = ("command", "path", "content", "message", "tool")


def breach(guard: Guard, action: Action, plugins: Plugins | None = None) -> str | None:
    """Return the part of the call that the guard stops, in a few words, or None if it lets the call pass.

    A guard of a plugin's kind lets everything pass unless that is among the `plugins`.
    """
    if not guard.is_built_in and plugins:
        from recall_core.features.guards.kinds import added

        return added.breach(guard, action, plugins)
    if guard.kind not in CALL_KINDS:
        return None
    part: str | None = import_module(f"{__package__}.kinds.{guard.kind}").breach(guard, action)
    return part

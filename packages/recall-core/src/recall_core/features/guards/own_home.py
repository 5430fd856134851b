"""The built-in guard, which keeps an agent's tools away from Recall itself. A seat belt, not a lock."""

from __future__ import annotations

import os
from pathlib import Path

from recall_core.base.guard import CHANGES, Guard
from recall_core.base.home import Home
from recall_core.shell.action import Action

REASON = (
    "Recall's own files, and the commands that change them, are the user's. To remember something, call the "
    "store_memory tool; search_memory, delete_memory and save_checkpoint do the rest. For anything else, "
    "ask the user to run the command."
)

_CHANGING_COMMANDS = (
    ("store|edit|delete|restore|clear|import|pause|resume|setup|compact|janitor|learn|repair|upgrade",),
    ("ui",),  # it prints a URL that carries the user's rights
    ("project", "register|unregister|clean"),
    ("cleanup", "test-pollution"),
    ("connect|disconnect",),
    ("mcp", "stop|restart|cleanup|install|uninstall"),
    ("memory", "approve|reject|remember|ingest"),
    ("hook", "run"),
    ("rules", "demote|promote|dedup"),
    ("skills", "generate|clean"),
    ("review", "approve|reject"),
    ("checkpoint", "save|clear"),
    ("config", "set|unset"),
    ("guard", "set|add|reset"),
    ("*", "setup|uninstall"),
)
_READING = ("search", "classify", "handoff", "token-saver")


def reaches_recall(action: Action, home: Home) -> str | None:
    """The part of the call that does."""
    folders = tuple({str(home.path), os.path.realpath(home.path)})
    if home.database.parent != home.path:
        stores = {str(home.database), os.path.realpath(home.database)}
        folders += tuple(store + ending for store in stores for ending in ("", "-wal", "-shm"))
    names = {"recall", *(os.path.basename(folder).lower() for folder in folders)}
    line = action.call.command.lower()
    is_near = any(name in line for name in names) or any(
        touch.path.startswith(folders) or (touch.access == "delete" and folders[0].startswith(touch.path))
        for touch in action.skimmed_touches
    )
    if not is_near:
        return None
    from recall_core.features.guards.matcher import breach

    guards = [Guard(kind="command", programs=("recall-hook",))]
    guards += (
        Guard(
            kind="command",
            programs=("recall",),
            subcommand=words,
            unless=_READING if words[0] == "*" else ("--status",),
        )
        for words in _CHANGING_COMMANDS
    )
    if not any(Path(action.project.worktree).is_relative_to(folder) for folder in folders):
        guards += (
            Guard(kind="path", paths=folders, access=("read", *CHANGES)),
            Guard(kind="command", programs=("*",), paths=folders),
        )
    return next(filter(None, (breach(guard, action) for guard in guards)), None)

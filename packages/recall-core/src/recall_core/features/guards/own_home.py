"""The built-in guard, which keeps an agent's tools away from Recall itself.

It prevents accidents. It is not a security boundary.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from recall_core.base.guard import CHANGES, Guard
from recall_core.base.home import Home
from recall_core.features.guards.matcher import breach
from recall_core.plugin.manager import Plugins
from recall_core.shell.action import Action
from recall_core.shell.command import Command

REASON = (
    "Recall's own files, and the commands that change them, are the user's. To remember something, call the "
    "store_memory tool; search_memory, delete_memory and save_checkpoint do the rest. For anything else, "
    "ask the user to run the command. To approve or undo a memory, they can type `recall keep ID` or "
    "`recall drop ID` to you, as a whole message."
)

_PROGRAMS = ("recall", "recall.py")
# The subcommands of `recall` that change something, as a guard's patterns.
_CHANGING_COMMANDS = (
    ("adopt",),
    ("store|edit|delete|restore|clear|import|pause|resume|setup|compact|janitor|learn|repair|upgrade",),
    ("keep|drop",),
    ("ui",),  # it prints a URL that carries the user's rights
    ("project", "register|unregister|clean|split|merge"),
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
    ("guard", "compile|set|add|reset"),
    ("*", "setup|uninstall"),
)
# After one of these, "setup" is only an argument, as in `recall search setup`.
_READING = ("search", "classify", "handoff", "token-saver")


def reaches_recall(action: Action, home: Home, plugins: Plugins) -> str | None:
    """Return the part of the call that uses Recall's files or runs a command that changes them, if any."""
    paths = _own_paths(home)
    if not _may_reach(action, paths):
        return None
    from recall_core.features.guards.kinds.command import stopped_commands  # few calls get this far

    for guard in _command_guards(action, plugins):
        for command in stopped_commands(guard, action):
            if _is_ours(command, action):
                return " ".join(command.words)
    return next(filter(None, (breach(guard, action) for guard in _file_guards(action, paths))), None)


def _is_ours(command: Command, action: Action) -> bool:
    """True if the command starts Recall, and not a script of the project's that is also called `recall`.

    Elsewhere, one that does not name Recall's code may still start it, as a version manager's shim does.
    """
    from recall_core.features.guards.kinds.content import start_of_file

    if not os.path.dirname(command.words[0]):
        return True
    path = action.absolute(command.words[0], command.folder)
    return action.relative(path) is None or "recall_core" in start_of_file(path)


def _own_paths(home: Home) -> tuple[str, ...]:
    """Return the home, then the database's files if they are elsewhere, each also by its real path."""
    paths = [str(home.path), os.path.realpath(home.path)]
    if home.database.parent != home.path:
        for database in (str(home.database), os.path.realpath(home.database)):
            paths += (database + ending for ending in ("", "-wal", "-shm"))
    return tuple(dict.fromkeys(paths))


def _may_reach(action: Action, paths: tuple[str, ...]) -> bool:
    """True if the call mentions Recall or its paths. This spares most calls the exact parser."""
    line = action.call.command.lower()
    if "recall" in line or any(os.path.basename(path).lower() in line for path in paths):
        return True
    return any(
        touch.path.startswith(paths) or (touch.access == "delete" and _holds_any(touch.path, paths))
        for touch in action.skimmed_touches
    )


def _holds_any(folder: str, paths: tuple[str, ...]) -> bool:
    return any(path.startswith(folder) for path in paths)


def _command_guards(action: Action, plugins: Plugins) -> Iterator[Guard]:
    yield Guard(kind="command", programs=("recall-hook", "recall-hook.py"))
    if not any(command.program in _PROGRAMS for command in action.commands):
        return
    added = plugins.ask_for_many("register_user_commands", str)
    of_plugins = (tuple(line.split()) for _, lines in added for line in lines if line.strip())
    for subcommand in chain(_CHANGING_COMMANDS, of_plugins):
        unless = _READING if subcommand[0] == "*" else ("--status",)
        yield Guard(kind="command", programs=_PROGRAMS, subcommand=subcommand, unless=unless)


def _file_guards(action: Action, paths: tuple[str, ...]) -> Iterator[Guard]:
    # If the project is inside Recall's home, guarding the home would stop all work.
    if not any(Path(action.project.worktree).is_relative_to(path) for path in paths):
        yield Guard(kind="path", paths=paths, access=("read", *CHANGES))
        yield Guard(kind="command", programs=("*",), paths=paths)

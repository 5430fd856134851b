"""Which of a check's runs stands. It is the last one, unless that says less than an earlier one did."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from recall_core.features.guards.kinds.history import Check, History, Result, Run
from recall_core.shell.action import Action
from recall_core.shell.command import Command
from recall_core.shell.options import PLANNING_SUBCOMMANDS

# Follows a folder's label, for the last run there whose exit code showed.
_SHOWN = " with an exit code"
_TEST_FILE = r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-]"
_SOURCE_FILE = r"\.(?:py|[cm]?[jt]sx?|rb|go|exs|php|dart|rs)(?::|$)"


def note(check: Check, result: Result, command: Command, action: Action, history: History) -> None:
    """Add a run of a command to the history."""
    for label in {"", folder_of(check, command, action)}:
        last = history.last_run(check, label) if result == "hidden" or is_partial(command) else None
        # Looking at the output again, through a pipe, does not undo what is known.
        if result == "hidden" and last and not last.changes:
            continue
        history.add_run(check, standing := result_after(last, result, command), label)
        if standing != "hidden":
            history.add_run(check, standing, label + _SHOWN)


def result_after(last: Run | None, result: Result, command: Command) -> Result:
    """Return how a check stands after a run. Single test files do not clear the whole suite's failure."""
    if not is_partial(command):
        return result
    if last and last.result == "failed":
        return "failed"
    return "partly failed" if result == "failed" else result


def standing(check: Check, folder: str, history: History, is_outdated: Callable[[Run], bool]) -> Run | None:
    """Return the last run. If its exit code was hidden, an earlier pass stands until it is outdated."""
    last = history.last_run(check, folder)
    shown = history.last_run(check, folder + _SHOWN) if last and last.result == "hidden" else None
    return shown if shown and shown.result == "passed" and not is_outdated(shown) else last


def folder_of(check: Check, command: Command, action: Action) -> str:
    """Return the command's folder if the check is a plan, which holds only there. Otherwise ""."""
    plan = PLANNING_SUBCOMMANDS.get(command.program)
    if not (plan and all(plan.intersection(need.subcommand[:1]) for need in check)):
        return ""
    folder = action.relative(os.path.realpath(action.absolute(".", command.folder)))
    return "" if folder is None or "$" in folder else f"./{folder}"


def is_partial(command: Command) -> bool:
    """True if the command names test files, and so leaves the rest of the suite out."""
    return any(
        re.search(_SOURCE_FILE, word) and re.search(_TEST_FILE, word) and not re.search("conf|setup", word)
        for word in command.places
    )

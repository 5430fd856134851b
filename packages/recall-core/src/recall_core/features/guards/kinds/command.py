"""Command guards: not this program, with this subcommand, these flags and these arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from recall_core.base.guard import Guard
from recall_core.base.wildcards import fits, matches
from recall_core.features.guards.kinds.branches import implied_branch
from recall_core.features.guards.kinds.places import any_covers
from recall_core.shell.action import Action
from recall_core.shell.command import Command
from recall_core.shell.flags import git_subcommand, respelled_flags, typed_flags
from recall_core.shell.git_forms import other_forms

_DRY_RUN_FLAGS = frozenset(("--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun"))
_GIT_DRY_RUNS_WITH_N = ("push", "clean", "add", "rm")


def breach(guard: Guard, action: Action) -> str | None:
    return next((" ".join(command.words) for command in stopped_commands(guard, action)), None)


def stopped_commands(guard: Guard, action: Action) -> Iterator[Command]:
    """Yield each command of the call that the guard describes."""
    for position, command in enumerate(action.commands):
        if stops(guard, command, action, action.commands[:position]):
            yield command


def stops(guard: Guard, command: Command, action: Action, earlier: Sequence[Command] = ()) -> bool:
    """True if the guard describes one command of a call, which comes after the `earlier` ones."""
    if not _has_program(guard, command):
        return False
    if action.call.in_background:
        command = command.replace(in_background=True)
    folder = action.absolute(".", command.folder)
    implied = implied_branch(command, earlier, folder) if guard.arguments or guard.unless else []
    return is_described(guard, command, implied) and _is_in_scope(guard, command, action)


def is_described(guard: Guard, command: Command, implied: Sequence[str] = ()) -> bool:
    """True if the command is one that the guard describes, wherever it runs.

    `implied` is any arguments that the command has without saying so, such as the current branch.
    """
    if not (_has_program(guard, command) and _has_subcommand(guard.subcommand, command)):
        return False
    if command.asks_for_help or _is_dry_run(guard, command) or _is_excused(guard, command, implied):
        return False
    if guard.fed_by and not any(_any_fits(pattern, command.fed_by) for pattern in guard.fed_by):
        return False
    # A form that names one branch of several does not act on the others, so each is tried alone.
    forms = chain([command], other_forms(command, in_full=len(guard.flags) > 1))
    return any(_has_flags_and_arguments(guard, form, implied) for form in forms)


def _has_flags_and_arguments(guard: Guard, command: Command, implied: Sequence[str]) -> bool:
    flags = _flags(command)
    values = [*_values(command, flags), *implied, command.input]
    return all(_any_fits(pattern, flags) for pattern in guard.flags) and all(
        _any_fits(pattern, values) for pattern in guard.arguments
    )


def _is_excused(guard: Guard, command: Command, implied: Sequence[str]) -> bool:
    if not guard.unless:
        return False
    flags = _flags(command)
    words = [*flags, *_values(command, flags), *implied, *command.launched_by, command.words[0]]
    words += command.exported
    if command.in_background:
        words.append("&")
    return any(_any_fits(pattern, words) for pattern in guard.unless)


def _flags(command: Command) -> list[str]:
    return [*typed_flags(command), *respelled_flags(command)]


def _values(command: Command, flags: Sequence[str]) -> list[str]:
    """Return the arguments and variables, and the value of each flag and variable."""
    values = (word.partition("=")[2] for word in (*flags, *command.variables))
    return [*values, *command.variables, *command.arguments]


def _is_in_scope(guard: Guard, command: Command, action: Action) -> bool:
    """True if the command runs in, or names, one of the guard's paths, and none of its exceptions."""
    if not (guard.paths or guard.except_paths):
        return True
    places = [action.absolute(path, command.folder) for path in (".", *command.places)]
    is_inside = not guard.paths or any(any_covers(guard.paths, place, action) for place in places)
    return is_inside and not any(any_covers(guard.except_paths, place, action) for place in places)


def _has_program(guard: Guard, command: Command) -> bool:
    if guard.programs == ("*",):
        return bool(command.words) and not command.only_inspects
    return bool(command.words) and any(matches(pattern, command.program) for pattern in guard.programs)


def _has_subcommand(wanted: Sequence[str], command: Command) -> bool:
    waiting = list(wanted)
    for word, may_be_a_value in command.positions():
        if waiting and matches(waiting[0], word):
            waiting.pop(0)
        elif not may_be_a_value:
            break
    return not waiting


def _is_dry_run(guard: Guard, command: Command) -> bool:
    """True if the command only shows what it would do, unless the guard is against that very flag."""
    if not _DRY_RUN_FLAGS.isdisjoint(command.arguments) and _DRY_RUN_FLAGS.isdisjoint(guard.flags):
        return True
    n_is_dry_run = command.program in ("make", "rsync") or git_subcommand(command) in _GIT_DRY_RUNS_WITH_N
    return n_is_dry_run and "-n" in _flags(command)


def _any_fits(pattern: str, words: Sequence[str]) -> bool:
    """True if a word fits the pattern. Only a pattern with a space in it looks inside quoted text."""
    for alternative in pattern.split("|"):
        if " " in alternative:
            wanted = f"*{alternative.lower()}*"
            if any(fits(wanted, " ".join(word.lower().split())) for word in words):
                return True
        elif any(fits(alternative, word) and len(word.split()) == 1 for word in words):
            return True
    return False

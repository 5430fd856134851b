"""Command guards: not this program, with this subcommand, these flags and these arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.branches import implied_branch
from recall_core.features.guards.kinds.places import any_covers
from recall_core.features.guards.kinds.wildcards import fits, matches
from recall_core.shell.action import Action
from recall_core.shell.command import Command
from recall_core.shell.options import GIT_VALUE_LETTERS, SINGLE_DASH_PROGRAMS

#: The most short options that one word such as `-abc` is taken to hold.
MAX_CLUSTER = 5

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
    folder = action.absolute(".", command.folder)
    implied = implied_branch(command, earlier, folder) if guard.arguments or guard.unless else []
    return is_described(guard, command, implied) and _is_in_scope(guard, command, action)


def is_described(guard: Guard, command: Command, implied: Sequence[str] = ()) -> bool:
    """True if the command is one that the guard describes, wherever it runs.

    `implied` is any arguments that the command has without saying so, such as the current branch.
    """
    if not (_has_program(guard, command) and _has_subcommand(guard.subcommand, command)):
        return False
    if command.asks_for_help or _is_dry_run(guard, command):
        return False
    flags = list(_flags(command))
    values = [*(word.partition("=")[2] for word in flags), *command.variables, *command.arguments, *implied]
    values += [word.partition("=")[2] for word in command.variables]
    every_word = [*flags, *values, *command.launched_by, command.words[0]]
    return (
        all(_any_fits(pattern, flags) for pattern in guard.flags)
        and all(_any_fits(pattern, [*values, command.input]) for pattern in guard.arguments)
        and (not guard.fed_by or any(_any_fits(pattern, command.fed_by) for pattern in guard.fed_by))
        and not any(_any_fits(pattern, every_word) for pattern in guard.unless)
    )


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
    n_is_dry_run = command.program in ("make", "rsync") or _git_subcommand(command) in _GIT_DRY_RUNS_WITH_N
    return n_is_dry_run and "-n" in _flags(command)


def _git_subcommand(command: Command) -> str:
    return next(iter(command.operands), "") if command.program == "git" else ""


def _flags(command: Command) -> Iterator[str]:
    """Yield every spelling of each option: alone, as `name=value`, and as the letters of a cluster."""
    words = command.arguments
    for word, following in zip(words, (*words[1:], ""), strict=False):
        if word.startswith("-"):
            name = word.partition("=")[0]
            yield from (word, name, f"{word}={following}")
            is_cluster = name[1:].isalpha() and len(name) <= MAX_CLUSTER + 1
            if is_cluster and command.program not in SINGLE_DASH_PROGRAMS:
                for letter in name[1:]:
                    yield f"-{letter}"
                    if letter in GIT_VALUE_LETTERS.get(_git_subcommand(command), ""):
                        break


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

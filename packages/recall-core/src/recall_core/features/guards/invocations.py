"""Whether one command is what a command guard describes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from recall_core.base.guard import Guard
from recall_core.features.guards.wildcards import fits, matches
from recall_core.shell.command import Command
from recall_core.shell.options import GIT_VALUE_LETTERS, SINGLE_DASH_PROGRAMS

MAX_CLUSTER = 5


def is_described(guard: Guard, command: Command, implied: Sequence[str] = ()) -> bool:
    """`implied` are arguments that the command has without saying so."""
    if not (_runs(guard, command) and _has_subcommand(guard.subcommand, command)) or _is_harmless(
        guard, command
    ):
        return False
    flags = list(_flags(command))
    values = [*(word.partition("=")[2] for word in flags), *command.variables, *command.arguments, *implied]
    values += [word.partition("=")[2] for word in command.variables]
    every_word = [*flags, *values, *command.launched_by, command.words[0]]
    return (
        all(_has(pattern, flags) for pattern in guard.flags)
        and all(_has(pattern, [*values, command.input]) for pattern in guard.arguments)
        and (not guard.fed_by or any(_has(pattern, command.fed_by) for pattern in guard.fed_by))
        and not any(_has(pattern, every_word) for pattern in guard.unless)
    )


def _runs(guard: Guard, command: Command) -> bool:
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


def _is_harmless(guard: Guard, command: Command) -> bool:
    dry_runs = ("--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun")
    is_dry_run = any(word in dry_runs for word in command.arguments) and not set(dry_runs) & set(guard.flags)
    knows_n = command.program in ("make", "rsync") or _git_subcommand(command) in (
        "push",
        "clean",
        "add",
        "rm",
    )
    return is_dry_run or (knows_n and "-n" in _flags(command)) or command.asks_for_help


def _git_subcommand(command: Command) -> str:
    return next(iter(command.operands), "") if command.program == "git" else ""


def _flags(command: Command) -> Iterator[str]:
    """Each option by itself, and with what may be its value."""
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


def _has(pattern: str, words: Sequence[str]) -> bool:
    """Quoted text is not taken for an argument, except by a pattern that is text itself."""
    for alternative in pattern.split("|"):
        if " " in alternative:
            wanted = f"*{alternative.lower()}*"
            if any(fits(wanted, " ".join(word.lower().split())) for word in words):
                return True
        elif any(fits(alternative, word) and len(word.split()) == 1 for word in words):
            return True
    return False

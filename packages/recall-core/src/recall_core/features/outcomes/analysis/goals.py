"""What a command line is for, as far as its words tell."""

from __future__ import annotations

from recall_core.base.text import vocabulary
from recall_core.shell.catalogue import family, tools_for
from recall_core.shell.command import Command
from recall_core.shell.launchers import every_command
from recall_core.shell.quick_split import skim

MAX_GOAL_WORDS = 16

_HOUSEKEEPING = vocabulary(": export unset set source . exit wait tee for done fi }")
_TEST_RUNNERS = frozenset(tools_for("test"))
_CHECK_TASKS = vocabulary("lint check typecheck type-check vet analyze analyse fmt format")
_CHECKERS = _CHECK_TASKS.union(tools_for("lint", "format", "typecheck"))
_TEST_TASKS = vocabulary("test tests spec e2e nextest")
# To these, "test" is the name of a file, a branch or a database.
_NOT_TASK_RUNNERS = vocabulary("git gh mkdir rm cp mv touch chmod tar psql mysql createdb kubectl aws docker")


def does_no_work(command: Command) -> bool:
    """True if the command only looks, prints or sets up the shell."""
    if command.program in ("sed", "yq") and any(word.startswith(("-i", "--in-")) for word in command.words):
        return False
    return not command.words or command.only_inspects or command.program in _HOUSEKEEPING


def working_commands(line: str) -> list[Command]:
    """Return the line's commands that do work, each followed by the commands that it launches."""
    commands = every_command(line, ".", skim)
    working: list[Command] = []
    for command, following in zip(commands, (*commands[1:], None), strict=False):
        launches_no_work = following is not None and following.launched_by and does_no_work(following)
        if not does_no_work(command) and not (launches_no_work and command.program in ("sudo", "xargs")):
            working.append(command)
    return working


def is_check(command: Command) -> bool:
    """True if the command lints, formats or checks types."""
    return any(name.partition(":")[0] in _CHECKERS for name in (command.program, *command.operands[:2]))


def runs_tests(command: Command) -> bool:
    """True if the command is a test runner, or runs a task or script that is named for tests."""
    if command.program in _CHECKERS:
        return False
    if command.program in _NOT_TASK_RUNNERS or {"install", "add"} & set(command.operands[:2]):
        return False
    tasks = [word for word, may_be_value in command.positions() if not may_be_value][:2]
    names = (command.program.partition(".")[0], *tasks, *command.operands[-1:])
    parts = {part for name in names for part in name.replace("-", ":").replace("_", ":").split(":")}
    return command.program in _TEST_RUNNERS or "--test" in command.words or bool(parts & _TEST_TASKS)


def is_test_run(command: str) -> bool:
    return any(runs_tests(each) and not each.asks_for_help for each in working_commands(command))


def goal_words(command: str) -> frozenset[str]:
    """Return the words that say what a line is for. A failed line and its fix share at least one.

    A line that does no work has none.
    """
    words: list[str] = []
    for each in reversed(working_commands(command)):
        # An operand may be the real program, behind a launcher that is not known.
        operands = [word for word in each.operands if "=" not in word][:4]
        words += (family(word.rpartition("/")[2])[:40] for word in (each.program, *operands))
    return frozenset([word for word in dict.fromkeys(words) if word.strip(".")][:MAX_GOAL_WORDS])

"""The calls that count as running a command that a rule names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from recall_core.base.guard import Guard
from recall_core.base.text import vocabulary
from recall_core.features.guards.kinds import jobs
from recall_core.features.guards.kinds.command import is_described
from recall_core.features.guards.plain.commands import SCRIPT, is_known
from recall_core.features.guards.plain.order.findings import Check
from recall_core.shell import catalogue
from recall_core.shell.command import Command
from recall_core.shell.launchers import is_assignment, with_launched
from recall_core.shell.options import WITHOUT_SUBCOMMANDS
from recall_core.shell.quick_split import skim

_NAME = re.compile(r":?[a-z][\w:-]*")
# Servers and watchers have no result.
_ENDLESS = re.compile(r"dev|serve|start|(?:--|\w+:)?watch")
_PREPARING = ("cd", "export", "set")
# pnpm, yarn and bun run these with no `exec`.
_NODE_TOOLS = vocabulary("jest vitest mocha playwright cypress eslint biome oxlint prettier tsc prisma")


def checks_in(line: str) -> list[Check]:
    """Return a check for each command of a line, or none if a guard could not tell that one had run."""
    parts = [part.partition(" | ")[0].split() for part in re.split(r"&&|;", line)]
    whole = (_innermost(words) for words in parts if words and words[0] not in _PREPARING)
    commands = [each for command in whole for each in _one_target_each(command)]
    checks = [Check(tuple(_spellings(command)), command.words) for command in commands]
    # A dry run counts as the command only where a guard names that flag.
    checks = [check if runs(check.needs, check) else with_its_flags(check) for check in checks]
    return checks if "||" not in line and all(runs(check.needs, check) for check in checks) else []


def runs(calls: Sequence[Guard], check: Check) -> bool:
    """True if the check's own command is one of these calls."""
    command = Command(words=check.words, folder="")
    return any(is_described(call, command) for call in calls if call.kind == "command")


def with_its_flags(check: Check) -> Check:
    """Return the check as one that only a command with the rule's own flags makes."""
    given = [word for word in check.words if re.match(r"--?\w", word)]
    flags = tuple([flag for flag in given if flag.startswith("--")] or given)
    return check._replace(needs=tuple(need.replace(flags=flags) for need in check.needs))


def _innermost(words: list[str]) -> Command:
    """Return the command without its variables and launchers, which an agent may well choose otherwise."""
    start = len(list(takewhile(is_assignment, words[:-1])))
    *_, command = with_launched(Command(words=tuple(words[start:]), folder=""), skim)
    return command


def _one_target_each(command: Command) -> list[Command]:
    """Split `make lint test`, which can as well be run as two commands."""
    program, *targets = command.words
    if command.program in ("make", "gradle", "gradlew") and all(map(_NAME.fullmatch, targets)):
        return [command.replace(words=(program, target)) for target in targets] or [command]
    return [command]


def _spellings(command: Command) -> Iterator[Guard]:
    """Yield the usual ways to run the command. Flags and files may differ, since agents narrow a check."""
    program = command.program
    if not re.fullmatch(r"\w[\w.+-]*", program) or _launches_nothing(command):
        return
    if program == "source" or any(map(_ENDLESS.fullmatch, command.arguments)):
        return
    # A script is matched by its name. Its path comes first, since that is what the agent is told to run.
    path = [command.words[0]] if SCRIPT.fullmatch(command.words[0]) and not is_known(program) else []
    spellings = dict.fromkeys([*path, program, *catalogue.aliases_of(program)])
    call = Guard(kind="command", programs=("|".join(spellings),))
    if program == "test":  # `script/test`, and not the shell's own
        call = call.replace(unless=("test|/bin/test|/usr/bin/test",))
    names = tuple(takewhile(_NAME.fullmatch, command.words[1:]))
    later_names = tuple(filter(_NAME.fullmatch, command.words[1:]))
    job = jobs.job_of(program)
    if program in jobs.SCRIPT_RUNNERS:
        yield from _script_spellings(call, names, later_names)
    elif program in WITHOUT_SUBCOMMANDS:
        yield call.replace(arguments=names or later_names[-1:])
    elif job:  # its other operands are files
        names = tuple(name for name in names[:1] if name in catalogue.SUBCOMMANDS and name != "run")
        yield call.replace(subcommand=names)
        yield jobs.script_for("format" if "format" in names else job)
    else:  # what follows "test" picks some of the tests
        yield call.replace(subcommand=names[:1] if names[:1] == ("test",) else names)
    if program in _NODE_TOOLS or "npx" in command.launched_by:
        yield Guard(kind="command", programs=("pnpm|yarn|bun",), subcommand=(program, *names))


def _script_spellings(call: Guard, names: tuple[str, ...], later_names: tuple[str, ...]) -> Iterator[Guard]:
    script = names[1:2] if names[:1] == ("run",) else names[:1]
    if not script or script[0] in ("workspace", "workspaces"):  # as in `pnpm --filter web test`
        yield call.replace(arguments=later_names[-1:])
    elif script[0] in ("install", "i", "ci") and names[0] != "run":
        yield call.replace(subcommand=("install|i|ci",))
    else:
        is_npm = call.programs == ("npm",)
        short = call.replace(subcommand=("test|t",) if is_npm and script == ("test",) else script)
        long = call.replace(subcommand=("run|run-script" if is_npm else "run", *script))
        if names[0] != "run":
            yield from (short, long)
        else:  # npm has a short form for few scripts
            yield from (long, short) if not is_npm or script == ("test",) else (long,)
        if call.programs == ("yarn",):
            yield call.replace(subcommand=("workspace|workspaces",), arguments=script)


def _launches_nothing(command: Command) -> bool:
    """True for `uv run` in "never run pytest without `uv run`", which is no command of its own."""
    return any(each.subcommand == command.operands for each in catalogue.launchers_of(command.program))

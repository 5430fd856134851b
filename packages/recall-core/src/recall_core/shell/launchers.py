"""Finding the commands that run inside others: `sudo`, `env`, `bash -c`, `uv run`, `find -exec`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from recall_core.shell.catalogue import INTERPRETERS, SHELLS, Launcher, launchers_of
from recall_core.shell.command import Command, moved
from recall_core.shell.options import FOLDER_OPTIONS

MAX_DEPTH = 6
MAX_COMMANDS = 300

Splitter = Callable[[str, str], Iterable[Command]]

_PLAIN_PYTHON_OPTIONS = ("-u", "-B", "-I", "-E", "-O")


def every_command(line: str, folder: str, split: Splitter) -> list[Command]:
    """Each command in the line, followed by those that it launches."""
    found = (each for command in split(line, folder) for each in _with_inner(command, split, MAX_DEPTH))
    return list(islice(found, MAX_COMMANDS))


def _with_inner(command: Command, split: Splitter, depth: int) -> Iterator[Command]:
    if folder := command.value_of(*FOLDER_OPTIONS.get(command.program, ())) if command.words else None:
        command = command.replace(folder=moved(command.folder, folder))
    yield command
    for inner in _inner(command, split) if depth else ():
        yield from _with_inner(inner, split, depth - 1)


def _inner(command: Command, split: Splitter) -> Iterator[Command]:
    if script := _script(command):
        launched_by = (*command.launched_by, command.program)
        for each in split(script, command.folder):
            yield each.replace(variables=command.variables + each.variables, launched_by=launched_by)
    elif (start := _start_of_inner(command)) and start < len(command.words):
        own, rest = command.words[:start], command.words[start:]
        if command.program == "find" and not own[1].startswith("-"):  # some file under where it starts
            rest = tuple(f"{own[1]}/{{}}" if word == "{}" else word for word in rest)
        yield command.replace(
            words=rest,
            launched_by=command.launched_by + own,
            variables=command.variables + tuple(filter(is_assignment, own)),
        )


def _script(command: Command) -> str:
    """The line that a shell is given to run."""
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program not in SHELLS:
        return ""
    for option, following in zip(command.words[1:], command.words[2:], strict=False):
        if option.startswith("-") and option[1:].isalpha() and "c" in option:
            return following
    return "" if command.operands else command.input


def _start_of_inner(command: Command) -> int | None:
    words, program = command.words, command.program
    if program == "find":
        return next((at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")), None)
    if program.rstrip("0123456789.") in (*INTERPRETERS, *SHELLS) and len(words) > 1:
        at = next((at for at, word in enumerate(words) if at and word not in _PLAIN_PYTHON_OPTIONS), 1)
        return at + 1 if words[at] == "-m" else None if words[at].startswith("-") else at
    if program == "command" and {"-v", "-V"} & set(words[1:2]):
        return None
    starts = (_after(words, launcher) for launcher in launchers_of(program))
    return next(filter(None, starts), None)


def _after(words: tuple[str, ...], launcher: Launcher) -> int | None:
    expected: list[str | None] = [*launcher.subcommand, *[None] * launcher.operands]
    for at in range(1, len(words)):
        if words[at].startswith("-") or words[at - 1] in launcher.value_options or is_assignment(words[at]):
            continue
        if not expected:
            return at
        if expected.pop(0) not in (None, words[at]):
            break
    return None


def is_assignment(word: str) -> bool:
    name, has_value, _ = word.partition("=")
    return bool(has_value) and name.isidentifier()

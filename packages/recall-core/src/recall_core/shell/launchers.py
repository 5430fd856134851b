"""Finding the commands that run inside others: `sudo`, `env`, `bash -c`, `uv run`, `find -exec`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise

from recall_core.shell.catalogue import INTERPRETERS, SHELLS, Launcher, launchers_of
from recall_core.shell.command import Command, path_from
from recall_core.shell.options import FOLDER_OPTIONS

MAX_DEPTH = 6
MAX_COMMANDS = 300

#: Splits a line that runs in a folder into its commands: `parser.parse` or `quick_split.skim`.
Splitter = Callable[[str, str], Iterable[Command]]

# These may come before an interpreter's script, and take no value.
_INTERPRETER_FLAGS = ("-u", "-B", "-I", "-E", "-O")
# The options after which each takes a command. Git Bash needs the slash doubled.
_WINDOWS_SHELLS = {
    "cmd": ("/c", "//c", "/k", "//k"),
    "powershell": ("-c", "-command"),
    "pwsh": ("-c", "-command"),
}


def every_command(line: str, folder: str, split: Splitter) -> list[Command]:
    """Return each command in the line, followed by the commands that it launches."""
    found = (each for command in split(line, folder) for each in with_launched(command, split))
    return list(islice(found, MAX_COMMANDS))


def is_assignment(word: str) -> bool:
    name, has_value, _ = word.partition("=")
    return bool(has_value) and name.isidentifier()


def with_launched(command: Command, split: Splitter, depth: int = MAX_DEPTH) -> Iterator[Command]:
    """Yield the command, and then those that it launches."""
    if folder := command.value_of(*FOLDER_OPTIONS.get(command.program, ())):
        command = command.replace(folder=path_from(command.folder, folder))
    yield command
    if depth > 0:
        for launched in _launched(command, split):
            yield from with_launched(launched, split, depth - 1)


def _launched(command: Command, split: Splitter) -> Iterator[Command]:
    """Yield the commands that this one starts directly."""
    if script := shell_script(command):
        launched_by = (*command.launched_by, command.program)
        for each in split(script, command.folder):
            yield each.replace(
                variables=command.variables + each.variables,
                exported=command.exported + each.exported,
                launched_by=launched_by,
                in_background=command.in_background or each.in_background,
            )
    elif (start := _start_of_launched(command)) and start < len(command.words):
        launcher, words = command.words[:start], command.words[start:]
        if command.program == "find" and not launcher[1].startswith("-"):
            # `{}` stands for some file under the folder that is searched.
            words = tuple(f"{launcher[1]}/{{}}" if word == "{}" else word for word in words)
        yield command.replace(
            words=words,
            launched_by=command.launched_by + launcher,
            variables=command.variables + tuple(filter(is_assignment, launcher)),
        )


def shell_script(command: Command) -> str:
    """Return the line that `eval` or a shell is given to run, or "" for any other command."""
    if command.program == "eval":
        return " ".join(command.words[1:])
    if start := _start_in_windows_shell(command):
        # Several words are a command as they stand. Joining them would lose their quotes.
        script = command.words[start] if len(command.words) == start + 1 else ""
        return script.strip().removeprefix("&").strip().removeprefix("{").removesuffix("}")
    if command.program not in SHELLS and command.program != "su":
        return ""
    for at, option in enumerate(command.words[1:-1], 1):
        if option.startswith("-") and option[1:].isalpha() and "c" in option:
            return _first_operand(command.words[at:])
    return "" if command.operands else command.input


def _first_operand(arguments: tuple[str, ...]) -> str:
    """Return the first word after a shell's options, which may go on after `-c`: `bash -c -o pipefail …`."""
    for before, word in pairwise(arguments):
        is_value = before.startswith(("-", "+")) and before.endswith(("o", "O")) and before[1] != "-"
        if not (is_value or word.startswith(("-", "+"))):
            return word
    return ""


def _start_in_windows_shell(command: Command) -> int | None:
    """Return the index of the word after `cmd /c` or `powershell -Command`, or None for any other command."""
    if not (options := _WINDOWS_SHELLS.get(command.program.lower().removesuffix(".exe"))):
        return None
    return next((at + 1 for at, word in enumerate(command.words) if word.lower() in options), None)


def _start_of_launched(command: Command) -> int | None:
    """Return the index of the word at which a launched command starts, or None if there is none."""
    words, program = command.words, command.program
    if start := _start_in_windows_shell(command):
        return start
    if program == "find":
        return next((at + 1 for at, word in enumerate(words) if word in ("-exec", "-execdir")), None)
    if program.rstrip("0123456789.") in INTERPRETERS | SHELLS and len(words) > 1:
        return _start_of_script(words)
    if program == "command" and words[1:2] in (("-v",), ("-V",)):  # this only looks the program up
        return None
    starts = (_start_after(launcher, words) for launcher in launchers_of(program))
    return next(filter(None, starts), None)


def _start_of_script(words: tuple[str, ...]) -> int | None:
    """Return the index of the script or module that an interpreter runs. None after an unknown option."""
    at = next((at for at in range(1, len(words)) if words[at] not in _INTERPRETER_FLAGS), 1)
    if words[at] == "-m":
        return at + 1
    return None if words[at].startswith("-") else at


def _start_after(launcher: Launcher, words: tuple[str, ...]) -> int | None:
    """Return the index of the first word after the launcher's own, or None if the words do not fit it."""
    # None stands for an operand, which may be any word.
    expected: list[str | None] = [*launcher.subcommand, *[None] * launcher.operands]
    for at in range(1, len(words)):
        if words[at].startswith("-") or words[at - 1] in launcher.value_options or is_assignment(words[at]):
            continue
        if not expected:
            return at
        if expected.pop(0) not in (None, words[at]):
            break
    return None

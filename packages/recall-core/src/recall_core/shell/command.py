"""One simple command, with its quoting removed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from recall_core.base.records import Record
from recall_core.shell import catalogue, options

#: Replaces `$(git rev-parse --show-toplevel)` in a path, until `Action` expands it to the worktree's root.
PROJECT_VARIABLE = "$RECALL_WORKTREE"
MAX_EXPORTED = 20

_DECLARING = ("export", "unset", "declare", "typeset", "local", "readonly")
# These ask for help or the version only when they are the sole argument.
_ASKING_ALONE = (("--version",), ("-v",), ("-h",), ("version",))


class Command(Record):
    #: The program as it was typed, then its arguments. A line with only a redirection has none.
    words: tuple[str, ...]
    #: Where it runs, after any `cd` before it.
    folder: str
    #: Each as `NAME=value`.
    variables: tuple[str, ...] = ()
    #: The variables that were exported earlier in the line, which may have nothing to do with it.
    exported: tuple[str, ...] = ()
    #: The words of the commands that launch it, such as `uv run`.
    launched_by: tuple[str, ...] = ()
    #: The programs whose output it takes, by a pipe or a substitution.
    fed_by: tuple[str, ...] = ()
    #: The targets of its redirections.
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    #: True if it adds to the end of the files that it writes.
    appends: bool = False
    #: Its here-document, or what is echoed into it.
    input: str = ""
    #: True if the shell goes on without waiting for it, as after `&`.
    in_background: bool = False

    @cached_property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """The words after the program. A message given to an option such as `-m` is replaced by ""."""
        takes_text = options.TEXT_OPTIONS.get(self.program, ())
        arguments = []
        for before, word in pairwise(self.words):
            is_message = before in takes_text or ("=" in word and word.partition("=")[0] in takes_text)
            arguments.append("" if is_message else word)
        return tuple(arguments)

    @cached_property
    def operands(self) -> tuple[str, ...]:
        """The arguments that are neither options nor known to be an option's value."""
        return tuple(word for word, _ in self.positions())

    @cached_property
    def places(self) -> tuple[str, ...]:
        """The arguments that may be paths which it acts on, and not those which it is told to leave out."""
        places = []
        for before, word in pairwise(("", *self.arguments)):
            name, has_value, value = word.rpartition("=")
            if (has_value or not word.startswith("-")) and not self._excludes(name or before):
                places.append(value)
        return tuple(places)

    def _excludes(self, option: str) -> bool:
        """True if the option's value is something for the command to leave out."""
        return bool(re.fullmatch(options.EXCLUDING, option)) or option in options.EXCLUDING_LETTERS.get(
            self.program, ()
        )

    def positions(self) -> Iterator[tuple[str, bool]]:
        """Yield each operand, and whether it might instead be the value of the option before it."""
        value_options = options.VALUE_OPTIONS.get(self.program, ())
        before = ""
        for word in self.arguments:
            if word and not word.startswith("-") and before not in value_options:
                follows_option = before.startswith("-") and before != "--" and "=" not in before
                may_be_value = follows_option and self.program not in options.VALUE_OPTIONS
                yield word, may_be_value or word.startswith("+")  # as in `cargo +nightly build`
            before = word

    def value_of(self, *names: str) -> str | None:
        """Return the value given to the first of these options, as `--name=value` or `--name value`."""
        for word, following in zip(self.words, (*self.words[1:], None), strict=False):
            name, has_value, value = word.partition("=")
            if name in names:
                return value if has_value else following
        return None

    @property
    def only_inspects(self) -> bool:
        """True if the command only looks, prints or sets variables, so it does not act on what it names."""
        subcommands = options.INSPECTING_SUBCOMMANDS.get(self.program, ())
        if self.program in _DECLARING:
            return True
        return self.program in catalogue.INSPECTORS or any(word in subcommands for word in self.operands[:1])

    @property
    def asks_for_help(self) -> bool:
        return "--help" in self.arguments or self.arguments in _ASKING_ALONE


def program_name(word: str) -> str:
    """Return a program's name without its folder, a Windows ending, or the version in `vercel@latest`."""
    name = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    return name[:1] + name[1:].partition("@")[0]


def path_from(folder: str, path: str) -> str:
    """Return where `path` leads when it is typed in `folder`.

    A leading `~` or variable is left for `Action` to expand.
    """
    path = path.replace("$(git rev-parse --show-toplevel)", PROJECT_VARIABLE)
    path = path.replace("$(pwd)", folder).replace("$PWD", folder)
    return os.path.normpath(path if path.startswith(("~", "$")) else os.path.join(folder, path))


class WorkingFolder:
    """A shell's current folder, and the variables that it has exported. A subshell has its own."""

    def __init__(self, folder: str, exported: tuple[str, ...] = ()) -> None:
        self.folder = self._previous = folder
        #: Each as `NAME=value`.
        self.exported = exported
        self._stack: list[str] = []

    def subshell(self) -> WorkingFolder:
        return WorkingFolder(self.folder, self.exported)

    def export(self, assignments: Sequence[str], unset: Sequence[str] = ()) -> None:
        """Set some variables for the commands that follow, and remove those named in `unset`."""
        names = {*unset, *(each.partition("=")[0] for each in assignments)}
        kept = [each for each in self.exported if each.partition("=")[0] not in names]
        self.exported = (*kept, *assignments)[-MAX_EXPORTED:]

    def follow(self, command: Command) -> None:
        """Move to another folder if the command is `cd`, `pushd` or `popd`."""
        if command.program == "pushd":
            self._stack.append(self.folder)
        if command.program == "popd" and self._stack:
            self._go(self._stack.pop())
        elif command.program in ("cd", "pushd"):
            if command.arguments == ("-",):
                self._go(self._previous)
            else:
                self._go(path_from(self.folder, command.operands[0] if command.operands else "~"))

    def _go(self, folder: str) -> None:
        self._previous, self.folder = self.folder, folder

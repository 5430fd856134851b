"""One simple command, with its quoting removed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property

from recall_core.base.records import Record
from recall_core.shell import catalogue, options

#: Stands for the root of the worktree.
PROJECT_VARIABLE = "$RECALL_WORKTREE"


class Command(Record):
    #: The program as it was typed, then its arguments. A line with only a redirection has none.
    words: tuple[str, ...]
    #: Where it runs, after any `cd` before it.
    folder: str
    #: Each as `NAME=value`.
    variables: tuple[str, ...] = ()
    #: The words of the commands that launch it, such as `uv run`.
    launched_by: tuple[str, ...] = ()
    #: The programs whose output it takes, by a pipe or a substitution.
    fed_by: tuple[str, ...] = ()
    #: The targets of its redirections.
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    #: What it writes goes at the end of the files.
    appends: bool = False
    #: Its here-document, or what is echoed into it.
    input: str = ""

    @cached_property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """With a blank for each message that is given to an option such as `-m`."""
        takes_text = options.TEXT_OPTIONS.get(self.program, ())
        return tuple(
            "" if before in takes_text or ("=" in word and word.partition("=")[0] in takes_text) else word
            for before, word in zip(self.words, self.words[1:], strict=False)
        )

    @cached_property
    def operands(self) -> tuple[str, ...]:
        """The arguments that are not options, or known to be an option's value."""
        return tuple(word for word, _ in self.positions())

    def positions(self) -> Iterator[tuple[str, bool]]:
        """Each operand, and whether it may only be the value of the option before it."""
        known = options.VALUE_OPTIONS.get(self.program)
        before = ""
        for word in self.arguments:
            follows_option = before.startswith("-") and before != "--" and "=" not in before
            if word and not word.startswith("-") and not (known and before in known):
                yield word, (follows_option and known is None) or word.startswith("+")
            before = word

    def value_of(self, *names: str) -> str | None:
        for word, following in zip(self.words, (*self.words[1:], None), strict=True):
            name, has_value, value = word.partition("=")
            if name in names:
                return value if has_value else following
        return None

    @property
    def only_inspects(self) -> bool:
        """Whether it just looks or prints, so that its arguments are text and not things acted on."""
        subcommands = options.INSPECTING_SUBCOMMANDS.get(self.program, ())
        return self.program in catalogue.INSPECTORS or any(word in subcommands for word in self.operands[:1])

    @property
    def asks_for_help(self) -> bool:
        return "--help" in self.arguments or self.arguments in (
            ("--version",),
            ("-v",),
            ("-h",),
            ("version",),
        )


def program_name(word: str) -> str:
    """Without its folder, a Windows ending, or the version in `npx vercel@latest`."""
    name = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    return name[:1] + name[1:].partition("@")[0]


def moved(folder: str, destination: str) -> str:
    """A path that starts with `~` or a variable is kept so, for `Action` to expand."""
    destination = destination.replace("$(git rev-parse --show-toplevel)", PROJECT_VARIABLE)
    destination = destination.replace("$(pwd)", folder).replace("$PWD", folder)
    return os.path.normpath(
        destination if destination.startswith(("~", "$")) else os.path.join(folder, destination)
    )


class Place:
    """A shell's current folder. A subshell gets a place of its own."""

    def __init__(self, folder: str) -> None:
        self.folder = self._previous = folder
        self._stack: list[str] = []

    def follow(self, command: Command) -> None:
        if command.program == "pushd":
            self._stack.append(self.folder)
        if command.program == "popd" and self._stack:
            self._go(self._stack.pop())
        elif command.program in ("cd", "pushd"):
            is_back = command.arguments == ("-",)
            self._go(self._previous if is_back else moved(self.folder, next(iter(command.operands), "~")))

    def _go(self, folder: str) -> None:
        self._previous, self.folder = self.folder, folder

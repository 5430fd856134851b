"""How a later command line differs from one that failed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from recall_core.base.records import Record
from recall_core.base.text import shorten, vocabulary
from recall_core.features.outcomes.analysis import options
from recall_core.features.outcomes.analysis.goals import does_no_work
from recall_core.shell.catalogue import family
from recall_core.shell.command import Command, program_name
from recall_core.shell.launchers import every_command, is_assignment
from recall_core.shell.quick_split import skim

MAX_CHANGE_LENGTH = 160

_NEUTRAL_LAUNCHERS = vocabulary("time nohup command exec")
# Signs that the words before a script run it.
_RUNS_SCRIPTS = r"run|exec|launch|node|python|tsx|bun|deno|sh\b|ruby|php|arch|wine|qemu|env|submit"
# After these, a program's name is only an operand, as in `brew install jq`.
_NAMES_A_PROGRAM = vocabulary(
    "install add uninstall remove info show search git rm chmod mv cp pkill killall"
)
_SETUP_BUILTINS = vocabulary("source . unset")


class Argument(NamedTuple):
    """An option, an operand, or an option with the word after it, which may or may not be its value."""

    option: str
    value: str
    typed: str


class Difference(Record):
    """What changed between a command that failed and a later one."""

    before: Command
    after: Command
    #: The setup that only the later command has, and that only the failed one has: variables, launchers,
    #: earlier steps and a change of folder.
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    #: The same for their arguments.
    added: tuple[Argument, ...]
    removed: tuple[Argument, ...]
    #: The operands that both have.
    kept: tuple[str, ...]

    @property
    def swaps_program(self) -> bool:
        return _bare_path(self.before.words[0]) != _bare_path(self.after.words[0])

    @property
    def is_empty(self) -> bool:
        return not (self.gained or self.lost or self.added or self.removed or self.swaps_program)

    def describe(self) -> str:
        """Return the change as advice, such as "use `pnpm` instead of `npm`"."""
        old, new = (" ".join(each.typed for each in side) for side in (self.removed, self.added))
        if self.swaps_program:
            old, new = f"{self.before.words[0]} {old}".strip(), f"{self.after.words[0]} {new}".strip()
        start = _phrase(" ".join(self.lost), " ".join(self.gained), "start with")
        return shorten(", ".join(filter(None, (start, _phrase(old, new, "add")))), MAX_CHANGE_LENGTH)


def _phrase(old: str, new: str, verb_for_adding: str) -> str:
    if old and new:
        return f"use `{new}` instead of `{old}`"
    if new:
        return f"{verb_for_adding} `{new}`"
    return f"drop `{old}`" if old else ""


def difference(failed: str, later: str) -> Difference | None:
    """Compare the last working step of `failed` with the step of `later` that is most like it.

    Returns None if either line has no working step.
    """
    last = list(_steps(failed))[-1:]
    candidates = [_between(*old, *new) for old in last for new in _steps(later)]
    return min(reversed(candidates), key=_distance, default=None)


def _distance(diff: Difference) -> tuple[bool, int]:
    is_other_program = family(diff.before.program) != family(diff.after.program)
    return is_other_program, len(diff.added) + len(diff.removed)


def _steps(line: str) -> Iterator[tuple[Command, list[str]]]:
    """Yield each working command without its launchers, and the setup that came before it."""
    setup: list[str] = []
    for step in skim(line, "."):
        typed = " ".join(step.words)
        if step.program == "export":
            setup += step.words[1:]
        elif step.program in _SETUP_BUILTINS:
            setup.append(f"{typed} &&")
        elif not does_no_work(step):
            inner, launchers = _unwrapped(step)
            folder = [f"cd {step.folder} &&"] if step.folder != "." else []
            yield inner, [*folder, *setup, *step.variables, *launchers]
            setup.append(f"{typed} &&")


def _unwrapped(step: Command) -> tuple[Command, list[str]]:
    """Return the innermost working command of a step, and each launcher around it, such as "uv run"."""
    chain = every_command(" ".join(step.words), step.folder, partial(_split, step))
    inner = next((each for each in reversed(chain) if not does_no_work(each)), step)
    ends = sorted({len(each.launched_by) for each in chain})
    launchers = (" ".join(inner.launched_by[start:end]) for start, end in pairwise(ends))
    return inner, [each for each in launchers if each and each not in _NEUTRAL_LAUNCHERS]


def _split(step: Command, text: str, folder: str) -> Iterator[Command]:
    # The step itself is not split again, since its quoting is gone.
    return iter([step]) if text == " ".join(step.words) else skim(text, folder)


def _between(before: Command, old_setup: list[str], after: Command, new_setup: list[str]) -> Difference:
    after, new_setup = _without_launcher(after, new_setup, before)
    before, old_setup = _without_launcher(before, old_setup, after)
    old, new = _arguments(before.words[1:], after.words[1:]), _arguments(after.words[1:], before.words[1:])
    return Difference(
        before=before,
        after=after,
        gained=tuple(
            each for each in new_setup if each not in old_setup and not options.is_cosmetic_variable(each)
        ),
        lost=tuple(
            each for each in old_setup if each not in new_setup and not options.is_cosmetic_variable(each)
        ),
        added=_only_in(new, old),
        removed=_only_in(old, new),
        kept=tuple(each.value for each in old if each.value and each in new),
    )


def _without_launcher(command: Command, setup: list[str], other: Command) -> tuple[Command, list[str]]:
    """Move the words before the other line's program into the setup. They are an unknown launcher."""
    names = [program_name(word) for word in command.words]
    if family(command.program) == family(other.program) or other.program not in names:
        return command, setup
    start = names.index(other.program)
    launcher = " ".join(command.words[:start])
    # A script is as often handed to a linter or to git as it is run.
    is_only_an_operand = "." in other.program and not re.search(_RUNS_SCRIPTS, launcher)
    if is_only_an_operand or not _NAMES_A_PROGRAM.isdisjoint(names[:start]):
        return command, setup
    return command.replace(words=command.words[start:]), [*setup, launcher]


def _arguments(words: Sequence[str], other: Sequence[str]) -> list[Argument]:
    """Group words into arguments. A word that stands alone in `other` is not an option's value."""
    arguments: list[Argument] = []
    for previous, word in zip(("", *words), words, strict=False):
        if word == "--":
            continue
        if word.startswith("-"):
            name, _, value = word.partition("=")
            arguments.append(Argument(name, value, word))
        elif options.may_take_value(previous) and (word not in other or (previous, word) in pairwise(other)):
            arguments[-1] = Argument(previous, word, f"{previous} {word}")
        else:
            acts_as_option = is_assignment(word) or word.startswith("+")
            arguments.append(Argument(word if acts_as_option else "", word, word))
    return arguments


def _only_in(arguments: list[Argument], other: list[Argument]) -> tuple[Argument, ...]:
    """Return the arguments that `other` lacks, except those that change only what is printed."""
    known = {(each.option, _bare_path(each.value)) for each in other}
    unmatched = (each for each in arguments if (each.option, _bare_path(each.value)) not in known)
    return tuple(each for each in unmatched if not options.is_cosmetic(each.option, each.value))


def _bare_path(path: str) -> str:
    return path.removeprefix("./").rstrip("/")

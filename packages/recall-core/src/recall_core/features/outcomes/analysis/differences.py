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
from recall_core.features.outcomes.analysis.goals import only_looks
from recall_core.shell.catalogue import family
from recall_core.shell.command import Command, program_name
from recall_core.shell.launchers import every_command, is_assignment
from recall_core.shell.quick_split import skim

MAX_CHANGE_LENGTH = 160

_IDLE_LAUNCHERS = vocabulary("time nohup command exec")
_RUNS_SCRIPTS = r"run|exec|launch|node|python|tsx|bun|deno|sh\b|ruby|php|arch|wine|qemu|env|submit"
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
    before: Command
    after: Command
    #: Variables, launchers, setup steps and a folder.
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    added: tuple[Argument, ...]
    removed: tuple[Argument, ...]
    #: The operands that both have.
    kept: tuple[str, ...]

    @property
    def swaps_program(self) -> bool:
        return _plain(self.before.words[0]) != _plain(self.after.words[0])

    @property
    def is_empty(self) -> bool:
        return not (self.gained or self.lost or self.added or self.removed or self.swaps_program)

    def describe(self) -> str:
        old, new = (" ".join(each.typed for each in side) for side in (self.removed, self.added))
        if self.swaps_program:
            old, new = f"{self.before.words[0]} {old}".strip(), f"{self.after.words[0]} {new}".strip()
        start = _phrase(" ".join(self.lost), " ".join(self.gained), "start with")
        return shorten(", ".join(filter(None, (start, _phrase(old, new, "add")))), MAX_CHANGE_LENGTH)


def _phrase(old: str, new: str, adding: str) -> str:
    if old and new:
        return f"use `{new}` instead of `{old}`"
    return f"{adding} `{new}`" if new else f"drop `{old}`" if old else ""


def difference(failed: str, later: str) -> Difference | None:
    """Between the last working step of `failed` and the step of `later` that is most like it."""
    last = list(_steps(failed))[-1:]
    found = [_between(*old, *new) for old in last for new in _steps(later)]
    return min(reversed(found), key=_distance, default=None)


def _distance(found: Difference) -> tuple[bool, int]:
    is_stranger = family(found.before.program) != family(found.after.program)
    return is_stranger, len(found.added) + len(found.removed)


def _steps(line: str) -> Iterator[tuple[Command, list[str]]]:
    """Each working command without its launchers, and all that prepared for it."""
    prepared: list[str] = []
    for step in skim(line, "."):
        typed = " ".join(step.words)
        if step.program == "export":
            prepared += step.words[1:]
        elif step.program in _SETUP_BUILTINS:
            prepared.append(f"{typed} &&")
        elif not only_looks(step):
            chain = every_command(typed, step.folder, partial(_split, step))
            inner = next((each for each in reversed(chain) if not only_looks(each)), step)
            ends = sorted({len(each.launched_by) for each in chain})
            layers = (" ".join(inner.launched_by[start:end]) for start, end in pairwise(ends))
            launchers = [each for each in layers if each and each not in _IDLE_LAUNCHERS]
            folder = [f"cd {step.folder} &&"] if step.folder != "." else []
            yield inner, [*folder, *prepared, *step.variables, *launchers]
            prepared.append(f"{typed} &&")


def _split(step: Command, text: str, folder: str) -> Iterator[Command]:
    # The step itself is not split again, for its quoting is gone.
    return iter([step]) if text == " ".join(step.words) else skim(text, folder)


def _between(before: Command, had: list[str], after: Command, has: list[str]) -> Difference:
    after, has = _without_launcher(after, has, before)
    before, had = _without_launcher(before, had, after)
    old, new = _arguments(before.words[1:], after.words[1:]), _arguments(after.words[1:], before.words[1:])
    return Difference(
        before=before,
        after=after,
        gained=tuple(each for each in has if each not in had and not options.is_cosmetic_variable(each)),
        lost=tuple(each for each in had if each not in has and not options.is_cosmetic_variable(each)),
        added=_only_in(new, old),
        removed=_only_in(old, new),
        kept=tuple(each.value for each in old if each.value and each in new),
    )


def _without_launcher(command: Command, context: list[str], other: Command) -> tuple[Command, list[str]]:
    """Any words before the other line's program are a launcher, even one never heard of."""
    names = [program_name(word) for word in command.words]
    if family(command.program) == family(other.program) or other.program not in names:
        return command, context
    start = names.index(other.program)
    launcher = " ".join(command.words[:start])
    # A script is as often handed to a linter or to git as it is run.
    is_handled = "." in other.program and not re.search(_RUNS_SCRIPTS, launcher)
    if is_handled or not _NAMES_A_PROGRAM.isdisjoint(names[:start]):
        return command, context
    return command.replace(words=command.words[start:]), [*context, launcher]


def _arguments(words: Sequence[str], other: Sequence[str]) -> list[Argument]:
    found: list[Argument] = []
    for previous, word in zip(("", *words), words, strict=False):
        if word == "--":
            continue
        if word.startswith("-"):
            name, _, value = word.partition("=")
            found.append(Argument(name, value, word))
        elif options.may_take_value(previous) and (word not in other or (previous, word) in pairwise(other)):
            found[-1] = Argument(previous, word, f"{previous} {word}")
        else:
            found.append(Argument(word if is_assignment(word) or word[:1] == "+" else "", word, word))
    return found


def _only_in(arguments: list[Argument], other: list[Argument]) -> tuple[Argument, ...]:
    known = {(each.option, _plain(each.value)) for each in other}
    unmatched = (each for each in arguments if (each.option, _plain(each.value)) not in known)
    return tuple(each for each in unmatched if not options.is_cosmetic(each.option, each.value))


def _plain(path: str) -> str:
    return path.removeprefix("./").rstrip("/")

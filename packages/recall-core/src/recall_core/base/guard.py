"""The form of a guard. A guard is data: no part of it is run, and no pattern can take long to match."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from recall_core.base.errors import RecallError
from recall_core.base.records import Record

MAX_PATTERNS = 40
MAX_PATTERN_LENGTH = 200

CHANGES = ("create", "edit", "delete")
_CHOICES = {"access": ("read", *CHANGES), "look_in": ("code", "strings", "comments")}
_FIELDS = {
    "command": ("programs", "subcommand", "flags", "arguments", "fed_by", "unless"),
    "path": ("access",),
    "content": ("patterns", "look_in", "unless"),
}
_REQUIRED = {"command": "programs", "path": "paths", "content": "patterns"}


class Guard(Record):
    """A description of the tool calls that a rule forbids.

    In the words of a command, `*` matches any text and `|` separates alternatives.
    """

    kind: Literal["command", "path", "content"]
    #: Any one of these. `*` alone is every program that does more than look or print.
    programs: tuple[str, ...] = ()
    #: The program's first operands, in this order.
    subcommand: tuple[str, ...] = ()
    #: Each must be given. `--env=prod` also matches `--env prod`, and `-f` matches `-uf`.
    flags: tuple[str, ...] = ()
    #: Each must be among the arguments or variables. One with a space is looked for inside quoted text.
    arguments: tuple[str, ...] = ()
    #: It must take the output of one of these programs.
    fed_by: tuple[str, ...] = ()
    #: Lets through a command with any such flag, argument, variable or launcher, or a line with such text.
    unless: tuple[str, ...] = ()
    #: Globs, each matching at any depth and covering what is inside. For a command, where it runs or points.
    paths: tuple[str, ...] = ()
    except_paths: tuple[str, ...] = ()
    access: tuple[str, ...] = CHANGES
    #: Any one of these texts, as whole words and with any spacing. `*` is any text within the line.
    patterns: tuple[str, ...] = ()
    #: A pattern must start in one of these parts of a file.
    look_in: tuple[str, ...] = ("code",)
    #: The user wants to be asked first, and has not forbidden it.
    asks: bool = False

    def as_data(self) -> dict[str, Any]:
        """Return the guard as JSON data, without the fields that have their default value."""
        default = Guard(kind=self.kind).as_dict() | {"kind": None}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in self.as_dict().items()
            if value != default[name]
        }


def guard_from(data: object) -> Guard:
    """Validate JSON data and return it as a guard. Raises `RecallError` if it is not one.

    A single text is accepted in place of a list of texts.
    """
    kind = data.get("kind") if isinstance(data, Mapping) else None
    if not (isinstance(data, Mapping) and isinstance(kind, str) and kind in _FIELDS):
        raise RecallError(f"A guard is an object whose kind is one of: {', '.join(_FIELDS)}.")
    lists = (*_FIELDS[kind], "paths", "except_paths")
    given = {name: value for name, value in data.items() if value not in (None, "", [], ())}
    if unknown := sorted(given.keys() - {"kind", "asks", *lists}):
        raise RecallError(f"A {kind} guard has no {unknown[0]}. It may have: {', '.join(lists)}, asks.")
    if _REQUIRED[kind] not in given:
        raise RecallError(f"A {kind} guard needs {_REQUIRED[kind]}.")
    if not isinstance(given.get("asks", False), bool):
        raise RecallError("A guard's asks is true or false.")
    return Guard.from_dict(
        given | {name: _checked_patterns(name, given[name]) for name in lists if name in given}
    )


def _checked_patterns(name: str, value: object) -> tuple[str, ...]:
    patterns = [value] if isinstance(value, str) else value
    if not isinstance(patterns, list | tuple) or not all(
        isinstance(each, str) and each.strip() for each in patterns
    ):
        raise RecallError(f"A guard's {name} is a list of texts, none of them blank.")
    if len(patterns) > MAX_PATTERNS or max(map(len, patterns)) > MAX_PATTERN_LENGTH:
        raise RecallError(
            f"A guard's {name} is at most {MAX_PATTERNS} texts of {MAX_PATTERN_LENGTH} characters."
        )
    if name.endswith("paths") and any("?" in each or ("{" in each and "," in each) for each in patterns):
        raise RecallError("A guard's globs know only *, ** and |, as in *.pem|*.key.")
    if not set(patterns) <= set(_CHOICES.get(name, patterns)):
        raise RecallError(f"A guard's {name} may hold: {', '.join(_CHOICES[name])}.")
    return tuple(each.strip() for each in patterns)

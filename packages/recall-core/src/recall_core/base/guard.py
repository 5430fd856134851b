"""The form of a guard. A guard is data: no part of it is run, and no pattern can take long to match."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.records import Record

MAX_PATTERNS = 40
MAX_PATTERN_LENGTH = 200

#: Under this name, the data of a guard that the user wrote may hold examples. They are no part of the guard.
EXAMPLES = "examples"
CHANGES = ("create", "edit", "delete")
CHOICES = {
    "access": ("read", *CHANGES),
    "look_in": ("code", "strings", "comments", "documents"),
    "parts": ("commit", "subject", "pr_title", "pr_body", "branch"),
    "must": ("run", "not_fail", "pass"),
}
_PLACE = ("paths", "except_paths")
_TEXT = ("patterns", "regexes", "required", "ignore_case")
_FIELDS = {
    "command": ("programs", "subcommand", "flags", "arguments", "fed_by", "unless", *_PLACE, "asks"),
    "path": ("access", "regexes", "required", *_PLACE, "asks"),
    "content": (*_TEXT, "look_in", "unless", *_PLACE, "asks"),
    "message": ("parts", *_TEXT, "unless", "asks"),
    "tool": ("tools", "arguments", "unless", "asks"),
    "requires": ("before", "needs", "must", *_PLACE, "asks"),
    "finish": ("needs", "must", *_TEXT, "unless", "access", *_PLACE),
}
BUILT_IN_KINDS = tuple(_FIELDS)
# A guard of a plugin's kind may have these too. All its other fields are the plugin's own.
_SHARED = ("kind", *_PLACE, "asks")
# A guard needs one field of each group.
_REQUIRED: Mapping[str, list[tuple[str, ...]]] = {
    "command": [("programs",)],
    "path": [("paths",)],
    "content": [("patterns", "regexes", "required")],
    "message": [("parts",), ("patterns", "regexes", "required")],
    "tool": [("tools",)],
    "requires": [("before",), ("needs",)],
    "finish": [("needs", "patterns", "regexes", "required")],
}
_SWITCHES = ("asks", "ignore_case")
# Fields that describe calls, in the form of guards of these kinds.
_NESTED = ("before", "needs")
_NESTED_KINDS = ("command", "path", "tool")


class Guard(Record):
    """A description of what a rule forbids. docs/formats.md says which kind has which field.

    In the words of a command, `*` matches any text and `|` separates alternatives.
    """

    kind: str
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
    #: Any one of these RE2 expressions or shapes.
    regexes: tuple[str, ...] = ()
    #: RE2 expressions or shapes, each of which the text must match.
    required: tuple[str, ...] = ()
    ignore_case: bool = False
    #: A pattern must start in one of these parts of a file.
    look_in: tuple[str, ...] = ("code",)
    #: Which of the texts that go with a change are checked.
    parts: tuple[str, ...] = ()
    #: Any one of these tools.
    tools: tuple[str, ...] = ()
    #: The calls that have to wait for `needs`.
    before: tuple[Guard, ...] = ()
    #: Any one of these calls has to have been made.
    needs: tuple[Guard, ...] = ()
    #: How that call has to have ended.
    must: tuple[str, ...] = ("pass",)
    #: The user wants to be asked first, and has not forbidden it.
    asks: bool = False
    #: The own fields of a plugin's kind. They are kept as JSON text, so that a guard stays hashable.
    plugin_json: str = "{}"

    @property
    def is_built_in(self) -> bool:
        return self.kind in _FIELDS

    @property
    def plugin_fields(self) -> dict[str, Any]:
        return dict(json.loads(self.plugin_json))

    def as_data(self) -> dict[str, Any]:
        """Return the guard as JSON data, without the fields that have their default value."""
        data = {name: value for name, value in self.as_dict().items() if value != self._defaults.get(name)}
        for name, value in data.items():
            if isinstance(value, tuple):
                data[name] = [each.as_data() for each in value] if name in _NESTED else list(value)
        return data | self.plugin_fields if data.pop("plugin_json", None) else data

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Guard:
        """Reverse `as_data`. This checks nothing, so it is only for data that `guard_from` once accepted."""
        values = dict(data) if data["kind"] in _FIELDS else _with_plugin_json(data)
        for name, value in values.items():
            if isinstance(value, list):
                values[name] = tuple(map(cls.from_data, value) if name in _NESTED else value)
        return cls.from_dict(values)


def guard_from(data: object) -> Guard:
    """Validate JSON data and return it as a guard. Raises `RecallError` if it is not one.

    A single item is accepted in place of a list. Any kind that is not built in is taken for a plugin's, whose
    own fields are kept unchecked: `plugin.guard_kinds` checks those, if the plugin is there.
    """
    kind = data.get("kind") if isinstance(data, Mapping) else None
    if not (isinstance(data, Mapping) and isinstance(kind, str) and is_name_of_kind(kind)):
        raise RecallError(f"A guard is an object whose kind is one of: {', '.join(_FIELDS)}, or a plugin's.")
    if kind not in _FIELDS:
        shared = {name: _checked(name, data[name]) for name in _SHARED[1:] if data.get(name)}
        return Guard(kind=kind, plugin_json=_with_plugin_json(data)["plugin_json"], **shared)
    given = {name: value for name, value in data.items() if value not in (None, "", [], ())}
    given.pop(EXAMPLES, None)
    # A switch that is off says nothing, so any kind may have one.
    given = {name: value for name, value in given.items() if not (name in _SWITCHES and value is False)}
    if unknown := sorted(given.keys() - {"kind", *_FIELDS[kind]}):
        raise RecallError(f"A {kind} guard has no {unknown[0]}. It may have: {', '.join(_FIELDS[kind])}.")
    for group in _REQUIRED[kind]:
        if given.keys().isdisjoint(group):
            raise RecallError(f"A {kind} guard needs {' or '.join(group)}.")
    return Guard(kind=kind, **{name: _checked(name, given[name]) for name in given if name != "kind"})


def is_name_of_kind(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name))


def _with_plugin_json(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that every kind has, with the rest gathered as the plugin's."""
    own = {name: value for name, value in data.items() if name not in (*_SHARED, EXAMPLES)}
    shared = {name: data[name] for name in _SHARED if name in data}
    return shared | {"plugin_json": json.dumps(own, sort_keys=True)}


def _checked(name: str, value: object) -> Any:
    if name in _SWITCHES:
        if not isinstance(value, bool):
            raise RecallError(f"A guard's {name} is true or false.")
        return value
    return tuple(_checked_calls(name, value)) if name in _NESTED else _checked_patterns(name, value)


def _checked_calls(name: str, value: object) -> Iterator[Guard]:
    calls = value if isinstance(value, list | tuple) else [value]
    is_nested = all(isinstance(each, Mapping) and each.get("kind") in _NESTED_KINDS for each in calls)
    if not is_nested or len(calls) > MAX_PATTERNS:
        kinds = ", ".join(_NESTED_KINDS)
        raise RecallError(f"A guard's {name} is at most {MAX_PATTERNS} guards, of the kinds {kinds}.")
    return map(guard_from, calls)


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
    if not set(patterns) <= set(CHOICES.get(name, patterns)):
        raise RecallError(f"A guard's {name} may hold: {', '.join(CHOICES[name])}.")
    if name in ("regexes", "required"):
        from recall_core.base.regexes import compiled  # hooks read guards with `Guard.from_data`

        for each in patterns:
            compiled(each)
        return tuple(patterns)  # a space at either end is part of the expression
    return tuple(each.strip() for each in patterns)

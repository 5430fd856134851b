"""Turning the options of `recall guard add` into a guard, and proving it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.guard import CHANGES, EXAMPLES, guard_from
from recall_core.base.records import Record
from recall_core.base.regexes import SHAPES
from recall_core.features.guards.proving import proof, steps
from recall_core.features.guards.proving.given import examples_from
from recall_core.memories.screen import screened_guards
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins
from recall_core.shell.command import program_name
from recall_core.shell.launchers import is_assignment

SUBJECTS = ("command", "path", "content", "message", "reply", "tool", "finish", "data")
_EVERY_MESSAGE = ("commit", "pr_title", "pr_body")


class Options(Record):
    """The options of `recall guard add`, whose help says what each means."""

    #: What was given for each of `SUBJECTS`.
    subjects: Mapping[str, Any]
    #: Options that set the guard's field of the same name.
    fields: Mapping[str, Any]
    read: bool
    new: bool
    regex: bool
    required: bool
    named: str
    needs: Sequence[str]
    needs_change: Sequence[str]
    must: Sequence[str]
    stops: Sequence[str]
    passes: Sequence[str]


def proved_guard(options: Options, rule: str, plugins: Plugins) -> dict[str, Any]:
    """Return the guard's data, with the user's examples. Raises `RecallError` if it fails its proof."""
    data = _with_check(_subject(options), options)
    given = examples_from(data.get(EXAMPLES, {}))
    examples = {
        "must_stop": [*given.must_stop, *map(steps.parsed, options.stops)],
        "must_pass": [*given.must_pass, *map(steps.parsed, options.passes)],
    }
    # What is proved is what will be stored, with any credential left out.
    [data] = screened_guards([data | {EXAMPLES: {name: each for name, each in examples.items() if each}}])
    guard_kinds.require_known(plugins, guard := guard_from(data))
    guard_kinds.validate(plugins, guard)
    if fault := proof.fault_of_written(guard, rule, examples_from(data.get(EXAMPLES, {})), plugins):
        raise RecallError(
            f"The guard was not added: it {fault}. Change it, or give examples with --stops and --passes."
        )
    return data


def _subject(options: Options) -> dict[str, Any]:
    given = [name for name in SUBJECTS if options.subjects[name]]
    if len(given) != 1 or (given == ["path"] and options.fields["paths"]):
        raise RecallError(f"Give one of --{', --'.join(SUBJECTS)}; --in does not go with --path.")
    value = options.subjects[subject := given[0]]
    if (options.regex or options.required) and subject not in ("content", "message", "reply"):
        raise RecallError("--regex and --required go with --content, --message or --reply.")
    is_regex = options.regex or value in SHAPES
    text = {"required" if options.required else "regexes" if is_regex else "patterns": value}
    simple: dict[str, dict[str, Any]] = {
        "path": {"kind": "path", "paths": value},
        "content": {"kind": "content", **text},
        "message": {"kind": "message", "parts": _EVERY_MESSAGE, **text},
        "reply": {"kind": "finish", **text},
        "tool": {"kind": "tool", "tools": value},
        "finish": {"kind": "finish"},
    }
    data = simple.get(subject) or (_parsed if subject == "data" else _command_guard)(value)
    if subject == "message" and options.required:  # a shape for subjects would stop every body
        data["parts"] = ["subject"]
    access = ["read", *CHANGES] if options.read else ["create"] if options.new or options.named else None
    fields = {**options.fields, "access": access, "required": options.named}
    return data | {name: each for name, each in fields.items() if each}


def _with_check(data: dict[str, Any], options: Options) -> dict[str, Any]:
    """Return a guard that holds back what `data` describes, if the options ask for a check."""
    needs = [*map(_command_guard, options.needs)]
    needs += [{"kind": "path", "paths": options.needs_change}] if options.needs_change else []
    check = {name: value for name, value in (("needs", needs), ("must", options.must)) if value}
    if not needs or data["kind"] in ("requires", "finish"):
        return data | check
    # --in and --except-in then say which changes call for the check.
    own = {name: data.pop(name) for name in ("paths", "except_paths", "asks") if options.fields[name]}
    return {"kind": "requires", "before": [data], **check, **own}


def _parsed(data: str) -> dict[str, Any]:
    try:
        parsed: dict[str, Any] = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise RecallError(f"--data is not JSON ({error}).") from None
    guard_from(parsed)
    return parsed


def _command_guard(line: str) -> dict[str, Any]:
    """Describe a command as a guard. Its words before the first flag are the subcommand."""
    try:
        typed = shlex.split(line)
    except ValueError as error:
        raise RecallError(f"The command cannot be read ({error}).") from None
    variables = list(takewhile(is_assignment, typed))
    program, *words = typed[len(variables) :] or [""]
    subcommand = list(takewhile(lambda word: not word.startswith("-"), words))
    operands = [word for word in words[len(subcommand) :] if not word.startswith("-")]
    return {
        "kind": "command",
        "programs": program_name(program),
        "subcommand": subcommand,
        "flags": [word for word in words if word.startswith("-")],
        "arguments": operands + variables,
    }

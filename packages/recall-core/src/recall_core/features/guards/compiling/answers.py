"""Reading a model's entry for one rule: its short forms and harmless slips become guards and steps."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from recall_core.base.errors import RecallError
from recall_core.base.guard import BUILT_IN_KINDS, CHOICES, MAX_PATTERNS, Guard, guard_from
from recall_core.base.text import shorten
from recall_core.features.guards.compiling.question import GuardedRule
from recall_core.features.guards.kinds import jobs
from recall_core.features.guards.plain.commands import command_guards
from recall_core.features.guards.plain.order.events import CALLS_LIKE
from recall_core.features.guards.plain.order.needs import checks_in
from recall_core.features.guards.plain.places import TEST_PATHS
from recall_core.features.guards.proving import steps
from recall_core.features.guards.proving.examples import Example
from recall_core.features.guards.proving.given import MAX_EXAMPLES, Examples
from recall_core.llm.answers import listed, meant_by
from recall_core.llm.json_values import values_in
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins
from recall_core.redaction import redact, redact_data
from recall_core.shell.catalogue import Job, launchers_of
from recall_core.shell.command import program_name

Item = TypeVar("Item")

MAX_GUARDS = 12
MAX_PART_LENGTH = 160

_KINDS = {"bash": "command", "shell": "command", "file": "path", "mcp": "tool"}
_TOOLS = {"bash": "shell", "command": "shell", "run": "shell", "create": "write"}
_LIMITS = ("asks", "unless", "paths", "except_paths", "access", "flags", "arguments", "subcommand")
_REMARKS = ("description", "reason", "comment", "note", "why")
_QUOTES = ('"', "'")
_NOTHING = ("", "none", "nothing", "n/a")
_JOBS: dict[str, Job] = {
    "<tests>": "test",
    "<lint>": "lint",
    "<typecheck>": "typecheck",
    "<format>": "format",
    "<build>": "build",
}


class Written(NamedTuple):
    """What could be read of an entry."""

    guards: list[Guard]
    examples: Examples
    #: The parts of the rule that the model left as advice.
    unenforced: list[str]
    #: A sentence on each guard and example that could not be read.
    faults: list[str]


def read(entry: GuardedRule, plugins: Plugins) -> Written:
    faults: list[str] = []

    def readable(name: str, items: Iterable[Any], reader: Callable[[Any], Item]) -> Iterator[Item]:
        for number, item in enumerate(items, 1):
            try:
                yield reader(item)
            except RecallError as error:
                faults.append(f"Item {number} of {name}: {error}")

    extra = entry.model_extra or {}
    given = entry.guards or ([extra] if "kind" in extra else [])  # a lone guard, written into the entry
    if len(given) > MAX_GUARDS:
        faults.append(f"A rule has at most {MAX_GUARDS} guards. Join some with |.")
    # A field that stands beside the guards, such as "asks", was meant to limit them.
    beside = {key: each for key, each in extra.items() if meant_by(key, _LIMITS) in _LIMITS}
    given = [beside | each if isinstance(each, dict) else each for each in given]
    guards = list(readable("guards", given[:MAX_GUARDS], lambda each: _guard(each, plugins)))
    must_stop = list(readable("must_stop", entry.must_stop[:MAX_EXAMPLES], _example))
    passing = entry.must_pass[:MAX_EXAMPLES]
    must_pass = list(readable("must_pass", passing, _example))
    # A lost example may be the rule's exception, and fields with no kind may have broken off a guard.
    has_fragment = any(isinstance(each, dict) and "kind" not in map(str.lower, each) for each in given)
    if len(must_pass) < len(passing) or has_fragment:
        guards = []
    if not given and (must_stop or any(isinstance(each, list | dict) and each for each in extra.values())):
        faults.append("The entry has no guards. Give them as guards, or give only the number.")
    parts = [as_advice(each) for each in entry.unenforced[:MAX_EXAMPLES] if isinstance(each, str)]
    return Written(
        list(dict.fromkeys(guards)),
        Examples(must_stop, must_pass),
        [each for each in parts if each.lower() not in _NOTHING],
        faults,
    )


def quoted(entry: GuardedRule) -> dict[str, Any]:
    """Return the entry as the model is shown it again."""
    return entry.model_dump(exclude={"number"}, exclude_defaults=True)


def as_advice(text: str) -> str:
    """Return a model's words in the form in which they are stored and listed."""
    return shorten(redact(text), MAX_PART_LENGTH)


def _guard(given: Any, plugins: Plugins) -> Guard:
    # What is proved is what will be stored, with any credential left out.
    guard = guard_from(redact_data(_tidied(given)))
    guard_kinds.require_known(plugins, guard)
    guard_kinds.validate(plugins, guard)
    return guard


def _tidied(given: Any) -> Any:
    """Return a guard's data as `guard_from` takes it. What cannot be put right is left for that to refuse."""
    if isinstance(given, str):
        given = next(values_in(given), None)
    if not isinstance(given, dict):
        return given
    data = {key: value for key, value in given.items() if value not in (None, "", [], {})}
    kind = str(next((value for key, value in data.items() if key.lower() == "kind"), "")).lower()
    kind = _KINDS.get(kind, kind)
    is_built_in = kind in BUILT_IN_KINDS
    names = Guard.field_names if is_built_in else ("kind", "paths", "except_paths", "asks")
    data = {meant_by(key, names): value for key, value in data.items()} | {"kind": kind}
    if not is_built_in:
        return {name: _field(name, value) if name in names else value for name, value in data.items()}
    data = {name: _field(name, value) for name, value in data.items() if name.lower() not in _REMARKS}
    if kind == "command" and len(programs := data.get("programs", ())) == 1 and isinstance(programs[0], str):
        program, *words = programs[0].split() or [""]
        if "|" not in "".join(words):  # "git push", but not "git push|git pull"
            data |= {"programs": [program], "subcommand": [*words, *data.get("subcommand", ())]}
    return data


def _field(name: str, value: Any) -> Any:
    if name in ("asks", "ignore_case"):
        return {"true": True, "false": False}.get(str(value).lower(), value)
    if name == "kind":
        return value
    return [tidy for each in listed(value) for tidy in _items(name, each)]


def _items(name: str, item: Any) -> Iterable[Any]:
    """Return the items that one item of a field stands for."""
    if name in ("before", "needs"):
        is_short = isinstance(item, str) and not item.lstrip().startswith("{")
        return [call.as_data() for call in _calls(name, item.strip())] if is_short else [_tidied(item)]
    if not isinstance(item, str):
        return [item]
    if name.endswith("paths"):
        return TEST_PATHS if item == "<tests>" else islice(_without_braces(item), MAX_PATTERNS + 1)
    if name in ("regexes", "required"):
        return [item.replace("\b", r"\b")]  # in JSON, a single backslash made it a backspace
    if name == "programs" and " " not in item:
        return ["|".join(map(program_name, item.split("|")))]
    if name == "subcommand":
        return [item] if "|" in item else item.split()
    if name == "unless":
        return ["|".join(map(_launcher_alone, item.split("|")))]
    if name == "access" and item.lower() == "write":
        return ["create", "edit"]
    return [meant_by(each, CHOICES[name]) for each in item.split("|")] if name in CHOICES else [item]


def _launcher_alone(text: str) -> str:
    """Return "uv" for "uv run", since a guard knows a launcher by its program."""
    program, *words = text.split() or [""]
    is_launcher = any(list(each.subcommand) == words for each in launchers_of(program))
    return program if words and is_launcher else text


def _without_braces(glob: str) -> Iterator[str]:
    """Yield `*.a` and `*.b` for `*.{a,b}`."""
    if not (found := re.search(r"\{([^{}]*,[^{}]*)\}", glob[:200])):
        yield glob
        return
    for choice in found[1].split(","):
        yield from _without_braces(glob[: found.start()] + choice.strip() + glob[found.end() :])


def _calls(name: str, line: str) -> Iterable[Guard]:
    """Return the calls that a command or a job stands for, in the spellings that a plain rule would get."""
    if (job := meant_by(line, _JOBS)) in _JOBS and line.startswith("<"):
        return jobs.calls_for(_JOBS[job])
    if name == "needs":
        checks = checks_in(line)
        calls = checks[0].needs if len(checks) == 1 else ()
    else:
        calls = CALLS_LIKE.get(line) or tuple(command_guards(line.split()) if line else ())
    if not calls:
        raise RecallError(
            f'"{line}" in {name} is not one plain command. Give each check its own guard, or write this one '
            "as a command guard."
        )
    return calls


def _example(given: Any) -> Example:
    return steps.checked([step for each in listed(given) for step in _steps(each)])


def _steps(given: Any) -> list[Any]:
    if isinstance(given, str):
        return steps.parsed(steps.SEPARATOR.join(map(_typed_step, given.split(steps.SEPARATOR))))
    if not isinstance(given, dict):
        return [given]
    step = {key.lower(): value for key, value in given.items() if value not in (None, "")}
    tool = str(step.get("tool", "shell"))
    known = _TOOLS.get(tool.lower(), tool.lower())
    return [step | {"tool": known if known in ("shell", "read", "write", "edit", "reply") else tool}]


def _typed_step(typed: str) -> str:
    """Return a step with its label as `steps` knows it: "Create: a" is "write: a", and "bash: ls" is "ls"."""
    if not (found := re.fullmatch(r"(?s)\s*([A-Za-z]+):(?:\s+|$)(.*)", typed)):
        return typed
    label = _TOOLS.get(found[1].lower(), found[1].lower())
    if label == "tool":
        return f"tool: {_with_quoted_values(found[2])}"
    return {"shell": "", "delete": "rm "}.get(label, f"{label}: ") + found[2]


def _with_quoted_values(call: str) -> str:
    """Quote each value of "NAME KEY=VALUE" that is not yet quoted. It runs to the next key."""
    name, *rest = re.split(r""" ([\w.-]+)=("[^"]*"|'[^']*'|.*?)(?= [\w.-]+=|$)""", call, flags=re.DOTALL)
    pairs = zip(rest[::3], rest[1::3], strict=True)
    words = (f"{key}={each if each[:1] in _QUOTES else shlex.quote(each)}" for key, each in pairs)
    return " ".join([name, *words])

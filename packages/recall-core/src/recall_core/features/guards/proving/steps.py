"""The steps of a trial or an example, as a person types them. `scenario` gives their JSON form."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.errors import RecallError
from recall_core.base.text import storable

if TYPE_CHECKING:
    from recall_core.features.guards.proving.scenario import Step

MAX_STEPS = 100
SEPARATOR = " THEN "
FORMS = (
    'a command, "fail: COMMAND", "exit 2: COMMAND", "read: PATH", "edit: PATH TEXT", "write: PATH TEXT", '
    '"tool: NAME KEY=VALUE", "reply: TEXT" or JSON'
)

_LABELLED = re.compile(r"(read|edit|write|tool|reply|fail|exit (\d{1,3})):(?:\s+|$)(.*)", re.DOTALL)
_PATH_AND_TEXT = re.compile(r"""(?:'([^']*)'|"([^"]*)"|(\S*))\s?(.*)""", re.DOTALL)
_TYPES = {"exit_code": int, "arguments": Mapping} | dict.fromkeys(
    ("tool", "command", "path", "added", "removed", "text"), str
)
_NEEDED = {"shell": "command", "read": "path", "edit": "path", "write": "path"}


def parsed(typed: str) -> list[Step]:
    """Read one step, or several with THEN between them, or JSON. Raises `RecallError`."""
    typed = storable(typed).strip()
    if not re.match(r'(\[\s*)?\{\s*"\w+"\s*:', typed):
        return checked([_step(each.strip()) for each in _split(typed)])
    try:
        return checked(json.loads(typed))
    except (ValueError, RecursionError) as error:
        raise RecallError(f"A step is not JSON ({error}).") from None


def checked(data: object) -> list[Step]:
    """Validate one step, or a list of them, in JSON form. Raises `RecallError`."""
    steps: list[Any] = data if isinstance(data, list) else [data]
    if not 0 < len(steps) <= MAX_STEPS:
        raise RecallError(f"Give from 1 to {MAX_STEPS} steps.")
    for step in steps:
        if not isinstance(step, Mapping) or not step.get("tool"):
            raise RecallError(f"A step is {FORMS}. In JSON it needs a tool.")
        for name, value in step.items():
            if not isinstance(value, _TYPES.get(name, ())):
                raise RecallError(f"A step's {name} cannot be {value!r}. It may have: {', '.join(_TYPES)}.")
        if not step.get(needed := _NEEDED.get(step["tool"], "tool")):
            raise RecallError(f"A step lacks its {needed}. A step is {FORMS}.")
    return steps


def as_typed(steps: Sequence[Step]) -> str:
    """Return steps in the form that `parsed` reads."""
    return SEPARATOR.join(map(_typed, steps))


def _split(typed: str) -> list[str]:
    """Split at each THEN that is not inside a command's quotes, as SQL's may be."""
    pieces: list[str] = []
    for piece in typed.split(SEPARATOR, MAX_STEPS):
        if pieces and _step(pieces[-1].strip())["tool"] == "shell" and _has_open_quote(pieces[-1]):
            pieces[-1] += SEPARATOR + piece
        else:
            pieces.append(piece)
    return pieces


def _has_open_quote(line: str) -> bool:
    try:
        shlex.split(line)
    except ValueError:
        return True
    return False


def _step(typed: str, *, may_fail: bool = True) -> Step:
    if not (found := _LABELLED.fullmatch(typed)):
        return {"tool": "shell", "command": typed}
    label, exit_code, rest = found.groups()
    if label == "fail" or exit_code:
        if not may_fail:
            raise RecallError("A step has only one exit code.")
        return {**_step(rest, may_fail=False), "exit_code": int(exit_code or 1)}
    if label == "reply":
        return {"tool": label, "text": rest}
    if label == "tool":
        try:
            name, *pairs = shlex.split(rest) or [""]
        except ValueError as error:
            raise RecallError(f'"{typed}" cannot be read ({error}).') from None
        return {"tool": name, "arguments": dict(each.partition("=")[::2] for each in pairs)}
    *paths, text = _PATH_AND_TEXT.findall(rest)[0]
    return {"tool": label, "path": "".join(paths)} | ({"added": text} if text else {})


def _typed(step: Step) -> str:
    tool, exit_code = step["tool"], step.get("exit_code")
    if tool == "shell":
        typed = step["command"]
    elif tool == "reply":
        typed = f"reply: {step.get('text', '')}"
    elif tool in _NEEDED:
        path = f'"{step["path"]}"' if " " in step["path"] else step["path"]
        typed = f"{tool}: {path} {step.get('added', '')}"
    else:
        pairs = (f"{name}={value}" for name, value in step.get("arguments", {}).items())
        typed = f"tool: {shlex.join([tool, *pairs])}"
    label = "" if not exit_code else "fail: " if exit_code == 1 else f"exit {exit_code}: "
    return f"{label}{typed}".rstrip()

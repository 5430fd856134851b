"""Tool guards: not this MCP or other tool, with these arguments."""

from __future__ import annotations

import json
from collections.abc import Iterator

from recall_core.base.events import ToolCall
from recall_core.base.guard import Guard
from recall_core.base.wildcards import fits
from recall_core.features.guards.kinds.tool_names import names_of, words_in
from recall_core.shell.action import Action

MAX_DEPTH = 4
MAX_VALUE_LENGTH = 64 * 1024


def breach(guard: Guard, action: Action) -> str | None:
    call = action.call
    if not any(is_named(pattern, call.name) for pattern in guard.tools):
        return None
    is_described = all(_has_argument(each, call) for each in guard.arguments)
    return call.name if is_described and not any(_has_argument(each, call) for each in guard.unless) else None


def is_named(pattern: str, name: str) -> bool:
    """True if the name fits the pattern. A pattern with spaces gives words that may come in any order."""
    terms = [["_".join(words_in(each)) for each in term.split("|")] for term in pattern.split()]
    if len(terms) == 1:
        return any(fits(wanted, each) for wanted in terms[0] for each in names_of(name))
    padded = f"_{'_'.join(words_in(name))}_"
    return all(any(fits(f"*_{wanted}_*", padded) for wanted in term) for term in terms)


def _has_argument(pattern: str, call: ToolCall) -> bool:
    """True if an argument fits `name=value`, in any case. A name alone stands for `name=*`."""
    name, has_value, wanted = pattern.lower().partition("=")
    alternatives = wanted.split("|") if has_value else ["*"]
    return any(
        fits(name, given) and any(fits(each, value) for each in alternatives)
        for given, value in _values("", call.arguments or {}, MAX_DEPTH)
    )


def _values(name: str, value: object, depth: int) -> Iterator[tuple[str, str]]:
    """Yield each value inside an argument as lower-case text, under the name that is nearest to it."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((name, each) for each in value)
        for inner_name, inner in items if depth else ():
            yield from _values(str(inner_name), inner, depth - 1)
    elif value is not None:
        as_text = value if isinstance(value, str) else json.dumps(value)
        yield name.lower(), " ".join(as_text[:MAX_VALUE_LENGTH].lower().split())

"""The examples that are kept in a guard's data. Nothing here loads a matcher."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from recall_core.base.errors import RecallError
from recall_core.base.guard import EXAMPLES, Guard, guard_from
from recall_core.base.memory import MAX_TEXT_LENGTH
from recall_core.features.guards.proving import steps

if TYPE_CHECKING:
    from recall_core.features.guards.proving.examples import Example

MAX_EXAMPLES = 12


class Examples(NamedTuple):
    must_stop: Sequence[Example] = ()
    must_pass: Sequence[Example] = ()


def given_with(data: Mapping[str, Any]) -> Examples:
    """Return the examples that are stored with a guard, or none if an imported file has spoilt them."""
    with contextlib.suppress(RecallError):
        return examples_from(data.get(EXAMPLES, {}))
    return Examples()


def examples_from(data: object) -> Examples:
    """Validate JSON data and return it as examples, of which any may be typed steps. Raises `RecallError`."""
    if not (
        isinstance(data, Mapping)
        and data.keys() <= set(Examples._fields)
        and all(isinstance(each, list) and len(each) <= MAX_EXAMPLES for each in data.values())
    ):
        raise RecallError(f"A guard's examples are must_stop and must_pass, each at most {MAX_EXAMPLES}.")
    return Examples(**{name: list(map(_example_from, each)) for name, each in data.items()})


def checked_guard(data: Mapping[str, Any]) -> dict[str, Any]:
    """Validate a guard's data and examples, and return them in their usual form. Raises `RecallError`."""
    try:
        json.dumps(data, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise RecallError("A guard holds only texts, numbers, true or false, lists and tables.") from None
    usual = with_examples(guard_from(data), examples_from(data.get(EXAMPLES, {})))
    if not can_be_stored(usual):
        raise RecallError(f"A guard with its examples is at most {MAX_TEXT_LENGTH:,} characters of JSON.")
    return usual


def with_examples(guard: Guard, examples: Examples) -> dict[str, Any]:
    """Return a guard's data with these examples, each as typed steps unless that would lose something."""
    given = {name: list(map(_typed_if_same, each)) for name, each in examples._asdict().items() if each}
    return guard.as_data() | ({EXAMPLES: given} if given else {})


def can_be_stored(data: Mapping[str, Any]) -> bool:
    return len(json.dumps(data, ensure_ascii=False)) <= MAX_TEXT_LENGTH


def _example_from(data: object) -> Example:
    return steps.parsed(data) if isinstance(data, str) else steps.checked(data)


def _typed_if_same(example: Example) -> str | Example:
    with contextlib.suppress(RecallError):
        if _without_blanks(steps.parsed(typed := steps.as_typed(example))) == _without_blanks(example):
            return typed
    return example


def _without_blanks(example: Example) -> Example:
    blanks: tuple[object, ...] = (("added", ""), ("removed", ""), ("exit_code", 0), ("arguments", {}))
    return [dict(field for field in step.items() if field not in blanks) for step in example]

"""Testing the guards that a model wrote against the examples that it gave with them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from recall_core.base.errors import RecallError
from recall_core.base.guard import Guard, guard_from
from recall_core.features.guards.scenario import first_stop
from recall_core.redaction import redact_data

if TYPE_CHECKING:
    from recall_core.features.guards.question import GuardedRule

MAX_GUARDS = 6
MAX_EXAMPLES = 12

# No rule is about all of these, so a guard that stops one is too wide, whatever its own examples say.
_EVERYDAY = (
    {"tool": "shell", "command": "ls; cat a1.b2; ./a1 b2 --c3"},
    {"tool": "read", "path": "a1/b2.c3"},
    {"tool": "edit", "path": "a1/b2.c3", "added": "a1 = b2(c3)", "removed": "a1"},
)


def proven(written: GuardedRule) -> dict[str, Any] | None:
    """Return the guards and the calls that they must let through, or None if they fail any test."""
    data = redact_data(written.model_dump())
    must_stop, must_pass = data["must_stop"][:MAX_EXAMPLES], data["must_pass"][:MAX_EXAMPLES]
    try:
        guards = [guard_from(each) for each in data["guards"]]
    except RecallError:
        return None
    if not (0 < len(guards) <= MAX_GUARDS and must_stop and must_pass):
        return None
    stops = [[first_stop([guard], [example]) for example in must_stop] for guard in guards]
    each_guard_stops_one = all(map(any, stops))
    each_example_is_stopped = all(map(any, zip(*stops, strict=True)))
    spares_the_rest = all(lets_through(guard, [*must_pass, *_EVERYDAY]) for guard in guards)
    if each_guard_stops_one and each_example_is_stopped and spares_the_rest:
        return {"guards": [guard.as_data() for guard in guards], "must_pass": must_pass}
    return None


def lets_through(guard: Guard, examples: Iterable[Mapping[str, Any]]) -> bool:
    return not any(first_stop([guard], [example]) for example in examples)

"""Proving that a guard stops something and spares the rest, by playing examples through the real matchers.

Examples are made up again whenever they are needed. Only those that the user or a model gave are stored.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

from recall_core.base.errors import RecallError
from recall_core.base.guard import EXAMPLES, Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.features.guards.held import armed_among
from recall_core.features.guards.proving import examples, steps
from recall_core.features.guards.proving.examples import Example, Guesses
from recall_core.features.guards.proving.given import Examples, examples_from, given_with
from recall_core.features.guards.proving.scenario import Step, first_stop
from recall_core.plugin import guard_kinds
from recall_core.plugin.manager import Plugins

MAX_MADE_UP = 3
MAX_GUESSES = 200

# No rule is about these, so a guard that stops one is too wide, whatever its own examples say.
_EVERYDAY = (
    {"tool": "shell", "command": "./a1 b2 --c3"},
    {"tool": "read", "path": "a1/b2.c3"},
    {"tool": "edit", "path": "a1/b2.c3", "added": "qa\nqb = qc(qa)", "removed": "qa"},
)
# A user may ban these outright, but a model that does has most likely misread the rule.
_LOOKING = {"tool": "shell", "command": "ls; cat a1.b2"}
_END = {"tool": "reply", "text": ""}
_STOPS_NONE = "stops no example of must_stop"


class Proof(NamedTuple):
    """What came of trying a model's guards."""

    #: Those that hold.
    guards: Sequence[Guard] = ()
    #: A sentence on each thing that the model should put right.
    faults: Sequence[str] = ()
    #: The examples that should be stopped, and that none of `guards` stops.
    missed: Sequence[Example] = ()


def fault_of(
    guard: Guard, rule: str, given: Examples | None = None, plugins: Plugins | None = None
) -> str | None:
    """Say why the guard is not proved, as words that follow "it". None if it is."""
    given = given or Examples()
    for example in given.must_stop:
        if not _stops(guard, example, plugins):
            return f"does not stop {_quoted(example)}" + (" at its last step" if example[1:] else "")
    for example in given.must_pass:
        if not _passes(guard, example, plugins):
            return f"stops {_quoted(example)}, which it should pass"
    if not given.must_stop and (idleness := idleness_of(guard, rule, given, plugins)):
        return idleness
    return excess_of(guard, rule, given) if guard.is_built_in else _everyday_stop(guard, plugins)


def idleness_of(guard: Guard, rule: str, given: Examples, plugins: Plugins | None = None) -> str | None:
    """Say that the guard stops none of its examples, as words that follow "it". None if it stops one."""
    if any(_stops(guard, example, plugins) for example in given.must_stop):
        return None
    if guard.is_built_in:
        if _stops_something(guard, "") or _stops_something(guard, rule):
            return None
    elif any(_holding(examples.to_stop(guard, rule, plugins), partial(_stops, guard, plugins=plugins))):
        return None
    if tried := next(chain(given.must_stop, *examples.to_stop(guard, rule, plugins)), None):
        return f"stops nothing, not even {_quoted(tried)}"
    return "stops nothing that Recall can make up" if guard.is_built_in else "has no example that it stops"


def claimed(rule: Memory, data: Iterable[Mapping[str, Any]], plugins: Plugins) -> list[Guard]:
    """Return those of a rule's armed guards that may be called enforced: the ones that stop an example.

    A guard of the first release, or of a plugin's kind, is armed without that proof.
    """
    given = {guard_from(each): given_with(each) for each in rule.guards or ()}
    return [
        guard
        for guard in armed_among(rule, guard_kinds.known_among(plugins, data))
        if guard not in given or not idleness_of(guard, rule.text, given[guard], plugins)
    ]


def excess_of(guard: Guard, rule: str, given: Examples) -> str | None:
    """Say how the guard stops too much, as words that follow "it"."""
    if guard.kind not in ("message", "requires", "finish"):
        return _everyday_stop(guard)
    # These may well stop an ordinary commit or reply, but there has to be a way to keep to them.
    if given.must_pass or any(_holding(examples.to_pass(guard, rule), partial(_passes, guard))):
        return None
    return "lets nothing pass that Recall can make up"


def fault_of_written(guard: Guard, rule: str, given: Examples, plugins: Plugins | None = None) -> str | None:
    """As `fault_of`, for a guard that the user is writing. One of the first release may stop all it likes."""
    fault = fault_of(guard, rule, given, plugins)
    return None if is_of_first_release(guard) and fault == _everyday_stop(guard) else fault


def prove_guard(data: Mapping[str, Any], rule: str, plugins: Plugins) -> None:
    """Raise `RecallError` if `recall guard add` would refuse this guard for a rule with these words."""
    guard_kinds.require_known(plugins, guard := guard_from(data))
    guard_kinds.validate(plugins, guard)
    if fault := fault_of_written(guard, rule, examples_from(data.get(EXAMPLES, {})), plugins):
        raise RecallError(f"The guard {fault}.")


def armed(written: Iterable[Mapping[str, Any]], rule: str) -> Iterator[Guard]:
    """Yield those of the user's stored guards that are in force. The first release's needed no proof.

    Nor does one of a plugin's kind, since its plugin may come and go. See `claimed` for both.
    """
    for data in written:
        guard = guard_from(data)
        if is_of_first_release(guard) or not guard.is_built_in or not fault_of(guard, rule, given_with(data)):
            yield guard


def is_of_first_release(guard: Guard) -> bool:
    is_newer = guard.regexes or guard.required or guard.ignore_case or "documents" in guard.look_in
    return guard.kind in ("command", "path", "content") and not is_newer


def examples_of(
    guard: Guard, rule: str, given: Examples, others: Sequence[Guard] = (), plugins: Plugins | None = None
) -> Examples:
    """Return the examples that hold: the given ones, and a few that are made up.

    None of the made-up ones that pass is a call that the rule's `others` forbid outright.
    """
    bans = [guard, *(each for each in others if not each.needs)]
    stops, passes = partial(_stops, guard, plugins=plugins), partial(_passes, guard, plugins=plugins)
    stopped = _holding(examples.to_stop(guard, rule, plugins), stops)
    passed = _holding(examples.to_pass(guard, rule), lambda example: not first_stop(bans, example, plugins))
    return Examples(
        _distinct([*filter(stops, given.must_stop), *islice(stopped, MAX_MADE_UP)]),
        _distinct([*filter(passes, given.must_pass), *islice(passed, MAX_MADE_UP)]),
    )


def proven(guards: Sequence[Guard], given: Examples, plugins: Plugins | None = None) -> Proof:
    """Try a model's guards for one rule on its examples.

    Each guard stands or falls alone. That is safe, since leaving one out can only stop less.
    """
    if not guards:
        return Proof()
    if lacking := [name for name, each in given._asdict().items() if not each]:
        return Proof(faults=[f"Guards need examples in {' and '.join(lacking)}."])
    kept, faults, unstopped = [], [], list(given.must_stop)
    for guard in guards:
        # Models often leave out the end of the turn, or go on after the stop.
        end = [_END] if guard.kind == "finish" else []
        stopped = [each for each in given.must_stop if not _passes(guard, [*each, *end], plugins)]
        if fault := _fault_of_models(guard, given.must_pass, plugins) or (not stopped and _STOPS_NONE):
            faults.append(f"The guard {shorten(json.dumps(guard.as_data()), 200)} {fault}.")
        else:
            kept.append(guard)
            unstopped = [each for each in unstopped if each not in stopped]
    faults += [f"No sound guard stops {_quoted(each)}." for each in unstopped]
    return Proof(kept, faults, unstopped)


def is_proved(answer: Mapping[str, Any], plugins: Plugins) -> bool:
    """True if each guard of a model's stored answer holds on its examples, or is of a kind unknown here."""
    try:
        guards = guard_kinds.known_among(plugins, answer["guards"])
        for guard in guards:
            guard_kinds.validate(plugins, guard)
        must_stop, must_pass = (
            [steps.checked([each] if isinstance(each, Mapping) else each) for each in listed]
            for listed in (answer.get("must_stop", ()), answer["must_pass"])
        )
    except (RecallError, KeyError, TypeError, AttributeError):
        return False
    parts = answer.get("unenforced", [])
    if not (isinstance(parts, list) and all(isinstance(each, str) for each in parts)):
        return False
    if "must_stop" not in answer:  # the first release kept none
        return not any(_fault_of_models(guard, must_pass, plugins) for guard in guards)
    return list(proven(guards, Examples(must_stop, must_pass), plugins).guards) == guards


def lets_through(guard: Guard, given: Iterable[Example | Step]) -> bool:
    """True if the guard stops none of a model's examples. In the first release, each was one step."""
    return all(_passes(guard, [each] if isinstance(each, Mapping) else each) for each in given)


def given_by_model(guard: Guard, answer: Mapping[str, Any], plugins: Plugins) -> Examples:
    """Return the examples of a model's answer that hold for one of its guards, each cut at the stop."""
    end = [_END] if guard.kind == "finish" else []
    whole = ([*each, *end] for each in answer.get("must_stop", ()))  # the first release kept none
    stopped = [each[: stop.position + 1] for each in whole if (stop := first_stop([guard], each, plugins))]
    passing = ([each] if isinstance(each, Mapping) else each for each in answer["must_pass"])
    return Examples(stopped, [each for each in passing if _passes(guard, each, plugins)])


def _fault_of_models(guard: Guard, must_pass: Sequence[Example], plugins: Plugins | None) -> str | None:
    for example in must_pass:
        if stop := first_stop([guard], example, plugins):
            return f"stops {_quoted(example)} of must_pass: {stop.advice.removesuffix('.') or stop.part}"
    if not _passes(guard, [_LOOKING], plugins):
        return f"stops everyday calls, such as {_quoted([_LOOKING])}"
    return _everyday_stop(guard, plugins)


@lru_cache(maxsize=1024)  # many rules of an import have the same guard
def _stops_something(guard: Guard, rule: str) -> bool:
    return any(_holding(examples.to_stop(guard, rule), partial(_stops, guard)))


def _everyday_stop(guard: Guard, plugins: Plugins | None = None) -> str | None:
    calls = [{"tool": "a1_b2"}] if guard.kind == "tool" else _EVERYDAY
    stopped = next((call for call in calls if not _passes(guard, [call], plugins)), None)
    return (stopped and f"stops everyday calls, such as {_quoted([stopped])}") or None


def _holding(groups: Iterable[Guesses], holds: Callable[[Example], bool]) -> Iterator[Example]:
    """Yield the first guess of each group that holds."""
    for guesses in groups:
        yield from islice(filter(holds, islice(guesses, MAX_GUESSES)), 1)


def _stops(guard: Guard, example: Example, plugins: Plugins | None = None) -> bool:
    stop = first_stop([guard], example, plugins)
    return stop is not None and stop.position == len(example) - 1


def _passes(guard: Guard, example: Example, plugins: Plugins | None = None) -> bool:
    return first_stop([guard], example, plugins) is None


def _distinct(found: Iterable[Example]) -> list[Example]:
    return list({steps.as_typed(each): each for each in found}.values())


def _quoted(example: Example) -> str:
    return f'"{shorten(steps.as_typed(example), 200)}"'

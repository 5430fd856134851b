"""A memory as a set of steps, and the state that a set comes to.

Stores merge by taking the union of their steps. `replay` depends on that set alone, so they agree.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

from recall_core import Memory

Values = dict[str, Any]

#: A memory's fields with their defaults. In place of `project_id` it has the `project`'s alias.
DEFAULTS: Values = {
    name: getattr(Memory, name, None) for name in Memory.field_names if name not in ("id", "project_id")
} | {"project": None}
#: Approval and the user's guards were given to particular words, so they go with those.
WORDING = (
    "text", "type", "fix", "vague", "quote", "folder", "branch", "until", "guards", "origin", "approved_at",
)  # fmt: skip
STANDING = ("state", "doubt", "superseded_by", "valid_from", "valid_until")
#: A step adds to these, so that no count is lost. Each has its least value.
COUNTS = {"times_taught": 1, "overrides": 0}

#: For each field, those that change with it. Of concurrent changes to one such aspect, one wins whole.
_ASPECT_OF = {name: (name,) for name in DEFAULTS} | {n: each for each in (WORDING, STANDING) for n in each}
_EDITS = ("edited", "guard set", "taught again", "undone", "wording restored")
_WHAT_IT_SAYS = ("text", "type", "fix", "folder", "branch", "until", "guards")
#: Between two of the user's decisions, the later in this list wins. Approving has retired another rule.
_STATES = ("proposed", "demoted", "rejected", "active", "superseded")
_MODES = ("ask", "off", "always")


@dataclass(frozen=True)
class Step:
    """One change of a memory."""

    id: str
    at: str
    action: str
    actor: str
    #: New values. A first step, which follows none, leaves out the defaults.
    sets: Values
    #: The latest steps that its store had. It comes after those, and after all that they come after.
    follows: Sequence[str] = field(default=())
    #: Exceptions to that. There are some only where an emptied remote was filled again from one history.
    unseen: Sequence[str] = field(default=())

    @property
    def is_edit(self) -> bool:
        """True if the user gave the memory these words."""
        return self.actor == "user" and self.action in _EDITS and "text" in self.sets


class Replayed(NamedTuple):
    """What a set of steps comes to."""

    values: Values
    #: Each step as a store keeps it, with the values `before` it, so that it can be undone.
    history: list[Values]
    #: The edits that were concurrent with the wording in force, and say something else.
    set_aside: Sequence[Step] = ()


def ids_of(history: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Yield a name for each step, which is the same in every store. Its time is only part of that name."""
    seen: Counter[str] = Counter()
    for step in history:
        seen[name := f"{step['at']} {step['action']} {step['actor']}"] += 1
        yield hashlib.sha256(f"{name} {seen[name]}".encode()).hexdigest()[:16]


def changes_in(values: Values, history: Sequence[Mapping[str, Any]]) -> list[Values]:
    """Return what each step of a stored history set, working back from the present values."""
    values, changes = dict(values), []
    for step in reversed(history[1:]):
        before = {name: old for name, old in step["before"].items() if name in DEFAULTS}
        sets = {each: values[each] for name in before for each in _ASPECT_OF[name]}
        for name in COUNTS.keys() & before:
            before[name] = before[name] if isinstance(before[name], int) else values[name]  # as imported
            sets[name] = values[name] - before[name]
        changes.append(sets)
        values |= before
    return [without_defaults(values), *reversed(changes)]


def without_defaults(values: Values) -> Values:
    """Return values as a first step has them."""
    return {name: value for name, value in values.items() if value != DEFAULTS[name]}


def with_history(
    steps: Mapping[str, Step], values: Values, history: Sequence[Mapping[str, Any]]
) -> dict[str, Step]:
    """Return the steps, and any that only a stored history has. Each of those follows what is before it."""
    merged, seen = dict(steps), set[str]()
    past = _pasts(steps)
    latest: set[str] = set()
    for name, step, sets in zip(ids_of(history), history, changes_in(values, history), strict=True):
        if name not in merged:
            implied = latest.union(*(past[each] for each in latest))
            past[name] = implied & seen
            made = step["at"], step["action"], step["actor"], sets
            merged[name] = Step(name, *made, follows=sorted(latest), unseen=sorted(implied - seen))
        latest = latest - past[name] | {name}
        seen.add(name)
    return merged


def replay(steps: Mapping[str, Step]) -> Replayed:
    """Play the steps, each after those that it follows.

    An aspect has the values of the last step that set it. If several are last, `_rank` chooses.
    """
    if len(steps) == 1:  # as most are
        [step] = steps.values()
        return Replayed(DEFAULTS | step.sets, [_as_stored(step, {})])
    past = _pasts(steps)
    depth: dict[str, int] = {}
    for name in past:
        depth[name] = 1 + max((depth[each] for each in steps[name].follows), default=0)
    edits = {name for name, step in steps.items() if step.is_edit}

    def edits_in(step: Step) -> set[str]:
        return {name for name in edits if name == step.id or name in past[step.id]}

    def winner(aspect: tuple[str, ...]) -> Step:
        rivals = last[aspect]
        if not rivals[1:]:
            return rivals[0]
        return max(rivals, key=lambda step: _rank(step, aspect, len(edits_in(step)), depth[step.id]))

    values, history = dict(DEFAULTS), list[Values]()
    last: dict[tuple[str, ...], list[Step]] = {}
    for step in sorted(steps.values(), key=lambda step: (depth[step.id], step.at, step.id)):
        after = dict(values)
        for aspect in {_ASPECT_OF[name] for name in (step.sets if step.follows else DEFAULTS)}:
            if (name := aspect[0]) in COUNTS:
                total = step.sets.get(name, 0) + (values[name] if step.follows else 0)
                after[name] = max(total, COUNTS[name] if step.follows else values[name])
            else:
                concurrent = [each for each in last.get(aspect, ()) if each.id not in past[step.id]]
                last[aspect] = [*concurrent, step]
                after |= part_of(winner(aspect), aspect)
        before = {name: old for name, old in values.items() if after[name] != old} if history else {}
        history.append(_as_stored(step, before))
        values = after
    kept = winner(WORDING)
    set_aside = [
        step
        for step in last[WORDING]
        if edits_in(step) - edits_in(kept) and what_it_says(step) != what_it_says(kept)
    ]
    return Replayed(values, history, set_aside)


def part_of(step: Step, names: Sequence[str]) -> Values:
    """Return some of the values that a step set."""
    return {name: step.sets.get(name, DEFAULTS[name]) for name in names}


def what_it_says(step: Step) -> str:
    """Return the words, scope and guards that a step set, as one text."""
    return json.dumps(part_of(step, _WHAT_IT_SAYS), sort_keys=True)


def _rank(step: Step, aspect: tuple[str, ...], edits: int, depth: int) -> tuple[Any, ...]:
    """Return a rank among concurrent changes of one aspect. No time and no machine has a part in it."""
    values = part_of(step, aspect)
    return (
        values.get("state") == "deleted",
        edits if aspect == WORDING else 0,
        bool(step.follows),
        step.actor == "user",
        _place_in(_STATES, values.get("state")),
        _place_in(_MODES, values.get("guard_mode")),
        depth,
        json.dumps(list(values.values()), sort_keys=True),
    )


def _place_in(order: Sequence[str], value: Any) -> int:
    return order.index(value) if value in order else -1


def _pasts(steps: Mapping[str, Step]) -> dict[str, set[str]]:
    """Return the steps that each comes after, the earliest first."""
    past: dict[str, set[str]] = {}
    for name in TopologicalSorter({name: step.follows for name, step in steps.items()}).static_order():
        follows = steps[name].follows
        past[name] = set(follows).union(*(past[each] for each in follows)).difference(steps[name].unseen)
    return past


def _as_stored(step: Step, before: Values) -> Values:
    return {"at": step.at, "action": step.action, "actor": step.actor, "before": before}

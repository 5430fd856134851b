"""A rule's guards with the examples that prove them, for showing and for taking elsewhere."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recall_core.base.guard import EXAMPLES, Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.held import state_of
from recall_core.features.guards.lookup import KIND
from recall_core.features.guards.proving import proof
from recall_core.features.guards.proving.given import (
    MAX_EXAMPLES,
    Examples,
    can_be_stored,
    given_with,
    with_examples,
)
from recall_core.store import derived
from recall_core.store.derived import Derived
from recall_core.store.reader import Store


def guards_in_force(store: Store, memory: Memory) -> list[dict[str, Any]]:
    """Return the data of a stored rule's armed guards, with their examples. Its mode is not considered."""
    if not (rule := derived.with_ids(store, KIND, [memory.id]).get(memory.id)):
        return []
    pairs = zip(map(Guard.from_data, rule.data), examples_for(store, rule), strict=True)
    return [storable(guard, shown) for guard, shown in pairs if state_of(rule.memory, guard) == "armed"]


def examples_for(store: Store, rule: Derived) -> Iterator[Examples]:
    """Yield the examples of each of a rule's guards, in order."""
    memory, guards = rule.memory, list(map(Guard.from_data, rule.data))
    is_from_model = rule.is_from_model and memory.guards is None
    answer = GuardDerivation().answer_about(store, memory) if is_from_model else None
    given = {guard_from(each): given_with(each) for each in memory.guards or ()}
    for each in guards:
        own = proof.given_by_model(each, answer, store.plugins) if answer else given.get(each)
        yield proof.examples_of(each, memory.text, own or Examples(), guards, store.plugins)


def stored_guards(store: Store, memory: Memory) -> Derived:
    stored = derived.with_ids(store, KIND, [memory.id]).get(memory.id)
    return stored or Derived(memory=memory, data=[], is_from_model=False)


def editable_guards(store: Store, memory: Memory) -> Sequence[Mapping[str, Any]]:
    """Return the guards that the user wrote for a rule, or else its derived ones in the same form."""
    return memory.guards or list(_with_examples(store, stored_guards(store, memory)))


def storable(guard: Guard, examples: Examples) -> dict[str, Any]:
    """Return the guard's data with as many of its first examples as a stored guard may have."""
    fewer = (Examples(*(each[:count] for each in examples)) for count in range(MAX_EXAMPLES, 0, -1))
    return next(filter(can_be_stored, (with_examples(guard, each) for each in fewer)), guard.as_data())


def _with_examples(store: Store, rule: Derived) -> Iterator[dict[str, Any]]:
    """Yield a rule's derived guards. A model's come with its examples, which may be their only proof."""
    answer = GuardDerivation().answer_about(store, rule.memory)
    for data in rule.data:
        if answer and data in answer["guards"] and "must_stop" in answer:
            given = proof.given_by_model(Guard.from_data(data), answer, store.plugins)
            yield data | {EXAMPLES: given._asdict()}
        else:
            yield data

"""Trying the guards that a new version makes of adopted rules, before they replace those that were tried."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from recall_core.app import Recall
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.features.guards.backtesting.evidence import Evidence, record
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.lookup import KIND
from recall_core.store import derived, projects
from recall_core.store.reader import Selection, Store


def try_reshaped_guards(recall: Recall) -> None:
    """Backtest the guards that an upgrade changes, and hold those that would have stopped ordinary work.

    A hold is on one exact guard, so without this a guard that has changed its shape would be armed.
    """
    derivation, evidence_in = GuardDerivation(), cache(lambda project: Evidence(recall, project))
    with recall.read() as store:
        due = [
            (rule, projects.of_memory(store, rule), derivation.answer_about(store, rule))
            for rule in _reshaped(store)
        ]
    found = {rule.id: evidence_in(place).against_answer(rule, answer) for rule, place, answer in due if place}
    if found:
        with recall.write() as transaction:
            for memory_id, findings in found.items():
                record(transaction, memory_id, findings)
            derivation.refresh(transaction, found)


def _reshaped(store: Store) -> Iterator[Memory]:
    """Yield the adopted rules that are about to get a new guard, or that have lost a held one already."""
    derivation = GuardDerivation()
    ids = [rule.id for rule in store.memories(Selection(project=None, adopted=True))]
    for row in derived.rows_of(store, KIND, ids):
        rule, stored = row.memory, derived.stored_data(store, KIND, row.memory.id) or []
        new = derivation.derive(store, rule, row.from_model) if row.version != derivation.version else []
        wanted = [*new, *(each["guard"] for each in rule.waiting_guards)]
        if not set(map(Guard.from_data, wanted)) <= set(map(Guard.from_data, stored)):
            yield rule

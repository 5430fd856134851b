"""Choosing the rules to compare when many are approved at once.

A search and twenty comparisons for each would take most of a minute for a thousand. So the rules are indexed
in memory by their subjects, and each is compared only with the few that share much of its own.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from heapq import nlargest
from itertools import chain

from recall_core.base.memory import Memory
from recall_core.language.compare import subjects_of
from recall_core.memories import reconcile
from recall_core.memories.scopes import gist
from recall_core.store import projects
from recall_core.store.reader import Selection, Store

#: Up to this many approvals, each has a search of its own.
FEW = 50
#: With more rules in force than this, indexing them costs more than searching.
MAX_INDEXED = 10_000
MAX_COMPARED = 3
#: Of the subjects that either rule has, both must have this share.
MIN_SHARE = 0.25


class Shortlist:
    """The rules in force by their subjects, with each rule that has been looked up so far."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_indexed: dict[str | None, bool] = {}
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        self._rules: list[tuple[str, int]] = []

    def neighbours(self, memory: Memory) -> list[Memory]:
        """Return the rules in force, of the same scope, that are nearest to a newly approved one."""
        if memory.project_id not in self._is_indexed:
            self._index_around(memory)
        if not self._is_indexed[memory.project_id]:
            return reconcile.active_neighbours(self._store, memory)
        keys = _keys_of(memory)
        shared = Counter(chain.from_iterable(self._holders[key] for key in keys))
        shares = {n: count / (len(keys) + self._rules[n][1] - count) for n, count in shared.items()}
        best = nlargest(
            MAX_COMPARED, (n for n in shares if shares[n] >= MIN_SHARE), key=lambda n: (shares[n], n)
        )
        self._add(memory, keys)
        found = self._store.with_ids(list(dict.fromkeys(self._rules[n][0] for n in best))) if best else []
        return [each for each in found if each.state == "active" and each.id != memory.id]

    def _index_around(self, memory: Memory) -> None:
        project = projects.of_memory(self._store, memory)
        rules = self._store.memories(Selection(project=project, facts=False, adopted=False), MAX_INDEXED)
        self._is_indexed[memory.project_id] = fits = len(rules) < MAX_INDEXED
        for rule in reversed(rules if fits else []):
            if rule.project_id == memory.project_id and rule.id != memory.id and reconcile.is_rule(rule):
                self._add(rule, _keys_of(rule))

    def _add(self, memory: Memory, keys: list[Hashable]) -> None:
        for key in keys:
            self._holders[key].append(len(self._rules))
        self._rules.append((memory.id, len(keys)))


def _keys_of(memory: Memory) -> list[Hashable]:
    """Only rules of one scope can replace each other or conflict, so the scope is part of each key."""
    scope = (memory.project_id, memory.limits)
    return [(scope, subject) for subject in subjects_of(gist(memory))]

"""Choosing the rules to compare when many are approved at once.

A search and twenty comparisons for each would take most of a minute for a thousand. So the rules are indexed
in memory. Among themselves, the approved ones are compared only with the few that share much of their
subjects. A rule that was in force before is compared with each one that has anything in common with it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from heapq import nlargest
from itertools import chain

from recall_core.base.memory import Memory
from recall_core.language.compare import compare, mentions_of, subjects_of
from recall_core.memories import reconcile
from recall_core.memories.scopes import gist
from recall_core.store import projects
from recall_core.store.reader import Selection, Store

#: Up to this many approvals, each has a search of its own.
FEW = 50
#: With more rules in force than this, indexing them costs more than searching.
MAX_INDEXED = 10_000
#: Likewise, comparing with more of the earlier rules than this.
MAX_EARLIER_COMPARED = 100
MAX_COMPARED = 3
#: Of the subjects that either rule has, both must have this share.
MIN_SHARE = 0.25


class Shortlist:
    """The rules that were in force before an approval, and each rule that has been looked up since."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_indexed: dict[str | None, bool] = {}
        self._earlier, self._approved = _Index(), _Index()

    def neighbours(self, memory: Memory) -> list[Memory]:
        """Return the rules in force that a newly approved one may bear on, the earlier ones first."""
        if memory.project_id not in self._is_indexed:
            self._index_around(memory)
        text = gist(memory)
        earlier = self._earlier.shares(memory, mentions_of(text)) if self._earlier.rules else {}
        shares = self._approved.shares(memory, subjects := subjects_of(text))
        self._approved.add(memory, subjects)
        if not self._is_indexed[memory.project_id] or len(earlier) > MAX_EARLIER_COMPARED:
            return reconcile.active_neighbours(self._store, memory)
        alike = (number for number in shares if shares[number] >= MIN_SHARE)
        rules = [
            *(self._earlier.rules[n] for n in sorted(earlier, key=lambda n: (-earlier[n], -n))),
            *(self._approved.rules[n] for n in nlargest(MAX_COMPARED, alike, key=lambda n: (shares[n], n))),
        ]
        related = [rule_id for rule_id, said, _ in rules if compare(said, text) != "independent"]
        return [each for each in self._in_force(related) if each.id != memory.id]

    def _in_force(self, ids: list[str]) -> list[Memory]:
        """Return each rule as it is now, or the one that has taken its place in this approval."""
        found = {}
        for rule in self._store.with_ids(ids) if ids else ():
            while rule.state == "superseded" and rule.superseded_by:
                rule = self._store.get(rule.superseded_by)
            if rule.state == "active":
                found[rule.id] = rule
        return list(found.values())

    def _index_around(self, memory: Memory) -> None:
        project = projects.of_memory(self._store, memory)
        rules = self._store.memories(Selection(project=project, facts=False, adopted=False), MAX_INDEXED)
        self._is_indexed[memory.project_id] = fits = len(rules) < MAX_INDEXED
        for rule in reversed(rules if fits else []):
            if rule.project_id == memory.project_id and rule.id != memory.id and reconcile.is_rule(rule):
                self._earlier.add(rule, mentions_of(gist(rule)))


class _Index:
    """Rules by their concepts. Only rules of one scope can replace each other or conflict."""

    def __init__(self) -> None:
        #: The id, gist and number of concepts of each.
        self.rules: list[tuple[str, str, int]] = []
        self._holders: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, memory: Memory, concepts: set[str]) -> None:
        for key in _keys(memory, concepts):
            self._holders[key].append(len(self.rules))
        self.rules.append((memory.id, gist(memory), len(concepts)))

    def shares(self, memory: Memory, concepts: set[str]) -> dict[int, float]:
        """Return the place of each rule that has one of the concepts, and the share that both have."""
        shared = Counter(chain.from_iterable(self._holders[key] for key in _keys(memory, concepts)))
        return {n: count / (len(concepts) + self.rules[n][2] - count) for n, count in shared.items()}


def _keys(memory: Memory, concepts: Iterable[str]) -> list[Hashable]:
    scope = (memory.project_id, memory.limits)
    return [(scope, concept) for concept in concepts]

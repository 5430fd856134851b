"""Finding memories that say the same, without a model and without comparing every pair."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.hygiene import retirement
from recall_core.language.compare import compare
from recall_core.language.terms import query_terms
from recall_core.store.reader import Selection, Store

# These bound the work for each memory, however many share its words.
RAREST_TERMS = 4
HOLDERS_OF_A_TERM = 20
COMPARED = 3


def duplicates(store: Store, project: Project, threshold: float) -> list[tuple[Memory, Memory]]:
    """Pair each duplicate with the memory to keep. The threshold only narrows which pairs are compared."""
    groups: dict[tuple[object, ...], list[Memory]] = defaultdict(list)
    for memory in store.memories(Selection(project=project, facts=False, adopted=False)):
        numbers = frozenset(term for term in query_terms(memory.text) if term.isdecimal())
        groups[memory.project_id, memory.limits, memory.fix, numbers].append(memory)
    return [pair for group in groups.values() if len(group) > 1 for pair in _among(store, group, threshold)]


def _among(store: Store, memories: Sequence[Memory], threshold: float) -> Iterator[tuple[Memory, Memory]]:
    # Those with the best claim go first, so a memory only ever joins one that is sure to stay.
    ranked = sorted(memories, key=lambda memory: retirement.claim_to_stay(store, memory), reverse=True)
    terms = [frozenset(query_terms(memory.text)) for memory in ranked]
    frequency = Counter(term for each in terms for term in each)
    holders: dict[str, list[int]] = defaultdict(list)
    for place, (memory, own) in enumerate(zip(ranked, terms, strict=True)):
        rarest = sorted((term for term in own if term in holders), key=lambda term: (frequency[term], term))
        near = {other for term in rarest[:RAREST_TERMS] for other in holders[term][-HOLDERS_OF_A_TERM:]}
        scored = ((len(own & terms[other]) / len(own | terms[other]), other) for other in near)
        alike = (ranked[other] for share, other in heapq.nlargest(COMPARED, scored) if share >= threshold)
        same = (each for each in alike if _say_the_same(memory, each))
        if kept := next((each for each in same if retirement.may_merge(store, memory, each)), None):
            yield memory, kept
        else:
            for term in own:
                holders[term].append(place)


def _say_the_same(one: Memory, other: Memory) -> bool:
    if one.type == "failure":  # told by its command and error, which are not a rule's words
        return one.text.split() == other.text.split()
    # Both ways, or a rule would swallow one that says more.
    return compare(one.text, other.text) == "restates" and compare(other.text, one.text) == "restates"

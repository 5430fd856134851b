"""Finding in the index the rules that may bear on a call or a prompt, at a bounded cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from recall_core.base.project import Project
from recall_core.features.relevance.match import TRIGGERS
from recall_core.features.relevance.match.areas import within
from recall_core.store import derived
from recall_core.store.reader import Store

#: Of the rules that have a key, those are read first in which it has the strongest role, and then the newest.
MAX_PER_KEY = 100
#: For the rules that have no area, and again for those that have one.
MAX_CANDIDATES = 30
MAX_AREAS = 16


def find(
    store: Store, project: Project, cues: Collection[str], areas: Mapping[str, Collection[str]]
) -> dict[int, Any]:
    """Return the triggers of the likeliest rules, by their numbers. `areas` has the keys to try in each."""
    found = derived.graded(store, TRIGGERS, project, [*cues, *map(within, areas)], MAX_PER_KEY)
    numbers = _likeliest([found[key] for key in cues if key in found])
    with_rules = [area for area in areas if within(area) in found][:MAX_AREAS]
    if keys := [within(area, key) for area in with_rules for key in areas[area]]:
        numbers += _likeliest(derived.graded(store, TRIGGERS, project, keys, MAX_PER_KEY).values())
    return derived.data_of(store, TRIGGERS, numbers)


def _likeliest(found: Collection[Mapping[int, int]]) -> list[int]:
    """Choose the rules with the most, the strongest and the rarest keys. `found` has each key's grades."""
    scores: dict[int, float] = {}
    for grades in found:
        # A key is no less telling of a rule because others have it in a weaker role.
        counts, rivals, weights = Counter(grades.values()), 0, {}
        for grade in sorted(counts, reverse=True):
            rivals += counts[grade]
            weights[grade] = (1 + grade) * rivals**-0.25
        for number, grade in grades.items():
            scores[number] = scores.get(number, 0) + weights[grade]
    return sorted(scores, key=lambda number: (-scores[number], -number))[:MAX_CANDIDATES]

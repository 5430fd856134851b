"""The facts that hold at one time, as values and as edges from subject to object."""

from __future__ import annotations

import string
from collections.abc import Collection

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.memories.withholding import Withholding
from recall_core.plugin.manager import Plugins
from recall_core.store import triples
from recall_core.store.reader import Store

_AS_NOCASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def key_of(entity: str | None) -> str:
    return (entity or "").translate(_AS_NOCASE)


class Moment:
    """The facts as they stood at a time, or stand now if that is None."""

    def __init__(self, store: Store, project: Project, plugins: Plugins, at: str | None) -> None:
        self._store, self._project_id = store, store.project_id(project)
        self._at = at if at and at < clock.now() else None
        self.withholding = Withholding(store, project, plugins)

    def values(self, subject: str, predicate: str | None) -> list[Memory]:
        return self._shown(triples.about(self._store, self._project_id, subject, predicate, self._at))

    def edges(self, entities: Collection[str]) -> list[Memory]:
        """Return the facts that start or end at any of the entities."""
        return self._shown(triples.touching(self._store, self._project_id, entities, self._at))

    def path(self, start: str, goal: str, max_hops: int) -> list[Memory] | None:
        """Return a shortest route between two entities, following edges either way, or None."""
        routes: dict[str, tuple[Memory, ...]] = {key_of(start): ()}
        frontier = set(routes)
        for _ in range(max_hops):
            if key_of(goal) in routes or not frontier:
                break
            reached = set()
            for edge in self.edges(frontier):
                ends = key_of(edge.subject), key_of(edge.object)
                for near, far in (ends, ends[::-1]):
                    if near in frontier and far not in routes:
                        routes[far] = (*routes[near], edge)
                        reached.add(far)
            frontier = reached
        return list(routes[key_of(goal)]) if key_of(goal) in routes else None

    def _shown(self, found: list[Memory]) -> list[Memory]:
        # A plugin can tell only what is so now, and not since when.
        return found if self._at else self.withholding.removed_from(found)

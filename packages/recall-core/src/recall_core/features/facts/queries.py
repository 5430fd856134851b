"""The facts that hold at one time, as values and as edges from subject to object."""

from __future__ import annotations

import json
import string
from collections.abc import Collection, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.memories.withholding import Withholding
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import IS_FACT, Store
from recall_core.store.slots import HAS_INTERVAL

# The unary plus keeps SQLite on the index of the subject or object, which is far narrower.
_IN_PROJECT = f"{IS_FACT} AND (+project_id = ? OR +project_id IS NULL)"
_AS_NOCASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def key_of(entity: str | None) -> str:
    return (entity or "").translate(_AS_NOCASE)


def history(store: Store, project: Project, subject: str, predicate: str | None) -> list[Memory]:
    """Every interval, earliest first."""
    condition, parameters = _about(subject, predicate)
    sql = f"{condition} AND {_IN_PROJECT} AND (state = 'active' OR valid_until > valid_from)"
    order = "ORDER BY predicate COLLATE NOCASE, valid_from, seq"
    return store.where(f"{sql} {order}", [*parameters, store.project_id(project)])


class Moment:
    """The facts as they stood at a time, or stand now if that is None."""

    def __init__(self, store: Store, project: Project, plugins: Plugins, at: str | None) -> None:
        self._store, self._project_id = store, store.project_id(project)
        self._at = at if at and at < clock.now() else None
        self.withholding = Withholding(store, project, plugins)

    def values(self, subject: str, predicate: str | None) -> list[Memory]:
        return self._holding(*_about(subject, predicate))

    def edges(self, entities: Collection[str]) -> list[Memory]:
        """Those that start or end at any of the entities."""
        either = " UNION ".join(
            f"SELECT seq FROM memories WHERE {end} COLLATE NOCASE IN (SELECT value FROM json_each(?)) "
            f"AND {end} IS NOT NULL"
            for end in ("subject", "object")
        )
        return self._holding(f"seq IN ({either})", [json.dumps(list(entities))] * 2)

    def path(self, start: str, goal: str, max_hops: int) -> list[Memory] | None:
        """A shortest route, which may follow an edge either way."""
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

    def _holding(self, condition: str, parameters: Sequence[Any]) -> list[Memory]:
        then = f"{HAS_INTERVAL} AND valid_from <= ? AND (state = 'active' OR valid_until > ?)"
        holds, times = (then, [self._at] * 2) if self._at else ("+state = 'active'", [])
        sql = f"{condition} AND {_IN_PROJECT} AND {holds} ORDER BY project_id IS NULL, seq"
        found = self._store.where(sql, [*parameters, self._project_id, *times])
        # A plugin can tell only what is so now, and not since when.
        return found if self._at else self.withholding.removed_from(found)


def _about(subject: str, predicate: str | None) -> tuple[str, list[str]]:
    if predicate is None:
        return "subject = ? COLLATE NOCASE", [subject]
    return "subject = ? COLLATE NOCASE AND predicate = ? COLLATE NOCASE", [subject, predicate]

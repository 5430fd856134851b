"""Which memories answer an agent's question, and the form in which it gets them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.facts.output import confidence_of, to_the_second
from recall_core.memories.frame import as_text
from recall_core.memories.withholding import Withholding
from recall_core.plugin.manager import Plugins
from recall_core.store import listings, slots
from recall_core.store.reader import Selection, Store

EARLIER_VALUES = 3
#: How far to look past memories that a plugin withholds.
MAX_CONSIDERED = 2000


class Chooser:
    def __init__(self, store: Store, project: Project, plugins: Plugins) -> None:
        self._store, self._project = store, project
        self._active = Selection(project=project)
        self._withholding = Withholding(store, project, plugins)

    def matching(self, query: str, limit: int) -> list[Memory]:
        """Return the best matches first. Words that name a former value find the value that replaced it."""
        found = self._first(limit, lambda count: self._store.search(query, self._active, count))
        if len(found) < limit:
            closed = self._store.search(query, self._active.replace(state="superseded", facts=True), limit)
            by_slot = {(m.project_id, m.subject, m.predicate): m for m in closed if not m.multivalued}
            for old in by_slot.values():
                current = slots.current(self._store, old)
                found += self._withholding.removed_from([m for m in current[:limit] if m not in found])
        return found[:limit]

    def foremost(self, limit: int) -> list[Memory]:
        """Return the most important memories, in the briefing's order."""
        store = self._store
        return self._first(
            limit, lambda count: store.with_ids(list(dict(store.by_priority(self._project, count))))
        )

    def latest(self, limit: int) -> list[Memory]:
        return self._first(limit, lambda count: listings.latest(self._store, self._project, count))

    def proposals(self, query: str, limit: int) -> list[Memory]:
        store, proposed = self._store, self._active.replace(state="proposed")
        return self._first(
            limit, lambda n: store.search(query, proposed, n) if query else store.memories(proposed, n)
        )

    def in_full(self, memory: Memory) -> dict[str, Any]:
        parts = ("subject", "predicate", "object") if memory.is_fact else ()
        details = {name: as_text(getattr(memory, name)) for name in parts} | {
            "confidence": confidence_of(memory),
            "valid_from": to_the_second(memory.valid_from) if memory.state == "active" else None,
            "history": self._earlier_values(memory) or None,
        }
        return with_source(memory) | {name: value for name, value in details.items() if value is not None}

    def _earlier_values(self, fact: Memory) -> list[dict[str, str]]:
        """Return the values that a fact had before, the latest first."""
        if not fact.is_fact or fact.multivalued or fact.state != "active":
            return []
        return [
            {"was": as_text(old.object or ""), "until": to_the_second(old.valid_until or "")}
            for old in reversed(slots.earlier(self._store, fact)[-EARLIER_VALUES:])
        ]

    def _first(self, limit: int, fetch: Callable[[int], list[Memory]]) -> list[Memory]:
        """Return the first `limit` that are not withheld, fetching more to replace those that are."""
        count = limit
        while True:
            found = fetch(count)
            kept = self._withholding.removed_from(found)
            if len(kept) >= limit or len(found) < count or count >= MAX_CONSIDERED:
                return kept[:limit]
            count *= 4


def minimal(memory: Memory) -> dict[str, Any]:
    """Return a memory's id and text, with a fact's value if the text does not give it."""
    item: dict[str, Any] = {"id": memory.id, "text": as_text(memory.text)}
    if memory.is_fact and memory.object and memory.object not in memory.text:
        item["object"] = as_text(memory.object)
    if memory.fix:
        item["fix"] = as_text(memory.fix)
    return item if memory.trusted and memory.state == "active" else item | {"unconfirmed": True}


def with_source(memory: Memory) -> dict[str, Any]:
    return minimal(memory) | {"source": as_text(memory.source or memory.origin)}

"""Memories as JSON objects, the same in listings and exports."""

from collections.abc import Iterable
from typing import Any

from recall_core.base.memory import Memory
from recall_core.store import projects
from recall_core.store.reader import Store


def as_json(store: Store, memories: Iterable[Memory]) -> list[dict[str, Any]]:
    """Return each memory's fields, with `project` as its root path, or None if it is universal."""
    roots = {stored.id: stored.root for stored in projects.every(store)}
    return [
        {"id": memory.id} | memory.as_dict() | {"project": roots.get(memory.project_id or "")}
        for memory in memories
    ]

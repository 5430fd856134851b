"""Finding the memories that wait for the user's decision."""

from __future__ import annotations

import json

from recall_core.base.memory import OVERRIDES_BEFORE_REVIEW, Memory
from recall_core.base.project import Project
from recall_core.store.reader import Selection, Store, memory_from


def changed_after(store: Store, revision: int) -> set[str]:
    """Return the ids of the memories that have come or changed since a revision of the store."""
    return {
        row["memory_id"] for row in store.query("SELECT memory_id FROM history WHERE seq > ?", [revision])
    }


def memories(store: Store, project: Project | None) -> list[Memory]:
    """Return proposals, requests to delete and overridden guards, oldest first, held guards and conflicts."""
    sql = "SELECT memories.* FROM json_each(?) CROSS JOIN memories ON memories.id = value"
    return [memory_from(row) for row in store.query(sql, [json.dumps(ids(store, project))])]


def ids(store: Store, project: Project | None) -> list[str]:
    where, parameters = store.condition_for(Selection(project=project, state=None))
    asked = "state = 'proposed' OR deletion_requested_at IS NOT NULL"
    sql = (  # the first condition is the index's own, word for word
        f"SELECT id FROM memories INDEXED BY memories_awaiting_review WHERE ({asked} OR overrides > 0) "
        f"AND ({asked} OR state = 'active' AND overrides >= {OVERRIDES_BEFORE_REVIEW}) "
        f"AND {where} ORDER BY seq"
    )
    waiting = [row["id"] for row in store.query(sql, parameters)]
    waiting += [memory.id for memory in store.with_held_guards(project) if memory.waiting_guards]
    return list(dict.fromkeys(waiting + [newer.id for newer, _ in store.conflicts(project)]))

"""Finding the memories that wait for the user's decision."""

from __future__ import annotations

import json

from recall_core.base import clock
from recall_core.base.memory import OVERRIDES_BEFORE_REVIEW, QUIET_AFTER_SECONDS, Memory
from recall_core.base.project import Project
from recall_core.store.reader import Selection, Store, memory_from


def changed_after(store: Store, revision: int) -> set[str]:
    """Return the ids of the memories that have come or changed since a revision of the store."""
    return {
        row["memory_id"] for row in store.query("SELECT memory_id FROM history WHERE seq > ?", [revision])
    }


def memories(store: Store, project: Project | None, *, with_quiet: bool = False) -> list[Memory]:
    """Return proposals, requests to delete and overridden guards, oldest first, held guards and conflicts.

    A proposal that nobody has answered or repeated for a week is quiet. It comes last, if it is asked for.
    """
    sql = "SELECT memories.* FROM json_each(?) CROSS JOIN memories ON memories.id = value"
    return [
        memory_from(row) for row in store.query(sql, [json.dumps(ids(store, project, with_quiet=with_quiet))])
    ]


def ids(store: Store, project: Project | None, *, with_quiet: bool = False) -> list[str]:
    where, parameters = store.condition_for(Selection(project=project, state=None))
    asked = "state = 'proposed' OR deletion_requested_at IS NOT NULL"
    # Not `updated_at`, which for what `recall learn` or an import finds is when it was first said.
    is_quiet = "state = 'proposed' AND NOT EXISTS (SELECT 1 FROM history WHERE memory_id = id AND at > ?)"
    sql = (  # the first condition is the index's own, word for word
        f"SELECT id, {is_quiet} AS is_quiet FROM memories "
        f"INDEXED BY memories_awaiting_review WHERE ({asked} OR overrides > 0) "
        f"AND ({asked} OR state = 'active' AND overrides >= {OVERRIDES_BEFORE_REVIEW}) "
        f"AND {where} ORDER BY seq"
    )
    rows = store.query(sql, [clock.ago(QUIET_AFTER_SECONDS), *parameters])
    waiting = [row["id"] for row in rows if not row["is_quiet"]]
    waiting += [memory.id for memory in store.with_held_guards(project) if memory.waiting_guards]
    waiting += [newer.id for newer, _ in store.conflicts(project)]
    return list(dict.fromkeys(waiting + [row["id"] for row in rows if with_quiet and row["is_quiet"]]))

"""Lists of memories that only one command or tool needs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from recall_core.base.memory import TYPES, Memory
from recall_core.base.project import Project
from recall_core.store.ranking import priority_of
from recall_core.store.reader import Selection, Store


def latest(store: Store, project: Project, limit: int) -> list[Memory]:
    """Return the active memories that were last taught, reworded or made active."""
    # The index is in this order only within one scope and priority, so each gives its own latest.
    order = "ORDER BY updated_at DESC, seq DESC LIMIT ?1"
    group = "project_id IS scope.value AND state = 'active' AND priority = rank.value"
    candidates = (
        "SELECT seq FROM json_each(?2) AS scope CROSS JOIN json_each(?3) AS rank CROSS JOIN memories "
        f"ON seq IN (SELECT seq FROM memories WHERE {group} {order})"
    )
    priorities = [priority_of(kind, trusted=trusted) for kind in TYPES for trusted in (True, False)]
    scopes = [None, store.project_id(project)]
    return store.where(f"seq IN ({candidates}) {order}", [limit, *map(json.dumps, (scopes, priorities))])


def texts(store: Store, selection: Selection) -> list[dict[str, Any]]:
    """Return each memory's `id`, `text` and `changed_at`, oldest first. It is quicker than whole rows."""
    where, parameters = store.condition_for(selection)
    columns = "id, text, max(created_at, updated_at) AS changed_at"
    return store.query(f"SELECT {columns} FROM memories WHERE {where} ORDER BY seq", parameters)


def containing(store: Store, phrases: Sequence[str]) -> list[Memory]:
    """Return the active and proposed memories whose text has one of these lower-case phrases, in any case."""
    has_phrase = "EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(memories.text), value))"
    return store.where(
        f"state IN ('active', 'proposed') AND {has_phrase} ORDER BY seq", [json.dumps(phrases)]
    )


def with_metadata(store: Store, json_path: str, value: str) -> list[Memory]:
    """Return the memories whose metadata has this value, compared as text."""
    return store.where("CAST(json_extract(metadata, ?) AS TEXT) = ?", [json_path, value])


def with_id_prefix(store: Store, prefix: str) -> list[Memory]:
    return store.where("id >= ? AND id < ?", [prefix, prefix + "~"])

"""Telling which memories have changed, without reading them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from recall_core.base.text import checksum
from recall_core.store.reader import Store

#: The kinds of derived data that a model is asked for.
ASKED_KINDS = ("guards", "triggers")

_ANSWERED = f"kind IN {ASKED_KINDS} AND NOT awaits_model"


def of_memories(store: Store, start: str = "") -> dict[str, tuple[str | None, str, str]]:
    """Return each memory's project, a mark of its history and a mark of models' answers about it, by id.

    Only ids that begin with `start` are covered, and no memory that belongs to a checkout.
    """
    chosen, limits = "id >= ? AND id < ?", [start, start + "~"]
    steps = "SELECT ifnull(max(history.seq), 0) || '/' || count(*) FROM history WHERE memory_id = id"
    said = (
        "SELECT group_concat(kind || derived.source || coalesce(from_model, '')) FROM derived "
        f"WHERE {_ANSWERED} AND memory_seq = memories.seq"
    )
    # As one value, since making a row for each memory would take most of the time of a sync.
    sql = f"SELECT json_group_array(json_array(id, project_id, ({steps}), ({said}))) AS listed FROM memories"
    rows = store.query(f"{sql} WHERE {chosen}", limits) if start else store.query(sql)
    found = {
        memory_id: (project_id, history, checksum(answers) if answers else "")
        for row in rows
        for memory_id, project_id, history, answers in json.loads(row["listed"])
    }
    from_files = "seq IN (SELECT seq FROM memories WHERE origin = 'repo')"
    for memory in store.where(f"{from_files} AND {chosen}", limits):
        if memory.belongs_to_checkout:
            found.pop(memory.id, None)
    return found


def answers_about(store: Store, memory_ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Return models' answers by a memory's id, and then by `KIND:SOURCE`. An empty one found nothing."""
    sql = (
        "SELECT memories.id, kind, derived.source, from_model FROM json_each(?) "
        f"CROSS JOIN memories ON memories.id = value CROSS JOIN derived ON memory_seq = seq AND {_ANSWERED}"
    )
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in store.query(sql, [json.dumps(memory_ids)]):
        found[row["id"]][f"{row['kind']}:{row['source']}"] = json.loads(row["from_model"] or "{}")
    return found

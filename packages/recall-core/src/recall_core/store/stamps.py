"""Telling which memories have changed, without reading them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from recall_core.base.text import checksum
from recall_core.store.reader import Store, memory_from

#: The kinds of derived data that a model is asked for.
ASKED_KINDS = ("guards", "triggers")

_ANSWERED = f"kind IN {ASKED_KINDS} AND NOT awaits_model"


class Stamp(NamedTuple):
    project_id: str | None
    #: It changes with each step of the memory's history.
    steps: str
    #: It changes with what a model has said of the memory.
    answers: str


def of_memories(store: Store) -> dict[str, Stamp]:
    """Return a stamp for each memory, but for those that belong to a checkout."""
    sql = "SELECT memory_id, max(seq) || '/' || count(*) AS steps FROM history GROUP BY memory_id"
    steps = {row["memory_id"]: row["steps"] for row in store.query(sql)}
    answers: dict[int, str] = defaultdict(str)
    sql = "SELECT memory_seq, kind || source || coalesce(from_model, '') AS said FROM derived"
    for row in store.query(f"{sql} WHERE {_ANSWERED} ORDER BY kind"):
        answers[row["memory_seq"]] += checksum(row["said"])
    from_files = map(memory_from, store.query("SELECT * FROM memories WHERE origin = 'repo'"))
    local = {memory.id for memory in from_files if memory.belongs_to_checkout}
    return {
        row["id"]: Stamp(row["project_id"], steps.get(row["id"], ""), answers[row["seq"]])
        for row in store.query("SELECT seq, id, project_id FROM memories")
        if row["id"] not in local
    }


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

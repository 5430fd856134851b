"""Finding memories by what links them to others: a key, a conflict, or the import that brought them."""

from __future__ import annotations

import json
from collections.abc import Sequence

from recall_core.base.memory import Memory, Origin
from recall_core.store.reader import Store


def holders_of_key(store: Store, key: str | None, project_id: str | None) -> list[Memory]:
    """Return the active memories of one scope that have this key."""
    return store.where("key = ? AND project_id IS ? AND state = 'active'", [key, project_id])


def flagged_against(store: Store, memory: Memory) -> list[Memory]:
    """Return the active memories that are flagged as conflicting with this one."""
    return store.where("conflicts_with = ? AND state = 'active'", [memory.id])


def pointing_at(store: Store, memory: Memory) -> list[Memory]:
    """Return the memories, in any state, whose conflict is with this one."""
    return store.where("conflicts_with = ?", [memory.id])


def ever_in_conflict(store: Store, memory_ids: Sequence[str]) -> set[str]:
    """Return those of the ids that are, or once were, flagged as conflicting with another rule."""
    sql = (
        "SELECT memory_id FROM json_each(?) CROSS JOIN history ON memory_id = value WHERE action = 'flagged'"
    )
    return {row["memory_id"] for row in store.query(sql, [json.dumps(memory_ids)])}


def successors_of(store: Store, memory_ids: Sequence[str]) -> list[str]:
    """Return the ids of the memories that replaced these, of those that replaced them, and so on."""
    sql = (
        "WITH RECURSIVE later (id) AS ("
        "SELECT superseded_by FROM json_each(?) CROSS JOIN memories ON memories.id = value "
        "UNION SELECT superseded_by FROM later CROSS JOIN memories USING (id)"
        ") SELECT id FROM later WHERE id IS NOT NULL"
    )
    return [row["id"] for row in store.query(sql, [json.dumps(memory_ids)])]


def replaced_by(store: Store, memory: Memory) -> list[Memory]:
    """Return the memories whose place this one took, even if they were deleted since."""
    return store.where("superseded_by = ? AND state NOT IN ('active', 'proposed') ORDER BY seq", [memory.id])


def reinstated_from(store: Store, memory: Memory, actor: Origin) -> list[Memory]:
    """Return the rules in force that this one had replaced until the actor took it back, unchanged since."""
    steps = (
        "SELECT memory_id FROM history AS step WHERE action = 'reinstated' AND actor = ? "
        "AND json_extract(before, '$.superseded_by') = ? "
        "AND seq = (SELECT max(seq) FROM history WHERE memory_id = step.memory_id)"
    )
    return store.where(f"id IN ({steps}) AND +state = 'active'", [actor, memory.id])


def proposed_wordings_of(store: Store, memory: Memory) -> list[Memory]:
    """Return the other wordings that were proposed for a memory, and are not in force."""
    return store.where("state != 'active' AND json_extract(metadata, '$.rewords') = ?", [memory.id])


def with_text(store: Store, memory: Memory) -> list[Memory]:
    """Return the memories that have this one's text and scope."""
    return store.where("text = ? AND project_id IS ?", [memory.text, memory.project_id])


def held_back_by(store: Store, memory: Memory) -> Memory | None:
    """Return the rule in force that keeps a proposal waiting, because the two conflict."""
    found = store.where("id = ? AND state = 'active'", [memory.conflicts_with])
    return found[0] if found and memory.state == "proposed" else None


def has_proposed_wording(store: Store, memory: Memory) -> bool:
    """True if another wording was ever proposed under this memory's key."""
    return bool(store.where("key = ? AND json_extract(metadata, '$.rewords') IS NOT NULL", [memory.key]))


def last_revision_of(store: Store, memory: Memory) -> int:
    """Return the store's revision at the memory's latest change, other than one made by reconciling."""
    sql = (
        "SELECT coalesce(max(seq), 0) AS seq FROM history "
        "WHERE memory_id = ? AND action NOT IN ('flagged', 'settled', 'inherited')"
    )
    return int(store.query(sql, [memory.id])[0]["seq"])


def active_ids_unchanged_since(store: Store, revision: int, limit: int) -> list[str]:
    """Return the ids of the active memories that have not changed after `revision`."""
    changed = "SELECT memory_id FROM history WHERE seq > ?"
    sql = f"SELECT id FROM memories WHERE state = 'active' AND id NOT IN ({changed}) LIMIT ?"
    return [row["id"] for row in store.query(sql, [revision, limit])]


def former_texts_of_imports(store: Store) -> set[tuple[str | None, str]]:
    """Return what imported memories said before they were edited, each with its project's id."""
    sql = (
        "SELECT project_id, json_extract(before, '$.text') AS was FROM history "
        "JOIN memories ON id = memory_id WHERE was IS NOT NULL "
        "AND id IN (SELECT memory_id FROM history WHERE action = 'imported')"
    )
    return {(row["project_id"], row["was"]) for row in store.query(sql)}


def wording_checksums(store: Store) -> set[str]:
    """Return the checksum of every stored memory's wording."""
    return {row["wording"] for row in store.query("SELECT wording FROM memories")}

"""Counts over memories, their history and their deliveries, for reports and charts."""

from __future__ import annotations

from collections import Counter
from typing import Any

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.store.reader import Selection, Store

_IS_RULE = "subject IS NULL AND (?2 OR project_id IS NULL OR project_id = ?3)"
# A capture that a model took back is demoted too, but was never a rule.
_WAS_RETRACTED = "EXISTS (SELECT 1 FROM history WHERE memory_id = id AND action = 'retracted')"


def repeated_rules(store: Store, project: Project | None) -> list[Memory]:
    """Return the active rules that the user has had to give more than once, the most often first."""
    where, parameters = store.condition_for(Selection(project=project))
    condition = "origin = 'user' AND times_taught > 1 ORDER BY times_taught DESC, seq DESC"
    return store.where(f"{where} AND {condition}", parameters)


def count_by(store: Store, selection: Selection, column: str) -> dict[str, int]:
    """Count the memories that have each value of a column."""
    where, parameters = store.condition_for(selection)
    order = "ORDER BY n DESC, value DESC"
    sql = f"SELECT {column} AS value, count(*) AS n FROM memories WHERE {where} GROUP BY 1 {order}"
    return {row["value"]: row["n"] for row in store.query(sql, parameters)}


def use_by_project(store: Store) -> dict[str | None, dict[str, Any]]:
    """Return each project's number of `memories` and of `active` ones, and its `last_used_at`."""
    sql = """
        SELECT project_id, sum(memories) AS memories, sum(active) AS active, max(at) AS last_used_at FROM (
            SELECT project_id, count(*) AS memories, sum(state = 'active') AS active, max(updated_at) AS at
                FROM memories GROUP BY 1
            UNION ALL SELECT project_id, 0, 0, max(at) FROM tool_calls GROUP BY 1
            UNION ALL SELECT project_id, 0, 0, max(at) FROM deliveries GROUP BY 1
        ) GROUP BY 1
    """
    return {row.pop("project_id"): row for row in store.query(sql)}


def rules_learned_by_day(store: Store, first_day: str, project: Project | None) -> Counter[str]:
    """Count each rule once, however often it was restated, on the day of its first wording."""
    sql = f"""
        WITH RECURSIVE replaced AS (
            SELECT old.seq, new.seq AS successor, coalesce(old.approved_at, old.created_at) AS at,
                step.action IN ('restated', 'merged') AS is_reworded,
                (old.origin = 'user' OR old.approved_at IS NOT NULL)
                    AND json_extract(step.before, '$.state') != 'proposed' AS was_rule
            FROM (
                SELECT * FROM memories INDEXED BY memories_by_successor WHERE superseded_by IS NOT NULL
            ) AS old
                CROSS JOIN memories AS new ON new.id = old.superseded_by
                CROSS JOIN history AS step ON step.seq = (
                    SELECT max(seq) FROM history
                    WHERE memory_id = old.id AND json_extract(before, '$.state') IS NOT NULL
                )
            WHERE old.state = 'superseded'
        ), earlier(seq, at) AS (
            SELECT successor, at FROM replaced WHERE is_reworded AND was_rule
            UNION SELECT successor, earlier.at FROM earlier JOIN replaced USING (seq) WHERE is_reworded
        ), kept AS (
            SELECT seq, coalesce(approved_at, created_at) AS at FROM memories INDEXED BY memories_by_age
            WHERE created_at >= ''  -- or an old SQLite refuses the index
                AND coalesce(approved_at, created_at) >= ?1 AND (origin = 'user' OR approved_at IS NOT NULL)
                AND (state IN ('active', 'superseded') OR state = 'demoted' AND NOT {_WAS_RETRACTED})
                AND (state != 'superseded' OR seq NOT IN (
                    SELECT seq FROM replaced WHERE is_reworded OR NOT was_rule
                )) AND {_IS_RULE}
                AND (origin != 'repo' OR json_extract(metadata, '$.team_rule') IS NULL)  -- only trusted
        )
        SELECT substr(min(coalesce(first, at), at), 1, 10) AS day, count(*) AS n
        FROM kept LEFT JOIN (SELECT seq, min(at) AS first FROM earlier GROUP BY seq) USING (seq) GROUP BY 1
    """
    return _by_day(store, sql, first_day, project)


def rules_repeated_by_day(store: Store, first_day: str, project: Project | None) -> Counter[str]:
    sql = f"""
        SELECT substr(at, 1, 10) AS day, count(*) AS n FROM history CROSS JOIN memories ON id = memory_id
        WHERE actor = 'user' AND action IN ('reinforced', 'inherited') AND at >= ?1
            AND json_extract(before, '$.times_taught') < times_taught AND {_IS_RULE} GROUP BY 1
    """
    return _by_day(store, sql, first_day, project)


def repetitions_between(store: Store, project_id: str | None, start: str, end: str) -> int:
    """Count the times that the user said again what a memory already held."""
    sql = (
        "SELECT count(*) FROM history CROSS JOIN memories ON id = memory_id WHERE actor = 'user' "
        "AND action IN ('reinforced', 'restated') AND (project_id = ? OR project_id IS NULL) "
        "AND at > ? AND at <= ?"
    )
    return store.number(sql, [project_id, start, end])


def most_used(store: Store, project_id: str | None, limit: int) -> list[dict[str, Any]]:
    """Return the `id`, `text` and `times_taught` of the active memories most used outside briefings."""
    sql = (
        "SELECT id, text, times_taught FROM tallies CROSS JOIN memories ON id = memory_id "
        "WHERE name != 'briefing' AND state = 'active' AND (project_id = ? OR project_id IS NULL) "
        "GROUP BY id ORDER BY sum(count) DESC LIMIT ?"
    )
    return store.query(sql, [project_id, limit])


def deliveries_by_kind(store: Store, project_id: str | None) -> list[dict[str, Any]]:
    """Return, for each way of delivery, its `how` and its numbers of `replies` and of `memories`."""
    sql = "SELECT how, count(DISTINCT at) AS replies, count(*) AS memories FROM deliveries"
    return store.query(f"{sql} WHERE project_id = ? GROUP BY how ORDER BY how", [project_id])


def tool_calls(store: Store, project_id: str | None) -> int:
    return store.number("SELECT count(*) FROM tool_calls WHERE project_id = ?", [project_id])


def tool_calls_with_a_delivery(store: Store, project_id: str | None) -> int:
    delivered = "SELECT at FROM deliveries WHERE project_id = ?1"
    return store.number(
        f"SELECT count(*) FROM tool_calls WHERE project_id = ?1 AND at IN ({delivered})", [project_id]
    )


def _by_day(store: Store, sql: str, first_day: str, project: Project | None) -> Counter[str]:
    rows = store.query(sql, [first_day, project is None, project and store.project_id(project)])
    return Counter({row["day"]: row["n"] for row in rows})

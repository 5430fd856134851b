"""What the record of outcomes shows, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.store import activity, search_log, statistics
from recall_core.store.reader import Store

Rows = list[dict[str, Any]]

LATEST_SEARCHES = 5


def episodes(store: Store, project_id: str | None, limit: int) -> Rows:
    columns = "session, runtime, started_at, at, actions, failures, test_cycles, re_asks, result"
    return store.query(
        f"SELECT {columns} FROM episodes WHERE project_id = ? ORDER BY at DESC LIMIT ?", [project_id, limit]
    )


def events(store: Store, project_id: str | None, limit: int) -> Rows:
    columns = "at, session, kind, verdict, exit_code, action, error"
    return store.query(
        f"SELECT {columns} FROM outcomes WHERE project_id = ? ORDER BY seq DESC LIMIT ?", [project_id, limit]
    )


def lessons(store: Store, project_id: str | None, limit: int) -> Rows:
    """Return the latest lessons. A lesson's state is `candidate`, or that of the memory that it became."""
    columns = "at, failed, error, cause, fix, change, sessions, memory_id"
    rows = store.query(
        f"SELECT {columns} FROM lessons WHERE project_id = ? ORDER BY at DESC LIMIT ?", [project_id, limit]
    )
    promoted = store.with_ids([row["memory_id"] for row in rows if row["memory_id"]])
    states = {memory.id: memory.state for memory in promoted}
    return [row | {"state": states.get(row["memory_id"], "candidate")} for row in rows]


def rule_records(store: Store, project_id: str | None, limit: int) -> Rows:
    """Return the record of each active memory that was shown as relevant or enforced, most used first."""
    rules = statistics.most_used(store, project_id, limit)
    tallies = activity.tallies(store, [rule["id"] for rule in rules])
    return [rule | _counts(tallies[rule["id"]]) for rule in rules]


def failures(store: Store, project_id: str | None, limit: int) -> Rows:
    """Return each distinct error once, the latest first, with its fix if one is known."""
    sql = (
        "SELECT max(at) AS at, count(*) AS times, kind, action AS failed, error, cause, signature "
        "FROM outcomes WHERE project_id = ?1 AND verdict = 'failed' AND kind != 're-ask' "
        "GROUP BY signature, CASE signature WHEN '' THEN action END "
        # A lesson outlives the record of its failures.
        "UNION ALL SELECT max(at), sessions, 'shell', failed, error, cause, signature FROM lessons "
        "WHERE project_id = ?1 AND signature NOT IN (SELECT signature FROM outcomes WHERE project_id = ?1) "
        "GROUP BY signature ORDER BY at DESC LIMIT ?2"
    )
    known = (
        "SELECT fix, memory_id FROM lessons WHERE project_id = ? AND signature = ? ORDER BY at DESC LIMIT 1"
    )
    rows = store.query(sql, [project_id, limit])
    for row in rows:
        row |= next(
            iter(store.query(known, [project_id, row.pop("signature")])), {"fix": None, "memory_id": None}
        )
    return rows


def monitor(recall: Recall) -> dict[str, Any]:
    project = recall.project()
    asked = search_log.of_project(recall.home, project)
    with recall.read() as store:
        project_id = store.project_id(project)
        delivered = statistics.deliveries_by_kind(store, project_id)
        calls = statistics.tool_calls(store, project_id)
        answered = statistics.tool_calls_with_a_delivery(store, project_id)
    return {
        "searches": len(asked),
        "searches_that_found_nothing": sum(not row["found"] for row in asked),
        "latest_searches": asked[: -LATEST_SEARCHES - 1 : -1],
        "tool_calls": calls,
        "tool_calls_with_a_rule": answered,
        "deliveries": delivered,
    }


def trend(store: Store, project_id: str | None, days: int) -> list[dict[str, Any]]:
    """Return the figures for the earlier half of the period, and for the later."""
    start, middle, end = (clock.ago(days * 24 * 3600 * share) for share in (1, 0.5, 0))
    return [_period(store, project_id, *times) for times in ((start, middle), (middle, end))]


def _period(store: Store, project_id: str | None, start: str, end: str) -> dict[str, Any]:
    sql = "SELECT count(*) AS n FROM outcomes WHERE project_id = ? AND at > ? AND at <= ? AND "
    actions, failed, re_asks = (
        store.number(sql + condition, [project_id, start, end])
        for condition in ("kind != 're-ask'", "kind != 're-ask' AND verdict = 'failed'", "kind = 're-ask'")
    )
    return {
        "from": start,
        "to": end,
        "actions": actions,
        "failures": failed,
        "failure_rate": round(failed / actions, 3) if actions else None,
        "re_asks": re_asks,
        "repeated_corrections": statistics.repetitions_between(store, project_id, start, end),
    }


def _counts(tally: Mapping[str, int]) -> dict[str, Any]:
    resolved = tally["ok"] + tally["failed"]
    return {
        "shown": tally["prompt"] + tally["advice"] + tally["warned"],
        "calls_ok": tally["ok"],
        "calls_failed": tally["failed"],
        # Released under this name. It is the share of those calls that ended well.
        "success_rate": round(tally["ok"] / resolved, 3) if resolved else None,
        "stops": tally["stopped"],
        "overrides": tally["overridden"],
    }

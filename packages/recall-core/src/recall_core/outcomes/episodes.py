"""Summing up a session's outcomes."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from recall_core.events import SessionEnd
from recall_core.jobs import Job
from recall_core.worker_contexts import WorkerContext

REFLECT = "outcomes.reflect"


def sum_up(event: SessionEnd, context: WorkerContext, debounce_seconds: float) -> None:
    """Only the end of a turn is debounced: after an exit, no later event would make up for it."""
    transaction = context.transaction
    earlier = next(iter(transaction.query("SELECT * FROM episodes WHERE session = ?", [event.session])), None)
    if earlier and event.reason == "turn":
        elapsed = datetime.fromisoformat(context.at) - datetime.fromisoformat(earlier["at"])
        if abs(elapsed.total_seconds()) < debounce_seconds:
            return
    sql = "SELECT seq, at, project_id, kind, verdict FROM outcomes WHERE session = ? ORDER BY seq"
    outcomes, after = transaction.query(sql, [event.session]), earlier["last_outcome"] if earlier else 0
    if not (fresh := [each for each in outcomes if each["seq"] > after]):
        return
    episode = {"session": event.session, "runtime": context.runtime_name, "at": context.at}
    transaction.db.table("episodes").insert(episode | _summary(outcomes), replace=True)
    # With no failure and nothing that then worked, there is nothing to pay a model for.
    if _result([each for each in fresh if each["kind"] != "re-ask"]) == "recovered":
        context.defer(Job(task=REFLECT, data={"after": after}), event.replace(last_message=""))


def _summary(outcomes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    actions = [each for each in outcomes if each["kind"] != "re-ask"]
    tests = [each["verdict"] for each in actions if each["kind"] == "test" and each["verdict"] != "neutral"]
    return {
        "project_id": outcomes[-1]["project_id"],
        "started_at": outcomes[0]["at"],
        "last_outcome": outcomes[-1]["seq"],
        "actions": len(actions),
        "failures": sum(each["verdict"] == "failed" for each in actions),
        "test_cycles": sum(step == ("failed", "ok") for step in pairwise(tests)),
        "re_asks": len(outcomes) - len(actions),
        "result": _result(outcomes),
    }


def _result(outcomes: Sequence[dict[str, Any]]) -> str:
    verdicts = [each["verdict"] for each in outcomes if each["verdict"] != "neutral"]
    return "clean" if "failed" not in verdicts else "unresolved" if verdicts[-1] == "failed" else "recovered"

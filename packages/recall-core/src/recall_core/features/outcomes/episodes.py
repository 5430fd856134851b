"""Summing up a session's outcomes."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from recall_core.base.events import SessionEnd
from recall_core.contexts.worker import WorkerContext
from recall_core.features.outcomes.analysis.causes import IN_THE_CODE
from recall_core.features.outcomes.analysis.verdicts import goal_words
from recall_core.journal.jobs import Job

REFLECT = "outcomes.reflect"


def sum_up(event: SessionEnd, context: WorkerContext, debounce_seconds: float) -> None:
    """Update the session's episode, and have a model look for lessons if a failure was overcome.

    Only the end of a turn is debounced: after an exit, no later event would make up for it.
    """
    transaction = context.transaction
    earlier = next(iter(transaction.query("SELECT * FROM episodes WHERE session = ?", [event.session])), None)
    if earlier and event.reason == "turn":
        elapsed = datetime.fromisoformat(context.at) - datetime.fromisoformat(earlier["at"])
        if abs(elapsed.total_seconds()) < debounce_seconds:
            return
    sql = "SELECT * FROM outcomes WHERE session = ? ORDER BY seq"
    outcomes, after = transaction.query(sql, [event.session]), earlier["last_outcome"] if earlier else 0
    if not (fresh := [each for each in outcomes if each["seq"] > after]):
        return
    episode = {"session": event.session, "runtime": context.runtime_name, "at": context.at}
    transaction.db.table("episodes").insert(episode | _summary(outcomes), replace=True)
    # A bug that was put right, or an edit that was tried again, is nothing to pay a model for.
    if any(
        each["kind"] not in ("re-ask", "edit") and each["cause"] not in IN_THE_CODE
        for each in _overcome(fresh)
    ):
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
    if "failed" not in verdicts:
        return "clean"
    last_failure = next(each for each in reversed(outcomes) if each["verdict"] == "failed")
    return "recovered" if last_failure in _overcome(outcomes) else "unresolved"


def _overcome(outcomes: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the failures that a success at the same goal followed. Any success answers a re-ask."""
    reached: set[str] = set()
    overcome = []
    for each in reversed(outcomes):
        goal = goal_words(each["action"]) if each["kind"] in ("shell", "test") else {each["action"]}
        if each["verdict"] == "ok":
            reached |= goal
        elif each["verdict"] == "failed" and (reached if each["kind"] == "re-ask" else reached & goal):
            overcome.append(each)
    return overcome

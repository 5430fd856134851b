"""Replaying a project's recorded calls against today's guards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from recall_core.app import Recall
from recall_core.base.guard import Guard
from recall_core.features.guards.kinds import checks
from recall_core.features.guards.kinds.history import History
from recall_core.features.guards.lookup import KIND, breaches_among
from recall_core.features.guards.proving.scenario import outcome_of
from recall_core.features.guards.reporting.trials import row_of
from recall_core.shell.action import Action
from recall_core.store import activity, derived
from recall_core.store.derived import Derived
from recall_core.store.reader import Store

_NO_TOOLS = "Calls of MCP and other tools are not recorded, so guards that name a tool were not tried."
_NO_TURNS = "The ends of turns are not recorded, so guards for them were not tried."
_NO_EXIT_CODES = "Exit codes are not recorded, so each check that ran was taken to have passed."
_NO_NEW_FILES = "A file that exists today does not count as new, and only the start of its text is recorded."
_NO_WHOLE_FILES = "Only the masked start of a change is recorded, so a plugin's guard may judge it otherwise."
_NO_WHOLE_MESSAGES = "Only the start of a long command is recorded, so the end of a message may be missed."


def backtest(recall: Recall, memory_id: str | None) -> dict[str, Any]:
    """Return the recorded calls that today's guards would have stopped, and what the records cannot show.

    With an id, only that rule is tried, even if its guards are off.
    """
    project = recall.project()
    with recall.read() as store:
        wanted = store.get(memory_id).id if memory_id else None
        rules = [
            each
            for each in derived.in_project(store, KIND, project)
            if (each.memory.id == wanted if wanted else each.memory.guard_mode != "off")
        ]
        calls = list(activity.past_calls(store, project))
        stopped = list(_stopped(recall, store, rules, calls))
    limits = {limit for guard in _guards_in(rules) for limit in _limits_for(guard)}
    return {"calls": len(calls), "stopped": stopped, "limits": sorted(limits)}


def _stopped(
    recall: Recall, store: Store, rules: Sequence[Derived], calls: Sequence[activity.PastCall]
) -> Iterator[dict[str, Any]]:
    project = recall.project()
    needs = [guard.needs for guard in _guards_in(rules) if guard.kind == "requires"]
    histories: dict[str, History] = defaultdict(History)
    rules = [rule.replace(data=list(filter(_can_be_tried, rule.data))) for rule in rules]
    for past in calls:
        # A write is compared with the file, which may hold its text by now. An edit is not.
        call = past.call.replace(kind="edit") if past.call.kind == "write" else past.call
        action = Action(call, past.cwd, project.replace(worktree=past.worktree), recall.environ)
        for breach in breaches_among(store, rules, action, None, lambda it: histories[it.project.worktree]):
            yield {"at": past.at} | row_of(breach, store.plugins)
        if needs:
            checks.note_outcome(needs, outcome_of({}, action), action, histories[past.worktree])


def _can_be_tried(data: dict[str, Any]) -> bool:
    """False if a tool may have made the guard's check, which would leave no record."""
    return all(need.kind != "tool" for need in Guard.from_data(data).needs)


def _guards_in(rules: Sequence[Derived]) -> Iterator[Guard]:
    return (Guard.from_data(each) for rule in rules for each in rule.data)


def _limits_for(guard: Guard) -> Iterator[str]:
    limits = {"finish": _NO_TURNS, "requires": _NO_EXIT_CODES, "message": _NO_WHOLE_MESSAGES}
    if not guard.is_built_in:
        yield _NO_WHOLE_FILES
    if guard.kind in limits:
        yield limits[guard.kind]
    if any(each.kind == "tool" for each in (guard, *guard.before, *guard.needs)):
        yield _NO_TOOLS
    if (guard.kind == "path" and guard.access == ("create",)) or (guard.kind == "content" and guard.required):
        yield _NO_NEW_FILES

"""Trying guards on calls that are not being made: one that is typed in, or those that were recorded."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from recall_core.app import Recall
from recall_core.base.events import BeforeTool, Reply, ToolCall
from recall_core.base.explanation import Explanation
from recall_core.base.guard import guard_from
from recall_core.features.guards import messages
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.lookup import KIND, Breach, breaches, breaches_among
from recall_core.features.guards.own_home import reaches_recall
from recall_core.shell.action import Action
from recall_core.store import activity, derived
from recall_core.store.reader import Store


def verdict_on(recall: Recall, call: ToolCall, folder: str) -> dict[str, Any]:
    """Return what would happen the first time that an agent made this call, and why."""
    project = recall.project()
    action = Action(call, folder, project, recall.environ)
    with recall.read() as store:
        found, is_paused = breaches(store, action), store.is_paused(project)
    own_part = reaches_recall(action, recall.home)
    in_force = [each for each in found if each.memory.guard_mode != "off"]
    if not (in_force or own_part):
        verdict, reason = "pass", "Its guard is off." if found else "No guard applies."
    elif is_paused or recall.settings.guards == "off":
        verdict, reason = "pass", "Recall is paused here." if is_paused else "The guards setting is off."
    elif recall.settings.guards == "warn":
        verdict, reason = "warn", "The guards setting is warn."
    elif own_part:
        verdict, reason = "stop", messages.about_recall(own_part)
    elif all(each.guard.asks for each in in_force):
        verdict, reason = "ask", "A rule wants you asked first."
    else:
        verdict, reason = "stop", "It goes against a rule."
    return {
        "verdict": verdict,
        "reason": reason,
        "commands": [list(command.words) for command in action.commands if command.words],
        "files": [{"path": each.relative or each.path, "access": each.access} for each in action.touches],
        "rules": list(map(_row, found)),
    }


def explain(recall: Recall, event: BeforeTool, reply: Reply) -> Explanation:
    """Say why a call is stopped or passes, and which guards it meets."""
    found = verdict_on(recall, event.call, event.cwd)
    causes = {}
    for rule in found["rules"]:
        why = f'"{rule["part"]}" meets its guard: {described(guard_from(rule["guard"]))}.'
        causes[rule["id"]] = f"{why} The guard is off." if rule["mode"] == "off" else why
    # A guard that applies gives no reply if another plugin withholds its rule.
    is_withheld = found["verdict"] != "pass" and reply == Reply()
    return Explanation(reason="" if is_withheld else found["reason"], causes=causes)


def backtest(recall: Recall, memory_id: str | None) -> dict[str, Any]:
    """Replay the project's recorded calls, and return those that today's guards would have stopped.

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

    def stopped(store: Store) -> Iterator[dict[str, Any]]:
        for past in calls:
            # A write is compared with the file, which may hold its text by now. An edit is not.
            call = past.call.replace(kind="edit") if past.call.kind == "write" else past.call
            action = Action(call, past.cwd, project.replace(worktree=past.worktree), recall.environ)
            yield from ({"at": past.at} | _row(breach) for breach in breaches_among(store, rules, action))

    with recall.read() as store:
        return {"calls": len(calls), "stopped": list(stopped(store))}


def _row(breach: Breach) -> dict[str, Any]:
    memory = breach.memory
    return {
        "id": memory.id,
        "text": memory.text,
        "mode": memory.guard_mode,
        "guard": breach.guard.as_data(),
        "part": breach.part,
    }

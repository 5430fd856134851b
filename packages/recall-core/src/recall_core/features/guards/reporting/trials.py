"""Trying the guards in force on steps that are not being taken."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from recall_core.app import Recall
from recall_core.base.events import BeforeTool, Reply, ToolCall
from recall_core.base.explanation import Explanation
from recall_core.base.guard import Guard
from recall_core.features.guards import lookup, messages
from recall_core.features.guards.checkout.recorded_history import RecordedHistory
from recall_core.features.guards.deriving.sentences import sentence_for
from recall_core.features.guards.enforcement import still_in_files, team_file_breaches
from recall_core.features.guards.kinds import checks
from recall_core.features.guards.kinds.history import History, changes_among
from recall_core.features.guards.lookup import Breach
from recall_core.features.guards.other_projects import parts_elsewhere
from recall_core.features.guards.own_home import reaches_recall
from recall_core.features.guards.proving.scenario import Step, call_of, outcome_of
from recall_core.features.guards.scopes import GuardScope
from recall_core.plugin.manager import Plugins
from recall_core.shell.action import Action, Touch
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.hook import HookContext
    from recall_core.features.guards.lookup import Histories

MAX_SENT_BACK = 2


class _Checkout(History):
    """The history of a checkout in a trial, which may span turns."""

    def __init__(self) -> None:
        super().__init__()
        self._turn_start = 0
        #: For each time that the agent was sent back in this turn, the ids of the rules.
        self.sent_back: list[set[str]] = []

    def changes_in_turn(self) -> Sequence[Touch]:
        return changes_among(self.touches()[self._turn_start :])

    def end_turn(self) -> None:
        self._turn_start, self.sent_back = len(self.touches()), []


def verdicts_on(recall: Recall, steps: Sequence[Step], folder: str) -> Iterator[dict[str, Any]]:
    """Yield what would happen at each step, in a clean checkout where no check has run yet.

    A step that is stopped is taken not to have run, and one that asks to have been allowed.
    """
    project = recall.project()
    checkouts: dict[str, _Checkout] = defaultdict(_Checkout)
    with recall.read() as store:
        for step in steps:
            action = Action(call_of(step), folder, project, recall.environ)
            if step["tool"] == "reply":
                found = _at_turn_end(recall, store, step.get("text", ""), action, checkouts[project.worktree])
            else:
                found = _on_call(recall, store, action, lambda part: checkouts[part.project.worktree])
                for part in (action, *parts_elsewhere(action)) if found["verdict"] != "stop" else ():
                    made = lookup.checks_made_by(store, part)
                    checks.note_outcome(made, outcome_of(step, part), part, checkouts[part.project.worktree])
            yield {"step": dict(step)} | found


def verdict_on(
    recall: Recall, call: ToolCall, folder: str, histories: Histories = lambda _: History()
) -> dict[str, Any]:
    """Return what would happen the first time that an agent made this call, and why."""
    with recall.read() as store:
        return _on_call(recall, store, Action(call, folder, recall.project(), recall.environ), histories)


def explain(recall: Recall, event: BeforeTool, reply: Reply, context: HookContext) -> Explanation:
    """Say why a call is stopped or passes, and which guards it meets."""
    found = verdict_on(recall, event.call, event.cwd, partial(RecordedHistory, context))
    causes = {}
    for rule in found["rules"]:
        why = f'"{rule["part"]}" meets its guard. {rule["sentence"]}'
        why += f" First: {rule['owed']}" if rule["owed"] else ""
        causes[rule["id"]] = f"{why} The guard is off." if rule["mode"] == "off" else why
    # A guard that applies gives no reply if another plugin withholds its rule.
    is_withheld = found["verdict"] != "pass" and reply == Reply()
    return Explanation(reason="" if is_withheld else found["reason"], causes=causes)


def row_of(breach: Breach, plugins: Plugins) -> dict[str, Any]:
    memory = breach.memory
    return {
        "id": memory.id,
        "text": memory.text,
        "mode": memory.guard_mode,
        "guard": breach.guard.as_data(),
        "state": "held" if breach.is_held else "asks" if breach.guard.asks else "armed",
        "sentence": sentence_for([breach.guard], plugins),
        "part": breach.part,
        "owed": breach.advice,
    }


def _on_call(recall: Recall, store: Store, action: Action, histories: Histories) -> dict[str, Any]:
    found = team_file_breaches(action, store.plugins.team_files)
    found += still_in_files(store, action.project, lookup.breaches(store, action, histories))
    verdict, reason = _verdict(
        recall, store, action, found, reaches_recall(action, recall.home, recall.plugins)
    )
    return _result(store, verdict, reason, action, found)


def _at_turn_end(
    recall: Recall, store: Store, reply: str, action: Action, checkout: _Checkout
) -> dict[str, Any]:
    found = still_in_files(store, action.project, list(_owed(store, reply, action, checkout)))
    verdict, reason = _verdict(recall, store, action, found, None)
    owed = {each.memory.id for each in found if each.memory.guard_mode != "off" and not each.is_held}
    if verdict == "stop" and owed.difference(*checkout.sent_back) and len(checkout.sent_back) < MAX_SENT_BACK:
        checkout.sent_back.append(owed)
        return _result(store, verdict, "The agent is sent back.", action, found)
    checkout.end_turn()
    if verdict == "stop":
        verdict, reason = "warn", "The agent was sent back already, so the turn ends and you are told."
    return _result(store, verdict, reason, action, found)


def _owed(store: Store, reply: str, action: Action, history: History) -> Iterator[Breach]:
    for rule in lookup.rules_with(store, action.project, [lookup.AT_TURN_END]):
        for guard in (Guard.from_data(each) for each in rule.data if each["kind"] == "finish"):
            scope = GuardScope(store, rule.memory, guard, action)
            advice = checks.owed_at_end(guard, reply, scope.action, history)
            if advice and scope.has_part_in_turn(history):
                yield Breach(memory=rule.memory, guard=guard, part=checks.TURN_END, advice=advice)


def _verdict(
    recall: Recall, store: Store, action: Action, found: Sequence[Breach], own_part: str | None
) -> tuple[str, str]:
    in_force = [each for each in found if each.memory.guard_mode != "off"]
    if not (in_force or own_part):
        return "pass", "Its guard is off." if found else "No guard applies."
    if store.is_paused(action.project):
        return "pass", "Recall is paused here."
    if (setting := recall.settings.guards) != "on":
        return ("pass" if setting == "off" else "warn"), f"The guards setting is {setting}."
    if own_part:
        return "stop", messages.about_recall(own_part)
    if not (in_force := [each for each in in_force if not each.is_held]):
        return "warn", "Its guard only warns until you decide in `recall review`."
    if all(each.guard.asks for each in in_force):
        return "ask", "A rule wants you asked first."
    if all(each.advice for each in in_force):
        return "stop", "A rule wants a check first."
    return "stop", "It goes against a rule."


def _result(
    store: Store, verdict: str, reason: str, action: Action, found: Sequence[Breach]
) -> dict[str, Any]:
    return {
        "verdict": verdict,
        "reason": reason,
        "commands": [list(command.words) for command in action.commands if command.words],
        "files": [{"path": each.relative or each.path, "access": each.access} for each in action.touches],
        "rules": [row_of(each, store.plugins) for each in found],
    }

"""What guards would have stopped among a project's recorded calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards import lookup
from recall_core.features.guards.kinds import checks
from recall_core.features.guards.kinds.history import History
from recall_core.features.guards.lookup import Breach
from recall_core.features.guards.matcher import breach
from recall_core.features.guards.proving.scenario import outcome_of
from recall_core.memories import places
from recall_core.shell.action import Action
from recall_core.store import activity
from recall_core.store.activity import PastCall
from recall_core.store.derived import Derived
from recall_core.store.reader import Store

#: A rule that is typed to an agent is usually about what that agent has just done.
CORRECTED_PERIOD = timedelta(hours=1)


class Calls:
    """A project's recorded calls. They are read when the first guard needs them."""

    def __init__(self, recall: Recall, project: Project) -> None:
        self._recall, self._project = recall, project

    @cached_property
    def every(self) -> list[tuple[PastCall, Action]]:
        """Oldest first."""
        with self._recall.read() as store:
            return [(past, self._action_of(past)) for past in activity.past_calls(store, self._project)]

    def stopped_by(self, rule: Memory, guard: Guard) -> Iterator[dict[str, Any]]:
        """Yield the time of each ordinary call that the guard would have stopped, the latest first."""
        given = datetime.fromisoformat(rule.created_at or clock.now())
        until = given - CORRECTED_PERIOD if rule.origin == "user" and rule.session else given
        keys = set(lookup.keys_of(guard))
        for past, action, words in self._not_stopped:
            if keys.isdisjoint(words):
                continue
            is_suspect = datetime.fromisoformat(past.at) < until and lookup.may_break(guard, action, words)
            if is_suspect and breach(guard, action) and places.of_call(action).holds(rule):
                yield {"at": past.at}

    def replay(self, store: Store, rules: Sequence[Derived]) -> Iterator[tuple[PastCall, Breach]]:
        """Yield each call that these rules' guards would have stopped, ordinary or not, with the breach."""
        guards = [Guard.from_data(each) for rule in rules for each in rule.data]
        needs = [guard.needs for guard in guards if guard.kind == "requires"]
        histories: dict[str, History] = defaultdict(History)
        rules = [rule.replace(data=list(filter(_can_be_tried, rule.data))) for rule in rules]
        for past, action in self.every:
            found = lookup.breaches_among(
                store, rules, action, None, lambda it: histories[it.project.worktree]
            )
            yield from ((past, each) for each in found)
            if needs:
                checks.note_outcome(needs, outcome_of({}, action), action, histories[past.worktree])

    @cached_property
    def _not_stopped(self) -> list[tuple[PastCall, Action, set[str]]]:
        """The calls that no rule objected to, each with its words, the latest first."""
        with self._recall.read() as store:
            objected = activity.times_of_objections(store, self._project)
        calls = reversed(self.every)
        return [(past, action, lookup.words_of(action)) for past, action in calls if past.at not in objected]

    def _action_of(self, past: PastCall) -> Action:
        # A write is compared with the file, which may hold its text by now. An edit is not.
        call = past.call.replace(kind="edit") if past.call.kind == "write" else past.call
        return Action(call, past.cwd, self._project.replace(worktree=past.worktree), self._recall.environ)


def _can_be_tried(data: dict[str, Any]) -> bool:
    """True unless an MCP tool may have made the guard's check, which would leave no record."""
    return all(need.kind != "tool" for need in Guard.from_data(data).needs)

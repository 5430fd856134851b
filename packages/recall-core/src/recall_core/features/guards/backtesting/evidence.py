"""Deciding which of a rule's guards have to wait for the user, and recording that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from recall_core.app import Recall
from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.backtesting.calls import Calls
from recall_core.features.guards.backtesting.commits import Commits
from recall_core.features.guards.backtesting.scripts import Scripts
from recall_core.features.guards.deriving.plain_reading import plain_guards
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.kinds.descriptions import described
from recall_core.memories import holds
from recall_core.memories.holds import MAX_EXAMPLES, Hold

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

#: Fewer may be the very slips that the rule is against.
ENOUGH_COMMITS = 2
ENOUGH_CALLS = 3


class Findings(NamedTuple):
    #: The data of each guard that was tried.
    tried: Sequence[Mapping[str, Any]] = ()
    #: Entries for the rule's `held_guards`.
    entries: Sequence[Hold] = ()

    @property
    def held(self) -> list[Guard]:
        """The guards that will only warn."""
        return [Guard.from_data(each["guard"]) for each in self.entries if each["state"] == "waiting"]


class Evidence:
    """A project's commits, scripts and recorded calls. Each is read once, when a guard first needs it.

    Call `against` outside any transaction, since it runs git.
    """

    def __init__(self, recall: Recall, project: Project) -> None:
        self._plugins = recall.plugins
        self._commits, self._scripts = Commits(recall, project), Scripts(recall, project)
        self._calls = Calls(recall, project)

    def against(self, rule: Memory, guards: Iterable[Guard | Mapping[str, Any]]) -> Findings:
        """Try a rule's guards, or their data. The rule need not be stored.

        The plain reading of a rule from a file is always tried, and that of one which the user typed never
        is. Nor is a guard that the user wrote, or one that only asks.
        """
        if rule.guards is not None:
            return Findings()
        plain = plain_guards(rule)
        given = [each if isinstance(each, Guard) else guard_from(each) for each in guards]
        if rule.is_adopted:
            wanted = [*plain, *given]
        else:
            wanted = [each for each in given if not any(covers(own, each) for own in plain)]
        found = {guard: self._ordinary_work(rule, guard) for guard in dict.fromkeys(wanted) if not guard.asks}
        held = [guard for guard, examples in found.items() if examples]
        entries = [
            {
                "guard": guard.as_data(),
                "description": described(guard, self._plugins),
                "state": "waiting" if guard in held else "armed",
                "is_plain": guard in plain,
                "examples": found.get(guard, []),
            }
            for guard in dict.fromkeys([*found, *plain, *given])
            # Without an entry of its own, a narrower guard would be taken for the held one.
            if any(covers(each, guard) for each in held)
        ]
        return Findings([guard.as_data() for guard in found], entries)

    def _ordinary_work(self, rule: Memory, guard: Guard) -> list[dict[str, Any]]:
        """Return examples of the ordinary work that a guard would have stopped, if there is enough of it."""
        commits, scripts, calls = (
            list(islice(source.stopped_by(rule, guard), MAX_EXAMPLES))
            for source in (self._commits, self._scripts, self._calls)
        )
        is_habit = len(commits) >= ENOUGH_COMMITS or len(calls) >= ENOUGH_CALLS
        if not (scripts or is_habit or (commits and self._commits.had_rule(rule, commits[0]["commit"]))):
            return []
        return list(filter(None, chain(*zip_longest(commits, scripts, calls))))[:MAX_EXAMPLES]


def record(transaction: Transaction, memory_id: str, findings: Findings) -> None:
    """Hold the guards that the findings are against. Call it in the transaction that would arm them."""
    for memory in transaction.with_ids([memory_id]):  # or it has been erased meanwhile
        holds.update(transaction, memory, findings.tried, findings.entries)

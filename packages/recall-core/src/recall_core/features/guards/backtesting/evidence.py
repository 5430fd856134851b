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
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.kinds.covering import covers
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.plain import compile_rule
from recall_core.memories import holds
from recall_core.memories.holds import MAX_EXAMPLES, Hold
from recall_core.memories.scopes import gist

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

#: Fewer may be the very slips that the rule is against.
ENOUGH_COMMITS = 2
ENOUGH_CALLS = 3


class Findings(NamedTuple):
    #: The words of the rule that was tried.
    text: str = ""
    #: Entries for the rule's `held_guards`.
    entries: Sequence[Hold] = ()

    @property
    def held(self) -> list[Guard]:
        """The guards that will only warn."""
        return [Guard.from_data(each["guard"]) for each in self.entries]


class Evidence:
    """A project's commits, scripts and recorded calls. Each is read once, when a guard first needs it.

    Call `against` outside any transaction, since it runs git.
    """

    def __init__(self, recall: Recall, project: Project) -> None:
        self._recall = recall
        self._commits, self._scripts = Commits(recall, project), Scripts(recall, project)
        self._calls = Calls(recall, project)

    def against(self, rule: Memory, guards: Iterable[Guard | Mapping[str, Any]]) -> Findings:
        """Try guards for a rule, or their data. The rule need not be stored.

        It passes over those that the user wrote, that have been held before or that only ask, and the plain
        reading of what the user typed.
        """
        if rule.guards is not None:
            return Findings()
        known = {Guard.from_data(each["guard"]): each for each in rule.held_guards or ()}
        typed = [] if rule.is_adopted else [each for each in self._guards_of(rule, None) if each not in known]
        # A guard that was held for an earlier wording is released if the user has since said it plainly.
        said = compile_rule(gist(rule)) if known and not rule.is_adopted else []
        entries = [each for guard, each in known.items() if each["state"] == "waiting" and guard not in said]
        for guard in dict.fromkeys(each if isinstance(each, Guard) else guard_from(each) for each in guards):
            is_passed_over = guard in known or guard.asks or any(covers(each, guard) for each in typed)
            if not is_passed_over and (examples := self._ordinary_work(rule, guard)):
                entries.append(
                    {
                        "guard": guard.as_data(),
                        "description": described(guard, self._recall.plugins),
                        "state": "waiting",
                        "examples": examples,
                    }
                )
        return Findings(rule.text, entries)

    def against_answer(self, rule: Memory, answer: Any) -> Findings:
        """Try the guards that a rule will have with a model's answer. Any that it loses waits no longer."""
        guards = self._guards_of(rule, answer)
        found = self.against(rule, guards)
        return found._replace(
            entries=[each for each in found.entries if Guard.from_data(each["guard"]) in guards]
        )

    def _guards_of(self, rule: Memory, answer: Any) -> list[Guard]:
        with self._recall.read() as store:
            return list(map(guard_from, GuardDerivation().derive(store, rule, answer)))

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
    for memory in transaction.with_ids([memory_id]):
        if memory.text == findings.text and memory.guards is None:  # or the user has changed it meanwhile
            holds.update(transaction, memory, findings.entries)

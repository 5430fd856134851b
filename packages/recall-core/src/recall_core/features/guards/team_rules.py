"""How a plugin that has a `TeamFile` admits its rules, and stores them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base.errors import RecallError
from recall_core.base.guard import guard_from
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.features.guards import worded
from recall_core.features.guards.kinds.descriptions import described
from recall_core.features.guards.proving.proof import prove_guard
from recall_core.memories import curation, team_changes
from recall_core.memories.overruling import overruled
from recall_core.memories.screen import screened_guards
from recall_core.plugin import guard_kinds
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


@public("__init__", "admitted", "prove", "describe", "overruled", "add", "turn", "erase")
class TeamRules:
    """A project's team rules. To change them, `store` must be a `Transaction`."""

    def __init__(self, store: Store, project: Project) -> None:
        self._store, self._project = store, project

    def admitted(self, rule: Memory) -> Memory:
        """Return a rule as it would be stored: screened, with its scope and its proved guards.

        One without guards gets those of its plain form. They are fixed here, so that no model is asked and
        it never stops more than the user was shown. Raises `RecallError` if it may not be stored.
        """
        safe = team_changes.screened_rule(rule, self._project)
        if safe.guards is None:
            return safe.replace(guards=[each.as_data() for each in worded.sound(worded.compiled(safe), safe)])
        guards, plugins = screened_guards(safe.guards), self._store.plugins
        for data in guards:
            if guard_kinds.is_known(plugins, guard_from(data)):  # any other waits for its plugin
                prove_guard(data, safe.text, plugins)
        return safe.replace(guards=guards)

    def prove(self, guard: Mapping[str, Any], text: str) -> None:
        """Raise `RecallError` if `recall guard add` would refuse this guard for a rule with these words."""
        prove_guard(guard, text, self._store.plugins)

    def describe(self, rule: Memory) -> list[str]:
        """Return a line for each guard of an admitted rule, as an order to the agent."""
        plugins = self._store.plugins
        return [
            described(guard, plugins) + ("" if guard_kinds.is_known(plugins, guard) else " (needs a plugin)")
            for guard in map(guard_from, rule.guards or ())
        ]

    def overruled(self) -> list[tuple[Memory, Memory]]:
        """Pair each rule that gives way in this checkout with the team's rule that goes against it."""
        return overruled(self._store, self._project)

    def add(self, rules: Sequence[Memory]) -> list[Memory]:
        """Store admitted rules, and return them. Each holds only while `TeamFile.lines` lists it."""
        return team_changes.add(self._transaction, self._project, rules)

    def turn(self, rules: Sequence[Memory], *, is_on: bool) -> None:
        """Turn stored rules on or off for this user. One that is off has the state `deleted`."""
        for rule in rules:
            team_changes.turn(self._transaction, rule, is_on=is_on)

    def erase(self, rules: Sequence[Memory]) -> None:
        """Remove stored team rules with their history. Their file still has them."""
        own = [rule for rule in rules if rule.is_team_rule]
        self._transaction.just_added_ids.update(rule.id for rule in own)  # no warning of what was asked for
        curation.erase(self._transaction, own)

    @property
    def _transaction(self) -> Transaction:
        if not isinstance(self._store, Transaction):
            raise RecallError("A team's rules can be changed only in a transaction.")
        return self._store

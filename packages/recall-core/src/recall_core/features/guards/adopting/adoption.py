"""Comparing a checkout's rule files with what the store has of them, and bringing the store into step."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from recall_core.base import clock
from recall_core.base.guard import Guard, guard_from
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.features.guards.adopting import rules
from recall_core.features.guards.adopting.changed_lines import earlier_versions
from recall_core.features.guards.backtesting import Evidence, Findings, record
from recall_core.features.guards.deriving.derivation import GuardDerivation
from recall_core.features.guards.followed import lines, tables
from recall_core.features.guards.followed.tables import Entry, Reading
from recall_core.features.guards.lookup import KIND
from recall_core.memories import adopted, holds, team
from recall_core.memories.trust import looks_planted
from recall_core.rule_files import finding
from recall_core.store import derived, projects
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction, wording_of

if TYPE_CHECKING:
    from recall_core.app import Recall


class NewRule(NamedTuple):
    """A rule to store, with the guards of its plain form and what the backtest found."""

    rule: Memory
    guards: Sequence[Guard]
    findings: Findings


class Adoption:
    """What follows from a checkout's files as they are now. Making one changes nothing; `apply` does."""

    def __init__(
        self,
        recall: Recall,
        store: Store,
        project: Project,
        paths: Sequence[str],
        *,
        chosen: Sequence[str] = (),
        follows_changes: bool = True,
    ) -> None:
        """`paths` are the files to follow. A new line is only offered, unless its file is `chosen`."""
        self._store, self._project, self._project_id = store, project, store.project_id(project)
        self._evidence, self._now = Evidence(recall, project), clock.now()
        self.paths, self.files = paths, finding.with_imports(project.worktree, paths)
        self.lines = lines.lines_in(self.files)
        self.entries, self.stored = tables.entries(store, self._project_id), rules.stored(store, project)
        readings = tables.readings(store, self._project_id)
        # A new worktree most likely began as a copy of the checkout that was read last.
        self.before = readings.get(project.worktree) or next(reversed(readings.values()), Reading({}, {}))
        self._chosen = {file.path for file in finding.with_imports(project.worktree, chosen)}

        self.new: list[NewRule] = []
        #: Newly adopted rules that have no guard unless a model writes one.
        self.for_model: list[Memory] = []
        #: Fingerprints of new lines that are not adopted, and of lines that the user has as rules already.
        self.offered: list[str] = []
        self.own_already: list[str] = []
        #: By a changed line's fingerprint, the rule that it was.
        self.changed: dict[str, Memory] = {}
        #: What `recall import` proposed from the chosen files.
        self.proposals: list[Memory] = []
        self._updates: list[Entry] = []

        self._own = self._own_rules() if chosen else {}
        earlier = earlier_versions(self.before, self.lines, self.stored, self.entries)
        for key in (key for key in self.lines if key not in self.stored):
            self._consider(key, earlier.get(key), follows_changes)

    @property
    def returning(self) -> list[Memory]:
        """The withdrawn rules whose lines are there again."""
        return [rule for key, rule in self.stored.items() if key in self.lines and rule.state == "demoted"]

    @property
    def gone(self) -> list[Memory]:
        """The rules in force that this checkout had and has no more."""
        keys = (key for key in self.before.places if key in self.stored and key not in self.lines)
        return [self.stored[key] for key in keys if self.stored[key].state == "active"]

    def apply(self, transaction: Transaction) -> None:
        """Store the changes. It may be a later transaction than the one that was read."""
        project_id = projects.register(transaction, self._project).id
        stored, entries = rules.stored(transaction, self._project), tables.entries(transaction, project_id)
        tables.set_files(transaction, project_id, self.paths)
        # What the worker or a model has decided meanwhile stands, unless it was only to offer the line.
        decided = {key for key, entry in entries.items() if entry.status != "offered"}
        tables.put(
            transaction, project_id, (each for each in self._updates if each.fingerprint not in decided)
        )
        new = [each for each in self.new if each.rule.source_hash not in stored]
        adopted.add(transaction, [each.rule.replace(project_id=project_id) for each in new])
        for each in new:
            record(transaction, each.rule.id, each.findings)
        for proposal in transaction.with_ids([each.id for each in self.proposals]):
            if proposal.state == "proposed":
                adopted.withdraw(transaction, proposal)
        written = self._record_reading(transaction, project_id)
        for key, rule in stored.items():
            entry = entries.get(key, Entry(key, "accepted"))
            if rule.state == "active" and key not in written:
                _withdraw(transaction, rule, entry)
            elif key in self.lines:
                self._keep(transaction, rule, entry)

    def _consider(self, key: str, earlier: Memory | None, follows_changes: bool) -> None:
        """Decide about a line that has no memory."""
        places, known = self.lines[key], self.entries.get(key)
        entry, is_chosen = known or Entry(key, "offered"), any(each.path in self._chosen for each in places)
        if entry.status == "declined" or (known and key in self.before.places and not is_chosen):
            return
        if earlier:
            entry = entry._replace(
                first_version=adopted.first_version(earlier), guard_mode=earlier.guard_mode
            )
        is_followed = bool(earlier) and follows_changes and not looks_planted(places[0].rule.text)
        if not (entry.is_adopted or is_chosen or is_followed):
            if not known:
                self.offered.append(key)
                self._updates.append(entry)
        elif rule := rules.memory_for(places[0], entry, self._project, self._project_id, self._now):
            self._adopt(rule, entry, earlier)

    def _adopt(self, rule: Memory, entry: Entry, earlier: Memory | None) -> None:
        """Plan to store a line's rule or to ask a model about it, unless the user has that rule already."""
        own = self._own.get((wording_of(rule.text), rule.limits))
        if own and own.state == "active" and not entry.is_adopted:
            self.own_already.append(entry.fingerprint)
            self._updates.append(entry)
            return
        if earlier:
            self.changed[entry.fingerprint] = earlier
            rule = rule.replace(held_guards=holds.after_rewording(earlier))
        if not entry.is_adopted:
            self._updates.append(entry._replace(status="accepted"))
        is_turned_down = any(each and each.state in ("deleted", "rejected") for each in (earlier, own))
        if is_turned_down or rule.guard_mode == "off":  # stored, so that the user can take that back
            state = {"state": "deleted", "valid_until": self._now} if is_turned_down else {}
            self.new.append(NewRule(rule.replace(**state), (), Findings()))
        elif (guards := self._plain_guards(rule)) or rule.held_guards:
            self.new.append(NewRule(rule, guards, self._evidence.against(rule, guards)))
        elif entry.status != "asked":
            self.for_model.append(rule)

    def _plain_guards(self, rule: Memory) -> list[Guard]:
        return list(map(guard_from, GuardDerivation().derive(self._store, rule, None)))

    def _own_rules(self) -> dict[tuple[object, ...], Memory]:
        """Return the rules that the user has, or has turned down in an import, by wording and scope."""
        found = self._store.memories(Selection(project=self._project, state=None, facts=False, adopted=False))
        names = self._chosen | set(self.paths)
        imported = [each for each in found if each.origin == "repo" and each.source in names]
        self.proposals = [each for each in imported if each.state == "proposed"]
        turned_down = [each for each in imported if each.state in ("deleted", "rejected")]
        in_force = [each for each in found if each.state == "active" and each.trusted]
        in_force += team.from_rule_files(self._store, self._project)  # their guards are written already
        return {(wording_of(each.text), each.limits): each for each in (*turned_down, *in_force)}

    def _record_reading(self, transaction: Transaction, project_id: str) -> Collection[str]:
        """Store this checkout's reading, and return the fingerprints that any checkout has."""
        worktree = self._project.worktree
        tables.put_reading(transaction, project_id, worktree, lines.reading_of(self.files, self.lines))
        readings = tables.readings(transaction, project_id)
        lost = [at for at in readings if not os.path.isdir(at)]
        tables.drop_readings(transaction, project_id, lost)
        return {key for at, reading in readings.items() if at not in lost for key in reading.places}

    def _keep(self, transaction: Transaction, rule: Memory, entry: Entry) -> None:
        """Follow a stored rule to the file that has it now, and put it back in force if it was withdrawn."""
        places = self.lines[entry.fingerprint]
        if all(each.path != rule.source for each in places):
            rule = adopted.relocate(transaction, rule, places[0].path, places[0].rule.line)
        if rule.state == "demoted":
            rule, derivation = adopted.bring_back(transaction, rule), GuardDerivation()
            if entry.status == "asked" and not derivation.answer_about(transaction, rule):
                derivation.write(transaction, [rule.id])
                derived.keep_answer(transaction, KIND, rule, None)


def _withdraw(transaction: Transaction, rule: Memory, entry: Entry) -> None:
    """Take a rule out of force, and note if a model has answered about it.

    The store would forget an answer of "no guard", and the model would be asked again if the line came back.
    """
    [row] = derived.rows_of(transaction, KIND, [rule.id])
    if row.version is not None and not row.awaits_model:
        tables.put(transaction, rule.project_id, [entry._replace(status="asked")])
    adopted.withdraw(transaction, rule)

"""What every kind of import shares: the user's choices, the way into the store, and the count of it all."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from recall_core.base.guard import guard_from
from recall_core.base.memory import Change, Memory
from recall_core.base.project import Project
from recall_core.base.settings import Settings
from recall_core.base.text import checksum
from recall_core.features.transfer import backlog
from recall_core.features.transfer.report import Report
from recall_core.memories import imports, timeline
from recall_core.memories.reconcile import is_rule
from recall_core.plugin import guard_kinds
from recall_core.store import links, projects
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction, wording_of

Item = TypeVar("Item")

ASKED_FOR_REVIEW = "it was imported with --review"


@dataclass
class Intake:
    transaction: Transaction
    settings: Settings
    #: Where rows that name no project go, or with `all_here` all that are not universal.
    project: Project
    all_here: bool
    review: bool
    report: Report = field(default_factory=Report)
    memories: list[Memory] = field(default_factory=list)
    #: Stored memories that the file has brought up to date.
    updated: list[Memory] = field(default_factory=list)
    _diverged: list[tuple[Memory, Memory]] = field(default_factory=list)
    _history: list[Change] = field(default_factory=list)

    def each(self, rows: Sequence[Item]) -> Iterable[Item]:
        """Yield the file's rows, under a progress bar if there is a terminal."""
        self.report.rows += len(rows)
        if not sys.stderr.isatty():
            return rows
        from rich.console import Console
        from rich.progress import track

        return track(rows, "Importing", console=Console(stderr=True), transient=True)

    def admitted(self, memory: Memory) -> Memory:
        """Return a memory as it may be stored: screened, and held if so asked. Raises `RecallError`."""
        safe = imports.admitted(memory, self.settings)
        for guard in safe.guards or ():
            guard_kinds.validate(self.transaction.plugins, guard_from(guard))
        is_held = self.review and safe.state == "active"
        return safe.replace(state="proposed", doubt=ASKED_FOR_REVIEW) if is_held else safe

    @cached_property
    def former_texts(self) -> set[tuple[str | None, str]]:
        """Return what imported memories said before they were edited, each with its project's id."""
        return links.former_texts_of_imports(self.transaction)

    @cached_property
    def _wordings(self) -> set[str]:
        return links.wording_checksums(self.transaction)

    def worded_like(self, memory: Memory) -> list[Memory]:
        """Return the stored memories with the same words. The checksums spare most rows a query."""
        if not self.transaction.changes and checksum(wording_of(memory.text)) not in self._wordings:
            return []
        return self.transaction.same_wording(memory.text, memory.project_id)

    def add(
        self, memory: Memory, history: Sequence[Change] = (), *, diverged_from: Memory | None = None
    ) -> None:
        """Queue a memory for `finish`. `diverged_from` is its stored version, if each side has edited it."""
        self.memories.append(memory)
        self._history += history
        if diverged_from and memory.state == "active" and is_rule(memory):
            self._diverged.append((memory, diverged_from))

    def finish(self) -> None:
        """Write what was added, and count it by project."""
        transaction, report = self.transaction, self.report
        imports.add(transaction, self.memories, self._history)
        known = {stored.id: stored for stored in projects.every(transaction)}
        here = transaction.project_id(self.project)
        for project_id, count in Counter(memory.project_id for memory in self.memories).items():
            stored = known.get(project_id or "")
            if stored and projects.is_waiting(transaction, stored):
                report.waiting.append(stored.root)
            elif stored and stored.id == here:  # an export says where it was on the other machine
                stored = stored.replace(root=self.project.root)
            report.by_project[stored.root if stored else None] += count

    def reconcile(self, revision: int) -> None:
        """Settle the imported facts, and queue the rules. `revision` is from before the import."""
        transaction, imported = self.transaction, [*self.updated, *self.memories]
        timeline.settle_imported(transaction, imported)
        for memory, ours in self._diverged:
            if (ours := transaction.get(ours.id)).state == "active":
                imports.hold_back(transaction, memory, ours)
        rules = [memory.id for memory in imported if memory.state == "active" and is_rule(memory)]
        backlog.add(transaction, rules, revision)

    def count(self, store: Store, changes: Sequence[Change]) -> None:
        """Bring `memories` and the report up to date with the changes that reconciling made."""
        changed = {each.id: each for each in map(store.get, {step.memory_id for step in changes})}
        self.memories = [changed.get(memory.id, memory) for memory in self.memories]
        self.report.by_state = Counter(memory.state for memory in self.memories)
        self.report.conflicts += imports.count_conflicts(changes)

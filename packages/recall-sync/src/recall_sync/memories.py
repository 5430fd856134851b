"""Merging the store's memories with the remote's records, inside one transaction."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from recall_core import RecallError, Replicas, Store, Transaction, checksum
from recall_sync import masking, steps, tables
from recall_sync.layout import File, as_text, shard_of
from recall_sync.projects import Projects
from recall_sync.records import Record

Row = Mapping[str, Any]

#: A change to one of these can make a memory repeat or contradict another.
_MEANING = (
    "state", "superseded_by", "text", "fix", "key", "folder", "branch", "until", "project", "origin",
    "approved_at",
)  # fmt: skip


class Marks(NamedTuple):
    """What tells, without reading a memory, that it has changed here."""

    steps: str
    answers: str
    aliases: str
    life: int


def marks_by_shard(replicas: Replicas, store: Store, projects: Projects) -> dict[str, dict[str, list[Any]]]:
    """Return the `Marks` of each memory that travels or was erased, by its file and then its id."""
    lives, purged = tables.lives(store), tables.purges(store)
    found: dict[str, dict[str, list[Any]]] = defaultdict(dict)
    for memory_id in lives.keys() - purged:
        found[shard_of(memory_id)][memory_id] = list(Marks("", "", "", lives[memory_id]))
    travelling = {key: checksum(as_text(projects.aliases_of(key))) for key in (None, *projects.every)}
    travelling = {key: mark for key, mark in travelling.items() if projects.travels(key)}
    for memory_id, (project_id, history, answers) in replicas.stamps().items():
        if project_id in travelling:
            marks = [history, answers, travelling[project_id], lives.get(memory_id, 0)]
            found[shard_of(memory_id)][memory_id] = marks
    return found


class Merge:
    """One pass over some of the remote's files. It changes both them and the store."""

    def __init__(self, replicas: Replicas, transaction: Transaction, projects: Projects) -> None:
        self._replicas, self._transaction, self._projects = replicas, transaction, projects
        self._lives, self._purged = tables.lives(transaction), tables.purges(transaction)
        self._files: dict[str, File[Record]] = {}
        self._to_erase: list[str] = []
        self._to_put: list[Row] = []
        self._answers: dict[str, Mapping[str, Any]] = {}
        # The memories that say something new to the remote, and those that say something new to this store.
        self._ours: set[str] = set()
        self._theirs: set[str] = set()
        self._tied: set[tuple[str, ...]] = set()
        #: The ids of the memories that the remote gains something of, and of those that the store does.
        self.sent: set[str] = set()
        self.received: set[str] = set()
        #: By id, the reason for each record that the store would not take.
        self.refused: dict[str, str] = {}
        self.conflicts = 0
        #: A memory has changed on both sides, so the store must not keep the result until the remote has it.
        self.has_diverged = False
        #: The remote's history holds words that have now been masked.
        self.has_masked = False

    def run(self, files: Iterable[File[Record]], marks: Mapping[str, Row], agreed: Mapping[str, Any]) -> None:
        """`marks` are the present ones, and `agreed` has those from when each file was last merged."""
        for file in files:
            self._files[file.path] = file
            ours, earlier = marks.get(file.path, {}), agreed.get(file.path, {}).get("marks", {})
            ids = sorted({*ours, *file.lines} - self._purged)
            rows = self._replicas.rows(ids)
            for memory_id in ids:
                if memory_id in ours or memory_id not in rows:  # or else it stays on this machine
                    said = {Marks(*each[memory_id]).answers for each in (ours, earlier) if memory_id in each}
                    self._merge(memory_id, rows.get(memory_id), has_new_answers=len(said) > 1)
        self._write()

    def add_reconciling(self, reconciled: Iterable[str], read: Mapping[str, File[Record]]) -> None:
        """Add to the files the steps that reconciling took. `read` has any files that `run` was not given."""
        self._files = {**read, **self._files}
        for memory_id, row in self._replicas.rows(sorted(reconciled)).items():
            file = self._files[shard_of(memory_id)]
            if self._projects.travels(row["project_id"]) and (record := file.lines.get(memory_id)):
                self._keep(with_row(record, row, self._projects))

    def _merge(self, memory_id: str, row: Row | None, *, has_new_answers: bool) -> None:
        theirs = self._files[shard_of(memory_id)].lines.get(memory_id) or Record(memory_id)
        if (row and not self._projects.travels(row["project_id"])) or (
            theirs.steps and not row and not self._projects.admits(theirs.project)
        ):
            return
        life = self._lives.get(memory_id, 0)
        life = max(theirs.life, life + life % 2 if row else life)  # erased, and yet here: imported again
        if life:
            self._lives[memory_id] = life
        if life % 2:
            self._to_erase += [memory_id] if row else []
            self._keep(Record(memory_id, life=life))
            return
        merged = theirs if life == theirs.life else replace(theirs, life=life)
        if row:
            merged = with_row(merged, row, self._projects)
            merged = _with_answers(merged, row["answers"], are_newer=has_new_answers)
            self.has_masked |= any(merged.steps[name] != step for name, step in theirs.steps.items())
        if not merged.steps:
            return
        if merged is not theirs and (not theirs.steps or _meaning(merged) != _meaning(theirs)):
            self._ours.add(memory_id)
        self._keep(self._take(merged, row, is_ours_too=len(merged.steps) > len(theirs.steps)))

    def _take(self, record: Record, row: Row | None, *, is_ours_too: bool) -> Record:
        """Queue what the store lacks of a record. Returns it with any aliases that only this store knows."""
        seen = set(steps.ids_of(row["history"])) if row else set()
        new = [step for step in record.steps.values() if step.id not in seen]
        if row and not any(step.follows and "project" in step.sets for step in new):
            project_id = row["project_id"]
            record = self._with_aliases(record, project_id)
        elif not self._projects.admits(record.project):  # it has moved to a project that is left out here
            project_id = row["project_id"] if row else None
        else:
            try:
                project_id = self._projects.find_or_add(record.project)
            except RecallError as error:
                self.refused[record.id] = str(error)
                return record
        if record.project[1:]:
            self._tied.add(record.project)
        if record.answers and not (row and record.answers == row["answers"]):
            self._answers[record.id] = record.answers
        if new or (row and _has_more_masks(record, row)):
            self._to_put.append(arriving := self._projects.inward(record, project_id))
            names = (name.replace("project", "project_id") for name in _MEANING)
            if not row or any(row[name] != arriving[name] for name in names):
                self._theirs.add(record.id)
        if new and is_ours_too:
            self.has_diverged = True
            self._propose_edits_of(record)
        return record

    def _propose_edits_of(self, record: Record) -> None:
        lines = self._files[shard_of(record.id)].lines
        for proposal in record.proposals():
            is_known = proposal.id in lines or proposal.id in self._purged or proposal.id in self._lives
            if not (is_known or self._replicas.rows([proposal.id])):
                self._keep(proposal)
                self.conflicts += 1

    def _with_aliases(self, record: Record, project_id: str | None) -> Record:
        """Add the other names that a checkout here has, as a fork has, or a project with a new remote."""
        projects = self._projects
        if not (record.project and projects.is_here(project_id) and projects.admits(record.project)):
            return record
        alias, *others = record.project
        known = sorted({*others, *projects.aliases_of(project_id)} - {alias})
        return record if known == others else replace(record, aliases={**record.aliases, alias: known})

    def _keep(self, record: Record) -> None:
        lines = self._files[shard_of(record.id)].lines
        if lines.get(record.id) != record:
            lines[record.id] = record
            self.sent.add(record.id)

    def _write(self) -> None:
        replicas = self._replicas
        replicas.erase(self._to_erase)
        tables.note_lives(self._transaction, self._lives)
        self.refused |= replicas.put(self._to_put)
        self.received = {*self._to_erase, *(row["id"] for row in self._to_put)} - self.refused.keys()
        replicas.put_answers(self._answers)

    def reconcile(self) -> Collection[str]:
        """Settle what the two sides have taught against each other. Returns the ids that this changed."""
        if not (self._ours and self._theirs):
            return ()
        before = self._replicas.stamps()
        self.conflicts += self._replicas.reconcile(self._ours, self._theirs - self.refused.keys())
        return [key for key, stamp in self._replicas.stamps().items() if stamp != before[key]]

    def join_projects(self) -> None:
        """Join the waiting projects that have turned out to be one. Ids may change, so it comes last."""
        for aliases in sorted(self._tied):
            holders = {self._projects.find([alias]) for alias in aliases}
            if len(holders) > 1 and self._projects.admits(aliases):
                with contextlib.suppress(RecallError):  # a damaged alias
                    self._replicas.wait_for(aliases)


def with_row(record: Record, row: Row, projects: Projects) -> Record:
    """Return a record with the steps and the masks that only a stored memory has."""
    values, history = projects.outward(row)
    merged = masking.with_masks_of(record.steps, values, history) if record.steps else {}
    if not merged.keys() >= set(steps.ids_of(history)):
        merged = steps.with_history(merged, values, history)
    return record if merged == record.steps else replace(record, steps=merged)


def _with_answers(record: Record, ours: Mapping[str, Any], *, are_newer: bool) -> Record:
    """Add what models have said here. The first answer to be published stands until one is asked again."""
    added = {
        name: answer
        for name, answer in ours.items()
        if name not in record.answers or (answer and (are_newer or not record.answers[name]))
    }
    answers = {**record.answers, **added}
    return record if answers == record.answers else replace(record, answers=answers)


def _meaning(record: Record) -> list[Any]:
    return [record.replayed.values[name] for name in _MEANING]


def _has_more_masks(record: Record, row: Row) -> bool:
    values, history, _ = record.replayed
    theirs = masking.count_masks([values, history])
    return bool(theirs) and theirs > masking.count_masks({**row, "answers": None})

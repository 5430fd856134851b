"""Merging the store's memories with the remote's records, inside one transaction."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from recall_core import RecallError, Replicas, Transaction
from recall_sync import masking, steps, tables
from recall_sync.layout import CHECKPOINTS, Contents, File, shard_of
from recall_sync.projects import Projects
from recall_sync.records import Record, read_shard
from recall_sync.survey import Survey

Row = Mapping[str, Any]

#: A change to one of these can make a memory repeat or contradict another.
_MEANING = (
    "state", "superseded_by", "text", "fix", "key", "folder", "branch", "until", "project", "origin",
    "approved_at",
)  # fmt: skip


class Rehearsal(NamedTuple):
    """The twins and opposites that a merge would have met at the time of a survey."""

    survey: Survey
    pairs: Sequence[tuple[str, str]]


class Merge:
    """One pass over some of the remote's files. It changes both them and the store."""

    def __init__(
        self, replicas: Replicas, transaction: Transaction, projects: Projects, contents: Contents
    ) -> None:
        self._replicas, self._transaction, self._projects = replicas, transaction, projects
        self._contents = contents
        self._lives, self._purged = tables.lives(transaction), tables.purges(transaction)
        #: Those that it has read, by path.
        self.files: dict[str, File[Record]] = {}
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

    def run(self, survey: Survey, rehearsal: Rehearsal | None = None) -> None:
        """Merge the files that are stale."""
        self._compare(survey)
        self._write()
        unsearched = self._ours
        if rehearsal:
            unsearched = {key for key in self._ours if survey.mark_of(key) != rehearsal.survey.mark_of(key)}
        self._reconcile([*(rehearsal.pairs if rehearsal else ()), *self._pairs_with(unsearched)])

    def rehearse(self, survey: Survey) -> Rehearsal:
        """In place of `run`, on a copy of the store: make only its searches, which are slow."""
        self._compare(survey)
        self.refused |= self._replicas.put(self._to_put)
        return Rehearsal(survey, self._pairs_with(self._ours))

    def settled_paths(self) -> list[str]:
        """Return the files that the store now agrees with. One with damage is read and named each time."""
        sound = self.files.keys() - map(shard_of, self.refused)
        return [path for path in sound if not (self.files[path].has_changed or self.files[path].damaged)]

    def complaints(self) -> list[str]:
        """Return a sentence for each record that was passed over."""
        damaged = [each for file in self.files.values() for each in file.complaints()]
        return damaged + [f"Memory {key[:8]} was passed over. {why}" for key, why in self.refused.items()]

    def join_projects(self) -> None:
        """Join the waiting projects that have turned out to be one. Ids may change, so it comes last."""
        for aliases in sorted(self._tied):
            holders = {self._projects.find([alias]) for alias in aliases}
            if len(holders) > 1 and self._projects.admits(aliases):
                with contextlib.suppress(RecallError):  # a damaged alias
                    self._replicas.find_or_add_project(aliases)

    def _compare(self, survey: Survey) -> None:
        """Bring the files up to date, and queue what the store lacks."""
        self._read(paths := sorted({*survey.stale} - {CHECKPOINTS}))
        for path in paths:
            ours, earlier = survey.marks.get(path, {}), survey.agreed.get(path, {}).get("marks", {})
            ids = sorted({*ours, *self.files[path].lines} - self._purged)
            rows = self._replicas.rows(ids)
            for memory_id in ids:
                if memory_id in ours or memory_id not in rows:  # or else it stays on this machine
                    said = {each[memory_id].split(" ")[0] for each in (ours, earlier) if memory_id in each}
                    self._merge(memory_id, rows.get(memory_id), has_new_answers=len(said) > 1)

    def _read(self, paths: Collection[str]) -> None:
        self.files |= {path: read_shard(path, data) for path, data in self._contents.of(paths).items()}

    def _merge(self, memory_id: str, row: Row | None, *, has_new_answers: bool) -> None:
        theirs = self.files[shard_of(memory_id)].lines.get(memory_id) or Record(memory_id)
        if (row and not self._projects.travels(row["project_id"])) or (
            theirs.steps and not row and not self._projects.admits(theirs.project)
        ):
            return
        life = self._lives.get(memory_id, 0)
        if row and life % 2:  # It was erased, and yet is here, so it has been imported again.
            life += 1
        life = max(life, theirs.life)
        if life:
            self._lives[memory_id] = life
        if life % 2:
            if row:
                self._to_erase.append(memory_id)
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
        lines = self.files[shard_of(record.id)].lines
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
        lines = self.files[shard_of(record.id)].lines
        if lines.get(record.id) != record:
            lines[record.id] = record
            self.sent.add(record.id)

    def _write(self) -> None:
        replicas = self._replicas
        replicas.erase(self._to_erase)
        tables.note_lives(self._transaction, self._lives)
        self.refused |= replicas.put(self._to_put, self._answers)
        self.received = {*self._to_erase, *(row["id"] for row in self._to_put)} - self.refused.keys()

    def _pairs_with(self, ours: Collection[str]) -> Sequence[tuple[str, str]]:
        return self._replicas.find_pairs(ours, self._theirs - self.refused.keys())

    def _reconcile(self, pairs: Collection[tuple[str, str]]) -> None:
        """Settle what the two sides have taught against each other, and add those steps to the files."""
        taken = self._replicas.reconcile(self._ours, self._theirs - self.refused.keys(), pairs)
        self.conflicts += sum(step.action in ("proposed", "flagged") for step in taken)
        rows = self._replicas.rows(sorted({step.memory_id for step in taken}))
        self._read({*map(shard_of, rows)} - self.files.keys())
        for memory_id, row in rows.items():
            record = self.files[shard_of(memory_id)].lines.get(memory_id)
            if record and record.steps and self._projects.travels(row["project_id"]):
                self._keep(with_row(record, row, self._projects))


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

"""One sync: fetch, merge and publish, until the store and the remote agree. docs/sync.md says why they do."""

from __future__ import annotations

import contextlib
import random
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from recall_core import Project, Recall, RecallError, Replicas, Store, Transaction, checksum
from recall_sync import checkpoints, layout, purges, tables
from recall_sync.checkpoints import CheckpointMerge
from recall_sync.layout import CHECKPOINTS, FORMAT, PURGES, SHARDS, as_text, shard_of
from recall_sync.memories import Merge, marks_by_shard
from recall_sync.projects import Projects
from recall_sync.records import read_shard
from recall_sync.remote import MirrorLostError, Remote, Snapshot

MOST_ROUNDS = 20
#: After a lost race it waits for up to this long, times the number that it has lost.
PAUSE_SECONDS = 0.05


@dataclass
class Summary:
    """What an exchange did."""

    #: How many memories were new, changed or erased.
    sent: int = 0
    received: int = 0
    checkpoints_received: int = 0
    #: How many memories this machine put in review.
    conflicts: int = 0
    #: How many purged memories and texts.
    purges_sent: int = 0
    purges_received: int = 0
    #: The names of the projects whose memories wait for a clone.
    waiting: list[str] = field(default_factory=list)
    #: The names of the projects whose memories stay here, since they have no remote.
    without_remote: list[str] = field(default_factory=list)
    #: A sentence for each record that was passed over, and each place that a purge could not clean.
    problems: list[str] = field(default_factory=list)


def exchange(recall: Recall, remote: Remote, left_out: Collection[Project] = ()) -> Summary:
    """Make the store and the remote agree on all but the projects that are `left_out`.

    Raises `RecallError` if they cannot. Nothing is lost then, nor if the process is killed.
    """
    run = _Exchange(recall, remote, left_out)
    try:
        for _ in range(MOST_ROUNDS):
            with contextlib.suppress(MirrorLostError):
                if run.round():
                    return run.summary
    finally:
        Replicas.catch_up(recall)
    raise RecallError("Other machines kept pushing first. Nothing is lost; sync again later.")


@dataclass
class _Outcome:
    """What one merge has for the remote."""

    changes: dict[str, bytes | None]
    sent: set[str]
    forgets_history: bool
    #: Those that count only once the remote has them.
    conflicts: int = 0


class _RollBackError(Exception):
    pass


class _Survey:
    """The store as it is now, and the files of a snapshot that it may not agree with."""

    def __init__(
        self, recall: Recall, store: Store, snapshot: Snapshot, left_out: Collection[Project]
    ) -> None:
        self.replicas = Replicas(recall, store)
        self.projects = Projects(self.replicas, store, left_out)
        self.agreed, self.purges = tables.agreed(store), tables.purges(store)
        self.marks: dict[str, dict[str, Any]] = marks_by_shard(self.replicas, store, self.projects)
        self.marks[CHECKPOINTS] = checkpoints.marks_of(checkpoints.in_store(self.replicas, self.projects))
        # What was passed over may arrive once other projects are left out.
        passed_over = checksum(as_text(sorted(self.projects.left_out)))
        self.blobs = {path: f"{snapshot.blobs.get(path)} {passed_over}" for path in (*SHARDS, CHECKPOINTS)}
        self.stale = [
            path
            for path in self.blobs
            if (path in snapshot.blobs or self.marks.get(path) or path in self.agreed)
            and not self.note_on(path).items() <= self.agreed.get(path, {}).items()
        ]

    def note_on(self, path: str) -> dict[str, Any]:
        """Return what to note of a file that the store agrees with."""
        return {"blob": self.blobs[path], "marks": self.marks.get(path, {})}


class _Exchange:
    def __init__(self, recall: Recall, remote: Remote, left_out: Collection[Project]) -> None:
        self._recall, self._remote, self._left_out = recall, remote, left_out
        self._sent: set[str] = set()
        self._received: set[str] = set()
        self._races_lost = 0
        self.summary = Summary()

    def round(self) -> bool:
        """Fetch, merge and publish once. Returns whether there was nothing to publish."""
        snapshot = self._remote.fetch()
        data = snapshot.read(snapshot.blobs.keys() & {FORMAT, PURGES})
        layout.check_format(data.get(FORMAT))
        listed = purges.read_file(data.get(PURGES, b""))
        self._complain(*listed.complaints())
        survey = self._after_purges(snapshot, listed.lines.keys())
        if unsent := survey.purges - listed.lines.keys():
            changes = purges.clean_remote(self._recall, snapshot, unsent, self._left_out)
            if self._publish(snapshot, _Outcome(changes, set(), forgets_history=True)):
                self.summary.purges_sent += len(unsent)
            return False
        outcome = self._merge(snapshot, survey.purges) if survey.stale else _Outcome({}, set(), False)
        if outcome and not outcome.changes:
            self._list_projects()
            return True
        if outcome:
            self._publish(snapshot, outcome)
        return False

    def _after_purges(self, snapshot: Snapshot, listed: Collection[str]) -> _Survey:
        """Repeat other machines' purges before anything else, so that no purged word leaves this one."""
        survey = self._survey(snapshot)
        if not survey.agreed:  # from now on, what is erased here is noted
            with self._recall.write() as transaction:
                tables.note_agreed(transaction, {FORMAT: {}})
        new = {*listed} - survey.purges
        back = {key for key in (*listed, *survey.purges) if key in survey.marks.get(shard_of(key), ())}
        if not (new or back):
            return survey
        self._complain(*purges.repeat_here(self._recall, new | back))
        self.summary.purges_received += len(new)
        return self._survey(snapshot)

    def _survey(self, snapshot: Snapshot) -> _Survey:
        with self._recall.read() as store:
            return _Survey(self._recall, store, snapshot, self._left_out)

    def _merge(self, snapshot: Snapshot, purged: set[str]) -> _Outcome | None:
        """Merge under the write lock, reading only the mirror. None if a purge has come in between."""
        outcome = None
        with contextlib.suppress(_RollBackError), self._recall.write() as transaction:
            survey = _Survey(self._recall, transaction, snapshot, self._left_out)
            if survey.purges != purged:
                return None
            merge = Merge(survey.replicas, transaction, survey.projects)
            files = self._read_shards(snapshot, [path for path in survey.stale if path != CHECKPOINTS])
            merge.run(files.values(), survey.marks, survey.agreed)
            reconciled = merge.reconcile()
            files |= (more := self._read_shards(snapshot, {*map(shard_of, reconciled)} - files.keys()))
            merge.add_reconciling(reconciled, more)
            outcome = _Outcome(layout.changes_of(files.values()), merge.sent, merge.has_masked)
            if merge.has_diverged:
                # A stored history is a line, and would no longer show which steps were concurrent.
                outcome.conflicts = merge.conflicts
                raise _RollBackError
            notes = self._notes_on(files, merge, survey, transaction)
            if CHECKPOINTS in survey.stale:
                notes[CHECKPOINTS] = self._merge_checkpoints(snapshot, survey, outcome)
            tables.note_agreed(transaction, notes)
            merge.join_projects()
            self._received |= merge.received
            self.summary.received = len(self._received)
            self.summary.conflicts += merge.conflicts
        return outcome

    def _read_shards(self, snapshot: Snapshot, paths: Collection[str]) -> dict[str, Any]:
        data = snapshot.read(snapshot.blobs.keys() & paths)
        return {path: read_shard(path, data.get(path, b"")) for path in paths}

    def _notes_on(
        self, files: Mapping[str, Any], merge: Merge, survey: _Survey, transaction: Transaction
    ) -> dict[str, Any]:
        """Return a note for each file that the store now agrees with. One with damage is read each time."""
        self._complain(*(each for file in files.values() for each in file.complaints()))
        self._complain(*(f"Memory {key[:8]} was passed over. {why}" for key, why in merge.refused.items()))
        if files:  # the marks have changed with what arrived
            survey.marks = marks_by_shard(survey.replicas, transaction, survey.projects)
        refused = set(map(shard_of, merge.refused))
        return {
            path: survey.note_on(path) | ({"blob": ""} if file.damaged or path in refused else {})
            for path, file in files.items()
            if not file.has_changed
        }

    def _merge_checkpoints(self, snapshot: Snapshot, survey: _Survey, outcome: _Outcome) -> dict[str, Any]:
        """Merge them, and return the file's note."""
        data = snapshot.read(snapshot.blobs.keys() & {CHECKPOINTS})
        file = checkpoints.read_file(data.get(CHECKPOINTS, b""))
        merge = CheckpointMerge(survey.replicas, survey.projects, file)
        note = merge.run(survey.agreed.get(CHECKPOINTS, {}))
        self._complain(*file.complaints(), *merge.refused)
        self.summary.checkpoints_received += merge.received
        outcome.changes |= layout.changes_of([file])
        outcome.forgets_history |= merge.has_masked
        is_open = file.has_changed or file.damaged or merge.refused or merge.has_waiting
        return note | {"blob": "" if is_open else survey.blobs[CHECKPOINTS]}

    def _publish(self, snapshot: Snapshot, outcome: _Outcome) -> bool:
        changes = outcome.changes | ({} if FORMAT in snapshot.blobs else {FORMAT: layout.FORMAT_CONTENT})
        if not self._remote.publish(snapshot, changes, forgets_history=outcome.forgets_history):
            self._races_lost += 1
            time.sleep(random.uniform(0, PAUSE_SECONDS * self._races_lost))
            return False
        self._sent |= outcome.sent
        self.summary.sent = len(self._sent)
        self.summary.conflicts += outcome.conflicts
        return True

    def _list_projects(self) -> None:
        with self._recall.read() as store:
            replicas = Replicas(self._recall, store)
            projects = Projects(replicas, store, self._left_out)
            used = {project_id for project_id, _, _ in replicas.stamps().values()}
        names = {key: name for key, (name, _, _) in projects.every.items() if key in used}
        self.summary.without_remote = sorted(names[key] for key in names if projects.has_no_alias(key))
        self.summary.waiting = sorted(
            names[key] for key in names if projects.travels(key) and not projects.is_here(key)
        )

    def _complain(self, *problems: str) -> None:
        self.summary.problems = list(dict.fromkeys([*self.summary.problems, *problems]))

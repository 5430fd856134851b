"""One sync: fetch, merge and publish, until the store and the remote agree. docs/architecture.md says why."""

from __future__ import annotations

import contextlib
import random
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from recall_core import Project, Recall, RecallError, Replicas
from recall_sync import checkpoints, layout, purges, tables
from recall_sync.checkpoints import CheckpointMerge
from recall_sync.layout import CHECKPOINTS, FORMAT, PURGES, Contents, shard_of
from recall_sync.memories import Merge, Rehearsal
from recall_sync.projects import Projects
from recall_sync.remote import MirrorLostError, Remote, Snapshot
from recall_sync.survey import Survey

MOST_ROUNDS = 20
#: How many memories it may find twins and opposites for while it holds the store's write lock.
MOST_SEARCHES = 100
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
        Replicas.start_upkeep(recall)
    raise RecallError("Other machines kept pushing first. Nothing is lost; sync again later.")


@dataclass
class _Outcome:
    """What one merge has for the remote."""

    changes: dict[str, bytes | None]
    sent: set[str]
    forgets_history: bool = False
    #: Those that count only once the remote has them.
    conflicts: int = 0


class _RollBackError(Exception):
    pass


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
        contents = Contents(snapshot)
        data = contents.of([FORMAT, PURGES])
        layout.check_format(data[FORMAT])
        listed = purges.read_file(data[PURGES])
        self._complain(*listed.complaints())
        with self._recall.read() as store:
            survey = Survey(self._recall, store, snapshot, self._left_out)
        if not survey.agreed:  # from now on, what is erased here is noted
            with self._recall.write() as transaction:
                tables.note_agreed(transaction, {FORMAT: {}})
        # Purges come before all else, so that no purged word leaves this machine or arrives on it.
        if self._repeat_purges(survey, contents, listed.lines.keys()):
            return False
        if unsent := survey.purges - listed.lines.keys():
            changes = purges.clean_remote(self._recall, contents, unsent, self._left_out)
            if self._publish(snapshot, _Outcome(changes, set(), forgets_history=True)):
                self.summary.purges_sent += len(unsent)
            return False
        outcome = self._merge(snapshot, contents, survey) if survey.stale else _Outcome({}, set())
        if outcome and not outcome.changes:
            self._list_projects(survey.used)
            return True
        if outcome:
            self._publish(snapshot, outcome)
        return False

    def _repeat_purges(self, survey: Survey, contents: Contents, listed: Collection[str]) -> bool:
        """Repeat those that are new, or whose memory has been imported again. Returns whether any were."""
        new = {*listed} - survey.purges
        back = {key for key in survey.purges if key in survey.marks.get(shard_of(key), ())}
        if new or back:
            self._complain(*purges.repeat_here(self._recall, contents, new | back, self._left_out))
            self.summary.purges_received += len(new)
        return bool(new or back)

    def _merge(self, snapshot: Snapshot, contents: Contents, survey: Survey) -> _Outcome | None:
        """Merge in one transaction. None if a purge has come since the survey."""
        contents.of(survey.stale)  # before the lock, since a damaged mirror is fetched again
        outcome, rehearsal = None, self._rehearse(snapshot, contents, survey)
        with contextlib.suppress(_RollBackError), self._recall.write() as transaction:
            if tables.purges(transaction) != survey.purges:
                return None
            replicas = Replicas(self._recall, transaction)
            projects = Projects(replicas, transaction, self._left_out)
            if (transaction.revision(), projects.every) != (survey.revision, survey.projects.every):
                survey = Survey(self._recall, transaction, snapshot, self._left_out)
            merge = Merge(replicas, transaction, projects, contents)
            merge.run(survey, rehearsal)
            outcome = _Outcome(layout.changes_of(merge.files.values()), merge.sent, merge.has_masked)
            if merge.has_diverged:
                # A stored history is a line, and would no longer show which steps were concurrent.
                outcome.conflicts = merge.conflicts
                raise _RollBackError
            notes = survey.notes_on(merge.settled_paths(), replicas, transaction, projects)
            if CHECKPOINTS in survey.stale:
                file = checkpoints.read_file(contents.of([CHECKPOINTS])[CHECKPOINTS])
                saved = CheckpointMerge(replicas, projects, file)
                notes[CHECKPOINTS] = saved.run(survey.agreed.get(CHECKPOINTS, {}), survey.blobs[CHECKPOINTS])
                outcome.changes |= layout.changes_of([file])
                outcome.forgets_history |= saved.has_masked
                self._complain(*file.complaints(), *saved.refused)
                self.summary.checkpoints_received += saved.received
            tables.note_agreed(transaction, notes)
            merge.join_projects()
            self._complain(*merge.complaints())
            self._received |= merge.received
            self.summary.received = len(self._received)
            self.summary.conflicts += merge.conflicts
        return outcome

    def _rehearse(self, snapshot: Snapshot, contents: Contents, survey: Survey) -> Rehearsal | None:
        """Make a large merge's searches beforehand. Under the lock they would make other writers give up."""
        if snapshot.blobs.keys().isdisjoint(layout.SHARDS) or survey.count_changed_here() <= MOST_SEARCHES:
            return None
        with Replicas.on_copy(self._recall) as copy:
            replicas = Replicas(self._recall, copy)
            return Merge(replicas, copy, Projects(replicas, copy, self._left_out), contents).rehearse(survey)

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

    def _list_projects(self, used: Collection[str | None]) -> None:
        with self._recall.read() as store:
            projects = Projects(Replicas(self._recall, store), store, self._left_out)
        names = {key: name for key, (name, _, _) in projects.every.items() if key in used}
        self.summary.without_remote = sorted(names[key] for key in names if projects.has_no_alias(key))
        self.summary.waiting = sorted(
            names[key] for key in names if projects.travels(key) and not projects.is_here(key)
        )

    def _complain(self, *problems: str) -> None:
        self.summary.problems = list(dict.fromkeys([*self.summary.problems, *problems]))

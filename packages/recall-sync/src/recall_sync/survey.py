"""Finding the remote's files that the store may not agree with, without reading them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any

from recall_core import Project, Recall, Replicas, Store, checksum
from recall_sync import checkpoints, tables
from recall_sync.layout import CHECKPOINTS, SHARDS, as_text, shard_of
from recall_sync.projects import Projects
from recall_sync.remote import Snapshot


class Survey:
    """The store at one moment, beside a snapshot of the remote.

    The store notes each file's blob and its own marks when it agrees with the file. Those notes only save
    time: a file that has none is merged again, to the same result.
    """

    def __init__(
        self, recall: Recall, store: Store, snapshot: Snapshot, left_out: Collection[Project]
    ) -> None:
        self.revision = store.revision()
        replicas = Replicas(recall, store)
        self.projects = projects = Projects(replicas, store, left_out)
        self.agreed, self.purges = tables.agreed(store), tables.purges(store)
        stamps = replicas.stamps()
        #: The ids of the projects that have memories.
        self.used = {project_id for project_id, _, _ in stamps.values()}
        self.marks: dict[str, dict[str, Any]] = marks_by_shard(stamps, store, projects)
        self.marks[CHECKPOINTS] = checkpoints.marks_of(checkpoints.in_store(replicas, projects))
        # What was passed over may arrive once other projects are left out.
        passed_over = checksum(as_text(sorted(projects.left_out)))
        self.blobs = {path: f"{snapshot.blobs.get(path)} {passed_over}" for path in (*SHARDS, CHECKPOINTS)}
        #: The paths of the files that must be merged.
        self.stale = [
            path
            for path in self.blobs
            if (path in snapshot.blobs or self.marks.get(path) or path in self.agreed)
            and not self._note_on(path).items() <= self.agreed.get(path, {}).items()
        ]

    def mark_of(self, memory_id: str) -> str | None:
        """Return a memory's mark, or None if it does not travel."""
        return self.marks.get(shard_of(memory_id), {}).get(memory_id)

    def count_changed_here(self) -> int:
        """Count the memories that have changed since the store agreed with their files."""
        earlier = {path: self.agreed.get(path, {}).get("marks", {}) for path in {*self.stale} - {CHECKPOINTS}}
        return sum(len(self.marks.get(path, {}).items() - marks.items()) for path, marks in earlier.items())

    def notes_on(
        self, paths: Collection[str], replicas: Replicas, store: Store, projects: Projects
    ) -> dict[str, dict[str, Any]]:
        """Return what to note of some files of memories, once the store has come to agree with them."""
        starts = (PurePosixPath(path).stem for path in paths)
        stamps = {key: each for start in starts for key, each in replicas.stamps(start).items()}
        marks = marks_by_shard(stamps, store, projects)
        self.used.update(project_id for project_id, _, _ in stamps.values())
        return {path: {"blob": self.blobs[path], "marks": marks.get(path, {})} for path in paths}

    def _note_on(self, path: str) -> dict[str, Any]:
        return {"blob": self.blobs[path], "marks": self.marks.get(path, {})}


def marks_by_shard(
    stamps: Mapping[str, tuple[str | None, str, str]], store: Store, projects: Projects
) -> dict[str, dict[str, str]]:
    """Return a mark for each memory that travels or was erased, by its file and then its id.

    It changes with all that is published of the memory. Its first word changes only with models' answers.
    """
    lives = tables.lives(store)
    marks = {memory_id: f" {lives[memory_id]}" for memory_id in lives.keys() - tables.purges(store)}
    travelling = filter(projects.travels, (None, *projects.every))
    names = {key: checksum(as_text(projects.aliases_of(key)))[:8] for key in travelling}
    for memory_id, (project_id, history, answers) in stamps.items():
        if project_id in names:
            marks[memory_id] = f"{answers} {history} {names[project_id]} {lives.get(memory_id, 0)}"
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for memory_id, mark in marks.items():
        found[shard_of(memory_id)][memory_id] = mark
    return found

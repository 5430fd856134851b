"""The list of projects.

A project's row is all that ties its memories to a repository. So unregistering leaves the store alone, and
only writes a marker file, which counts until the project is used again or turns up elsewhere.
"""

from __future__ import annotations

import os
from pathlib import Path

from recall_core.base import clock
from recall_core.base.home import Home, write_atomically
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.store import projects, statistics
from recall_core.store.reader import Store


class Entry(Record):
    #: None for a project that the store does not have yet.
    id: str | None
    root: str
    #: The number of its own memories, in any state.
    memories: int = 0
    active: int = 0
    last_used_at: str | None = None
    paused: bool = False
    #: Its folder no longer exists.
    gone: bool = False
    #: It was imported by its folder's name, and no repository of that name has been seen yet.
    waiting: bool = False
    registered: bool = False


def entries(home: Home, store: Store) -> list[Entry]:
    """Return every project, the last used first."""
    use = statistics.use_by_project(store)
    found = [
        Entry(
            id=stored.id,
            root=stored.root,
            paused=bool(stored.paused_at),
            # A project that is known only by a name has no folder to lose.
            gone=os.path.isabs(stored.root) and not os.path.exists(stored.root),
            waiting=projects.is_waiting(store, stored),
            **use.get(stored.id, {}),
        )
        for stored in projects.every(store)
    ]
    found = [entry.replace(last_used_at=_last_use(store, entry)) for entry in found]
    found.sort(key=lambda entry: entry.last_used_at or "", reverse=True)
    return [entry.replace(registered=not _is_unregistered(home, entry)) for entry in found]


def entry_of(home: Home, store: Store, project: Project) -> Entry | None:
    wanted = store.project_id(project)
    return next((entry for entry in entries(home, store) if entry.id == wanted), None)


def unregister(home: Home, entry: Entry) -> None:
    since = max(clock.now(), entry.last_used_at or "")
    write_atomically(_marker_file(home, entry.id), f"{since} {entry.root}".encode())


def register(home: Home, project_id: str) -> None:
    _marker_file(home, project_id).unlink(missing_ok=True)


def _last_use(store: Store, entry: Entry) -> str | None:
    """Return when the project was last used. Saving a checkpoint is a use too."""
    by_worktree = store.checkpoints_by_worktree(entry.id or "")
    saved = [checkpoint.updated_at for checkpoints in by_worktree.values() for checkpoint in checkpoints]
    return max(filter(None, [entry.last_used_at, *saved]), default=None)


def _is_unregistered(home: Home, entry: Entry) -> bool:
    try:
        since, _, root = _marker_file(home, entry.id).read_bytes().decode(errors="replace").partition(" ")
    except OSError:
        return False
    return root == entry.root and (entry.last_used_at or "") <= since


def _marker_file(home: Home, project_id: str | None) -> Path:
    return home.state / f"project-{project_id}.unregistered"

"""Finding the project of the folder that a past session ran in."""

from __future__ import annotations

import os
from pathlib import Path

from recall_core.app import Recall
from recall_core.base.project import Project, locate
from recall_core.store import checkouts, projects
from recall_core.store.reader import Store


def past_project(recall: Recall, folder: str) -> Project | None:
    """Return the project of a folder that may be gone. A pinned `project_id` covers only the current project.

    It is None for a path that is not absolute, and in Recall's home, where its own model calls run.
    """
    if not os.path.isabs(folder) or "\0" in folder:
        return None
    if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(recall.home.path)):
        return None
    project = locate(folder, environ=recall.environ)
    with recall.read() as store:
        if recall.settings.project_id:
            here = locate(recall.project().worktree, environ=recall.environ)
            if len({store.project_id(each) or each.aliases[-1] for each in (here, project)}) == 1:
                return recall.project(folder)
        if project.git_dir or os.path.isdir(folder) or store.project_id(project):
            return project
        return _last_seen_at(store, Path(project.root)) or project


def _last_seen_at(store: Store, folder: Path) -> Project | None:
    """Return the project that had a checkout at this folder, or at the nearest one above it that is gone."""
    owners = {
        place: stored
        for stored in projects.every(store)
        for place in (
            stored.root,
            *checkouts.last_folders(store, stored.id),
            *checkouts.worktrees_used(store, stored.id),
        )
    }
    for place in map(str, (folder, *folder.parents)):
        if place in owners and not os.path.isdir(place):
            return projects.as_project(store, owners[place]).replace(worktree=place)
    return None

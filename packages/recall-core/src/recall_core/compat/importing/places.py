"""Finding the project behind one of claude-recall's ids, which is usually just a folder's name."""

import os
from collections.abc import Mapping
from pathlib import PureWindowsPath

from recall_core.base.project import Project, locate, pin_alias
from recall_core.compat.importing.converter import mark_of
from recall_core.features.transfer.intake import Intake
from recall_core.memories.screen import screened_text
from recall_core.store import projects


def place(intake: Intake, given_id: str, folders: Mapping[str, str] | None = None) -> Project:
    """Return the project for an id, or one that waits for a repository of that name.

    An id that has gone to one project never goes to another.
    """
    transaction, mark = intake.transaction, mark_of("project", given_id)
    rows = transaction.query("SELECT project_id FROM imported WHERE mark = ?", [mark])
    earlier = projects.with_id(transaction, rows[0]["project_id"]) if rows else None
    name = screened_text(PureWindowsPath(given_id).name or given_id, "project id")  # takes either slash
    project = _real_project(intake, given_id, name, folders or {})
    if earlier and not projects.is_waiting(transaction, earlier):
        is_same = project and transaction.project_id(project) == earlier.id
        return project if project and is_same else projects.as_project(transaction, earlier)
    if earlier and project:
        projects.attach(transaction, earlier, project)
    project = project or projects.waiting(name)
    stored = projects.register(transaction, project)
    transaction.db.execute("INSERT OR REPLACE INTO imported VALUES (?, ?)", [mark, stored.id])
    return project


def _real_project(intake: Intake, given_id: str, name: str, folders: Mapping[str, str]) -> Project | None:
    transaction, current = intake.transaction, intake.project
    if intake.all_here or pin_alias(given_id) in current.aliases:
        return current
    pinned = Project(root=name, worktree=name, aliases=(pin_alias(given_id),))
    if (stored := projects.find(transaction, pinned)) and not projects.is_waiting(transaction, stored):
        return projects.as_project(transaction, stored)
    for folder in (folders.get(given_id, ""), given_id):  # its earliest versions used the whole path
        if os.path.isabs(folder) and os.path.isdir(folder):
            return locate(folder)
    if current.name == name:
        return current
    same_name = (
        projects.as_project(transaction, each) for each in projects.every(transaction) if each.name == name
    )
    repositories = [each for each in same_name if any(a.startswith("checkout:") for a in each.aliases)]
    return repositories[0] if len(repositories) == 1 else None

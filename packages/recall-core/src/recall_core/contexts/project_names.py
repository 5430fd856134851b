"""Finding a project by name, for a tool's `projectId` and a command's `--project`."""

import os
from difflib import get_close_matches
from typing import Annotated

from pydantic import Field

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project, locate, pin_alias
from recall_core.base.text import shorten
from recall_core.contexts.project_claims import settle_project
from recall_core.memories.screen import screened_text
from recall_core.store import projects
from recall_core.store.reader import Store

NEAR_NAMES = 5

ProjectId = Annotated[
    str | None, Field(description="Another project's id, root path or folder name. Omit it for this project.")
]


def tool_project(recall: Recall, project_id: str | None = None) -> Project:
    """Return the project that a tool call is about. Raises if it, or the current one, is paused."""
    current = settle_project(recall, recall.project())
    name = screened_text(project_id, "projectId") if project_id else None
    with recall.read() as store:
        project = current if name is None else _known_project(store, current, name) or _pinned_project(name)
        if store.is_paused(current) or store.is_paused(project):
            raise RecallError("The user has paused Recall in this project. Carry on without it.")
    return project


def command_project(recall: Recall, given: str, *, may_be_new: bool) -> Project:
    """Return the project that a command names, by id, name or any path inside it.

    An unknown name raises `RecallError` unless `may_be_new`, so that a typo does not look like an empty
    project.
    """
    if not (name := screened_text(given, "project's name")):
        raise RecallError("The project's name is empty. `recall project list` shows the projects.")
    is_path = name in (".", "..") or os.path.basename(name) != name
    with recall.read() as store:
        if is_path and os.path.isdir(given):
            return _in_folder(store, recall.project(), given)
        if project := _known_project(store, recall.project(), name):
            return project
        if may_be_new and not is_path:
            return _pinned_project(name)
        names = {each.name.lower(): each.name for each in projects.every(store)}
    wanted = os.path.basename(name.rstrip("/")).lower()
    near = dict.fromkeys([*get_close_matches(wanted, names), *(each for each in names if wanted in each)])
    hint = f" Did you mean {' or '.join(names[each] for each in list(near)[:NEAR_NAMES])}?" if near else ""
    raise RecallError(f"No project is called {shorten(name, 200)}.{hint} `recall project list` shows them.")


def _known_project(store: Store, current: Project, name: str) -> Project | None:
    if name in (store.project_id(current), current.root, current.worktree, current.name):
        return current
    if pin_alias(name) in current.aliases:
        return current
    if pinned := projects.find(store, _pinned_project(name)):
        return projects.as_project(store, pinned)
    known = [each for each in projects.every(store) if name in (each.id, each.root, each.name)]
    if len(known) > 1:
        raise RecallError(f"Several projects are called {name}. Give the root path of the one you mean.")
    return projects.as_project(store, known[0]) if known else None


def _in_folder(store: Store, current: Project, folder: str) -> Project:
    there = locate(folder)
    if there.worktree == current.worktree:
        return current
    # A pinned project has a root too, though its folder does not lead to it.
    known = None if store.project_id(there) else _known_project(store, current, there.root)
    return known if known and any(alias.startswith("pin:") for alias in known.aliases) else there


def _pinned_project(name: str) -> Project:
    """Return a project that exists only by its name, as with RECALL_PROJECT_ID."""
    return Project(root=name, worktree=name, aliases=(pin_alias(name),))

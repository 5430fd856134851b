"""Which projects travel, and which the user has left out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, TypedDict

from recall_core import Curator, Memory, Project, Recall, RecallError, Replicas, Store
from recall_sync import tables
from recall_sync.projects import Projects
from recall_sync.settings import SyncSettings


class Listed(TypedDict):
    """A project, or the universal memories, as `recall sync status` shows it."""

    name: str
    #: What other machines know it by. It is empty for the universal memories, and if there is no remote.
    known_as: str
    memories: int
    state: Literal["synced", "not cloned", "left out", "no remote"]


def leave_out(recall: Recall, settings: SyncSettings, names: Iterable[str]) -> SyncSettings:
    """Return the settings with the named projects left out too."""
    for name in names:
        project = _named(recall, name, settings)
        others = [each for each in settings.left_out if each != project]
        settings = replace(settings, left_out=(*others, project))
    return settings


def include(recall: Recall, settings: SyncSettings, names: Iterable[str]) -> SyncSettings:
    """Return the settings with the named projects no longer left out."""
    for name in names:
        project = _named(recall, name, settings)
        with recall.read() as store:
            kept = [each for each in settings.left_out if not _are_one(store, each, project)]
        if len(kept) == len(settings.left_out):
            raise RecallError(f"{project.name} is not left out. `recall sync status` lists the projects.")
        settings = replace(settings, left_out=tuple(kept))
    return settings


def standing_of(recall: Recall, memory: Memory) -> str | None:
    """Say in a sentence whether a memory travels. None while sync is off."""
    settings = SyncSettings.load(recall.home.path)
    if not settings.url:
        return None
    if memory.belongs_to_checkout:
        return "Not synced: it stays with its checkout."
    with recall.read() as store:
        projects = Projects(Replicas(recall, store), store, settings.left_out)
        if not projects.travels(memory.project_id):
            cause = "has no remote" if projects.has_no_alias(memory.project_id) else "is left out"
            return f"Not synced: its project {cause}."
        if tables.was_synced(store, memory.id):
            return "Synced: a change here reaches your other machines."
    return "Not synced yet: the next sync sends it."


def listing(recall: Recall, settings: SyncSettings) -> list[Listed]:
    """Return the universal memories, and then each project with what becomes of it."""
    with recall.read() as store:
        replicas = Replicas(recall, store)
        counts = Counter(project_id for project_id, *_ in replicas.stamps().values())
        projects = Projects(replicas, store, settings.left_out)
        unknown = [each for each in settings.left_out if not store.project_id(each)]
    rows = []
    for key, (name, aliases, is_here) in projects.every.items():
        row = Listed(name=name, known_as=_shared_name(aliases), memories=counts[key], state="synced")
        if projects.has_no_alias(key):
            row["state"] = "no remote"
        elif not projects.travels(key):
            row["state"] = "left out"
        elif not is_here:
            row["state"] = "not cloned"
        rows.append(row)
    rows += (
        Listed(name=each.name, known_as=_shared_name(each.aliases), memories=0, state="left out")
        for each in unknown
    )
    universal = Listed(name="(universal)", known_as="", memories=counts[None], state="synced")
    return [universal, *sorted(rows, key=lambda row: (row["name"], row["known_as"]))]


def _named(recall: Recall, name: str, settings: SyncSettings) -> Project:
    """Return the project with this id, name or remote, or else the one in this folder."""
    known = Curator(recall).projects()
    found = [each for key, each in known.items() if name == key or _is_called(each, name)]
    found = found or [each for each in settings.left_out if _is_called(each, name)][:1]
    if len(found) > 1:
        raise RecallError(f"Several projects are called {name}. Give the path of the one you mean.")
    if not (found or os.path.isdir(name)):
        raise RecallError(f"No project is called {name}. Give its path, or see `recall project list`.")
    project = found[0] if found else recall.project(name)
    return Project(root=project.root, worktree=project.root, aliases=project.aliases)


def _is_called(project: Project, name: str) -> bool:
    return name in (project.name, project.root) or f"remote:{name}" in project.aliases


def _are_one(store: Store, first: Project, second: Project) -> bool:
    if not set(first.aliases).isdisjoint(second.aliases):
        return True
    return (key := store.project_id(first)) is not None and key == store.project_id(second)


def _shared_name(aliases: Sequence[str]) -> str:
    return next((each.partition(":")[2] for each in aliases if each.startswith(("remote:", "pin:"))), "")

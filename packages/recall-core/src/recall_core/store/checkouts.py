"""The checkouts of a project: where they are, and whether their remotes still tie them together."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from recall_core.base.project import Project, repository_of
from recall_core.store import plugin_tables

if TYPE_CHECKING:
    from recall_core.store.reader import Store

#: Starts the alias that records where a checkout was last seen. No project is ever found by it.
FOLDER = "folder:"


def on_disk(store: Store, project_id: str, folders: Iterable[str] = ()) -> list[Project]:
    """Return the project's checkouts as they are now, if they are where they were or in one of `folders`."""
    rows = _rows(store, project_id)
    known, recorded = {row["checkout"] for row in rows}, _folders_in(rows)
    found = (repository_of(each) for each in dict.fromkeys([*recorded, *folders]) if os.path.isdir(each))
    own = {each.checkout: each.replace(worktree=each.root) for each in found if each.checkout in known}
    return list(own.values())


def last_folders(store: Store, project_id: str) -> list[str]:
    """Return where each of the project's checkouts was last seen."""
    return _folders_in(_rows(store, project_id))


def names(store: Store, project_id: str) -> set[str]:
    """Return the alias of each checkout that the project has had."""
    return {row["checkout"] for row in _rows(store, project_id)}


def worktrees_used(store: Store, project_id: str) -> list[str]:
    """Return the worktrees that any table names. The first release recorded no checkout's folder."""
    sql = "SELECT DISTINCT worktree FROM {} WHERE project_id = ?"
    return [
        row["worktree"]
        for table in plugin_tables.with_columns(store, "project_id", "worktree")
        for row in store.query(sql.format(plugin_tables.quoted(table)), [project_id])
        if isinstance(row["worktree"], str) and os.path.isabs(row["worktree"])
    ]


def by_remote(checkouts: Sequence[Project]) -> list[list[Project]]:
    """Group the checkouts that a remote ties together, directly or through a fork."""
    groups: list[list[Project]] = []
    for checkout in checkouts:
        tied = [group for group in groups if any(checkout.remotes & each.remotes for each in group)]
        groups = [group for group in groups if group not in tied]
        groups.append([*(each for group in tied for each in group), checkout])
    return groups


def still_has(store: Store, project_id: str, root: str, remote: str) -> bool:
    """True unless every checkout that gave the project this remote is on disk without it now."""
    sql = "SELECT checkout FROM project_aliases WHERE project_id = ? AND alias = ?"
    left = {each.checkout for each in on_disk(store, project_id, [root]) if remote not in each.remotes}
    return any(row["checkout"] not in left for row in store.query(sql, [project_id, remote]))


def aliases_apart_from(store: Store, project_id: str, checkouts: Iterable[Project]) -> set[str]:
    """Return the aliases that the project has from elsewhere, such as from a clone that is gone."""
    listed = {each.checkout for each in checkouts}
    rows = store.query("SELECT alias, checkout FROM project_aliases WHERE project_id = ?", [project_id])
    return {row["alias"] for row in rows if row["checkout"] not in listed}


def _rows(store: Store, project_id: str) -> list[dict[str, str]]:
    sql = "SELECT alias, checkout FROM project_aliases WHERE project_id = ? AND checkout != '' ORDER BY alias"
    return store.query(sql, [project_id])


def _folders_in(rows: Iterable[dict[str, str]]) -> list[str]:
    return [row["alias"].removeprefix(FOLDER) for row in rows if row["alias"].startswith(FOLDER)]

"""Everything about a set of memories, as one JSON document."""

from typing import Any

from recall_core.base.project import Project
from recall_core.store import plugin_tables, projects
from recall_core.store.portable import as_json
from recall_core.store.reader import Selection, Store

FORMAT = "recall"
VERSION = 1


def export(store: Store, project: Project | None) -> dict[str, Any]:
    """Export one project's and the universal memories, or all, with history, checkpoints and lessons.

    Memories in every state are included, the oldest first. A team's rules travel in their own file.
    """
    with store.unchanging():
        own_id = project and store.project_id(project)
        memories = as_json(
            store, reversed(store.memories(Selection(project=project, state=None, team=False)))
        )
        return {
            "format": FORMAT,
            "version": VERSION,
            "projects": [
                _project(store, stored)
                for stored in projects.every(store)
                if project is None or stored.id == own_id
            ],
            "memories": [row | {"history": history_of(store, row["id"])} for row in memories],
        }


def _project(store: Store, stored: projects.StoredProject) -> dict[str, Any]:
    project = projects.as_project(store, stored)
    checkpoints = [
        {"worktree": worktree}
        | _without("quotable", checkpoint.as_dict())
        | {"automatic": checkpoint.automatic}
        for worktree, saved in store.checkpoints_by_worktree(stored.id).items()
        for checkpoint in saved
    ]
    rows = plugin_tables.merged_answers(store, "export_rows", project_id=stored.id, store=store)
    return stored.as_dict() | {"aliases": list(project.aliases), "checkpoints": checkpoints, "rows": rows}


def history_of(store: Store, memory_id: str) -> list[dict[str, Any]]:
    return [_without("memory_id", change.as_dict()) for change in store.history(memory_id)]


def _without(name: str, row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key != name}

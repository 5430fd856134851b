"""Keeping sessions with their project when projects merge, split, move or are cleared.

A merge or a move may come in the worker's transaction, which a damaged history must not fail.
"""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path, PurePath

from recall_core import Project, Store, StoreError, Transaction
from recall_history.indexing import forgetting
from recall_history.indexing.positions import known_as


def merge(home: Path, old_id: str, new_id: str) -> None:
    with suppress(StoreError), forgetting.changing(home) as db:
        for table in ("sessions", "forgotten_times"):
            db.execute(f"UPDATE {table} SET project = ? WHERE project = ?", [new_id, old_id])


def move(home: Path, project_id: str, old_root: str, new_root: str) -> None:
    with suppress(StoreError), forgetting.changing(home) as db:
        for column in ("folder", "root"):
            sql = f"SELECT key, {column} FROM sessions WHERE project = ?"
            for key, path in db.execute(sql, [project_id]).fetchall():
                if PurePath(path).is_relative_to(old_root):
                    moved = PurePath(new_root, PurePath(path).relative_to(old_root))
                    db.execute(f"UPDATE sessions SET {column} = ? WHERE key = ?", [str(moved), key])


def clear(home: Path, project: Project | None, transaction: Transaction) -> None:
    """Erase a project's sessions, or with None all, for `recall clear`."""
    with forgetting.changing(home) as db:
        settle(db, transaction)
        count = forgetting.forget_project(db, transaction.register_project(project) if project else None)
    if count:
        transaction.warnings.append(
            f"Sessions erased from the history, which no import brings back: {count:,}."
        )


def settle(db: sqlite3.Connection, store: Store) -> None:
    """Give each session to the project that now has its aliases.

    No hook tells of a split, nor of a merge while this plugin was disabled.
    """
    joined = "positions JOIN sessions ON id = session AND sessions.host = positions.host"
    for aliases, old_id in db.execute(f"SELECT DISTINCT aliases, project FROM {joined}").fetchall():
        if (new_id := store.project_id(known_as(tuple(json.loads(aliases))))) not in (None, old_id):
            keys = f"SELECT sessions.key FROM {joined} WHERE aliases = ?"
            db.execute(f"UPDATE sessions SET project = ? WHERE key IN ({keys})", [new_id, aliases])
            db.execute(
                "INSERT INTO forgotten_times SELECT ?, until FROM forgotten_times WHERE project = ?",
                [new_id, old_id],
            )

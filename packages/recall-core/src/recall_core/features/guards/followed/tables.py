"""The tables of adoption. They know a rule by its fingerprint, and never hold its words."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from recall_core.base.memory import GuardMode
from recall_core.base.project import Project
from recall_core.base.text import checksum
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from sqlite_utils import Database

    from recall_core.store.writer import Transaction

#: An `accepted` rule waits for a model, and an `asked` one has its answer. The user erased a `declined` one.
#: A `left_out` entry stands for a whole file.
Status = Literal["offered", "accepted", "asked", "declined", "left_out"]


class Entry(NamedTuple):
    """What is known of a rule that a followed file has or had."""

    fingerprint: str
    status: Status
    #: For a changed line: the fingerprint that it began with, and the mode that its guard had.
    first_version: str | None = None
    guard_mode: GuardMode = "ask"

    @property
    def is_adopted(self) -> bool:
        return self.status in ("accepted", "asked")


def left_out(path: str) -> Entry:
    """Return the entry for a rule file that the user did not adopt, or stopped. It is not taken for new."""
    return Entry(checksum(path), "left_out")


class Reading(NamedTuple):
    """The followed files of one checkout, as they were last read."""

    #: A checksum of each file, by its path. Imported files are among them.
    checksums: Mapping[str, str]
    #: For each rule, in the files' order: the path and line of each place that has it.
    places: Mapping[str, Sequence[tuple[str, int]]]


def create(db: Database) -> None:
    db.execute("""
        CREATE TABLE followed_files (project_id TEXT NOT NULL, path TEXT NOT NULL, UNIQUE (project_id, path))
    """)
    db.execute("""
        CREATE TABLE followed_rules (
            project_id TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            status TEXT NOT NULL,
            first_version TEXT,
            guard_mode TEXT NOT NULL,
            PRIMARY KEY (project_id, fingerprint)
        )
    """)
    db.execute("""
        CREATE TABLE followed_checkouts (
            project_id TEXT NOT NULL,
            worktree TEXT NOT NULL,
            checksums TEXT NOT NULL,
            places TEXT NOT NULL,
            UNIQUE (project_id, worktree)
        )
    """)


def exist(store: Store) -> bool:
    """True if the store has the tables. Only a writer adds them, and a backup may be older than they are."""
    return store.has_table("followed_files")


def files(store: Store, project_id: str | None) -> list[str]:
    """Return the paths that the user adopted, without their imports."""
    sql = "SELECT path FROM followed_files WHERE project_id = ? ORDER BY rowid"
    return [row["path"] for row in store.query(sql, [project_id])] if exist(store) else []


def set_files(transaction: Transaction, project_id: str, paths: Iterable[str]) -> None:
    transaction.db.execute("DELETE FROM followed_files WHERE project_id = ?", [project_id])
    rows = [(project_id, path) for path in paths]
    transaction.db.conn.executemany("INSERT OR IGNORE INTO followed_files VALUES (?, ?)", rows)


def entries(store: Store, project_id: str | None, fingerprint: str | None = None) -> dict[str, Entry]:
    """Return a project's entries by fingerprint, or only the one that is named."""
    sql = f"SELECT {', '.join(Entry._fields)} FROM followed_rules WHERE project_id = ?"
    values = [project_id]
    if fingerprint:
        sql, values = f"{sql} AND fingerprint = ?", [project_id, fingerprint]
    rows = store.query(sql, values) if exist(store) else []
    return {row["fingerprint"]: Entry(**row) for row in rows}


def put(transaction: Transaction, project_id: str | None, changed: Iterable[Entry]) -> None:
    rows = [(project_id, *entry) for entry in changed]
    transaction.db.conn.executemany("INSERT OR REPLACE INTO followed_rules VALUES (?, ?, ?, ?, ?)", rows)


def reading(store: Store, project: Project) -> Reading | None:
    """Return the followed files of the project's checkout, as they were last read."""
    return readings(store, store.project_id(project), project.worktree).get(project.worktree)


def readings(store: Store, project_id: str | None, worktree: str | None = None) -> dict[str, Reading]:
    """Return the last reading of each checkout, or of one, by its path. The most recent comes last."""
    sql = "SELECT * FROM followed_checkouts WHERE project_id = ?1 AND worktree = coalesce(?2, worktree)"
    rows = store.query(f"{sql} ORDER BY rowid", [project_id, worktree]) if exist(store) else []
    return {row["worktree"]: Reading(json.loads(row["checksums"]), json.loads(row["places"])) for row in rows}


def put_reading(transaction: Transaction, project_id: str, worktree: str, new: Reading) -> None:
    values = [project_id, worktree, *map(json.dumps, new)]
    transaction.db.execute("INSERT OR REPLACE INTO followed_checkouts VALUES (?, ?, ?, ?)", values)


def drop_readings(transaction: Transaction, project_id: str, worktrees: Iterable[str]) -> None:
    sql = "DELETE FROM followed_checkouts WHERE project_id = ? AND worktree = ?"
    transaction.db.conn.executemany(sql, [(project_id, worktree) for worktree in worktrees])


def drop_project(transaction: Transaction, project_id: str) -> None:
    for table in ("followed_files", "followed_rules", "followed_checkouts"):
        transaction.db.execute(f"DELETE FROM {table} WHERE project_id = ?", [project_id])

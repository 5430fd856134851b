"""The record of where each memory was taught, by which a project can be split."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.sessions import session_key
from recall_core.store import plugin_tables
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

#: Stands for a teaching whose place was not recorded.
UNKNOWN = ""
FIRST_TEACHINGS = ("created", "proposed", "imported", "split off")
REPEATS = ("reinforced", "taught again")


def names_of(project: Project) -> list[str]:
    """Return the names that a folder is recorded under: its checkout's, and its own before `git init`."""
    return [*filter(None, [project.checkout]), f"path:{project.root}"]


def record(transaction: Transaction) -> None:
    """Note that what a transaction has taught in a project was taught in the folder that it was seen from."""
    run = transaction.db.conn.executemany
    new = {
        step.memory_id for step in transaction.changes if step.action in FIRST_TEACHINGS and not step.before
    }
    repeated = {step.memory_id for step in transaction.changes if step.action in REPEATS} - new
    insert = "INSERT OR IGNORE INTO taught_in SELECT id, ? FROM memories WHERE id = ? AND project_id = ?"
    for project_id, project in transaction.seen_from.items():
        run(
            f"{insert} AND NOT EXISTS (SELECT 1 FROM taught_in WHERE memory_id = id)",
            [(UNKNOWN, memory_id, project_id) for memory_id in repeated],
        )
        # A project that was chosen by its name says nothing of the folder.
        is_folder = project.checkout or project.aliases == (f"path:{project.root}",)
        place = names_of(project)[0] if is_folder else UNKNOWN
        run(insert, [(place, memory_id, project_id) for memory_id in new | repeated])


def settle(transaction: Transaction, memory_id: str, project: Project) -> None:
    """Make this the one place where a memory was taught."""
    transaction.db.execute("DELETE FROM taught_in WHERE memory_id = ?", [memory_id])
    transaction.db.execute("INSERT INTO taught_in VALUES (?, ?)", [memory_id, names_of(project)[0]])


def mark_unknown(transaction: Transaction, project_id: str) -> None:
    """Record `UNKNOWN` for each memory without a place, so that the user is told only once."""
    sql = "SELECT id, ? FROM memories WHERE project_id = ? AND id NOT IN (SELECT memory_id FROM taught_in)"
    transaction.db.execute(f"INSERT INTO taught_in {sql}", [UNKNOWN, project_id])


def places(store: Store, project_id: str) -> dict[str, set[str]]:
    """Return the recorded places of a project's memories, by id."""
    found = defaultdict(set)
    sql = "SELECT id, place FROM memories JOIN taught_in ON memory_id = id WHERE project_id = ?"
    for row in store.query(sql, [project_id]):
        found[row["id"]].add(row["place"])
    return found


def count_unrecorded(store: Store, project_id: str) -> int:
    """Count the project's active memories that are older than this record, or came from a file."""
    sql = "SELECT count(*) FROM memories WHERE project_id = ? AND state = 'active'"
    if store.has_table("taught_in"):  # only a writer adds the table
        sql += " AND id NOT IN (SELECT memory_id FROM taught_in)"
    return store.number(sql, [project_id])


def session_of(memory: Memory) -> str:
    """Return the key of the session that taught a memory, or "" if none did."""
    return session_key(memory.runtime, memory.session) if memory.runtime and memory.session else ""


def folders_of_sessions(store: Store, project_id: str, *, is_home: bool) -> dict[str, str]:
    """Return, by a session's key, the folder that the records of its work name.

    Every folder under a repository at the home folder once had it as its worktree. There, the folder of the
    session's first recorded call is taken.
    """
    found = {
        row["session"]: row["worktree"]
        for table in plugin_tables.with_columns(store, "session", "worktree")
        for row in store.query(f"SELECT session, worktree FROM {plugin_tables.quoted(table)}")
        if row["session"] and isinstance(row["worktree"], str)
    }
    sql = (
        "SELECT runtime, session, worktree, cwd FROM deliveries JOIN tool_calls USING (project_id, at) "
        "WHERE project_id = ? ORDER BY at DESC"
    )
    for row in store.query(sql, [project_id]):
        found[session_key(row["runtime"], row["session"])] = row["cwd" if is_home else "worktree"]
    return found

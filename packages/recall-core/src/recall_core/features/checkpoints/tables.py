"""The tables of checkpoints, and of each session's progress."""

from sqlite_utils import Database, Migrations

from recall_core.features.checkpoints import progress
from recall_core.language.traces import Traces
from recall_core.store import erasure
from recall_core.store.writer import Transaction

migrations = Migrations("checkpoints")


@migrations()
def adopt_tables(db: Database) -> None:
    """Declare the tables, which core's first migration has created already."""
    script = """
        CREATE TABLE IF NOT EXISTS checkpoints (
            project_id TEXT NOT NULL REFERENCES projects (id),
            worktree TEXT NOT NULL,
            session TEXT NOT NULL,  -- empty for the manual one
            completed TEXT NOT NULL,
            remaining TEXT NOT NULL,
            blockers TEXT NOT NULL,
            notes TEXT NOT NULL,
            updated_at TEXT NOT NULL,
            confirmed INTEGER NOT NULL,
            may_be_running INTEGER NOT NULL,
            quotable INTEGER NOT NULL,
            taken_over INTEGER NOT NULL DEFAULT 0,  -- by a later session, and so no longer shown
            PRIMARY KEY (project_id, worktree, session)
        );
        -- What each session's automatic checkpoint is made from.
        CREATE TABLE IF NOT EXISTS progress (
            session TEXT PRIMARY KEY,
            worktree TEXT NOT NULL,
            at TEXT NOT NULL,
            tasks TEXT NOT NULL,
            uses_todo_tool INTEGER NOT NULL,
            has_worked INTEGER NOT NULL,
            has_ended INTEGER NOT NULL,
            judged_finished INTEGER NOT NULL,
            asked_at TEXT
        );
    """
    for statement in script.split(";\n"):
        db.execute(statement)


def mask(transaction: Transaction, traces: Traces) -> None:
    """Mask a purge's traces in checkpoints and to-do items. The rest of the work is still to be done."""
    erasure.mask_columns(transaction, "checkpoints", ["completed", "remaining", "blockers", "notes"], traces)
    for row in transaction.query("SELECT session, tasks FROM progress"):
        if traces.found_in(row["tasks"]):
            found = progress.load(transaction, row["session"])
            tasks = (
                task.replace(id=traces.masked(task.id), text=traces.masked(task.text)) for task in found.tasks
            )
            progress.save(transaction, found.replace(tasks=tuple(tasks)))

"""The tables of outcomes, episodes and lessons, and removing rows from them."""

from __future__ import annotations

import json
from collections.abc import Sequence

from sqlite_utils import Database, Migrations

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.language.traces import Traces
from recall_core.store import activity, erasure
from recall_core.store.writer import Transaction

KEPT_ROWS = {"outcomes": 20_000, "episodes": 5000}
CANDIDATE_KEPT_SECONDS = 90 * 24 * 3600

migrations = Migrations("outcomes")


@migrations()
def adopt_tables(db: Database) -> None:
    """Declare the tables, which core's first migration has created already."""
    script = """
        CREATE TABLE IF NOT EXISTS outcomes (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            project_id TEXT NOT NULL,
            session TEXT NOT NULL,
            subagent TEXT NOT NULL,
            kind TEXT NOT NULL,
            action TEXT NOT NULL,
            verdict TEXT NOT NULL,
            error TEXT NOT NULL,
            cause TEXT NOT NULL,
            signature TEXT NOT NULL,
            exit_code INTEGER
        );
        CREATE INDEX IF NOT EXISTS outcomes_by_session ON outcomes (session, seq);
        CREATE TABLE IF NOT EXISTS episodes (
            session TEXT PRIMARY KEY,
            project_id TEXT NOT NULL,
            runtime TEXT NOT NULL,
            started_at TEXT NOT NULL,
            at TEXT NOT NULL,
            last_outcome INTEGER NOT NULL,
            actions INTEGER NOT NULL,
            failures INTEGER NOT NULL,
            test_cycles INTEGER NOT NULL,
            re_asks INTEGER NOT NULL,
            result TEXT NOT NULL
        );
        -- A failure with its fix. It becomes a memory when it is promoted.
        CREATE TABLE IF NOT EXISTS lessons (
            project_id TEXT NOT NULL,
            signature TEXT NOT NULL,
            change TEXT NOT NULL,
            at TEXT NOT NULL,
            failed TEXT NOT NULL,
            error TEXT NOT NULL,
            cause TEXT NOT NULL,
            fix TEXT NOT NULL,
            sessions INTEGER NOT NULL,
            last_session TEXT NOT NULL,
            memory_id TEXT,
            PRIMARY KEY (project_id, signature, change)
        );
    """
    for statement in script.split(";\n"):
        db.execute(statement)


def erase_runs(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """Delete the runs that these memories were learned from. Core then deletes their lessons."""
    lessons = "FROM lessons WHERE memory_id IN (SELECT value FROM json_each(?1))"
    condition = f"signature IN (SELECT signature {lessons}) OR action IN (SELECT fix {lessons})"
    ids = [json.dumps([memory.id for memory in memories])]
    runs = transaction.query(f"SELECT action FROM outcomes WHERE {condition}", ids)
    transaction.db.execute(f"DELETE FROM outcomes WHERE {condition}", ids)
    activity.forget_commands(transaction, [run["action"] for run in runs])


def erase_traces(transaction: Transaction, traces: Traces) -> None:
    """Delete the runs and lessons that have a trace. Masked, one could be offered as a command to run."""
    erasure.delete_rows(transaction, "outcomes", ["action", "error", "cause", "signature"], traces)
    texts = ["signature", "change", "failed", "error", "cause", "fix"]
    erasure.delete_rows(transaction, "lessons", texts, traces)


def forget(transaction: Transaction, project: Project | None) -> None:
    """Delete all that was recorded in a project, or in every one, except lessons that became memories."""
    scope = [project is None, project and transaction.project_id(project)]
    for table in KEPT_ROWS:
        transaction.db.execute(f"DELETE FROM {table} WHERE ? OR project_id = ?", scope)
    transaction.db.execute("DELETE FROM lessons WHERE (? OR project_id = ?) AND memory_id IS NULL", scope)


def prune_events(transaction: Transaction) -> dict[str, int]:
    return {table: activity.keep_recent(transaction, table, count) for table, count in KEPT_ROWS.items()}


def prune_candidates(transaction: Transaction) -> None:
    sql = "DELETE FROM lessons WHERE memory_id IS NULL AND at < ?"
    transaction.db.execute(sql, [clock.ago(CANDIDATE_KEPT_SECONDS)])

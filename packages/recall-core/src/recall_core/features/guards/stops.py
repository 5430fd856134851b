"""The record of each stop with its call. The hook notes it, and the worker writes it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlite_utils import Database, Migrations

from recall_core.base.events import BeforeTool, Event, Outcome, ToolCall
from recall_core.base.guard import Guard
from recall_core.base.project import Project
from recall_core.features.guards.followed import tables as adoption_tables
from recall_core.features.guards.kinds.descriptions import described
from recall_core.journal.abridge import shell_line
from recall_core.store import activity, erasure, projects
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.contexts.worker import WorkerContext
    from recall_core.language.traces import Traces
    from recall_core.store.writer import Transaction

KEPT_ROWS = 5000
MAX_CALL_LENGTH = 4000

migrations = Migrations("guards")


@migrations()
def create_stops(db: Database) -> None:
    """Create all the tables of this feature: the stops, and those of adopted files."""
    db.execute("""
        CREATE TABLE stops (
            seq INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            project_id TEXT NOT NULL,
            worktree TEXT NOT NULL,
            memory_id TEXT NOT NULL,
            runtime TEXT NOT NULL,
            session TEXT NOT NULL,
            guard TEXT NOT NULL,
            call TEXT NOT NULL,  -- empty at the end of a turn
            kind TEXT NOT NULL,  -- of the call
            folder TEXT NOT NULL,  -- the agent's, from the worktree
            owed TEXT NOT NULL,  -- empty before a call
            breach_mark TEXT NOT NULL,  -- the same for a repeat of the call
            appeal_mark TEXT,  -- of the repeat that the user is being asked about
            is_overridden INTEGER NOT NULL DEFAULT 0
        )
    """)
    db.execute("CREATE INDEX stops_by_session ON stops (session, appeal_mark)")
    adoption_tables.create(db)


def record(event: Event, verdicts: Sequence[Mapping[str, Any]], context: WorkerContext) -> None:
    """Write down an event's stops, or mark the earlier ones that it appeals against or overrides."""
    db = context.transaction.db
    if isinstance(event, Outcome):
        db.execute(  # if the call ran, the user said yes
            "UPDATE stops SET is_overridden = ?, appeal_mark = NULL WHERE session = ? AND appeal_mark = ?",
            [event.status != "interrupted", event.session, activity.mark_of(event.call)],
        )
    call = event.call.replace(command=shell_line(event)) if isinstance(event, BeforeTool) else None
    for verdict in verdicts:
        if verdict["how"] == "stopped":
            _add(event, call, verdict, context)
        elif call:
            is_overridden = verdict["how"] == "overridden"
            appeal = None if is_overridden else activity.mark_of(call)
            db.execute(
                "UPDATE stops SET is_overridden = ?, appeal_mark = ? WHERE NOT is_overridden AND seq = "
                "(SELECT max(seq) FROM stops WHERE session = ? AND memory_id = ? AND breach_mark = ?)",
                [is_overridden, appeal, event.session, verdict["memory_id"], verdict["mark"]],
            )


def rows(
    store: Store, project: Project | None, memory_id: str | None, limit: int | None
) -> list[dict[str, Any]]:
    """Return the stops in a project or in all, by one rule or by any, the latest first."""
    if not store.has_table("stops"):  # only a writer adds it, and a backup may be older
        return []
    return store.query(
        "SELECT * FROM stops WHERE (?1 OR project_id = ?2) AND (?3 IS NULL OR memory_id = ?3) "
        "ORDER BY seq DESC LIMIT ?4",
        [project is None, project and store.project_id(project), memory_id, limit or -1],
    )


def latest(store: Store, project: Project | None, memory_id: str | None, limit: int) -> list[dict[str, Any]]:
    """Return the same stops, each with its rule's text and its guard in words."""
    found = rows(store, project, memory_id, limit)
    texts = {rule.id: rule.text for rule in store.with_ids(list({row["memory_id"] for row in found}))}
    in_words = cache(lambda guard: described(Guard.from_data(json.loads(guard)), store.plugins))
    return [
        {
            "number": row["seq"],
            "at": row["at"],
            "runtime": row["runtime"],
            "session": row["session"],
            "worktree": row["worktree"],
            "id": row["memory_id"],
            "text": texts.get(row["memory_id"], ""),
            "guard": json.loads(row["guard"]),
            "description": in_words(row["guard"]),
            "call": row["call"],
            "owed": row["owed"],
            "is_overridden": bool(row["is_overridden"]),
        }
        for row in found
    ]


def erase_traces(transaction: Transaction, traces: Traces) -> None:
    if transaction.has_table("stops"):
        erasure.delete_rows(transaction, "stops", ["worktree", "folder", "guard", "call", "owed"], traces)


def forget(transaction: Transaction, project: Project | None) -> None:
    scope = [project is None, project and transaction.project_id(project)]
    transaction.db.execute("DELETE FROM stops WHERE ? OR project_id = ?", scope)


def move(transaction: Transaction, project_id: str, old_root: str, new_root: str) -> None:
    sql = "UPDATE stops SET worktree = ? WHERE project_id = ? AND worktree = ?"
    transaction.db.execute(sql, [new_root, project_id, old_root])


def prune(transaction: Transaction) -> dict[str, int]:
    return {"stops": activity.keep_recent(transaction, "stops", KEPT_ROWS)}


def _add(event: Event, call: ToolCall | None, verdict: Mapping[str, Any], context: WorkerContext) -> None:
    transaction = context.transaction
    if transaction.with_ids([verdict["memory_id"]]):  # or it has been erased meanwhile
        transaction.db.table("stops").insert(
            {
                "at": context.at,
                "project_id": projects.register(transaction, context.project).id,
                "worktree": context.project.worktree,
                "memory_id": verdict["memory_id"],
                "runtime": context.runtime_name,
                "session": event.session,
                "guard": json.dumps(verdict["guard"], ensure_ascii=False),
                "call": _as_text(call)[:MAX_CALL_LENGTH] if call else "",
                "kind": ("shell" if call.command else call.kind) if call else "",
                "folder": _folder_within(context.project.worktree, event.cwd),
                "owed": verdict["owed"],
                "breach_mark": verdict["mark"],
            }
        )


def _folder_within(worktree: str, folder: str) -> str:
    """Return a folder from the worktree, so that it stays right when that moves. Outside it, it is whole."""
    real = os.path.realpath(folder)
    return "" if real == worktree else real.removeprefix(worktree + os.sep)


def _as_text(call: ToolCall) -> str:
    """Return a call that the journal has masked: its command, or its tool with each path and new text."""
    files = (f"{call.name} {file.path}\n{file.added}".rstrip() for file in call.files)
    return call.command or "\n".join(files) or call.name

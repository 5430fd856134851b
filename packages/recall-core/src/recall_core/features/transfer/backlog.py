"""Imported rules that have yet to be reconciled. The import does what it can, and the worker the rest."""

from __future__ import annotations

import time
from collections.abc import Sequence

from sqlite_utils import Database, Migrations

from recall_core.app import Recall
from recall_core.base.text import counted
from recall_core.contexts.worker import WorkerContext
from recall_core.memories import enforcement, imports
from recall_core.memories.derivation import OTHERS_TURN_SECONDS
from recall_core.store import links
from recall_core.store.writer import Transaction

BATCH = 2000
#: The worker holds the write lock for one spell at a time, and learns no prompt until the upkeep ends.
SPELL_SECONDS = 1
SPELLS_IN_UPKEEP = 20

migrations = Migrations("transfer")


@migrations()
def create_backlog(db: Database) -> None:
    db.execute("""
        CREATE TABLE unreconciled (
            memory_id TEXT NOT NULL,
            revision INTEGER NOT NULL,  -- the store's, just before the import
            only_if_guarded INTEGER NOT NULL
        )
    """)


def add(transaction: Transaction, imported: Sequence[str], revision: int) -> None:
    """Queue what must be compared after these rules were imported.

    A conflict with a rule that was here can be found from either side, so only the smaller side is queued.
    Imported rules are also compared with each other, if they turn out to have a guard.
    """
    held = links.active_ids_unchanged_since(transaction, revision, limit=len(imported))
    rows = [(memory_id, revision, False) for memory_id in min(imported, held, key=len)]
    rows += [(memory_id, revision, True) for memory_id in imported]
    transaction.db.conn.executemany("INSERT INTO unreconciled VALUES (?, ?, ?)", rows)


def work(transaction: Transaction, seconds: float, *, has_guards: bool = True) -> bool:
    """Reconcile queued rules for about this long, and return whether any still wait.

    Pass `has_guards=False` in the import's own transaction, where its guards are not derived yet.
    """
    until = time.monotonic() + seconds
    sql = "SELECT rowid, * FROM unreconciled WHERE ? OR NOT only_if_guarded ORDER BY rowid LIMIT ?"
    while time.monotonic() < until and (rows := transaction.query(sql, [has_guards, BATCH])):
        maybe = transaction.with_ids([row["memory_id"] for row in rows if row["only_if_guarded"]])
        guards = enforcement.guards_of(transaction, maybe)
        for row in rows:
            if not row["only_if_guarded"] or guards.get(row["memory_id"]):
                imports.reconcile_rule(transaction, row["memory_id"], row["revision"])
            transaction.db.execute("DELETE FROM unreconciled WHERE rowid = ?", [row["rowid"]])
            if time.monotonic() >= until:
                break
    return bool(transaction.query("SELECT 1 FROM unreconciled LIMIT 1"))


def work_in_upkeep(recall: Recall) -> None:
    for _ in range(SPELLS_IN_UPKEEP):
        with recall.write() as transaction:
            if not work(transaction, SPELL_SECONDS):
                return
        time.sleep(OTHERS_TURN_SECONDS)


def work_after_turn(context: WorkerContext) -> None:
    """Go on with what the upkeep had no time for, and tell the user of any conflict."""
    transaction = context.transaction
    written = len(transaction.changes)
    work(transaction, SPELL_SECONDS)
    if found := imports.count_conflicts(transaction.changes[written:]):
        context.notify(f"Recall found {counted(found, 'conflict')} in imported rules: see recall review.")

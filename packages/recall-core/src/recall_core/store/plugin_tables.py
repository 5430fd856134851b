"""Keeping plugins' tables in step with memories and projects.

Plugins are told first, through hooks. Then the columns named `memory_id` and `project_id` are followed in
every table, which also reaches the tables of a plugin that is disabled, has failed or was uninstalled.
"""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.errors import RecallError, StoreError

if TYPE_CHECKING:
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction


def tell(transaction: Transaction, hook: str, **arguments: Any) -> None:
    """Call a hook about tables. Recall's own features hear it even while they are disabled."""
    transaction.plugins.with_own_enabled().tell(hook, transaction, transaction=transaction, **arguments)


def first_answer(source: Store, hook: str, kind: type, **arguments: Any) -> Any:
    """Ask for what a feature keeps. Having no answer is an error, or an export would lack it in silence."""
    plugins = source.plugins.with_own_enabled()
    answer: Any
    for _, answer in plugins.ask(hook, kind, **arguments):
        return answer
    raise StoreError(str(plugins.failures[-1]) if plugins.failures else f"No plugin answered {hook}.")


def merged_answers(source: Store, hook: str, **arguments: Any) -> dict[str, Any]:
    """Join the mappings that plugins answer with. Raises `RecallError` if one fails, so no row is lost."""
    plugins = source.plugins.with_own_enabled()
    earlier = len(plugins.failures)
    merged: dict[str, Any] = {}
    for _, answer in plugins.ask(hook, Mapping, **arguments):  # type: ignore[type-abstract]
        merged |= answer
    if failure := next((each for each in plugins.failures[earlier:] if each.stage == hook), None):
        raise RecallError(str(failure))
    return merged


def delete_by_memory(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Delete the rows that refer to these memories, in core's tables too."""
    sql = "DELETE FROM {} WHERE memory_id IN (SELECT value FROM json_each(?))"
    _run_on(transaction, with_columns(transaction, "memory_id"), sql, [json.dumps(memory_ids)])


def delete_orphans(transaction: Transaction) -> None:
    """Delete the rows that refer to a memory which is not in the store."""
    sql = "DELETE FROM {} WHERE memory_id != '' AND memory_id NOT IN (SELECT id FROM memories)"
    _run_on(transaction, with_columns(transaction, "memory_id"), sql)


def merge(transaction: Transaction, old_id: str, new_id: str) -> None:
    """Give one project's rows to another, in core's tables too. Where two collide, the moved one is kept."""
    tell(transaction, "on_project_merged", old_id=old_id, new_id=new_id)
    sql = "UPDATE OR REPLACE {} SET project_id = ? WHERE project_id = ?"
    _run_on(transaction, with_columns(transaction, "project_id"), sql, [new_id, old_id])


def hand_over(transaction: Transaction, column: str, values: Sequence[str], old_id: str, new_id: str) -> None:
    """Give another project those of a project's rows that have one of these values in a column."""
    listed = f"{column} IN (SELECT value FROM json_each(?))"
    sql = f"UPDATE OR IGNORE {{}} SET project_id = ? WHERE project_id = ? AND {listed}"
    tables = with_columns(transaction, "project_id", column)
    _run_on(transaction, tables, sql, [new_id, old_id, json.dumps(values)])


def prune(transaction: Transaction) -> dict[str, int]:
    """Have plugins delete their old rows, and return their counts."""
    plugins = transaction.plugins.with_own_enabled()
    removed: dict[str, int] = {}
    for plugin, counts in plugins.ask("on_prune", Mapping, transaction=transaction):  # type: ignore[type-abstract]
        with plugins.isolated(plugin, "on_prune"):
            removed |= {str(name): int(count) for name, count in counts.items()}
    return removed


def empty(transaction: Transaction, tables: Sequence[str]) -> None:
    _run_on(transaction, tables, "DELETE FROM {}")


def columns_by_table(store: Store) -> dict[str, list[str]]:
    """List the columns of every table, leaving out SQLite's own, and virtual tables with their helpers."""
    tables = store.query("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'")
    virtual = {row["name"] for row in tables if not row["rootpage"]}
    prefixes = ("sqlite_", "_sqlite_", *(f"{name}_" for name in virtual))
    return {
        name: [column["name"] for column in store.query("SELECT name FROM pragma_table_info(?)", [name])]
        for name in (row["name"] for row in tables if row["name"] not in virtual)
        if not name.startswith(prefixes)
    }


def with_columns(store: Store, *wanted: str) -> list[str]:
    """Return the tables that have all of these columns."""
    return [table for table, columns in columns_by_table(store).items() if set(wanted) <= set(columns)]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _run_on(
    transaction: Transaction, tables: Sequence[str], sql: str, parameters: Sequence[Any] = ()
) -> None:
    for table in tables:
        with contextlib.suppress(sqlite3.IntegrityError):  # a plugin's constraint must not stop the rest
            transaction.db.execute(sql.format(quoted(table)), parameters)

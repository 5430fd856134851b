"""Filling a new store with what is left of a damaged one, and the gaps from a backup."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Change, Memory
from recall_core.base.project import locate
from recall_core.base.records import Record
from recall_core.store import derived, faults, memory_rows, plugin_tables, projects, roster
from recall_core.store.older_rows import upgraded
from recall_core.store.plugin_tables import quoted
from recall_core.store.reader import memory_from
from recall_core.store.recovery import salvage, soundness
from recall_core.store.recovery.pages import Pages
from recall_core.store.recovery.salvage import Definition, Table
from recall_core.store.writer import Transaction

_MIGRATIONS = "_sqlite_migrations"
#: Starts the names of the tables that are not copied as they are.
_NOT_COPIED = ("memory_terms", "lookup", "sqlite_", _MIGRATIONS)

Rows = Iterable[dict[str, Any]]


class Rebuilt(Record):
    #: How many memories were read from the damaged store.
    salvaged: int
    from_backup: Sequence[Memory]
    #: Of those, the ones that are known to have changed since.
    outdated: Sequence[Memory]
    #: The ids of memories that are known to be gone.
    lost: Sequence[str]
    #: The tables that could not be read in full.
    incomplete: Sequence[str]
    #: The ids of the projects that no folder leads to any more.
    unplaced: Sequence[str]


def rebuild(
    new: Transaction, pages: Pages, backup: sqlite3.Connection | None, states: Mapping[str, str]
) -> Rebuilt:
    """Fill a new store from the damaged pages and a backup. `states` is the roster.

    Indexes are made as rows go in, and plugins hear of every memory.
    """
    connection = new.db.conn
    connection.execute("PRAGMA defer_foreign_keys = ON")
    fresh, own = salvage.definitions_of(connection), salvage.definitions_in(pages)
    backed_up = salvage.definitions_of(backup) if backup else {}
    definitions = backed_up | own | fresh
    tables = salvage.tables_in(pages, own, definitions.values())
    for trigger in (each for each in fresh.values() if each.kind == "trigger"):  # or copying would fire it
        connection.execute(f"DROP TRIGGER {quoted(trigger.name)}")
    _create(connection, (each for each in definitions.values() if each.kind == "table"))

    def backup_rows(name: str) -> list[dict[str, Any]]:
        """Return the backup's rows, unless the table is whole: then what it lacks was removed on purpose."""
        if not backup or name not in backed_up or tables[name].is_whole:
            return []
        rowid = "" if "WITHOUT ROWID" in backed_up[name].sql.upper() else "rowid AS rowid, "
        cursor = backup.execute(f"SELECT {rowid}* FROM {quoted(name)}")
        return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]

    _copy_migrations(new, [*tables[_MIGRATIONS].rows, *backup_rows(_MIGRATIONS)])
    memories = tables["memories"]
    readable = [row for row in memories.rows if soundness.is_intact(row)]
    memories.is_whole &= len(readable) == len(memories.rows)
    states = _doubtful_states(memories, pages, states)
    salvaged = _copy_memories(connection, readable, states)
    restored = _copy_memories(connection, filter(soundness.is_ungarbled, backup_rows("memories")), states)
    made = salvage.definitions_of(connection).keys() - {"memories"}
    others = [name for name in tables if name in made and not name.startswith(_NOT_COPIED)]
    for name in others:
        _copy_table(connection, name, tables[name])
        _insert(connection, name, backup_rows(name))
    _create(connection, (each for each in definitions.values() if each.kind != "table"))
    unplaced = _repair_projects(new)
    _repair_memories(new, states)
    from_backup = new.where("id IN (SELECT value FROM json_each(?)) ORDER BY seq", [json.dumps(restored)])
    return Rebuilt(
        salvaged=len(salvaged),
        from_backup=from_backup,
        outdated=[memory for memory in from_backup if memory.id in states],
        lost=roster.missing_from(new, states),
        incomplete=[
            name for name in ("memories", *others) if not tables[name].is_whole and name != "derived"
        ],
        unplaced=unplaced,
    )


def _create(connection: sqlite3.Connection, definitions: Iterable[Definition]) -> None:
    """Create what is not there yet, such as a disabled plugin's tables.

    Virtual tables go first, since they make their own helper tables.
    """
    for definition in sorted(definitions, key=lambda each: bool(each.root)):
        try:
            connection.execute(definition.sql)
        except (sqlite3.Error, ValueError) as error:
            _raise_if_disk_error(error)


def _copy_migrations(new: Transaction, rows: Rows) -> None:
    applied = {(row["migration_set"], row["name"]) for row in new.query(f"SELECT * FROM {_MIGRATIONS}")}
    for row in rows:
        if (step := (row.get("migration_set"), row.get("name"))) not in applied:
            if step[0] == "core":
                raise faults.from_newer_version(new.path)
            applied.add(step)
            _insert(new.db.conn, _MIGRATIONS, [row | {"id": None, "rowid": None}])


def _doubtful_states(memories: Table, pages: Pages, states: Mapping[str, str]) -> dict[str, str]:
    """Return the last known state of each memory that may be missing or out of date.

    A row that is certainly current outranks the roster, which is behind after a backup is copied back.
    """
    doubtful = dict(states)
    for row in () if pages.is_log_damaged else memories.rows[: memories.reached]:
        if soundness.is_intact(row):
            doubtful.pop(row["id"], None)
        elif isinstance(memory_id := row.get("id"), str) and memory_id.isascii() and memory_id.isalnum():
            doubtful.setdefault(memory_id, "active")  # which leaves a backup's state as it is
    return doubtful


def _copy_memories(connection: sqlite3.Connection, rows: Rows, states: Mapping[str, str]) -> list[str]:
    """Insert the memories that were not erased, and return the ids of those that were not there yet."""
    wanted = [upgraded(row) for row in rows if states.get(row["id"]) != roster.ERASED]
    copied = _insert(connection, "memories", wanted)
    # An erased memory's number is given out again, so two memories may have had the same one.
    taken = {row["id"] for row in copied}
    renumbered = [row | {"seq": None, "rowid": None} for row in wanted if row["id"] not in taken]
    return [row["id"] for row in (*copied, *_insert(connection, "memories", renumbered))]


def _copy_table(connection: sqlite3.Connection, name: str, table: Table) -> None:
    if table.is_whole or table.rows:
        connection.execute(f"DELETE FROM {quoted(name)}")  # what its migration put there
    table.is_whole &= len(_insert(connection, name, table.rows)) == len(table.rows)


def _insert(connection: sqlite3.Connection, table: str, rows: Rows) -> list[dict[str, Any]]:
    """Insert rows and return those that went in, skipping duplicates and rows that break a constraint."""
    columns = {name for [name] in connection.execute("SELECT name FROM pragma_table_info(?)", [table])}
    inserted = []
    for row in rows:
        kept = {name: value for name, value in row.items() if name in columns or name == "rowid"}
        names, places = ", ".join(map(quoted, kept)), ", ".join("?" * len(kept))
        try:
            connection.execute(f"INSERT INTO {quoted(table)} ({names}) VALUES ({places})", [*kept.values()])
            inserted.append(row)
        except sqlite3.Error as error:
            _raise_if_disk_error(error)
    return inserted


def _repair_projects(new: Transaction) -> list[str]:
    """Recreate the lost records of projects, and return the projects whose folder is still unknown."""
    refers_to_projects = """SELECT 1 FROM pragma_foreign_key_list(?) WHERE "table" = 'projects'"""
    for table in plugin_tables.with_columns(new, "project_id"):
        if new.query(refers_to_projects, [table]):
            new.db.execute(
                "INSERT OR IGNORE INTO projects (id, root) "
                "SELECT DISTINCT project_id, 'recovered-' || project_id "
                f"FROM {quoted(table)} WHERE project_id NOT NULL"
            )
    for table, rowid, *_ in new.db.execute("PRAGMA foreign_key_check").fetchall():
        new.db.execute(f"DELETE FROM {quoted(table)} WHERE rowid = ?", [rowid])
    unknown = "SELECT * FROM projects WHERE id NOT IN (SELECT project_id FROM project_aliases)"
    for row in new.query(unknown):
        if os.path.isabs(row["root"]) and os.path.isdir(row["root"]):
            with contextlib.suppress(OSError):
                projects.add_aliases(new, projects.StoredProject(**row), locate(row["root"], None))
    return [row["id"] for row in new.query(unknown)]


def _repair_memories(new: Transaction, states: Mapping[str, str]) -> None:
    plugin_tables.delete_orphans(new)
    new.db.execute("DELETE FROM history WHERE NOT json_valid(before)")
    # Everything is derived again, but a model's part is kept where the memory is still the same.
    new.db.execute(
        "DELETE FROM derived WHERE memory_seq NOT IN (SELECT seq FROM memories) "
        "OR NOT json_valid(coalesce(from_model, 'null'))"
    )
    new.db.execute(f"UPDATE derived SET version = {derived.OUTDATED}, keys = '[]'")
    numbered = [(row["seq"], memory_from(row)) for row in new.query("SELECT * FROM memories")]
    memory_rows.index(new, numbered)
    now = clock.now()
    new.db.execute(  # every memory has at least one step
        "INSERT INTO history (memory_id, at, action, actor, before) SELECT id, updated_at, 'recovered', "
        "origin, '{}' FROM memories WHERE id NOT IN (SELECT memory_id FROM history)"
    )
    for _, memory in numbered:
        step = Change(memory_id=memory.id, at=now, action="recovered", actor="user", before={})
        new.changes.append(step)
        state = states.get(memory.id, "active")
        if state not in ("active", memory.state):
            retired = memory.replace(state=state, valid_until=memory.valid_until or now)
            before = {"state": memory.state, "valid_until": memory.valid_until}
            memory_rows.overwrite(new, retired, [step.replace(before=before)])


def _raise_if_disk_error(error: Exception) -> None:
    if isinstance(error, sqlite3.Error) and faults.error_code(error) in faults.DISK_ERRORS:
        raise error

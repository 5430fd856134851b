"""The tables of a damaged store, as far as they can be read."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from recall_core.base.memory import SCOPE_FIELDS
from recall_core.store.recovery.pages import Pages, Row

_CLASSES = {"TEXT": str, "INTEGER": int}


class Definition(NamedTuple):
    """A row of `sqlite_master`."""

    kind: str
    name: str
    table: str
    root: int
    sql: str


class Table:
    def __init__(self, sql: str, name: str) -> None:
        """Raises `sqlite3.Error` if `sql` is garbled."""
        self.rows: list[dict[str, Any]] = []
        self.is_whole = False
        #: How many of the first rows its tree led to. The rest are strays, which may be left-over copies.
        self.reached = 0
        with contextlib.closing(sqlite3.connect(":memory:")) as scratch:
            scratch.row_factory = sqlite3.Row
            scratch.execute(sql)
            columns = scratch.execute("SELECT * FROM pragma_table_xinfo(?)", [name]).fetchall()
            order = _order_without_row_ids(scratch, name)
        self._columns = [columns[cid] for cid in order] or [each for each in columns if each["hidden"] != 2]
        keys = [each for each in columns if each["pk"]]
        is_alias = not order and len(keys) == 1 and keys[0]["type"].upper() == "INTEGER"
        rowid_name = keys[0]["name"] if is_alias else "rowid"
        self._rowid = None if order else rowid_name
        # The definition may stand in for that of version 1, whose rows end before the scope.
        added = (*SCOPE_FIELDS, "held_guards", "taught_at", "worth") if name == "memories" else ()
        self._lengths = {len(self._columns), sum(each["name"] not in added for each in self._columns)}

    def add(self, row: Row) -> None:
        named = {each["name"]: value for each, value in zip(self._columns, row.values, strict=False)}
        self.rows.append(named | ({self._rowid: row.rowid} if self._rowid else {}))

    def could_hold(self, row: Row) -> bool:
        if not self._rowid or len(row.values) not in self._lengths:
            return False
        return all(map(self._fits, self._columns, row.values))

    def _fits(self, column: sqlite3.Row, value: object) -> bool:
        if column["name"] == self._rowid:
            return value is None
        if value is None:
            return not (column["notnull"] or column["pk"])
        return isinstance(value, _CLASSES.get(column["type"].upper(), object))


def _order_without_row_ids(connection: sqlite3.Connection, table: str) -> list[int]:
    """Return the order in which a `WITHOUT ROWID` table stores its columns, or nothing for another table.

    Such a table is its own primary index. Only from SQLite 3.30 can that be asked for by the table's name.
    """
    sql = "SELECT cid FROM pragma_index_list(?) AS own, pragma_index_xinfo(own.name) WHERE origin = 'pk'"
    order = [cid for [cid] in connection.execute(f"{sql} ORDER BY seqno", [table])]
    return [] if -1 in order else order  # -1 is the row id.


def definitions_in(pages: Pages) -> dict[str, Definition]:
    rows, is_whole = pages.tree(1)
    found = {}
    for _, values in rows if is_whole else [*pages.strays(), *rows]:
        match values:
            case ["table" | "index" | "view" | "trigger" as kind, str(name), str(table), int(root), str(sql)]:
                if sql.startswith("CREATE "):
                    found[name] = Definition(kind, name, table, root, sql)
    return found


def definitions_of(connection: sqlite3.Connection) -> dict[str, Definition]:
    rows = connection.execute("SELECT * FROM sqlite_master WHERE sql IS NOT NULL")
    return {row[1]: Definition(*row) for row in rows}


def tables_in(
    pages: Pages, own: Mapping[str, Definition], expected: Iterable[Definition]
) -> dict[str, Table]:
    """Read every table's rows from the pages.

    `expected` stands in for definitions that are lost. Their rows can be recognised only by their shape.
    """
    tables = {}
    for definition, is_own in [*((each, True) for each in own.values()), *((e, False) for e in expected)]:
        if definition.kind != "table" or not definition.root or definition.name in tables:
            continue
        with contextlib.suppress(sqlite3.Error, ValueError):
            table = tables[definition.name] = Table(definition.sql, definition.name)
            rows, table.is_whole = pages.tree(definition.root) if is_own else ([], False)
            for row in rows:
                table.add(row)
            table.reached = len(rows)
    broken = [table for table in tables.values() if not table.is_whole]
    for row in pages.strays():
        if len(fitting := [table for table in broken if table.could_hold(row)]) == 1:
            fitting[0].add(row)
    return tables

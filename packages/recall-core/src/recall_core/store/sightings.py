"""Looking for a purge's traces in the rows of a store or a backup. Nothing here writes."""

from __future__ import annotations

import contextlib
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall_core.base.errors import StoreError
from recall_core.base.memory import Memory
from recall_core.language.traces import Trace, Traces
from recall_core.store import faults, plugin_tables
from recall_core.store.connection import connect_read_only
from recall_core.store.plugin_tables import quoted
from recall_core.store.reader import Store

#: The columns in which a memory says what it says. With a hole in one, it would say something else.
CONTENT = ("text", "fix", "key", "subject", "predicate", "object", "guards", "folder", "branch")
#: The columns that say where it came from or what it would have stopped, and so may quote other things.
ABOUT = ("quote", "doubt", "source", "metadata", "held_guards")
ROWS_AT_A_TIME = 2000


def as_text(value: bytes) -> str:
    return value.decode(errors="replace")


def existing(store: Store, columns: Sequence[str]) -> list[str]:
    """Return those of these columns of `memories` that a store has. An older backup lacks some."""
    present = {row["name"] for row in store.query("SELECT name FROM pragma_table_info('memories')")}
    return [name for name in columns if name in present]


def is_sound(store: Store) -> bool:
    return [*store.query("PRAGMA quick_check(1)")[0].values()] == ["ok"]


def memories_saying(store: Store, traces: Traces) -> list[Memory]:
    """Return the memories, in any state, that have a trace in their content."""
    words = _joined(existing(store, CONTENT))
    rows = store.query(f"SELECT id, {words} AS words FROM memories") if traces.each else []
    return [store.get(row["id"]) for row in rows if traces.found_in(as_text(row["words"]))]


def held_by_memories(store: Store, traces: Traces) -> Iterator[tuple[str, list[Trace]]]:
    """Yield the id of each memory that has traces in more than its quote, and those traces."""
    evidence = "CASE origin WHEN 'repo' THEN metadata END"  # the files that a fact rests on
    words = _joined(("id", "source", *existing(store, CONTENT)), evidence)
    for row in store.query(f"SELECT id, {words} AS words FROM memories"):
        if found := traces.those_in(as_text(row["words"])):
            yield row["id"], found


def derived_with(store: Store, traces: Traces) -> Iterator[tuple[str, list[Trace]]]:
    """Yield the id of each memory whose guards or triggers have traces, and those traces."""
    words = _joined(("data", "from_model", "keys"))
    sql = f"SELECT id, {words} AS words FROM derived CROSS JOIN memories ON seq = memory_seq"
    for row in store.query(sql) if traces.each else ():
        if found := traces.those_in(as_text(row["words"])):
            yield row["id"], found


def commands_with(store: Store, traces: Traces) -> list[str]:
    """Return the recorded shell lines that have a trace."""
    sql = "SELECT DISTINCT json_extract(call, '$.command') AS line FROM tool_calls WHERE json_valid(call)"
    return [row["line"] for row in store.query(sql) if traces.found_in(row["line"] or "")]


def places(store: Store) -> str:
    """Return the folders and remotes of every project, as one text."""
    sql = "SELECT root AS place FROM projects UNION SELECT alias || ' ' || checkout FROM project_aliases"
    return "\n".join(row["place"] for row in store.query(sql))


def layout(store: Store) -> str:
    """Return the SQL that defines the store, which is in its file too."""
    return "\n".join(row["sql"] for row in store.query("SELECT sql FROM sqlite_master WHERE sql != ''"))


def rows_with(path: Path, traces: Traces) -> dict[str, int]:
    """Count the rows that have a trace, in each table that has any. The search indexes of plugins count."""
    return dict(Counter(table for table, words in rows_of(path) if traces.found_in(words)))


def rows_of(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the table and the text of each row of a database. A blob that zlib compressed is unpacked."""
    connection, _ = connect_read_only(path, wait_seconds=5)
    connection.create_function("unpacked", 1, _unpacked)
    with Store(path, connection) as store, faults.as_store_errors(path):
        for table, columns in (plugin_tables.columns_by_table(store) | _virtual_tables(store)).items():
            # Numbers are left out: a row's number may be the same as a PIN.
            texts = [
                f"CASE typeof({each}) WHEN 'text' THEN {each} WHEN 'blob' THEN unpacked({each}) END"
                for each in map(quoted, columns)
            ]
            rows = connection.execute(f"SELECT {_joined((), *texts)} FROM {quoted(table)}")
            yield from ((table, as_text(words)) for (words,) in rows)


def texts_in(store: Store) -> Iterator[str]:
    """Yield all that the store's tables hold, some rows at a time."""
    for table, columns in (plugin_tables.columns_by_table(store) | _virtual_tables(store)).items():
        rows = store.query(f"SELECT {_joined(columns)} AS words FROM {quoted(table)}")
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            yield "\n".join(as_text(row["words"]) for row in rows[start : start + ROWS_AT_A_TIME])


def _unpacked(blob: bytes) -> bytes:
    try:
        return zlib.decompress(blob)
    except zlib.error:
        return blob


def _virtual_tables(store: Store) -> dict[str, list[str]]:
    """List the columns of plugins' virtual tables. Core's index and any vocabulary only repeat others."""
    found = {}
    sql = (
        "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0 "
        "AND name != 'memory_terms' AND sql NOT LIKE '%fts5vocab%'"
    )
    for name in (row["name"] for row in store.query(sql)):
        # Its extension may not be loaded, or it may have no content.
        with contextlib.suppress(StoreError, sqlite3.Error):
            store.query(f"SELECT 1 FROM {quoted(name)} LIMIT 1")
            found[name] = [
                row["name"] for row in store.query("SELECT name FROM pragma_table_info(?)", [name])
            ]
    return found


def _joined(columns: Sequence[str], *expressions: str) -> str:
    """Return SQL for the bytes of several values, kept apart by one that no trace matches across."""
    values = (f"coalesce({each}, '')" for each in (*map(quoted, columns), *expressions))
    return f"CAST({' || char(1) || '.join(values)} AS BLOB)"

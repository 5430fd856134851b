"""Looking through the whole home for a purge's traces, before it to show and after it to check."""

from __future__ import annotations

import sqlite3
from pathlib import Path

from recall_core.base.errors import StoreError
from recall_core.base.home import Home
from recall_core.base.records import Record
from recall_core.language.traces import Trace, Traces
from recall_core.purge import files
from recall_core.purge.plan import Plan
from recall_core.store import backups, erasure, gate, sightings


class Sighting(Record):
    """A file that has a trace, or one table of it."""

    path: Path
    table: str = ""
    rows: int = 0


def of_home(home: Home, plan: Plan) -> list[Sighting]:
    """Read every row of the store and its backups, and every byte of every file."""
    copies = backups.every(home)
    log, index = (gate.beside(home.database, ending) for ending in ("-wal", "-shm"))
    with erasure.without_writers(home):
        found = _of_database(home.database, plan.traces, log)
    for path in copies:
        found += _of_database(path, plan.traces)
    done = {path.resolve() for path in (home.database, log, index, *copies)}
    for path in files.plugins_databases(home):
        found += _of_database(path, plan.traces, gate.beside(path, "-wal"))
        done |= {gate.beside(path, ending).resolve() for ending in ("", "-wal", "-shm")}
    # In a damaged store a text may be cut in two by the end of a page, but its id tells of it.
    with_ids = Traces([*plan.traces.each, *(Trace(memory.id) for memory in plan.memories)])
    # The folders are listed one by one, since any of them may be a link.
    places = [*sorted(home.path.glob("*")), *files.outage_folders(home)]
    for path in dict.fromkeys(files.under(*places)):
        traces = with_ids if path.parent.match("backups/damaged-*") else plan.traces
        if path.resolve() not in done and files.traces_in(path, traces):
            found.append(Sighting(path=path))
    return found


def _of_database(path: Path, traces: Traces, *beside: Path) -> list[Sighting]:
    """Name the tables that have a trace, or else the file, if one lies in bytes that no row uses."""
    if not path.exists():
        return []
    try:
        if tables := sightings.rows_with(path, traces):
            return [Sighting(path=path, table=table, rows=rows) for table, rows in tables.items()]
    except (StoreError, sqlite3.Error):
        return [Sighting(path=path)]
    # Values lie side by side in the file, where a short word would turn up by chance.
    unmistakable = Traces(trace for trace in traces.each if trace.is_unmistakable)
    return [Sighting(path=file) for file in (path, *beside) if files.traces_in(file, unmistakable)]
